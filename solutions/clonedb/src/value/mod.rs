//! SQL values: their order, their conversions and the operators on them.

mod affinity;
mod arithmetic;
mod compare;
mod number;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::rc::Rc;

pub use affinity::Affinity;
pub use arithmetic::Operator;
pub use compare::{Collation, Comparator, Relation, ValueSet};

/// Shared, so that tables, indexes and running queries hold the same row without copying it.
pub type Row = Rc<[Value]>;

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Integer(i64),
    /// Never NaN: see [`Value::real`].
    Real(f64),
    Text(Rc<str>),
    Blob(Rc<[u8]>),
}

impl Value {
    /// SQL has no NaN; it becomes NULL.
    pub fn real(real: f64) -> Self {
        if real.is_nan() { Self::Null } else { Self::Real(real) }
    }

    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn from_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::Null, |truth| Self::Integer(truth.into()))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Three-valued truth, in which `None` is unknown.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Null => None,
            Self::Integer(integer) => Some(*integer != 0),
            _ => Some(self.to_real() != 0.0),
        }
    }

    /// The number that arithmetic sees: text counts as its numeric prefix. NULL stays NULL.
    pub fn to_number(&self) -> Self {
        match self {
            Self::Text(_) | Self::Blob(_) => number::parse_prefix(&self.to_text()).0,
            _ => self.clone(),
        }
    }

    pub fn to_integer(&self) -> i64 {
        match self {
            Self::Null => 0,
            Self::Integer(integer) => *integer,
            Self::Real(real) => *real as i64,
            _ => number::parse_integer_prefix(&self.to_text()),
        }
    }

    pub fn to_real(&self) -> f64 {
        match self {
            Self::Null => 0.0,
            Self::Integer(integer) => *integer as f64,
            Self::Real(real) => *real,
            _ => self.to_number().to_real(),
        }
    }

    pub fn to_text(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "".into(),
            Self::Integer(integer) => integer.to_string().into(),
            Self::Real(real) => number::format_real(*real).into(),
            Self::Text(text) => Cow::Borrowed(text),
            Self::Blob(bytes) => String::from_utf8_lossy(bytes),
        }
    }

    pub fn to_bytes(&self) -> Rc<[u8]> {
        match self {
            Self::Blob(bytes) => bytes.clone(),
            _ => self.to_text().as_bytes().into(),
        }
    }

    pub fn to_hex(&self) -> String {
        self.to_bytes().iter().map(|byte| format!("{byte:02X}")).collect()
    }

    /// The value as it would be written in SQL.
    pub fn to_literal(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "NULL".into(),
            Self::Real(f64::INFINITY) => "9.0e+999".into(),
            Self::Real(f64::NEG_INFINITY) => "-9.0e+999".into(),
            Self::Text(text) => ["'", &text.replace('\'', "''"), "'"].concat().into(),
            Self::Blob(_) => format!("X'{}'", self.to_hex()).into(),
            _ => self.to_text(),
        }
    }

    fn class_rank(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Integer(_) | Self::Real(_) => 1,
            Self::Text(_) => 2,
            Self::Blob(_) => 3,
        }
    }
}

/// The order of `ORDER BY` and of indexes: NULL, numbers, text, blobs. Here NULL equals NULL.
impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a.cmp(b),
            (Self::Real(a), Self::Real(b)) => a.partial_cmp(b).unwrap_or(Ordering::Equal),
            (Self::Integer(a), Self::Real(b)) => number::compare_mixed(*a, *b),
            (Self::Real(a), Self::Integer(b)) => number::compare_mixed(*b, *a).reverse(),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Blob(a), Self::Blob(b)) => a.cmp(b),
            _ => self.class_rank().cmp(&other.class_rank()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}
