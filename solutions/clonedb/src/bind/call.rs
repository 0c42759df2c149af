//! Binds calls to scalar and aggregate functions.

use super::Binder;
use super::typed::Typed;
use crate::error::{Result, fail};
use crate::function::{Aggregate, find_scalar};
use crate::plan::{AggregateCall, Case, Expr};
use crate::syntax::ast::Call;
use crate::value::{Collation, Value};

impl<'a> Binder<'a> {
    pub(super) fn call(&mut self, call: &'a Call) -> Result<Typed> {
        let (name, count) = (&*call.name, call.arguments.len());
        if let Some(function) = Aggregate::find(name, count) {
            return self.aggregate(function, call);
        }
        if call.filter.is_some() {
            return fail(format!("FILTER may not be used with non-aggregate {name}()"));
        }
        let (mut arguments, collation, explicit) = self.arguments(call)?;
        let expr = match (name, count) {
            ("coalesce", 2..) | ("ifnull", 2) => Expr::Coalesce(arguments),
            ("iif" | "if", 2 | 3) => {
                let arms = vec![(arguments.remove(0), arguments.remove(0))];
                let otherwise = arguments.pop().unwrap_or(Expr::Constant(Value::Null));
                Expr::Case(Box::new(Case { arms, otherwise }))
            }
            _ => match find_scalar(name, count) {
                Some(function) => Expr::Call(function, collation, arguments),
                None => return fail(format!("no such function: {name}() of {count} arguments")),
            },
        };
        Ok(Typed::computed(expr, explicit))
    }

    /// The arguments, the collation that the function compares by, and any that its result keeps.
    fn arguments(&mut self, call: &'a Call) -> Result<(Vec<Expr>, Collation, Option<Collation>)> {
        let (mut arguments, mut collation, mut explicit) = (Vec::new(), None, None);
        for argument in &call.arguments {
            let Typed { expr, traits } = self.typed(argument)?;
            collation = collation.or(traits.explicit).or(traits.declared);
            explicit = explicit.or(traits.explicit);
            arguments.push(expr);
        }
        Ok((arguments, collation.unwrap_or_default(), explicit))
    }

    fn aggregate(&mut self, function: Aggregate, call: &'a Call) -> Result<Typed> {
        let misuse = || fail(format!("misuse of aggregate function {}()", call.name));
        if call.distinct && call.arguments.len() != 1 {
            return fail("DISTINCT aggregates must have exactly one argument");
        }
        if self.scopes.is_empty() {
            return misuse();
        }
        // Aggregates cannot nest.
        let (allowed, mark) = (self.scope().aggregate_slot.take(), self.reads.len());
        let (arguments, collation, explicit) = self.arguments(call)?;
        let filter = self.optional(call.filter.as_ref())?;
        self.scope().aggregate_slot = allowed;

        // It belongs to the innermost query whose columns it reads, which may be an outer one.
        let reads = &self.reads[mark..];
        let owner = self
            .scopes
            .iter()
            .rposition(|scope| scope.bindings.iter().any(|binding| reads.contains(&binding.slot)));
        let level = owner.unwrap_or(self.scopes.len() - 1);
        let scope = &mut self.scopes[level];
        let Some(slot) = scope.aggregate_slot else {
            return misuse();
        };
        let mut arguments = arguments.into_iter();
        scope.aggregates.push(AggregateCall {
            function,
            // count(*) counts a value that is never NULL.
            argument: arguments.next().unwrap_or(Expr::Constant(Value::Integer(1))),
            separator: arguments.next(),
            filter,
            distinct: call.distinct,
            collation,
        });
        self.reads.push(slot);
        Ok(Typed::computed(Expr::Column(slot, scope.aggregates.len() - 1), explicit))
    }
}
