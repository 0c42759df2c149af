//! Finds what a column name refers to, searching from the innermost query outwards.

use std::rc::Rc;

use super::Binder;
use super::typed::{Traits, Typed};
use crate::error::{Result, fail};
use crate::plan::{AggregateCall, Expr, Slot};
use crate::storage::{Column, Schema, is_rowid_name};
use crate::syntax::ast::{self, Name};
use crate::value::Affinity;

/// The names that one `SELECT` brings into sight.
pub struct Scope<'a> {
    pub bindings: Vec<Binding>,
    /// The result columns, once their aliases may be used.
    pub aliases: &'a [ast::ResultColumn],
    /// Where aggregate results will be, while aggregates are allowed.
    pub aggregate_slot: Option<Slot>,
    pub aggregates: Vec<AggregateCall>,
}

impl<'a> Scope<'a> {
    pub fn new(bindings: Vec<Binding>) -> Self {
        Self { bindings, aliases: &[], aggregate_slot: None, aggregates: Vec::new() }
    }

    fn find_column(&self, table: Option<&str>, name: &str) -> Result<Option<(&Binding, usize)>> {
        let candidates = self.bindings.iter().filter(|binding| match table {
            Some(_) => binding.name.as_deref() == table,
            None => !binding.merges(name),
        });
        let mut found = None;
        for binding in candidates.clone() {
            if let Some(position) = binding.position(name)
                && found.replace((binding, position)).is_some()
            {
                return fail(format!("ambiguous column name: {name}"));
            }
        }
        if found.is_none() && is_rowid_name(name) {
            let mut rowids = candidates.filter_map(|binding| Some((binding, binding.rowid?)));
            found = rowids.next().filter(|_| rowids.next().is_none());
        }
        Ok(found)
    }

    fn find_alias(&self, name: &str) -> Option<&'a ast::Expr> {
        self.aliases.iter().find_map(|column| match column {
            ast::ResultColumn::Expr(expr, Some(alias)) if **alias == *name => Some(expr),
            _ => None,
        })
    }
}

/// A table or subquery in a `FROM` clause.
pub struct Binding {
    pub name: Option<Name>,
    pub slot: Slot,
    pub columns: Rc<[Column]>,
    pub rowid: Option<usize>,
    /// Columns that `USING` or `NATURAL` merged into an earlier source's.
    pub merged: Vec<Name>,
}

impl Binding {
    pub fn of_table(schema: &Schema, slot: Slot) -> Self {
        let (name, columns) = (Some(schema.name.clone()), schema.columns.clone());
        Self { name, slot, columns, rowid: Some(schema.rowid), merged: Vec::new() }
    }

    pub fn of_subquery(name: Option<Name>, columns: Vec<Column>, slot: Slot) -> Self {
        Self { name, slot, columns: columns.into(), rowid: None, merged: Vec::new() }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| *column.name == *name)
    }

    pub fn merges(&self, name: &str) -> bool {
        self.merged.iter().any(|merged| **merged == *name)
    }

    pub fn column(&self, position: usize) -> Typed {
        let rowid = Traits { affinity: Some(Affinity::Integer), ..Traits::default() };
        let traits = self.columns.get(position).map_or(rowid, Traits::of);
        Typed { expr: Expr::Column(self.slot, position), traits }
    }
}

impl<'a> Binder<'a> {
    pub(super) fn scope(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("called while binding a SELECT")
    }

    pub(super) fn resolve(&mut self, table: Option<&str>, name: &str) -> Result<Option<Typed>> {
        for (level, scope) in self.scopes.iter().enumerate().rev() {
            if let Some((binding, position)) = scope.find_column(table, name)? {
                self.reads.push(binding.slot);
                return Ok(Some(binding.column(position)));
            }
            if table.is_none()
                && let Some(expr) = scope.find_alias(name)
            {
                return self.aliased(level, expr).map(Some);
            }
        }
        Ok(table.and_then(|table| self.transition_cell(table, name)))
    }

    /// Binds a result column again, seeing only what it could see where it was written.
    fn aliased(&mut self, level: usize, expr: &'a ast::Expr) -> Result<Typed> {
        let inner = self.scopes.split_off(level + 1);
        let aliases = std::mem::take(&mut self.scope().aliases);
        let typed = self.typed(expr)?;
        self.scope().aliases = aliases;
        self.scopes.extend(inner);
        Ok(typed)
    }

    /// A trigger's statements are bound afresh for each row, so `OLD.x` and `NEW.x` are constants.
    fn transition_cell(&self, table: &str, name: &str) -> Option<Typed> {
        let transition = self.transition?;
        let row = match table {
            "old" => transition.old.as_ref()?,
            "new" => transition.new.as_ref()?,
            _ => return None,
        };
        let position = transition.columns.iter().position(|column| *column.name == *name);
        let declared = position.map(|position| transition.columns[position].collation);
        let position = position.or(transition.rowid.filter(|_| is_rowid_name(name)))?;
        let traits = Traits { declared, ..Traits::default() };
        Some(Typed { expr: Expr::Constant(row[position].clone()), traits })
    }
}
