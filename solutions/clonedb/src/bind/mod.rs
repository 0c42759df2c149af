//! Name resolution: turns a syntax tree into a plan, and rejects what makes no sense.

mod call;
mod expr;
mod from;
mod query;
mod scope;
mod select;
mod typed;

use std::rc::Rc;

use scope::{Binding, Scope};

use crate::error::{Result, fail};
use crate::plan::{self, Slot};
use crate::storage::{Catalog, Column, Schema};
use crate::syntax::{MAX_DEPTH, ast};
use crate::value::Row;

/// The row that a trigger is running for, as `OLD` and `NEW`.
pub struct Transition {
    pub columns: Rc<[Column]>,
    pub rowid: Option<usize>,
    pub old: Option<Row>,
    pub new: Option<Row>,
}

/// Binds one statement. Its plans hold cached results, so they must not outlive a write.
pub struct Binder<'a> {
    catalog: &'a Catalog,
    transition: Option<&'a Transition>,
    /// One for each enclosing `SELECT`, innermost last.
    scopes: Vec<Scope<'a>>,
    /// The `WITH` tables in sight, innermost last.
    common_tables: Vec<&'a ast::View>,
    /// Every slot read so far. The part added while binding something is what that thing reads.
    reads: Vec<Slot>,
    slot_count: usize,
    depth: usize,
}

impl<'a> Binder<'a> {
    pub fn new(catalog: &'a Catalog, transition: Option<&'a Transition>) -> Self {
        let (scopes, common_tables, reads) = Default::default();
        Self { catalog, transition, scopes, common_tables, reads, slot_count: 0, depth: 0 }
    }

    pub fn slot_count(&self) -> usize {
        self.slot_count
    }

    /// The rows that an `UPDATE` or `DELETE` picks, and `values` to compute from each.
    pub fn target_rows(
        &mut self,
        table: &'a ast::Name,
        filter: Option<&'a ast::Expr>,
        values: &'a [ast::Expr],
    ) -> Result<(plan::Join, Vec<plan::Expr>)> {
        let slot = self.reserve(1);
        let (source, binding) = self.named_source(table, slot)?;
        self.scopes.push(Scope::new(vec![binding]));
        let conditions = self.conjuncts(filter)?;
        let values = self.exprs(values)?;
        let input = plan::Input { source, left_join: None };
        Ok((plan::plan_join(slot, vec![input], conditions), values))
    }

    /// A table's `CHECK` constraints, and the slot in which they expect the row.
    pub fn checks(&mut self, schema: &'a Schema) -> Result<(Slot, Vec<plan::Expr>)> {
        let slot = self.reserve(1);
        self.scopes.push(Scope::new(vec![Binding::of_table(schema, slot)]));
        Ok((slot, self.exprs(&schema.definition.checks)?))
    }

    /// Returns the first of `count` new slots.
    fn reserve(&mut self, count: usize) -> Slot {
        self.slot_count += count;
        self.slot_count - count
    }

    /// Views nest beyond what the parser saw, and may even refer to themselves.
    fn descend(&mut self, levels: usize) -> Result<()> {
        self.depth += levels;
        if self.depth > 2 * MAX_DEPTH {
            return fail("the statement is nested too deeply, or uses a circular view");
        }
        Ok(())
    }
}
