//! A table: rows ordered by rowid, and the indexes kept in step with them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Index;
use crate::error::Resolution;
use crate::syntax::ast::{self, Name};
use crate::value::{Affinity, Collation, Row, Value};

/// A column of a table or of a query's result.
#[derive(Clone)]
pub struct Column {
    pub name: Name,
    /// `None` for a computed result, which takes on the affinity of whatever it is compared with.
    pub affinity: Option<Affinity>,
    pub collation: Collation,
}

pub fn is_rowid_name(name: &str) -> bool {
    matches!(name, "rowid" | "oid" | "_rowid_")
}

pub struct Schema {
    pub name: Name,
    pub columns: Rc<[Column]>,
    pub definition: Rc<ast::Table>,
    /// The cell that holds the rowid: the `INTEGER PRIMARY KEY`, or an extra one after the columns.
    pub rowid: usize,
    pub on_rowid_conflict: Resolution,
}

impl Schema {
    /// The number of cells in a stored row.
    pub fn width(&self) -> usize {
        self.columns.len().max(self.rowid + 1)
    }

    pub fn rowid_of(&self, row: &[Value]) -> i64 {
        row[self.rowid].to_integer()
    }
}

#[derive(Clone)]
pub struct Table {
    pub schema: Rc<Schema>,
    pub indexes: Vec<Index>,
    rows: BTreeMap<i64, Row>,
}

impl Table {
    pub fn new(schema: Schema, indexes: Vec<Index>) -> Self {
        Self { schema: Rc::new(schema), indexes, rows: BTreeMap::new() }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &Row> {
        self.rows.values()
    }

    pub fn get(&self, rowid: i64) -> Option<&Row> {
        self.rows.get(&rowid)
    }

    pub fn unused_rowid(&self) -> i64 {
        let last = self.rows.last_key_value().map_or(0, |(rowid, _)| *rowid);
        let gap = || (1..last).find(|rowid| !self.rows.contains_key(rowid));
        last.checked_add(1).or_else(gap).expect("memory cannot hold a row for every rowid")
    }

    /// The row's rowid must be unused.
    pub fn insert(&mut self, row: Row) {
        let rowid = self.schema.rowid_of(&row);
        for index in &mut self.indexes {
            index.insert(rowid, &row);
        }
        self.rows.insert(rowid, row);
    }

    pub fn remove(&mut self, rowid: i64) -> Option<Row> {
        let row = self.rows.remove(&rowid)?;
        for index in &mut self.indexes {
            index.remove(rowid, &row);
        }
        Some(row)
    }

    /// Adds to `found` at least every row whose key in `index` (or, with none, whose rowid) lies
    /// between the two prefixes, inclusive. An empty prefix is no bound.
    pub fn search(
        &self,
        index: Option<usize>,
        low: &[Value],
        high: &[Value],
        found: &mut Vec<Row>,
    ) {
        if let Some(index) = index {
            found.extend(self.indexes[index].range(self, low, high).cloned());
            return;
        }
        let low = low.first().map_or(i64::MIN, nearest_rowid);
        let high = high.first().map_or(i64::MAX, nearest_rowid);
        if low <= high {
            found.extend(self.rows.range(low..=high).map(|(_, row)| row.clone()));
        }
    }
}

fn nearest_rowid(bound: &Value) -> i64 {
    match bound {
        Value::Null => i64::MIN,
        Value::Integer(_) | Value::Real(_) => bound.to_integer(),
        Value::Text(_) | Value::Blob(_) => i64::MAX,
    }
}
