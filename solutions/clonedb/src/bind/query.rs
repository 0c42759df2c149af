//! Binds a whole query: its compound parts, its order and its limit.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Binder;
use super::typed::Traits;
use crate::error::{Result, fail};
use crate::plan::{Core, Query, SortKey, Subquery};
use crate::storage::Column;
use crate::syntax::ast::{self, Name, Unary};
use crate::value::{Collation, Value};

/// A query takes several times the stack that an expression node does.
const QUERY_DEPTH: usize = 8;

/// A result column, as `ORDER BY` and enclosing queries see it.
pub struct Output<'a> {
    pub alias: Option<Name>,
    /// The name of the column that it merely repeats.
    pub column: Option<Name>,
    /// `None` if it came from `*`.
    pub written: Option<&'a ast::Expr>,
    pub traits: Traits,
}

/// The outputs as the columns of a table.
pub fn columns(outputs: &[Output]) -> Vec<Column> {
    let column = |(position, output): (usize, &Output)| {
        let name = output.alias.clone().or_else(|| output.column.clone());
        Column {
            name: name.unwrap_or_else(|| format!("column{}", position + 1).into()),
            affinity: output.traits.affinity,
            collation: output.traits.collation(),
        }
    };
    outputs.iter().enumerate().map(column).collect()
}

impl<'a> Binder<'a> {
    pub fn query(&mut self, query: &'a ast::Query) -> Result<Query> {
        Ok(self.query_and_outputs(query)?.0)
    }

    pub fn query_and_columns(&mut self, query: &'a ast::Query) -> Result<(Query, Vec<Column>)> {
        let (query, outputs) = self.query_and_outputs(query)?;
        Ok((query, columns(&outputs)))
    }

    pub(super) fn subquery(
        &mut self,
        query: &'a ast::Query,
    ) -> Result<(Rc<Subquery>, Vec<Output<'a>>)> {
        let (first_own_slot, mark) = (self.slot_count, self.reads.len());
        let (query, outputs) = self.query_and_outputs(query)?;
        let mut outer_slots = self.reads.split_off(mark);
        outer_slots.retain(|slot| *slot < first_own_slot);
        self.reads.extend(&outer_slots);
        let subquery = Subquery { query, outer_slots, rows: OnceCell::new(), set: OnceCell::new() };
        Ok((Rc::new(subquery), outputs))
    }

    fn query_and_outputs(&mut self, query: &'a ast::Query) -> Result<(Query, Vec<Output<'a>>)> {
        self.descend(QUERY_DEPTH)?;
        let outer_tables = self.common_tables.len();
        self.common_tables.extend(query.with.iter().map(Rc::as_ref));
        let (mut plan, outputs) = match &query.first {
            ast::Core::Select(select) if query.rest.is_empty() => {
                let (select, outputs, order_by) = self.select(select, &query.order_by)?;
                (unlimited(Core::Select(select), &outputs, order_by), outputs)
            }
            _ => self.compound(query)?,
        };
        // A limit cannot refer to any column, even an outer one.
        let scopes = std::mem::take(&mut self.scopes);
        plan.limit = self.optional(query.limit.as_ref())?;
        plan.offset = self.optional(query.offset.as_ref())?;
        self.scopes = scopes;
        self.common_tables.truncate(outer_tables);
        self.depth -= QUERY_DEPTH;
        Ok((plan, outputs))
    }

    fn compound(&mut self, query: &'a ast::Query) -> Result<(Query, Vec<Output<'a>>)> {
        let (first, mut outputs) = self.core(&query.first)?;
        let (mut rest, mut later_outputs) = (Vec::new(), Vec::new());
        for (operator, core) in &query.rest {
            let (core, more) = self.core(core)?;
            if more.len() != outputs.len() {
                return fail("the parts of a compound SELECT differ in their number of columns");
            }
            for (Output { traits, .. }, other) in outputs.iter_mut().zip(&more) {
                traits.declared =
                    traits.declared.or(other.traits.explicit).or(other.traits.declared);
            }
            rest.push((*operator, core));
            later_outputs.push(more);
        }
        let mut order_by = Vec::new();
        for term in &query.order_by {
            let (expr, collation) = without_collation(&term.expr);
            let mut parts = std::iter::once(&outputs).chain(&later_outputs);
            let by_name = || parts.find_map(|part| aliased(expr, part).or(repeated(expr, part)));
            let Some(position) = numbered(expr, &outputs)?.or_else(by_name) else {
                return fail("an ORDER BY term does not match any column in the result set");
            };
            let collation = collation.unwrap_or(outputs[position].traits.collation());
            order_by.push(sort_key(term, position, collation));
        }
        Ok((Query { rest, ..unlimited(first, &outputs, order_by) }, outputs))
    }

    fn core(&mut self, core: &'a ast::Core) -> Result<(Core, Vec<Output<'a>>)> {
        let rows = match core {
            ast::Core::Values(rows) => rows,
            ast::Core::Select(select) => {
                let (select, outputs, _) = self.select(select, &[])?;
                return Ok((Core::Select(select), outputs));
            }
        };
        if rows.iter().any(|row| row.len() != rows[0].len()) {
            return fail("all VALUES must have the same number of terms");
        }
        let output =
            |_| Output { alias: None, column: None, written: None, traits: Traits::default() };
        let outputs = rows[0].iter().map(output).collect();
        Ok((Core::Values(rows.iter().map(|row| self.exprs(row)).collect::<Result<_>>()?), outputs))
    }
}

fn unlimited(first: Core, outputs: &[Output], order_by: Vec<SortKey>) -> Query {
    let collations = collations(outputs);
    Query { first, rest: Vec::new(), collations, order_by, limit: None, offset: None }
}

pub fn collations(outputs: &[Output]) -> Vec<Collation> {
    outputs.iter().map(|output| output.traits.collation()).collect()
}

pub fn sort_key(term: &ast::OrderTerm, position: usize, collation: Collation) -> SortKey {
    SortKey { position, collation, descending: term.descending, nulls_first: term.nulls_first }
}

pub fn without_collation(term: &ast::Expr) -> (&ast::Expr, Option<Collation>) {
    match term {
        ast::Expr::Unary(Unary::Collate(collation), inner) => (inner, Some(*collation)),
        _ => (term, None),
    }
}

/// The output that an `ORDER BY` or `GROUP BY` term picks by its number.
pub fn numbered(term: &ast::Expr, outputs: &[Output]) -> Result<Option<usize>> {
    fn small_integer(expr: &ast::Expr) -> Option<i32> {
        match expr {
            ast::Expr::Literal(Value::Integer(integer)) => i32::try_from(*integer).ok(),
            ast::Expr::Unary(Unary::Plus, inner) => small_integer(inner),
            ast::Expr::Unary(Unary::Minus, inner) => small_integer(inner)?.checked_neg(),
            _ => None,
        }
    }
    match small_integer(term).map(usize::try_from) {
        None => Ok(None),
        Some(Ok(number)) if (1..=outputs.len()).contains(&number) => Ok(Some(number - 1)),
        Some(_) => fail(format!("term out of range - should be between 1 and {}", outputs.len())),
    }
}

/// The output that an `ORDER BY` term picks by its alias.
pub fn aliased(term: &ast::Expr, outputs: &[Output]) -> Option<usize> {
    let (ast::Expr::Column { table: None, name } | ast::Expr::DoubleQuoted(name, _)) = term else {
        return None;
    };
    outputs.iter().position(|output| output.alias.as_ref() == Some(name))
}

/// The output that repeats the column which `term` names.
fn repeated(term: &ast::Expr, outputs: &[Output]) -> Option<usize> {
    let (ast::Expr::Column { name, .. } | ast::Expr::DoubleQuoted(name, _)) = term else {
        return None;
    };
    outputs.iter().position(|output| output.column.as_ref() == Some(name))
}
