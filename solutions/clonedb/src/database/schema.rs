//! `CREATE`, `DROP` and `REINDEX`.

use std::rc::Rc;

use super::Database;
use crate::bind::Binder;
use crate::error::{Resolution, Result, fail};
use crate::exec::Executor;
use crate::storage::{Catalog, Column, Index, Schema, Table};
use crate::syntax::ast::{self, ColumnDefinition, Definition, KeyColumn, Name, ObjectKind, Timing};
use crate::value::{Affinity, Collation, Value};

impl Database {
    pub(super) fn create(
        &mut self,
        name: &Name,
        if_not_exists: bool,
        definition: &Definition,
    ) -> Result<()> {
        let catalog = &self.catalog;
        let is_relation = catalog.tables.contains_key(name) || catalog.views.contains_key(name);
        let is_index = catalog.find_index(name).is_some();
        // Tables, views and indexes share their names. Triggers have their own.
        let (taken_by_same_kind, taken_by_other_kind) = match definition {
            Definition::Trigger(_) => (catalog.triggers.iter().any(|old| old.name == *name), false),
            Definition::Index { .. } => (is_index, is_relation),
            _ => (is_relation, is_index),
        };
        if taken_by_same_kind && if_not_exists {
            return Ok(());
        }
        if taken_by_same_kind || taken_by_other_kind {
            return fail(format!("{name} already exists"));
        }
        match definition {
            Definition::Table(table) => self.create_table(name, table.clone()),
            Definition::TableAs(query) => self.create_table_as(name, query),
            Definition::Index { table, unique, columns } => {
                self.create_index(name, table, *unique, columns)
            }
            Definition::Trigger(trigger) => self.create_trigger(trigger),
            // As in SQLite, a view's names are not resolved until it is used.
            Definition::View(view) => {
                self.catalog.views.insert(name.clone(), view.clone());
                Ok(())
            }
        }
    }

    fn create_table(&mut self, name: &Name, definition: Rc<ast::Table>) -> Result<()> {
        let mut columns: Vec<Column> = Vec::with_capacity(definition.columns.len());
        for ColumnDefinition { name, affinity, collation, .. } in &definition.columns {
            if columns.iter().any(|column| column.name == *name) {
                return fail(format!("duplicate column name: {name}"));
            }
            columns.push(Column {
                name: name.clone(),
                affinity: Some(*affinity),
                collation: *collation,
            });
        }
        if definition.keys.iter().filter(|key| key.primary).count() > 1 {
            return fail(format!("table {name} has more than one primary key"));
        }
        let (mut rowid, mut on_rowid_conflict) = (columns.len(), Resolution::Abort);
        let mut indexes = Vec::new();
        for key in &definition.keys {
            let positions = key_positions(&columns, &key.columns)?;
            match positions[..] {
                [(only, _)] if key.primary && definition.columns[only].can_be_rowid => {
                    (rowid, on_rowid_conflict) = (only, key.on_conflict);
                }
                _ => indexes.push(Index::new(None, positions, Some(key.on_conflict))),
            }
        }
        let schema = Schema {
            name: name.clone(),
            columns: columns.into(),
            definition,
            rowid,
            on_rowid_conflict,
        };
        // An empty catalog, because a CHECK may not read other rows.
        Binder::new(&Catalog::default(), None).checks(&schema)?;
        self.catalog.tables.insert(name.clone(), Rc::new(Table::new(schema, indexes)));
        Ok(())
    }

    fn create_table_as(&mut self, name: &Name, query: &ast::Query) -> Result<()> {
        let mut binder = Binder::new(&self.catalog, None);
        let (plan, columns) = binder.query_and_columns(query)?;
        let rows = Executor::new(binder.slot_count()).query(&plan)?;
        let mut definition = ast::Table::default();
        for (position, Column { mut name, affinity, .. }) in columns.into_iter().enumerate() {
            if definition.columns.iter().any(|earlier| earlier.name == name) {
                name = format!("{name}:{position}").into();
            }
            definition
                .columns
                .push(ColumnDefinition::plain(name, affinity.unwrap_or(Affinity::Blob)));
        }
        let definition = Rc::new(definition);
        self.create_table(name, definition.clone())?;
        let table = self.catalog.table_mut(name)?;
        for (rowid, row) in (1..).zip(rows) {
            let cells = row.iter().zip(&definition.columns);
            let cells = cells.map(|(cell, column)| column.affinity.apply(cell.clone()));
            table.insert(cells.chain([Value::Integer(rowid)]).collect());
        }
        Ok(())
    }

    fn create_index(
        &mut self,
        name: &Name,
        table: &str,
        unique: bool,
        columns: &[KeyColumn],
    ) -> Result<()> {
        let table = self.catalog.table_mut(table)?;
        let positions = key_positions(&table.schema.columns, columns)?;
        let index = Index::new(Some(name.clone()), positions, unique.then_some(Resolution::Abort));
        let clashes = |row| index.clash(table, row, Some(table.schema.rowid_of(row))).is_some();
        if unique && table.rows().any(|row| clashes(row)) {
            return fail(format!("UNIQUE constraint failed: index {name}"));
        }
        table.indexes.push(index);
        Ok(())
    }

    fn create_trigger(&mut self, trigger: &Rc<ast::Trigger>) -> Result<()> {
        let on_view = self.catalog.views.contains_key(&trigger.table);
        if !on_view {
            self.catalog.table(&trigger.table)?;
        }
        if on_view != (trigger.timing == Timing::InsteadOf) {
            return fail("INSTEAD OF triggers are for views, and all others are for tables");
        }
        self.catalog.triggers.push(trigger.clone());
        Ok(())
    }

    pub(super) fn drop_object(
        &mut self,
        kind: ObjectKind,
        name: &Name,
        if_exists: bool,
    ) -> Result<()> {
        let catalog = &mut self.catalog;
        let (noun, found) = match kind {
            ObjectKind::Table if catalog.views.contains_key(name) => {
                return fail(format!("use DROP VIEW to delete view {name}"));
            }
            ObjectKind::View if catalog.tables.contains_key(name) => {
                return fail(format!("use DROP TABLE to delete table {name}"));
            }
            ObjectKind::Table => ("table", catalog.tables.remove(name).is_some()),
            ObjectKind::View => ("view", catalog.views.remove(name).is_some()),
            ObjectKind::Index => {
                let place = catalog.find_index(name);
                if let Some((table, position)) = &place {
                    catalog.table_mut(table)?.indexes.remove(*position);
                }
                ("index", place.is_some())
            }
            ObjectKind::Trigger => {
                let removed = catalog.triggers.extract_if(.., |trigger| trigger.name == *name);
                ("trigger", removed.count() > 0)
            }
        };
        if matches!(kind, ObjectKind::Table | ObjectKind::View) {
            catalog.triggers.retain(|trigger| trigger.table != *name);
        }
        if found || if_exists { Ok(()) } else { fail(format!("no such {noun}: {name}")) }
    }

    /// Indexes are never out of date, so only the name is checked.
    pub(super) fn reindex(&self, name: Option<&str>) -> Result<()> {
        let known = |name| {
            Collation::named(name).is_some()
                || self.catalog.tables.contains_key(name)
                || self.catalog.views.contains_key(name)
                || self.catalog.find_index(name).is_some()
        };
        if name.is_none_or(known) {
            Ok(())
        } else {
            fail("unable to identify the object to be reindexed")
        }
    }
}

fn key_positions(columns: &[Column], key: &[KeyColumn]) -> Result<Vec<(usize, Collation)>> {
    let find = |part: &KeyColumn| match columns.iter().position(|column| column.name == part.name) {
        Some(position) => Ok((position, part.collation.unwrap_or(columns[position].collation))),
        None => fail(format!("no such column: {}", part.name)),
    };
    key.iter().map(find).collect()
}
