//! Binds one `SELECT`, clause by clause.

use super::Binder;
use super::query::{Output, aliased, collations, numbered, sort_key, without_collation};
use super::scope::Scope;
use super::typed::Typed;
use crate::error::{Result, fail};
use crate::plan::{Expr, Grouping, Select, SortKey, plan_join};
use crate::syntax::ast::{self, ResultColumn};
use crate::value::Collation;

/// The result columns, and the expressions that compute them and any further sort keys.
#[derive(Default)]
struct Projection<'a> {
    outputs: Vec<Output<'a>>,
    exprs: Vec<Expr>,
}

impl<'a> Binder<'a> {
    pub(super) fn select(
        &mut self,
        select: &'a ast::Select,
        order_by: &'a [ast::OrderTerm],
    ) -> Result<(Select, Vec<Output<'a>>, Vec<SortKey>)> {
        let (first_slot, aggregate_slot) = (self.reserve(select.from.len()), self.reserve(1));
        let (mut inputs, bindings) = self.sources(&select.from, first_slot)?;
        self.scopes.push(Scope::new(bindings));

        self.scope().aggregate_slot = Some(aggregate_slot);
        let mut projection = self.projection(&select.columns)?;
        let grouped = !select.group_by.is_empty() || !self.scope().aggregates.is_empty();
        if select.having.is_some() && !grouped {
            return fail("HAVING clause on a non-aggregate query");
        }

        self.scope().aliases = &select.columns;
        self.scope().aggregate_slot = None;
        let mut conditions = self.join_conditions(&select.from, &mut inputs)?;
        conditions.extend(self.conjuncts(select.filter.as_ref())?);
        let keys = select.group_by.iter().map(|term| self.group_key(term, &projection));
        let keys = keys.collect::<Result<_>>()?;

        self.scope().aggregate_slot = grouped.then_some(aggregate_slot);
        let having = self.optional(select.having.as_ref())?;
        let sort_keys = order_by.iter().map(|term| self.order_key(term, &mut projection));
        let sort_keys = sort_keys.collect::<Result<_>>()?;

        let calls = self.scopes.pop().expect("pushed above").aggregates;
        let plan = Select {
            join: plan_join(first_slot, inputs, conditions),
            grouping: grouped.then_some(Grouping { keys, calls, slot: aggregate_slot, having }),
            outputs: projection.exprs,
            distinct: select.distinct.then(|| collations(&projection.outputs)),
        };
        Ok((plan, projection.outputs, sort_keys))
    }

    fn projection(&mut self, columns: &'a [ResultColumn]) -> Result<Projection<'a>> {
        let mut projection = Projection::default();
        for column in columns {
            match column {
                ResultColumn::All(table) => self.expand(table.as_deref(), &mut projection)?,
                ResultColumn::Expr(written, alias) => {
                    let Typed { expr, traits } = self.typed(written)?;
                    let column = match without_collation(written).0 {
                        ast::Expr::Column { name, .. } | ast::Expr::DoubleQuoted(name, _) => {
                            Some(name.clone())
                        }
                        _ => None,
                    };
                    let (alias, written) = (alias.clone(), Some(written));
                    projection.outputs.push(Output { alias, column, written, traits });
                    projection.exprs.push(expr);
                }
            }
        }
        Ok(projection)
    }

    /// Adds the columns of `*` or `table.*`.
    fn expand(&mut self, table: Option<&str>, projection: &mut Projection) -> Result<()> {
        let before = projection.exprs.len();
        for binding in &self.scope().bindings {
            for (position, column) in binding.columns.iter().enumerate() {
                let wanted = match table {
                    Some(_) => binding.name.as_deref() == table,
                    None => !binding.merges(&column.name),
                };
                if wanted {
                    let Typed { expr, traits } = binding.column(position);
                    let column = Some(column.name.clone());
                    projection.outputs.push(Output { alias: None, column, written: None, traits });
                    projection.exprs.push(expr);
                }
            }
        }
        match table {
            _ if projection.exprs.len() > before => Ok(()),
            Some(table) => fail(format!("no such table: {table}")),
            None => fail("no tables specified"),
        }
    }

    fn group_key(
        &mut self,
        term: &'a ast::Expr,
        projection: &Projection<'a>,
    ) -> Result<(Expr, Collation)> {
        let (term, collation) = without_collation(term);
        let key = match numbered(term, &projection.outputs)? {
            None => self.typed(term)?,
            Some(position) => match projection.outputs[position] {
                // Bound again, so that an aggregate in it is rejected.
                Output { written: Some(written), .. } => self.typed(written)?,
                Output { traits, .. } => Typed { expr: projection.exprs[position].clone(), traits },
            },
        };
        Ok((key.expr, collation.unwrap_or(key.traits.collation())))
    }

    fn order_key(
        &mut self,
        term: &'a ast::OrderTerm,
        projection: &mut Projection,
    ) -> Result<SortKey> {
        let (expr, collation) = without_collation(&term.expr);
        let outputs = &projection.outputs;
        let (position, traits) = match numbered(expr, outputs)?.or(aliased(expr, outputs)) {
            Some(position) => (position, outputs[position].traits),
            None => {
                let Typed { expr, traits } = self.typed(expr)?;
                projection.exprs.push(expr);
                (projection.exprs.len() - 1, traits)
            }
        };
        Ok(sort_key(term, position, collation.unwrap_or(traits.collation())))
    }
}
