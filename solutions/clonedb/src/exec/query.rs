//! Runs a query: projection, `DISTINCT`, set operators, sorting and limits.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::{Executor, Flow};
use crate::error::{Result, fail};
use crate::plan::{Core, Expr, Query, Select, SortKey};
use crate::syntax::ast::SetOperator;
use crate::value::{Affinity, Collation, Row, Value};

impl Executor {
    pub fn query(&mut self, query: &Query) -> Result<Vec<Row>> {
        self.first_rows(query, usize::MAX)
    }

    pub(super) fn first_rows(&mut self, query: &Query, wanted: usize) -> Result<Vec<Row>> {
        let limit = self.count(query.limit.as_ref())?.unwrap_or(usize::MAX).min(wanted);
        let offset = self.count(query.offset.as_ref())?.unwrap_or(0);
        if limit == 0 {
            return Ok(Vec::new());
        }
        let end = offset.saturating_add(limit);
        let can_stop_early = query.rest.is_empty() && query.order_by.is_empty();
        let mut rows = self.core(&query.first, if can_stop_early { end } else { usize::MAX })?;
        for (operator, core) in &query.rest {
            rows = combine(rows, *operator, self.core(core, usize::MAX)?, &query.collations);
        }
        if !query.order_by.is_empty() {
            sort(&mut rows, &query.order_by);
        }
        rows.truncate(end);
        rows.drain(..offset.min(rows.len()));
        let width = query.collations.len();
        for row in rows.iter_mut().take_while(|row| row.len() > width) {
            *row = row[..width].into();
        }
        Ok(rows)
    }

    /// A `LIMIT` or `OFFSET`. A negative one is the same as none.
    fn count(&mut self, expr: Option<&Expr>) -> Result<Option<usize>> {
        let Some(expr) = expr else {
            return Ok(None);
        };
        match Affinity::Integer.apply(self.value(expr)?) {
            Value::Integer(count) => Ok(count.try_into().ok()),
            _ => fail("datatype mismatch"),
        }
    }

    fn core(&mut self, core: &Core, wanted: usize) -> Result<Vec<Row>> {
        match core {
            Core::Values(rows) => rows.iter().map(|exprs| self.row(exprs)).collect(),
            Core::Select(select) => self.select(select, wanted),
        }
    }

    fn select(&mut self, select: &Select, wanted: usize) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        let mut seen = BTreeSet::new();
        let mut emit = |executor: &mut Self| {
            let row = executor.row(&select.outputs)?;
            let distinct = select.distinct.as_ref();
            if distinct.is_none_or(|collations| seen.insert(distinct_key(&row, collations))) {
                rows.push(row);
            }
            Ok(if rows.len() < wanted { Flow::Continue } else { Flow::Stop })
        };
        match &select.grouping {
            Some(grouping) => self.groups(&select.join, grouping, &mut emit)?,
            None => self.join(&select.join, &mut emit)?,
        }
        Ok(rows)
    }
}

fn distinct_key(row: &Row, collations: &[Collation]) -> Row {
    if row.len() == collations.len() && collations.iter().all(|each| *each == Collation::Binary) {
        return row.clone();
    }
    row.iter().zip(collations).map(|(cell, collation)| collation.key(cell.clone())).collect()
}

/// All but `UNION ALL` return distinct rows in sorted order.
fn combine(
    mut left: Vec<Row>,
    operator: SetOperator,
    mut right: Vec<Row>,
    collations: &[Collation],
) -> Vec<Row> {
    if matches!(operator, SetOperator::UnionAll | SetOperator::Union) {
        left.append(&mut right);
    }
    if operator == SetOperator::UnionAll {
        return left;
    }
    let keys: Vec<_> = (collations.iter().enumerate())
        .map(|(position, &collation)| SortKey {
            position,
            collation,
            descending: false,
            nulls_first: true,
        })
        .collect();
    sort(&mut left, &keys);
    left.dedup_by(|a, b| compare(a, b, &keys).is_eq());
    if operator != SetOperator::Union {
        sort(&mut right, &keys);
        let in_right =
            |row: &Row| right.binary_search_by(|other| compare(other, row, &keys)).is_ok();
        left.retain(|row| in_right(row) == (operator == SetOperator::Intersect));
    }
    left
}

fn sort(rows: &mut [Row], keys: &[SortKey]) {
    rows.sort_by(|a, b| compare(a, b, keys));
}

fn compare(left: &[Value], right: &[Value], keys: &[SortKey]) -> Ordering {
    for key in keys {
        let (a, b) = (&left[key.position], &right[key.position]);
        let ordering = key.collation.compare(a, b);
        if ordering.is_ne() {
            let reversed =
                if a.is_null() || b.is_null() { !key.nulls_first } else { key.descending };
            return if reversed { ordering.reverse() } else { ordering };
        }
    }
    Ordering::Equal
}
