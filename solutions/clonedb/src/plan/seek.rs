//! Chooses the index that best narrows a table's rows.
//!
//! A seek only proposes rows. Every condition is still tested on them, so bounds can be inclusive.

use std::rc::Rc;

use super::{Expr, Slot};
use crate::storage::Table;
use crate::value::{Affinity, Collation, Comparator, Relation, ValueSet};

/// Scanning this many rows costs less than building and searching an index.
const SMALL_TABLE_ROWS: usize = 16;

/// An expression, and the conversion that makes its value comparable with an index's keys.
pub type Probe = (Expr, Comparator);

pub struct Seek {
    /// `None` searches by rowid.
    pub index: Option<usize>,
    /// Values for the leading columns of the index.
    pub equal: Vec<Probe>,
    /// What is known of the column after those.
    pub span: Span,
}

pub enum Span {
    Range(Option<Probe>, Option<Probe>),
    OneOf(Rc<ValueSet>),
}

/// A condition of the form `column <relation> something that does not read the column's table`.
pub struct Constraint<'a> {
    pub column: usize,
    pub demand: Demand<'a>,
    comparator: Comparator,
}

pub enum Demand<'a> {
    Equal(&'a Expr),
    AtLeast(&'a Expr),
    AtMost(&'a Expr),
    OneOf(&'a Rc<ValueSet>),
}

pub fn constraint_on(slot: Slot, condition: &Expr) -> Option<Constraint<'_>> {
    let column_of = |expr: &Expr| match expr {
        Expr::Column(owner, column) if *owner == slot => Some(*column),
        _ => None,
    };
    let comparison = match condition {
        Expr::Compare(comparison) => comparison,
        Expr::InSet(operand, comparator, set) => {
            let column = column_of(operand)?;
            return Some(Constraint {
                column,
                demand: Demand::OneOf(set),
                comparator: *comparator,
            });
        }
        _ => return None,
    };
    let (column, relation, other) = match column_of(&comparison.left) {
        Some(column) => (column, comparison.relation, &comparison.right),
        None => (column_of(&comparison.right)?, comparison.relation.mirrored(), &comparison.left),
    };
    let mut independent = true;
    other.visit_slots(&mut |read| independent &= read != slot);
    let demand = match relation {
        Relation::Equal | Relation::Is => Demand::Equal(other),
        Relation::Greater | Relation::GreaterOrEqual => Demand::AtLeast(other),
        Relation::Less | Relation::LessOrEqual => Demand::AtMost(other),
        Relation::NotEqual => return None,
    };
    independent.then_some(Constraint { column, demand, comparator: comparison.comparator })
}

pub fn choose_seek(table: &Table, slot: Slot, conditions: &[Expr]) -> Option<Seek> {
    let constraints: Vec<_> = conditions
        .iter()
        .filter_map(|condition| constraint_on(slot, condition))
        .filter(|constraint| keeps_stored_order(table, constraint))
        .collect();
    if constraints.is_empty() {
        return None;
    }
    let mut best = seek_on(None, &[(table.schema.rowid, Collation::Binary)], &constraints);
    if best.equal.is_empty() && table.rows().len() > SMALL_TABLE_ROWS {
        for (position, index) in table.indexes.iter().enumerate() {
            let seek = seek_on(Some(position), &index.columns, &constraints);
            if seek.merit() > best.merit() {
                best = seek;
            }
        }
    }
    (best.merit() > 0).then_some(best)
}

/// An index is no help if the comparison would convert the stored values.
fn keeps_stored_order(table: &Table, constraint: &Constraint) -> bool {
    let column = table.schema.columns.get(constraint.column);
    let stored = column.and_then(|column| column.affinity).unwrap_or(Affinity::Integer);
    match constraint.comparator.affinity {
        Affinity::Blob => true,
        Affinity::Text => stored == Affinity::Text,
        _ => stored.is_numeric(),
    }
}

fn seek_on(index: Option<usize>, key: &[(usize, Collation)], constraints: &[Constraint]) -> Seek {
    let mut equal = Vec::new();
    for &(column, collation) in key {
        let (mut exact, mut set, mut low, mut high) = (None, None, None, None);
        for constraint in constraints {
            if constraint.column != column || constraint.comparator.collation != collation {
                continue;
            }
            let probe = |expr: &Expr| Some((expr.clone(), constraint.comparator));
            match constraint.demand {
                Demand::Equal(expr) => exact = probe(expr),
                Demand::AtLeast(expr) => low = probe(expr),
                Demand::AtMost(expr) => high = probe(expr),
                Demand::OneOf(values) => set = Some(values.clone()),
            }
        }
        match exact {
            Some(probe) => equal.push(probe),
            None => {
                return Seek {
                    index,
                    equal,
                    span: set.map_or(Span::Range(low, high), Span::OneOf),
                };
            }
        }
    }
    Seek { index, equal, span: Span::Range(None, None) }
}

impl Seek {
    /// Higher for a seek that should propose fewer rows, and 0 for one that proposes them all.
    fn merit(&self) -> usize {
        let span = match &self.span {
            Span::OneOf(_) => 3,
            Span::Range(low, high) => usize::from(low.is_some()) + usize::from(high.is_some()),
        };
        4 * self.equal.len() + span
    }
}
