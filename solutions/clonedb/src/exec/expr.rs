//! Evaluates expressions. Conditions have their own path, which builds no values.

use std::rc::Rc;

use super::Executor;
use crate::error::{Error, Result};
use crate::plan::{Comparison, Expr, Subquery};
use crate::value::{Comparator, Row, Value, ValueSet};

impl Executor {
    pub fn value(&mut self, expr: &Expr) -> Result<Value> {
        match self.stored(expr) {
            Some(value) => Ok(value.clone()),
            None => self.compute(expr),
        }
    }

    /// The value of a constant or a column, without copying it.
    #[inline]
    fn stored<'a>(&'a self, expr: &'a Expr) -> Option<&'a Value> {
        match expr {
            Expr::Constant(value) => Some(value),
            Expr::Column(slot, position) => Some(&self.slots[*slot][*position]),
            _ => None,
        }
    }

    fn compute(&mut self, expr: &Expr) -> Result<Value> {
        match expr {
            Expr::Constant(_) | Expr::Column(..) => self.value(expr),
            Expr::Compute(operator, pair) => {
                Ok(operator.apply(&self.value(&pair[0])?, &self.value(&pair[1])?))
            }
            Expr::Cast(affinity, operand) => Ok(affinity.cast(self.value(operand)?)),
            Expr::Scalar(subquery) => Ok(self
                .subquery_rows(subquery, 1)?
                .first()
                .map_or(Value::Null, |row| row[0].clone())),
            Expr::Case(case) => {
                for (condition, result) in &case.arms {
                    if self.truth(condition)? == Some(true) {
                        return self.value(result);
                    }
                }
                self.value(&case.otherwise)
            }
            Expr::Coalesce(choices) => {
                let mut values = choices.iter().map(|choice| self.value(choice));
                values.find(|value| !matches!(value, Ok(Value::Null))).unwrap_or(Ok(Value::Null))
            }
            Expr::Call(function, collation, arguments) => {
                function.call(&self.row(arguments)?, *collation)
            }
            Expr::Let(slot, pair) => {
                self.slots[*slot] = Rc::new([self.value(&pair[0])?]);
                self.value(&pair[1])
            }
            Expr::Raise(resolution, message) => {
                Err(Error::new(*resolution, self.value(message)?.to_text().into()))
            }
            Expr::Not(_)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::Compare(_)
            | Expr::InSet(..)
            | Expr::InQuery(..)
            | Expr::Exists(_) => self.truth(expr).map(Value::from_truth),
        }
    }

    /// Three-valued truth, in which `None` is unknown.
    pub fn truth(&mut self, expr: &Expr) -> Result<Option<bool>> {
        match expr {
            Expr::Compare(comparison) => self.compare(comparison),
            Expr::And(operands) => self.connective(operands, false),
            Expr::Or(operands) => self.connective(operands, true),
            Expr::Not(operand) => Ok(self.truth(operand)?.map(|truth| !truth)),
            Expr::InSet(operand, _, set) => Ok(set.contains(self.value(operand)?)),
            Expr::InQuery(operand, comparator, subquery) => {
                let value = self.value(operand)?;
                Ok(self.subquery_set(subquery, *comparator)?.contains(value))
            }
            Expr::Exists(subquery) => Ok(Some(!self.subquery_rows(subquery, 1)?.is_empty())),
            _ => Ok(self.value(expr)?.truth()),
        }
    }

    pub(super) fn all_hold(&mut self, conditions: &[Expr]) -> Result<bool> {
        for condition in conditions {
            if self.truth(condition)? != Some(true) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn compare(&mut self, comparison: &Comparison) -> Result<Option<bool>> {
        let Comparison { left, relation, right, comparator } = comparison;
        if let (Some(left), Some(right)) = (self.stored(left), self.stored(right)) {
            return Ok(comparator.test(left, *relation, right));
        }
        Ok(comparator.test(&self.value(left)?, *relation, &self.value(right)?))
    }

    /// `AND` is decided by one false operand, and `OR` by one true operand.
    fn connective(&mut self, operands: &[Expr], decisive: bool) -> Result<Option<bool>> {
        let mut result = Some(!decisive);
        for operand in operands {
            match self.truth(operand)? {
                Some(truth) if truth == decisive => return Ok(Some(decisive)),
                Some(_) => {}
                None => result = None,
            }
        }
        Ok(result)
    }

    /// The first `wanted` rows. A subquery is used in one way only, so `wanted` never varies.
    pub(super) fn subquery_rows(
        &mut self,
        subquery: &Subquery,
        wanted: usize,
    ) -> Result<Rc<[Row]>> {
        if let Some(rows) = subquery.rows.get() {
            return Ok(rows.clone());
        }
        let rows: Rc<[Row]> = self.first_rows(&subquery.query, wanted)?.into();
        if subquery.outer_slots.is_empty() {
            subquery.rows.get_or_init(|| rows.clone());
        }
        Ok(rows)
    }

    fn subquery_set(
        &mut self,
        subquery: &Subquery,
        comparator: Comparator,
    ) -> Result<Rc<ValueSet>> {
        if let Some(set) = subquery.set.get() {
            return Ok(set.clone());
        }
        let values = self.query(&subquery.query)?.iter().map(|row| row[0].clone()).collect();
        let set = Rc::new(ValueSet::new(values, comparator));
        if subquery.outer_slots.is_empty() {
            subquery.set.get_or_init(|| set.clone());
        }
        Ok(set)
    }
}
