//! Binds expressions, rewriting the many forms of SQL into the few that the executor knows.

use std::rc::Rc;

use super::Binder;
use super::typed::{Traits, Typed};
use crate::error::{Result, fail};
use crate::plan::{Case, Expr, Subquery};
use crate::syntax::ast::{self, Binary, Unary};
use crate::value::{Affinity, Operator, Relation, Value, ValueSet};

impl<'a> Binder<'a> {
    pub fn expr(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        Ok(self.typed(expr)?.expr)
    }

    pub(super) fn exprs(&mut self, exprs: &'a [ast::Expr]) -> Result<Vec<Expr>> {
        let mut bound = Vec::with_capacity(exprs.len());
        for expr in exprs {
            bound.push(self.expr(expr)?);
        }
        Ok(bound)
    }

    pub(super) fn optional(&mut self, expr: Option<&'a ast::Expr>) -> Result<Option<Expr>> {
        expr.map(|expr| self.expr(expr)).transpose()
    }

    pub(super) fn conjuncts(&mut self, condition: Option<&'a ast::Expr>) -> Result<Vec<Expr>> {
        Ok(self.optional(condition)?.map_or(Vec::new(), Expr::into_conjuncts))
    }

    pub(super) fn typed(&mut self, expr: &'a ast::Expr) -> Result<Typed> {
        self.descend(1)?;
        let typed = match expr {
            ast::Expr::Literal(value) => Ok(constant(value.clone())),
            ast::Expr::Boolean(truth) => Ok(constant(Value::from_truth(Some(*truth)))),
            ast::Expr::Column { table, name } => self.column(table.as_deref(), name),
            ast::Expr::DoubleQuoted(name, text) => {
                Ok(self.resolve(None, name)?.unwrap_or_else(|| constant(text.clone())))
            }
            ast::Expr::Unary(operator, operand) => Ok(unary(*operator, self.typed(operand)?)),
            ast::Expr::Binary(Binary::Compare(Relation::Is), left, right)
                if let ast::Expr::Boolean(wanted) = **right =>
            {
                Ok(has_truth(self.expr(left)?, wanted).into())
            }
            ast::Expr::Binary(operator, left, right) => {
                Ok(binary(*operator, self.typed(left)?, self.typed(right)?))
            }
            ast::Expr::Between(operands) => self.between(operands),
            ast::Expr::InList(left, list) => self.in_list(left, list),
            ast::Expr::InQuery(left, query) => {
                let left = self.typed(left)?;
                let (subquery, traits) = self.single_column(query)?;
                let comparator = left.traits.comparator(traits);
                Ok(Expr::InQuery(Box::new(left.expr), comparator, subquery).into())
            }
            ast::Expr::Exists(query) => Ok(Expr::Exists(self.subquery(query)?.0).into()),
            ast::Expr::Scalar(query) => {
                let (subquery, Traits { affinity, .. }) = self.single_column(query)?;
                let traits = Traits { affinity, ..Traits::default() };
                Ok(Typed { expr: Expr::Scalar(subquery), traits })
            }
            ast::Expr::Case(case) => self.case(case),
            ast::Expr::Call(call) => self.call(call),
            ast::Expr::Raise(..) if self.transition.is_none() => {
                fail("RAISE() may only be used within a trigger")
            }
            ast::Expr::Raise(resolution, message) => {
                Ok(Expr::Raise(*resolution, Box::new(self.expr(message)?)).into())
            }
        };
        self.depth -= 1;
        typed
    }

    fn column(&mut self, table: Option<&str>, name: &str) -> Result<Typed> {
        match (self.resolve(table, name)?, table) {
            (Some(typed), _) => Ok(typed),
            (None, Some(table)) => fail(format!("no such column: {table}.{name}")),
            (None, None) => fail(format!("no such column: {name}")),
        }
    }

    fn single_column(&mut self, query: &'a ast::Query) -> Result<(Rc<Subquery>, Traits)> {
        let (subquery, outputs) = self.subquery(query)?;
        match &outputs[..] {
            [only] => Ok((subquery, only.traits)),
            _ => fail(format!("sub-select returns {} columns - expected 1", outputs.len())),
        }
    }

    /// Lets `body` use `subject` many times while it is evaluated only once.
    fn sharing(
        &mut self,
        subject: Typed,
        body: &mut dyn FnMut(&mut Self, &Typed) -> Result<Expr>,
    ) -> Result<Typed> {
        if matches!(subject.expr, Expr::Column(..) | Expr::Constant(_)) {
            return body(self, &subject).map(Typed::from);
        }
        let slot = self.reserve(1);
        let body = body(self, &Typed { expr: Expr::Column(slot, 0), traits: subject.traits })?;
        Ok(Expr::Let(slot, Box::new([subject.expr, body])).into())
    }

    fn between(&mut self, [subject, low, high]: &'a [ast::Expr; 3]) -> Result<Typed> {
        let subject = self.typed(subject)?;
        self.sharing(subject, &mut |binder, subject| {
            Ok(Expr::And(vec![
                subject.clone().compare(Relation::GreaterOrEqual, binder.typed(low)?),
                subject.clone().compare(Relation::LessOrEqual, binder.typed(high)?),
            ]))
        })
    }

    /// The items of a list lend neither affinity nor collation to the comparison.
    fn in_list(&mut self, subject: &'a ast::Expr, list: &'a [ast::Expr]) -> Result<Typed> {
        let subject = self.typed(subject)?;
        let literal = |item: &ast::Expr| match item {
            ast::Expr::Literal(value) => Some(value.clone()),
            _ => None,
        };
        if let Some(values) = list.iter().map(literal).collect() {
            let comparator = subject.traits.comparator(Traits::default());
            let set = Rc::new(ValueSet::new(values, comparator));
            return Ok(Expr::InSet(Box::new(subject.expr), comparator, set).into());
        }
        self.sharing(subject, &mut |binder, subject| {
            let equals = |item: Expr| subject.clone().compare(Relation::Equal, item.into());
            Ok(Expr::Or(binder.exprs(list)?.into_iter().map(equals).collect()))
        })
    }

    fn case(&mut self, case: &'a ast::Case) -> Result<Typed> {
        match &case.subject {
            Some(subject) => {
                let subject = self.typed(subject)?;
                self.sharing(subject, &mut |binder, subject| binder.arms(case, Some(subject)))
            }
            None => self.arms(case, None).map(Typed::from),
        }
    }

    fn arms(&mut self, case: &'a ast::Case, subject: Option<&Typed>) -> Result<Expr> {
        let mut arms = Vec::with_capacity(case.arms.len());
        for (when, then) in &case.arms {
            let condition = match subject {
                Some(subject) => subject.clone().compare(Relation::Equal, self.typed(when)?),
                None => self.expr(when)?,
            };
            arms.push((condition, self.expr(then)?));
        }
        Ok(Expr::Case(Box::new(Case { arms, otherwise: self.expr(&case.otherwise)? })))
    }
}

fn constant(value: Value) -> Typed {
    Expr::Constant(value).into()
}

fn has_truth(operand: Expr, wanted: bool) -> Expr {
    let condition = if wanted { operand } else { Expr::Not(Box::new(operand)) };
    let [no, yes] = [0, 1].map(|integer| Expr::Constant(Value::Integer(integer)));
    Expr::Case(Box::new(Case { arms: vec![(condition, yes)], otherwise: no }))
}

fn unary(operator: Unary, Typed { expr, traits }: Typed) -> Typed {
    let subtract_from = |integer, expr| {
        Expr::Compute(Operator::Subtract, Box::new([Expr::Constant(Value::Integer(integer)), expr]))
    };
    match operator {
        Unary::Plus => Typed { expr, traits: Traits { affinity: None, ..traits } },
        Unary::Collate(collation) => {
            Typed { expr, traits: Traits { explicit: Some(collation), ..traits } }
        }
        Unary::Cast(affinity) => Typed {
            expr: Expr::Cast(affinity, Box::new(expr)),
            traits: Traits { affinity: Some(affinity), ..traits },
        },
        Unary::Not => Typed::computed(Expr::Not(Box::new(expr)), traits.explicit),
        Unary::Minus => Typed::computed(subtract_from(0, expr), traits.explicit),
        // In two's complement, ~x is -1 - x.
        Unary::BitNot => {
            let integer = Expr::Cast(Affinity::Integer, Box::new(expr));
            Typed::computed(subtract_from(-1, integer), traits.explicit)
        }
    }
}

fn binary(operator: Binary, left: Typed, right: Typed) -> Typed {
    let explicit = left.traits.explicit.or(right.traits.explicit);
    let expr = match operator {
        Binary::Compare(relation) => left.compare(relation, right),
        Binary::Compute(operator) => Expr::Compute(operator, Box::new([left.expr, right.expr])),
        Binary::And => {
            let mut operands = left.expr.into_conjuncts();
            operands.extend(right.expr.into_conjuncts());
            Expr::And(operands)
        }
        Binary::Or => {
            let mut operands = left.expr.into_disjuncts();
            operands.extend(right.expr.into_disjuncts());
            Expr::Or(operands)
        }
    };
    Typed::computed(expr, explicit)
}
