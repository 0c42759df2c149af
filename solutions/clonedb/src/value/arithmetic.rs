//! The binary operators that compute a value, and yield NULL if either side is NULL.

use super::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    ShiftLeft,
    ShiftRight,
    Concat,
}

impl Operator {
    pub fn apply(self, left: &Value, right: &Value) -> Value {
        if left.is_null() || right.is_null() {
            return Value::Null;
        }
        let bits = |combine: fn(i64, i64) -> i64| {
            Value::Integer(combine(left.to_integer(), right.to_integer()))
        };
        match self {
            Self::Add => numeric(left, right, i64::checked_add, |a, b| a + b),
            Self::Subtract => numeric(left, right, i64::checked_sub, |a, b| a - b),
            Self::Multiply => numeric(left, right, i64::checked_mul, |a, b| a * b),
            Self::Divide if right.to_real() == 0.0 => Value::Null,
            Self::Divide => numeric(left, right, i64::checked_div, |a, b| a / b),
            Self::Remainder => remainder(left, right),
            Self::BitAnd => bits(|a, b| a & b),
            Self::BitOr => bits(|a, b| a | b),
            Self::ShiftLeft => bits(shift_left),
            Self::ShiftRight => bits(|a, b| shift_left(a, b.saturating_neg())),
            Self::Concat => Value::text(&[left.to_text(), right.to_text()].concat()),
        }
    }
}

/// Integers stay integers until they overflow.
#[inline]
fn numeric(
    left: &Value,
    right: &Value,
    exact: fn(i64, i64) -> Option<i64>,
    approximate: fn(f64, f64) -> f64,
) -> Value {
    let (left, right) = (left.to_number(), right.to_number());
    if let (Value::Integer(a), Value::Integer(b)) = (&left, &right)
        && let Some(result) = exact(*a, *b)
    {
        return Value::Integer(result);
    }
    Value::real(approximate(left.to_real(), right.to_real()))
}

/// Truncates both sides to integers, yet the result is real if either was.
fn remainder(left: &Value, right: &Value) -> Value {
    let divisor = right.to_integer();
    if divisor == 0 {
        return Value::Null;
    }
    let result = left.to_integer().wrapping_rem(divisor);
    match (left.to_number(), right.to_number()) {
        (Value::Integer(_), Value::Integer(_)) => Value::Integer(result),
        _ => Value::Real(result as f64),
    }
}

fn shift_left(value: i64, distance: i64) -> i64 {
    match distance {
        64.. => 0,
        0.. => value << distance,
        _ => value >> distance.unsigned_abs().min(63),
    }
}
