//! Binds a `FROM` clause: tables, views, subqueries and the conditions that join them.

use std::mem::take;

use super::Binder;
use super::scope::Binding;
use crate::error::{Result, fail};
use crate::plan::{Expr, Input, MAX_INPUTS, Slot, Source};
use crate::storage::Column;
use crate::syntax::ast::{self, FromItem, JoinCondition, Name};
use crate::value::Relation;

impl<'a> Binder<'a> {
    /// Call before the query's scope is entered, since one source cannot see another.
    pub(super) fn sources(
        &mut self,
        items: &'a [FromItem],
        first_slot: Slot,
    ) -> Result<(Vec<Input>, Vec<Binding>)> {
        if items.len() > MAX_INPUTS {
            return fail(format!("at most {MAX_INPUTS} tables in a join"));
        }
        let (mut inputs, mut bindings) = (Vec::new(), Vec::new());
        for (slot, item) in (first_slot..).zip(items) {
            let (source, mut binding) = match &item.source {
                ast::Source::Named(name) => self.named_source(name, slot)?,
                ast::Source::Query(query) => {
                    let (source, columns) = self.derived_table(query)?;
                    (source, Binding::of_subquery(None, columns, slot))
                }
            };
            binding.name = item.alias.clone().or(binding.name);
            binding.merged = merged_columns(&item.condition, &bindings, &binding);
            inputs.push(Input { source, left_join: None });
            bindings.push(binding);
        }
        Ok((inputs, bindings))
    }

    pub(super) fn named_source(&mut self, name: &Name, slot: Slot) -> Result<(Source, Binding)> {
        let (source, columns) = if let Some(position) =
            self.common_tables.iter().rposition(|view| view.name == *name)
        {
            // It sees only the common tables written before it.
            let later = self.common_tables.split_off(position);
            let bound = self.named_query(later[0])?;
            self.common_tables.extend(later);
            bound
        } else if let Some(view) = self.catalog.views.get(name) {
            self.view(view)?
        } else {
            let table = self.catalog.table(name)?;
            return Ok((Source::Table(table.clone()), Binding::of_table(&table.schema, slot)));
        };
        Ok((source, Binding::of_subquery(Some(name.clone()), columns, slot)))
    }

    /// A view sees nothing of the statement that uses it.
    pub fn view(&mut self, view: &'a ast::View) -> Result<(Source, Vec<Column>)> {
        let outer = (take(&mut self.scopes), take(&mut self.common_tables), self.transition.take());
        let bound = self.named_query(view)?;
        (self.scopes, self.common_tables, self.transition) = outer;
        Ok(bound)
    }

    fn named_query(&mut self, view: &'a ast::View) -> Result<(Source, Vec<Column>)> {
        let (source, mut columns) = self.derived_table(&view.query)?;
        let (named, actual) = (view.columns.len(), columns.len());
        if named != 0 && named != actual {
            return fail(format!("expected {named} columns for {} but got {actual}", view.name));
        }
        for (column, name) in columns.iter_mut().zip(&view.columns) {
            column.name = name.clone();
        }
        Ok((source, columns))
    }

    fn derived_table(&mut self, query: &'a ast::Query) -> Result<(Source, Vec<Column>)> {
        let (subquery, outputs) = self.subquery(query)?;
        Ok((Source::Subquery(subquery), super::query::columns(&outputs)))
    }

    /// Gives each left join its conditions, and returns those of the inner joins.
    pub(super) fn join_conditions(
        &mut self,
        items: &'a [FromItem],
        inputs: &mut [Input],
    ) -> Result<Vec<Expr>> {
        let mut inner = Vec::new();
        for (position, (item, input)) in items.iter().zip(inputs).enumerate() {
            let mark = self.reads.len();
            let conditions = match &item.condition {
                JoinCondition::On(condition) => self.expr(condition)?.into_conjuncts(),
                _ => merge_conditions(&self.scope().bindings[..=position])?,
            };
            if !item.left_join {
                inner.extend(conditions);
                continue;
            }
            let slot = self.scope().bindings[position].slot;
            let later = slot + 1..slot + items.len() - position;
            if self.reads[mark..].iter().any(|read| later.contains(read)) {
                return fail("ON clause references tables to its right");
            }
            input.left_join = Some(conditions);
        }
        Ok(inner)
    }
}

fn merged_columns(condition: &JoinCondition, earlier: &[Binding], binding: &Binding) -> Vec<Name> {
    match condition {
        JoinCondition::Using(names) => names.clone(),
        JoinCondition::Natural => {
            let names = binding.columns.iter().map(|column| column.name.clone());
            names
                .filter(|name| earlier.iter().any(|other| other.position(name).is_some()))
                .collect()
        }
        JoinCondition::None | JoinCondition::On(_) => Vec::new(),
    }
}

/// The equalities between the last binding's merged columns and their earlier namesakes.
fn merge_conditions(bindings: &[Binding]) -> Result<Vec<Expr>> {
    let (right, earlier) = bindings.split_last().expect("includes the joined source");
    let equality = |name: &Name| {
        let column = |binding: &Binding| Some(binding.column(binding.position(name)?));
        match (earlier.iter().find_map(column), column(right)) {
            (Some(left), Some(right)) => Ok(left.compare(Relation::Equal, right)),
            _ => fail(format!("cannot join using column {name}: it is not in both tables")),
        }
    };
    right.merged.iter().map(equality).collect()
}
