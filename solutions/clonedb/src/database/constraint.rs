//! Stores a row if the table's constraints allow it, resolving conflicts as asked.

use std::rc::Rc;

use super::Database;
use crate::bind::Binder;
use crate::error::{Error, Resolution, Result, fail};
use crate::exec::Executor;
use crate::storage::Schema;
use crate::syntax::ast::ColumnDefinition;
use crate::value::{Row, Value};

impl Database {
    /// Stores `row`, in place of the row `replacing` if given. Returns false if it was ignored.
    pub(super) fn store(
        &mut self,
        schema: &Schema,
        row: &mut Row,
        replacing: Option<i64>,
        on_conflict: Option<Resolution>,
    ) -> Result<bool> {
        if !matches!(row[schema.rowid], Value::Integer(_)) {
            return fail("datatype mismatch");
        }
        let displaced = self
            .check_not_null(schema, row, on_conflict)
            .and_then(|()| self.check_conditions(schema, row, on_conflict))
            .and_then(|()| self.check_unique(schema, row, replacing, on_conflict));
        let displaced = match displaced {
            Err(error) if error.resolution() == Resolution::Ignore => return Ok(false),
            other => other?,
        };
        for rowid in displaced.into_iter().chain(replacing) {
            self.remove_row(&schema.name, rowid)?;
        }
        self.insert_row(&schema.name, row.clone())?;
        Ok(true)
    }

    pub(super) fn default_value(&self, column: &ColumnDefinition) -> Result<Value> {
        match &column.default {
            Some(default) => Ok(column.affinity.apply(self.evaluate(default, None)?)),
            None => Ok(Value::Null),
        }
    }

    fn check_not_null(
        &self,
        schema: &Schema,
        row: &mut Row,
        on_conflict: Option<Resolution>,
    ) -> Result<()> {
        for (position, column) in schema.definition.columns.iter().enumerate() {
            let Some(declared) = column.not_null else {
                continue;
            };
            let resolution = on_conflict.unwrap_or(declared);
            if row[position].is_null() && resolution == Resolution::Replace {
                Rc::make_mut(row)[position] = self.default_value(column)?;
            }
            if row[position].is_null() {
                return Err(violation("NOT NULL", schema, resolution));
            }
        }
        Ok(())
    }

    fn check_conditions(
        &self,
        schema: &Schema,
        row: &Row,
        on_conflict: Option<Resolution>,
    ) -> Result<()> {
        if schema.definition.checks.is_empty() {
            return Ok(());
        }
        let mut binder = Binder::new(&self.catalog, None);
        let (slot, checks) = binder.checks(schema)?;
        let mut executor = Executor::new(binder.slot_count());
        executor.set_row(slot, row.clone());
        for check in &checks {
            if executor.truth(check)? == Some(false) {
                return Err(violation("CHECK", schema, on_conflict.unwrap_or_default()));
            }
        }
        Ok(())
    }

    /// Returns the rowids of the rows that `REPLACE` must delete to make room.
    fn check_unique(
        &self,
        schema: &Schema,
        row: &Row,
        replacing: Option<i64>,
        on_conflict: Option<Resolution>,
    ) -> Result<Vec<i64>> {
        let table = self.catalog.table(&schema.name)?;
        let rowid = schema.rowid_of(row);
        let rowid_taken = replacing != Some(rowid) && table.get(rowid).is_some();
        let by_rowid = rowid_taken.then_some((schema.on_rowid_conflict, rowid));
        let by_index = (table.indexes.iter().rev())
            .filter_map(|index| Some((index.unique?, index.clash(table, row, replacing)?)));
        let resolve = |(declared, other)| match on_conflict.unwrap_or(declared) {
            Resolution::Replace => Ok(other),
            resolution => Err(violation("UNIQUE", schema, resolution)),
        };
        by_rowid.into_iter().chain(by_index).map(resolve).collect()
    }
}

fn violation(kind: &str, schema: &Schema, resolution: Resolution) -> Error {
    Error::new(resolution, format!("{kind} constraint failed: {}", schema.name))
}
