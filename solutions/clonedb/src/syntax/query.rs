//! The grammar of `SELECT`, `VALUES` and `WITH`.

use std::rc::Rc;

use super::ast::{
    Core, FromItem, JoinCondition, Name, OrderTerm, Query, ResultColumn, Select, SetOperator,
    Source, View,
};
use super::parser::Parser;
use crate::error::{Result, fail};

impl Parser<'_> {
    pub fn at_query(&self) -> bool {
        matches!(self.peek().text, "select" | "values" | "with")
    }

    pub fn query(&mut self) -> Result<Box<Query>> {
        self.nested(|parser| {
            let with = parser.after("with", |parser| parser.list(Self::common_table))?;
            let mut query = Query::of(parser.core()?);
            query.with = with.unwrap_or_default();
            while let Some(operator) = parser.set_operator() {
                query.rest.push((operator, parser.core()?));
            }
            if parser.eat_all(&["order", "by"]) {
                query.order_by = parser.list(Self::order_term)?;
            }
            query.limit = parser.after("limit", Self::expr)?;
            if query.limit.is_some() {
                query.offset = match parser.after(",", Self::expr)? {
                    Some(count) => query.limit.replace(count),
                    None => parser.after("offset", Self::expr)?,
                };
            }
            Ok(query)
        })
    }

    fn common_table(&mut self) -> Result<Rc<View>> {
        let (name, columns) = (self.name()?, self.optional_names()?);
        self.expect("as")?;
        Ok(Rc::new(View { name, columns, query: self.parenthesized(Self::query)? }))
    }

    fn set_operator(&mut self) -> Option<SetOperator> {
        if self.eat("union") {
            Some(if self.eat("all") { SetOperator::UnionAll } else { SetOperator::Union })
        } else if self.eat("intersect") {
            Some(SetOperator::Intersect)
        } else {
            self.eat("except").then_some(SetOperator::Except)
        }
    }

    fn order_term(&mut self) -> Result<OrderTerm> {
        let expr = self.expr()?;
        let descending = !self.eat("asc") && self.eat("desc");
        let nulls =
            self.after("nulls", |parser| parser.choose(&[("first", true), ("last", false)]))?;
        Ok(OrderTerm { expr, descending, nulls_first: nulls.unwrap_or(!descending) })
    }

    fn core(&mut self) -> Result<Core> {
        if self.eat("values") {
            let row = |parser: &mut Self| parser.parenthesized(|parser| parser.list(Self::expr));
            return self.list(row).map(Core::Values);
        }
        self.expect("select")?;
        Ok(Core::Select(Select {
            distinct: !self.eat("all") && self.eat("distinct"),
            columns: self.list(Self::result_column)?,
            from: self.after("from", Self::joins)?.unwrap_or_default(),
            filter: self.after("where", Self::expr)?,
            group_by: if self.eat_all(&["group", "by"]) { self.list(Self::expr)? } else { vec![] },
            having: self.after("having", Self::expr)?,
        }))
    }

    fn result_column(&mut self) -> Result<ResultColumn> {
        if self.eat("*") {
            return Ok(ResultColumn::All(None));
        }
        if self.text_ahead(1) == "." && self.text_ahead(2) == "*" {
            let table = self.name()?;
            self.eat_all(&[".", "*"]);
            return Ok(ResultColumn::All(Some(table)));
        }
        Ok(ResultColumn::Expr(self.expr()?, self.alias()?))
    }

    fn alias(&mut self) -> Result<Option<Name>> {
        let continues_clause = matches!(
            self.peek().text,
            "cross" | "full" | "indexed" | "inner" | "left" | "natural" | "outer" | "right"
        );
        if self.eat("as") || (!continues_clause && self.at_name()) {
            return self.name().map(Some);
        }
        Ok(None)
    }

    fn joins(&mut self) -> Result<Vec<FromItem>> {
        let mut items = self.join_operand()?;
        while let Some((natural, left_join)) = self.join_operator()? {
            let mut operand = self.join_operand()?;
            let condition = if natural { JoinCondition::Natural } else { self.join_condition()? };
            let comma_like = !left_join && matches!(condition, JoinCondition::None);
            let matches_names = |item: &FromItem| {
                matches!(item.condition, JoinCondition::Natural | JoinCondition::Using(_))
            };
            // Parentheses are dropped unless they change which rows or columns are matched.
            if comma_like && !operand.iter().any(matches_names) {
                items.append(&mut operand);
            } else {
                items.push(FromItem { left_join, condition, ..as_one_item(operand) });
            }
        }
        Ok(items)
    }

    /// Whether the next join is natural, and whether it is a left join.
    fn join_operator(&mut self) -> Result<Option<(bool, bool)>> {
        if self.eat(",") {
            return Ok(Some((false, false)));
        }
        let natural = self.eat("natural");
        if self.at("right") || self.at("full") {
            return fail("RIGHT and FULL joins are not supported");
        }
        let left = self.eat_all(&["left", "outer"]) || self.eat("left");
        if left || self.eat_any(&["inner", "cross"]) || natural || self.at("join") {
            self.expect("join")?;
            return Ok(Some((natural, left)));
        }
        Ok(None)
    }

    fn join_condition(&mut self) -> Result<JoinCondition> {
        if self.eat("using") {
            return self.parenthesized(|parser| parser.list(Self::name)).map(JoinCondition::Using);
        }
        Ok(self.after("on", Self::expr)?.map_or(JoinCondition::None, JoinCondition::On))
    }

    fn join_operand(&mut self) -> Result<Vec<FromItem>> {
        let mut items = if self.eat("(") {
            let items = if self.at_query() {
                vec![FromItem::of(Source::Query(self.query()?))]
            } else {
                self.nested(Self::joins)?
            };
            self.expect(")")?;
            items
        } else {
            vec![FromItem::of(Source::Named(self.object_name()?))]
        };
        if let alias @ Some(_) = self.alias()? {
            items = vec![FromItem { alias, ..as_one_item(items) }];
        }
        self.index_hint()?;
        Ok(items)
    }

    /// Hints cannot change which rows are returned, so they are read and dropped.
    pub fn index_hint(&mut self) -> Result<()> {
        if !self.eat_all(&["not", "indexed"]) && self.eat_all(&["indexed", "by"]) {
            self.name()?;
        }
        Ok(())
    }
}

fn as_one_item(mut items: Vec<FromItem>) -> FromItem {
    match items.len() {
        1 => items.remove(0),
        _ => FromItem::of(Source::Query(Query::everything(items))),
    }
}
