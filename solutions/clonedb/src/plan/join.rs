//! Turns the sources and conditions of one `SELECT` into nested loops.
//!
//! The order is greedy: next comes whichever source should add the fewest rows, given those already
//! placed. Each condition is tested in the first loop that has all its columns.

use std::ops::Range;
use std::rc::Rc;

use super::seek::{Constraint, Demand, Seek, choose_seek, constraint_on};
use super::{Comparison, Expr, Slot, Subquery};
use crate::storage::Table;
use crate::value::Relation;

/// A set of a join's inputs, one bit each.
type Mask = u64;

pub const MAX_INPUTS: usize = Mask::BITS as usize;

/// Guesses, in the absence of statistics.
const SUBQUERY_ROWS: f64 = 100.0;
const ROWS_PER_VALUE: f64 = 4.0;
const FILTER_SELECTIVITY: f64 = 0.5;

#[derive(Clone)]
pub enum Source {
    Table(Rc<Table>),
    Subquery(Rc<Subquery>),
}

impl Source {
    /// The number of cells in each row.
    pub fn width(&self) -> usize {
        match self {
            Self::Table(table) => table.schema.width(),
            Self::Subquery(subquery) => subquery.query.collations.len(),
        }
    }
}

pub struct Input {
    pub source: Source,
    /// For the right side of a `LEFT JOIN`, the conditions that decide what matches.
    pub left_join: Option<Vec<Expr>>,
}

pub struct Join {
    pub slots: Range<Slot>,
    /// Conditions on none of the sources, tested once before the loops.
    pub preconditions: Vec<Expr>,
    /// Outermost first.
    pub levels: Vec<Level>,
}

/// One of the nested loops.
pub struct Level {
    pub source: Source,
    pub slot: Slot,
    pub seek: Option<Seek>,
    /// Conditions on this source alone.
    pub own_filters: Vec<Expr>,
    /// Whether the rows that pass `own_filters` are gathered once, for every outer row to reuse.
    pub gathered: bool,
    /// An equality by which gathered rows are found: `left` reads this source, `right` outer ones.
    pub lookup: Option<Comparison>,
    pub join_filters: Vec<Expr>,
    /// For a `LEFT JOIN`, conditions that apply after an unmatched row is padded with NULLs.
    pub left_join: Option<Vec<Expr>>,
}

struct Term {
    expr: Expr,
    needs: Mask,
}

/// The inputs occupy consecutive slots from `first_slot`.
pub fn plan_join(first_slot: Slot, inputs: Vec<Input>, conditions: Vec<Expr>) -> Join {
    let planner = Planner { slots: first_slot..first_slot + inputs.len() };
    let mut terms = planner.terms(conditions);
    let preconditions = take_ready(&mut terms, 0).into_iter().map(|term| term.expr).collect();
    let mut waiting: Vec<_> = inputs.into_iter().enumerate().collect();
    let mut levels = Vec::with_capacity(waiting.len());
    let mut placed = 0;
    while !waiting.is_empty() {
        let (number, input) = waiting.remove(planner.choose_next(&waiting, &terms, placed));
        placed |= 1 << number;
        let ready = take_ready(&mut terms, placed);
        levels.push(planner.level(number, input, ready, levels.is_empty()));
    }
    Join { slots: planner.slots, preconditions, levels }
}

fn take_ready(terms: &mut Vec<Term>, placed: Mask) -> Vec<Term> {
    terms.extract_if(.., |term| term.needs & !placed == 0).collect()
}

struct Planner {
    slots: Range<Slot>,
}

impl Planner {
    fn needs(&self, expr: &Expr) -> Mask {
        let mut mask = 0;
        expr.visit_slots(&mut |slot| {
            if self.slots.contains(&slot) {
                mask |= 1 << (slot - self.slots.start);
            }
        });
        mask
    }

    fn terms(&self, conditions: Vec<Expr>) -> Vec<Term> {
        conditions.into_iter().map(|expr| Term { needs: self.needs(&expr), expr }).collect()
    }

    /// The position in `waiting` of the input to loop over next.
    fn choose_next(&self, waiting: &[(usize, Input)], terms: &[Term], placed: Mask) -> usize {
        if waiting.len() == 1 {
            return 0;
        }
        let mut fractions = [1.0; MAX_INPUTS];
        let mut limits = [f64::INFINITY; MAX_INPUTS];
        for term in terms.iter().filter(|term| (term.needs & !placed).is_power_of_two()) {
            let number = (term.needs & !placed).trailing_zeros() as usize;
            fractions[number] *= FILTER_SELECTIVITY;
            let input = waiting.iter().find(|(other, _)| *other == number);
            if let Some((_, input)) = input
                && let Some(constraint) = constraint_on(self.slots.start + number, &term.expr)
            {
                limits[number] = limits[number].min(matching_rows(&input.source, &constraint));
            }
        }
        let mut best = (0, f64::INFINITY);
        for (position, (number, input)) in waiting.iter().enumerate() {
            let size = match &input.source {
                Source::Table(table) => table.rows().len() as f64,
                Source::Subquery(_) => SUBQUERY_ROWS,
            };
            let rows = size.min(limits[*number]) * fractions[*number];
            // The right side of a LEFT JOIN has to wait for everything written before it.
            if rows < best.1 && (position == 0 || input.left_join.is_none()) {
                best = (position, rows);
            }
        }
        best.0
    }

    fn level(&self, number: usize, input: Input, ready: Vec<Term>, outermost: bool) -> Level {
        let (slot, own_bit) = (self.slots.start + number, 1 << number);
        let exprs = |terms: Vec<Term>| terms.into_iter().map(|term| term.expr).collect::<Vec<_>>();
        let (mut own, left_join) = match input.left_join {
            Some(on) => (self.terms(on), Some(exprs(ready))),
            None => (ready, None),
        };
        let join_filters = exprs(own.extract_if(.., |term| term.needs & !own_bit != 0).collect());
        let own_filters = exprs(own);

        // Best is an index searched with an outer row's value, then a lookup, then a scan.
        let seek_with = |filters: &[Expr]| match &input.source {
            Source::Table(table) => choose_seek(table, slot, filters),
            Source::Subquery(_) => None,
        };
        let lookup = join_filters.iter().find_map(|filter| self.as_lookup(own_bit, filter));
        let (seek, gathered, lookup) = match seek_with(&join_filters) {
            Some(seek) if !seek.equal.is_empty() || lookup.is_none() => (Some(seek), false, None),
            _ => (seek_with(&own_filters), !outermost, lookup),
        };
        let source = input.source;
        Level { source, slot, seek, own_filters, gathered, lookup, join_filters, left_join }
    }

    fn as_lookup(&self, own_bit: Mask, filter: &Expr) -> Option<Comparison> {
        let Expr::Compare(comparison) = filter else {
            return None;
        };
        let Comparison { left, relation: Relation::Equal, right, .. } = &**comparison else {
            return None;
        };
        let (own, outer) = [(left, right), (right, left)]
            .into_iter()
            .find(|(own, outer)| self.needs(own) == own_bit && self.needs(outer) & own_bit == 0)?;
        Some(Comparison { left: own.clone(), right: outer.clone(), ..**comparison })
    }
}

/// A guess at how many rows of `source` satisfy `constraint`.
fn matching_rows(source: &Source, constraint: &Constraint) -> f64 {
    let is_rowid =
        matches!(source, Source::Table(table) if table.schema.rowid == constraint.column);
    let per_value = if is_rowid { 1.0 } else { ROWS_PER_VALUE };
    match constraint.demand {
        Demand::Equal(_) => per_value,
        Demand::OneOf(set) => per_value * set.keys().len() as f64,
        Demand::AtLeast(_) | Demand::AtMost(_) => f64::INFINITY,
    }
}
