//! The affinity and collation that an expression brings to a comparison.

use crate::plan::{Comparison, Expr};
use crate::storage::Column;
use crate::value::{Affinity, Collation, Comparator, Relation};

#[derive(Clone)]
pub struct Typed {
    pub expr: Expr,
    pub traits: Traits,
}

#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub affinity: Option<Affinity>,
    /// From a column's definition.
    pub declared: Option<Collation>,
    /// From a `COLLATE` operator, which outranks any definition.
    pub explicit: Option<Collation>,
}

impl Traits {
    pub fn of(column: &Column) -> Self {
        Self { affinity: column.affinity, declared: Some(column.collation), explicit: None }
    }

    pub fn collation(self) -> Collation {
        self.explicit.or(self.declared).unwrap_or_default()
    }

    pub fn comparator(self, right: Self) -> Comparator {
        let affinity = match (self.affinity, right.affinity) {
            (Some(a), Some(b)) if a.is_numeric() || b.is_numeric() => Affinity::Numeric,
            (Some(only), None) | (None, Some(only)) => only,
            _ => Affinity::Blob,
        };
        let collation = self.explicit.or(right.explicit).or(self.declared).or(right.declared);
        Comparator { affinity, collation: collation.unwrap_or_default() }
    }
}

impl Typed {
    /// A computed value, which keeps nothing of its operands but an explicit collation.
    pub fn computed(expr: Expr, explicit: Option<Collation>) -> Self {
        Self { expr, traits: Traits { explicit, ..Traits::default() } }
    }

    pub fn compare(self, relation: Relation, right: Self) -> Expr {
        let comparator = self.traits.comparator(right.traits);
        Expr::Compare(Box::new(Comparison {
            left: self.expr,
            relation,
            right: right.expr,
            comparator,
        }))
    }
}

impl From<Expr> for Typed {
    fn from(expr: Expr) -> Self {
        Self::computed(expr, None)
    }
}
