//! `INSERT`, `UPDATE` and `DELETE`. Each finds all its rows first, and only then changes any.

use std::rc::Rc;

use super::{Context, Database};
use crate::bind::Binder;
use crate::error::{Resolution, Result, fail};
use crate::exec::Executor;
use crate::storage::{Column, Schema, is_rowid_name};
use crate::syntax::ast::{Delete, Event, Expr, Insert, Name, Timing, Trigger, Update};
use crate::value::{Affinity, Row, Value};

/// The table or view that a statement writes to.
pub struct Target {
    pub columns: Rc<[Column]>,
    /// `None` for a view, where triggers do all the work.
    pub schema: Option<Rc<Schema>>,
    /// Those that this statement fires, in firing order.
    pub triggers: Vec<Rc<Trigger>>,
    pub on_conflict: Option<Resolution>,
}

impl Target {
    pub fn rowid(&self) -> Option<usize> {
        self.schema.as_ref().map(|schema| schema.rowid)
    }

    fn positions(&self, names: &[Name]) -> Result<Vec<usize>> {
        let find = |name: &Name| {
            let position = self.columns.iter().position(|column| column.name == *name);
            let position = position.or(self.rowid().filter(|_| is_rowid_name(name)));
            position.map_or_else(|| fail(format!("no such column: {name}")), Ok)
        };
        names.iter().map(find).collect()
    }

    /// A copy of `base` with `values` stored at `positions`.
    fn assign(&self, base: &[Value], positions: &[usize], values: &[Value]) -> Row {
        let mut row = Row::from(base);
        let cells = Rc::make_mut(&mut row);
        for (&position, value) in positions.iter().zip(values) {
            let affinity = match self.columns.get(position) {
                Some(column) => column.affinity.unwrap_or(Affinity::Blob),
                None => Affinity::Integer,
            };
            cells[position] = affinity.apply(value.clone());
        }
        row
    }
}

impl Database {
    pub(super) fn insert(&mut self, insert: &Insert, context: Context) -> Result<()> {
        let on_conflict = context.on_conflict.or(insert.on_conflict);
        let target = self.target(&insert.table, Event::Insert, &[], on_conflict)?;
        let positions = match insert.rows {
            Some(_) if insert.columns.is_empty() => (0..target.columns.len()).collect(),
            _ => target.positions(&insert.columns)?,
        };
        let defaults = self.defaults(&target, &positions)?;
        for values in self.inserted_values(insert, positions.len(), context)? {
            let mut new = target.assign(&defaults, &positions, &values);
            // Until the rowid is chosen, BEFORE triggers see -1.
            let unnumbered = target.rowid().filter(|&rowid| new[rowid].is_null());
            if let Some(rowid) = unnumbered {
                Rc::make_mut(&mut new)[rowid] = Value::Integer(-1);
            }
            if !self.fire(&target, Timing::Before, None, Some(&new))? {
                continue;
            }
            if let Some(schema) = &target.schema {
                if unnumbered.is_some() {
                    let rowid = self.catalog.table(&schema.name)?.unused_rowid();
                    Rc::make_mut(&mut new)[schema.rowid] = Value::Integer(rowid);
                }
                if !self.store(schema, &mut new, None, on_conflict)? {
                    continue;
                }
            }
            self.fire(&target, Timing::After, None, Some(&new))?;
        }
        Ok(())
    }

    pub(super) fn update(&mut self, update: &Update, context: Context) -> Result<()> {
        let Update { table, columns, values, filter, .. } = update;
        let on_conflict = context.on_conflict.or(update.on_conflict);
        let target = self.target(table, Event::Update, columns, on_conflict)?;
        let positions = target.positions(columns)?;
        for (old, values) in self.target_rows(table, filter.as_ref(), values, context)? {
            let mut new = target.assign(&old, &positions, &values);
            if !self.fire(&target, Timing::Before, Some(&old), Some(&new))? {
                continue;
            }
            if let Some(schema) = &target.schema {
                // A trigger or a REPLACE may have changed or deleted the row since it was found.
                let rowid = schema.rowid_of(&old);
                match self.catalog.table(table)?.get(rowid) {
                    Some(current) if Rc::ptr_eq(current, &old) => {}
                    Some(current) => new = target.assign(current, &positions, &values),
                    None => continue,
                }
                if !self.store(schema, &mut new, Some(rowid), on_conflict)? {
                    continue;
                }
            }
            self.fire(&target, Timing::After, Some(&old), Some(&new))?;
        }
        Ok(())
    }

    pub(super) fn delete(
        &mut self,
        Delete { table, filter }: &Delete,
        context: Context,
    ) -> Result<()> {
        let target = self.target(table, Event::Delete, &[], None)?;
        for (old, _) in self.target_rows(table, filter.as_ref(), &[], context)? {
            if self.fire(&target, Timing::Before, Some(&old), None)?
                && let Some(schema) = &target.schema
                && self.remove_row(table, schema.rowid_of(&old))?
            {
                self.fire(&target, Timing::After, Some(&old), None)?;
            }
        }
        Ok(())
    }

    fn target(
        &self,
        name: &Name,
        event: Event,
        updated: &[Name],
        on_conflict: Option<Resolution>,
    ) -> Result<Target> {
        let triggers = self.triggers_for(name, event, updated);
        let (columns, schema) = match self.catalog.views.get(name) {
            Some(_) if triggers.is_empty() => {
                return fail(format!("cannot modify {name} because it is a view"));
            }
            Some(view) => (Binder::new(&self.catalog, None).view(view)?.1.into(), None),
            None => {
                let schema = &self.catalog.table(name)?.schema;
                (schema.columns.clone(), Some(schema.clone()))
            }
        };
        Ok(Target { columns, schema, triggers, on_conflict })
    }

    /// A row with the default in every column but those that are `given`.
    fn defaults(&self, target: &Target, given: &[usize]) -> Result<Vec<Value>> {
        let Some(schema) = &target.schema else {
            return Ok(vec![Value::Null; target.columns.len()]);
        };
        let mut row = vec![Value::Null; schema.width()];
        for (position, column) in schema.definition.columns.iter().enumerate() {
            if column.default.is_some() && position != schema.rowid && !given.contains(&position) {
                row[position] = self.default_value(column)?;
            }
        }
        Ok(row)
    }

    fn inserted_values(&self, insert: &Insert, width: usize, context: Context) -> Result<Vec<Row>> {
        let mut binder = Binder::new(&self.catalog, context.transition);
        let plan = insert.rows.as_ref().map(|query| binder.query(query)).transpose()?;
        let supplied = plan.as_ref().map_or(0, |plan| plan.collations.len());
        if supplied != width {
            return fail(format!("{supplied} values for {width} columns"));
        }
        match plan {
            Some(plan) => Executor::new(binder.slot_count()).query(&plan),
            None => Ok(vec![Row::default()]),
        }
    }

    fn target_rows(
        &self,
        table: &Name,
        filter: Option<&Expr>,
        values: &[Expr],
        context: Context,
    ) -> Result<Vec<(Row, Row)>> {
        let mut binder = Binder::new(&self.catalog, context.transition);
        let (join, values) = binder.target_rows(table, filter, values)?;
        let mut rows = Executor::new(binder.slot_count()).target_rows(&join, &values)?;
        // The order shows through constraints and triggers, so it should not depend on the index.
        if let Some(table) = self.catalog.tables.get(table) {
            rows.sort_by_key(|(row, _)| table.schema.rowid_of(row));
        }
        Ok(rows)
    }
}
