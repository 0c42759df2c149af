//! How operands are compared: first affinity, then collation.

use std::cmp::Ordering;

use super::{Affinity, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Collation {
    #[default]
    Binary,
    NoCase,
    RTrim,
}

impl Collation {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "binary" => Some(Self::Binary),
            "nocase" => Some(Self::NoCase),
            "rtrim" => Some(Self::RTrim),
            _ => None,
        }
    }

    /// A stand-in for `value` whose plain order is this collation's order.
    pub fn key(self, value: Value) -> Value {
        match (self, &value) {
            (Self::NoCase, Value::Text(text)) => Value::text(&text.to_ascii_lowercase()),
            (Self::RTrim, Value::Text(text)) => Value::text(text.trim_end_matches(' ')),
            _ => value,
        }
    }

    #[inline]
    pub fn compare(self, left: &Value, right: &Value) -> Ordering {
        match self {
            Self::Binary => left.cmp(right),
            _ => self.key(left.clone()).cmp(&self.key(right.clone())),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Equality under which NULL is a value like any other.
    Is,
}

impl Relation {
    /// The relation that says the same with the operands swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            symmetric => symmetric,
        }
    }

    #[inline]
    fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal | Self::Is => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::LessOrEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::GreaterOrEqual => ordering.is_ge(),
        }
    }
}

/// The conversions that one comparison applies to both its operands.
#[derive(Clone, Copy, Debug)]
pub struct Comparator {
    pub affinity: Affinity,
    pub collation: Collation,
}

impl Comparator {
    /// A stand-in for `value` whose plain order is this comparator's order.
    pub fn key(self, value: Value) -> Value {
        self.collation.key(match self.affinity {
            Affinity::Blob | Affinity::Text => self.affinity.apply(value),
            _ => value.parsed(),
        })
    }

    #[inline]
    pub fn test(self, left: &Value, relation: Relation, right: &Value) -> Option<bool> {
        match (left, right) {
            (Value::Integer(a), Value::Integer(b)) => Some(relation.accepts(a.cmp(b))),
            (Value::Real(a), Value::Real(b)) => Some(relation.accepts(a.partial_cmp(b)?)),
            _ => self.test_converted(left, relation, right),
        }
    }

    fn test_converted(self, left: &Value, relation: Relation, right: &Value) -> Option<bool> {
        let ordering = match (left, right) {
            (Value::Null, _) | (_, Value::Null) if relation != Relation::Is => return None,
            (Value::Text(_), _) | (_, Value::Text(_)) => {
                self.key(left.clone()).cmp(&self.key(right.clone()))
            }
            _ => left.cmp(right),
        };
        Some(relation.accepts(ordering))
    }
}

/// The right-hand side of `IN`, sorted for searching.
pub struct ValueSet {
    comparator: Comparator,
    keys: Vec<Value>,
}

impl ValueSet {
    pub fn new(values: Vec<Value>, comparator: Comparator) -> Self {
        let mut keys: Vec<_> = values.into_iter().map(|value| comparator.key(value)).collect();
        keys.sort();
        keys.dedup();
        Self { comparator, keys }
    }

    pub fn keys(&self) -> &[Value] {
        &self.keys
    }

    /// Unknown if a NULL on either side leaves the answer open.
    pub fn contains(&self, value: Value) -> Option<bool> {
        let Some(least) = self.keys.first() else {
            return Some(false);
        };
        if value.is_null() {
            return None;
        }
        let found = self.keys.binary_search(&self.comparator.key(value)).is_ok();
        (found || !least.is_null()).then_some(found)
    }
}
