//! Expressions with their names, affinities and collations resolved.

use std::rc::Rc;

use super::{Slot, Subquery};
use crate::error::Resolution;
use crate::function::Scalar;
use crate::value::{Affinity, Collation, Comparator, Operator, Relation, Value, ValueSet};

#[derive(Clone)]
pub enum Expr {
    Constant(Value),
    Column(Slot, usize),
    Compute(Operator, Box<[Expr; 2]>),
    Cast(Affinity, Box<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Compare(Box<Comparison>),
    InSet(Box<Expr>, Comparator, Rc<ValueSet>),
    InQuery(Box<Expr>, Comparator, Rc<Subquery>),
    Exists(Rc<Subquery>),
    Scalar(Rc<Subquery>),
    Case(Box<Case>),
    Coalesce(Vec<Expr>),
    Call(Scalar, Collation, Vec<Expr>),
    /// Puts the first expression's value in the slot, for the second to read several times.
    Let(Slot, Box<[Expr; 2]>),
    Raise(Resolution, Box<Expr>),
}

#[derive(Clone)]
pub struct Comparison {
    pub left: Expr,
    pub relation: Relation,
    pub right: Expr,
    pub comparator: Comparator,
}

#[derive(Clone)]
pub struct Case {
    pub arms: Vec<(Expr, Expr)>,
    pub otherwise: Expr,
}

impl Expr {
    /// Calls `visit` with every slot that the expression reads.
    pub fn visit_slots(&self, visit: &mut dyn FnMut(Slot)) {
        if let Self::InQuery(_, _, subquery) | Self::Exists(subquery) | Self::Scalar(subquery) =
            self
        {
            subquery.outer_slots.iter().for_each(|slot| visit(*slot));
        }
        match self {
            Self::Constant(_) | Self::Exists(_) | Self::Scalar(_) => {}
            Self::Column(slot, _) => visit(*slot),
            Self::Cast(_, operand)
            | Self::Not(operand)
            | Self::InSet(operand, ..)
            | Self::InQuery(operand, ..)
            | Self::Raise(_, operand) => operand.visit_slots(visit),
            Self::Compute(_, pair) | Self::Let(_, pair) => {
                pair.iter().for_each(|operand| operand.visit_slots(visit));
            }
            Self::And(list) | Self::Or(list) | Self::Coalesce(list) | Self::Call(_, _, list) => {
                list.iter().for_each(|operand| operand.visit_slots(visit));
            }
            Self::Compare(comparison) => {
                comparison.left.visit_slots(visit);
                comparison.right.visit_slots(visit);
            }
            Self::Case(case) => {
                for (condition, result) in &case.arms {
                    condition.visit_slots(visit);
                    result.visit_slots(visit);
                }
                case.otherwise.visit_slots(visit);
            }
        }
    }

    /// The conditions that must all hold for this one to.
    pub fn into_conjuncts(self) -> Vec<Self> {
        match self {
            Self::And(conjuncts) => conjuncts,
            other => vec![other],
        }
    }

    pub fn into_disjuncts(self) -> Vec<Self> {
        match self {
            Self::Or(disjuncts) => disjuncts,
            other => vec![other],
        }
    }
}
