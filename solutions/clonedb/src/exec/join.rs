//! Runs a join's nested loops.

use super::{Executor, Flow, Visit};
use crate::error::Result;
use crate::plan::{Join, Level, Seek, Source, Span};
use crate::storage::Table;
use crate::value::{Row, Value};

/// The rows of an inner loop, sorted by the key of its lookup. With no lookup, keys are NULL.
type Gathered = Vec<(Value, Row)>;

impl Executor {
    /// Calls `visit` with each combination of rows that meets the join's conditions.
    pub(super) fn join(&mut self, join: &Join, visit: Visit) -> Result<()> {
        if self.all_hold(&join.preconditions)? {
            self.nest(&join.levels, &mut vec![None; join.levels.len()], visit)?;
        }
        Ok(())
    }

    fn nest(
        &mut self,
        levels: &[Level],
        caches: &mut [Option<Gathered>],
        visit: Visit,
    ) -> Result<Flow> {
        let ([level, inner @ ..], [cache, inner_caches @ ..]) = (levels, caches) else {
            return visit(self);
        };
        if inner.is_empty() && level.join_filters.is_empty() && level.left_join.is_none() {
            return self.candidates(level, cache, visit);
        }
        let after_padding = level.left_join.as_deref().unwrap_or_default();
        let mut proceed = |executor: &mut Self| match executor.all_hold(after_padding)? {
            true => executor.nest(inner, inner_caches, visit),
            false => Ok(Flow::Continue),
        };
        let mut matched = false;
        let flow = self.candidates(level, cache, &mut |executor| {
            if !executor.all_hold(&level.join_filters)? {
                return Ok(Flow::Continue);
            }
            matched = true;
            proceed(executor)
        })?;
        if level.left_join.is_some() && !matched {
            self.set_nulls(level.slot, level.source.width());
            return proceed(self);
        }
        Ok(flow)
    }

    /// Visits the rows of one loop that may match the current outer rows.
    fn candidates(
        &mut self,
        level: &Level,
        cache: &mut Option<Gathered>,
        visit: Visit,
    ) -> Result<Flow> {
        let mut rows = match cache {
            _ if !level.gathered => return self.scan(level, visit),
            Some(rows) => &rows[..],
            None => cache.insert(self.gather(level)?),
        };
        if let Some(lookup) = &level.lookup {
            let wanted = lookup.comparator.key(self.value(&lookup.right)?);
            rows = &rows[rows.partition_point(|(key, _)| *key < wanted)..];
            rows = &rows[..rows.partition_point(|(key, _)| *key == wanted && !key.is_null())];
        }
        for (_, row) in rows {
            self.slots[level.slot] = row.clone();
            if visit(self)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
        }
        Ok(Flow::Continue)
    }

    fn gather(&mut self, level: &Level) -> Result<Gathered> {
        let mut rows = Gathered::new();
        self.scan(level, &mut |executor| {
            let key = match &level.lookup {
                Some(lookup) => lookup.comparator.key(executor.value(&lookup.left)?),
                None => Value::Null,
            };
            rows.push((key, executor.slots[level.slot].clone()));
            Ok(Flow::Continue)
        })?;
        rows.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(rows)
    }

    /// Visits the source's rows that pass its own filters.
    fn scan(&mut self, level: &Level, visit: Visit) -> Result<Flow> {
        match (&level.source, &level.seek) {
            (Source::Table(table), None) => self.filter(level, &mut table.rows(), visit),
            (Source::Table(table), Some(seek)) => {
                let rows = self.seek(table, seek)?;
                self.filter(level, &mut rows.iter(), visit)
            }
            (Source::Subquery(subquery), _) => {
                let rows = self.subquery_rows(subquery, usize::MAX)?;
                self.filter(level, &mut rows.iter(), visit)
            }
        }
    }

    fn filter(
        &mut self,
        level: &Level,
        rows: &mut dyn Iterator<Item = &Row>,
        visit: Visit,
    ) -> Result<Flow> {
        for row in rows {
            self.slots[level.slot] = row.clone();
            if self.all_hold(&level.own_filters)? && visit(self)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
        }
        Ok(Flow::Continue)
    }

    fn seek(&mut self, table: &Table, seek: &Seek) -> Result<Vec<Row>> {
        let mut low = Vec::with_capacity(seek.equal.len() + 1);
        for (expr, comparator) in &seek.equal {
            low.push(comparator.key(self.value(expr)?));
        }
        let mut found = Vec::new();
        match &seek.span {
            Span::OneOf(set) => {
                for key in set.keys() {
                    low.push(key.clone());
                    table.search(seek.index, &low, &low, &mut found);
                    low.pop();
                }
                // Several keys can round to one rowid.
                found.dedup_by(|a, b| Row::ptr_eq(a, b));
            }
            Span::Range(from, to) => {
                let mut high = low.clone();
                for (prefix, bound) in [(&mut low, from), (&mut high, to)] {
                    if let Some((expr, comparator)) = bound {
                        prefix.push(comparator.key(self.value(expr)?));
                    }
                }
                table.search(seek.index, &low, &high, &mut found);
            }
        }
        Ok(found)
    }
}
