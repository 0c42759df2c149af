//! Type affinity: the gentle conversion that columns apply, and the forced one of `CAST`.

use super::{Value, number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Affinity {
    Blob,
    Text,
    Numeric,
    Integer,
    Real,
}

impl Affinity {
    /// Any lowercase words name a type; only these fragments, in this order, matter.
    pub fn of_type(name: &str) -> Self {
        let has = |fragments: &[&str]| fragments.iter().any(|fragment| name.contains(fragment));
        if has(&["int"]) {
            Self::Integer
        } else if has(&["char", "clob", "text"]) {
            Self::Text
        } else if has(&["blob"]) || name.is_empty() {
            Self::Blob
        } else if has(&["real", "floa", "doub"]) {
            Self::Real
        } else {
            Self::Numeric
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Numeric | Self::Integer | Self::Real)
    }

    /// Converts `value` only if nothing is lost.
    pub fn apply(self, value: Value) -> Value {
        match (self, &value) {
            (Self::Text, Value::Integer(_) | Value::Real(_)) => Value::text(&value.to_text()),
            (Self::Blob | Self::Text, _) => value,
            (_, Value::Text(text)) => match number::parse_prefix(text) {
                (number, true) => self.apply(number),
                _ => value,
            },
            (Self::Real, Value::Integer(integer)) => Value::Real(*integer as f64),
            (Self::Numeric | Self::Integer, Value::Real(real)) => {
                number::exact_integer(*real).map_or(value, Value::Integer)
            }
            _ => value,
        }
    }

    /// Converts `value` whatever is lost.
    pub fn cast(self, value: Value) -> Value {
        match (self, &value) {
            (_, Value::Null) | (Self::Numeric, Value::Integer(_) | Value::Real(_)) => value,
            (Self::Numeric, _) => match value.to_number() {
                // From 2^51 up, SQLite no longer trusts a real to be the integer it looks like.
                Value::Real(real) if real.abs() >= (1u64 << 51) as f64 => Value::Real(real),
                number => self.apply(number),
            },
            (Self::Integer, _) => Value::Integer(value.to_integer()),
            (Self::Real, _) => Value::Real(value.to_real()),
            (Self::Text, _) => Value::text(&value.to_text()),
            (Self::Blob, _) => Value::Blob(value.to_bytes()),
        }
    }
}

impl Value {
    /// The number that text spells in full, keeping `'1.0'` real. Anything else is unchanged.
    pub fn parsed(&self) -> Self {
        match self {
            Self::Text(text) if let (number, true) = number::parse_prefix(text) => number,
            _ => self.clone(),
        }
    }
}
