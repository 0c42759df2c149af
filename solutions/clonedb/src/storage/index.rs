//! A secondary index. It is built when first searched, so one that is never used costs nothing.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Bound;

use super::Table;
use crate::error::Resolution;
use crate::syntax::ast::Name;
use crate::value::{Collation, Row, Value};

/// The indexed cells, then the rowid, which keeps equal cells apart.
type Key = Vec<Value>;

#[derive(Clone)]
pub struct Index {
    /// `None` for the index behind a `PRIMARY KEY` or `UNIQUE` constraint.
    pub name: Option<Name>,
    pub columns: Vec<(usize, Collation)>,
    /// What to do about a duplicate, if they are forbidden.
    pub unique: Option<Resolution>,
    entries: OnceCell<BTreeMap<Key, Row>>,
}

impl Index {
    pub fn new(
        name: Option<Name>,
        columns: Vec<(usize, Collation)>,
        unique: Option<Resolution>,
    ) -> Self {
        Self { name, columns, unique, entries: OnceCell::new() }
    }

    pub(super) fn insert(&mut self, rowid: i64, row: &Row) {
        if let Some(entries) = self.entries.get_mut() {
            entries.insert(key(&self.columns, rowid, row), row.clone());
        }
    }

    pub(super) fn remove(&mut self, rowid: i64, row: &Row) {
        if let Some(entries) = self.entries.get_mut() {
            entries.remove(&key(&self.columns, rowid, row));
        }
    }

    /// The rows of `table` whose keys lie between the two prefixes, inclusive.
    pub(super) fn range<'a>(
        &'a self,
        table: &Table,
        low: &[Value],
        high: &[Value],
    ) -> impl Iterator<Item = &'a Row> {
        let entry = |row: &Row| (key(&self.columns, table.schema.rowid_of(row), row), row.clone());
        self.entries
            .get_or_init(|| table.rows().map(entry).collect())
            .range::<[Value], _>((Bound::Included(low), Bound::Unbounded))
            .take_while(move |(key, _)| key[..high.len()] <= *high)
            .map(|(_, row)| row)
    }

    /// The rowid of a row, other than `except`, with the same key as `row`. NULLs never clash.
    pub fn clash(&self, table: &Table, row: &[Value], except: Option<i64>) -> Option<i64> {
        let mut cells = key(&self.columns, 0, row);
        cells.pop();
        if cells.iter().any(Value::is_null) {
            return None;
        }
        self.range(table, &cells, &cells)
            .map(|row| table.schema.rowid_of(row))
            .find(|rowid| Some(*rowid) != except)
    }
}

fn key(columns: &[(usize, Collation)], rowid: i64, row: &[Value]) -> Key {
    let cells = columns.iter().map(|(position, collation)| collation.key(row[*position].clone()));
    cells.chain([Value::Integer(rowid)]).collect()
}
