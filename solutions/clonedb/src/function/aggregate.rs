//! Aggregate functions, fed one row at a time.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use crate::error::{Result, fail};
use crate::value::{Collation, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Aggregate {
    Count,
    Sum,
    Total,
    Average,
    /// `min` keeps what is `Less`, and `max` what is `Greater`.
    Extreme(Ordering),
    Concat,
}

impl Aggregate {
    pub fn find(name: &str, argument_count: usize) -> Option<Self> {
        let (function, arity): (_, RangeInclusive<usize>) = match name {
            "count" => (Self::Count, 0..=1),
            "sum" => (Self::Sum, 1..=1),
            "total" => (Self::Total, 1..=1),
            "avg" => (Self::Average, 1..=1),
            "min" => (Self::Extreme(Ordering::Less), 1..=1),
            "max" => (Self::Extreme(Ordering::Greater), 1..=1),
            "group_concat" => (Self::Concat, 1..=2),
            "string_agg" => (Self::Concat, 2..=2),
            _ => return None,
        };
        arity.contains(&argument_count).then_some(function)
    }
}

pub struct Accumulator {
    function: Aggregate,
    collation: Collation,
    /// How many values were not NULL.
    count: i64,
    sum: Sum,
    extreme: Value,
    text: String,
}

impl Accumulator {
    pub fn new(function: Aggregate, collation: Collation) -> Self {
        let (count, sum, extreme, text) = Default::default();
        Self { function, collation, count, sum, extreme, text }
    }

    /// Returns whether `min` or `max` now takes its result from this row.
    pub fn add(&mut self, value: Value, separator: Option<Value>) -> bool {
        let first = self.count == 0;
        if value.is_null() {
            return first;
        }
        self.count += 1;
        match self.function {
            Aggregate::Count => {}
            Aggregate::Sum | Aggregate::Total | Aggregate::Average => self.sum.add(&value),
            Aggregate::Extreme(wanted) => {
                if first || self.collation.compare(&value, &self.extreme) == wanted {
                    self.extreme = value;
                    return true;
                }
            }
            Aggregate::Concat => {
                if !first {
                    self.text += &separator.as_ref().map_or(",".into(), Value::to_text);
                }
                self.text += &value.to_text();
            }
        }
        false
    }

    pub fn finish(self) -> Result<Value> {
        Ok(match self.function {
            Aggregate::Count => Value::Integer(self.count),
            Aggregate::Total => Value::real(self.sum.to_real()),
            _ if self.count == 0 => Value::Null,
            Aggregate::Sum => match self.sum {
                Sum::Exact(sum) => Value::Integer(sum),
                Sum::Approximate { only_integers: true, .. } => return fail("integer overflow"),
                Sum::Approximate { .. } => Value::real(self.sum.to_real()),
            },
            Aggregate::Average => Value::real(self.sum.to_real() / self.count as f64),
            Aggregate::Extreme(_) => self.extreme,
            Aggregate::Concat => Value::text(&self.text),
        })
    }
}

enum Sum {
    Exact(i64),
    /// Compensated summation: `lost` gathers what rounding drops from `sum`.
    Approximate {
        sum: f64,
        lost: f64,
        only_integers: bool,
    },
}

impl Default for Sum {
    fn default() -> Self {
        Self::Exact(0)
    }
}

impl Sum {
    fn add(&mut self, value: &Value) {
        let value = value.parsed();
        match self {
            Self::Exact(sum) => {
                if let Value::Integer(integer) = value
                    && let Some(total) = sum.checked_add(integer)
                {
                    *sum = total;
                    return;
                }
                let so_far = Value::Integer(*sum);
                *self = Self::Approximate { sum: 0.0, lost: 0.0, only_integers: true };
                self.add(&so_far);
                self.add(&value);
            }
            Self::Approximate { sum, lost, only_integers } => {
                let term = value.to_real();
                let total = *sum + term;
                let (large, small) =
                    if sum.abs() > term.abs() { (*sum, term) } else { (term, *sum) };
                *lost += (large - total) + small;
                *sum = total;
                match value {
                    Value::Integer(exact) => *lost += (i128::from(exact) - term as i128) as f64,
                    _ => *only_integers = false,
                }
            }
        }
    }

    fn to_real(&self) -> f64 {
        match *self {
            Self::Exact(sum) => sum as f64,
            Self::Approximate { sum, lost, .. } if lost.is_finite() => sum + lost,
            Self::Approximate { sum, .. } => sum,
        }
    }
}
