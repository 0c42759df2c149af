//! Runs `GROUP BY` and aggregates.

use std::collections::{BTreeMap, BTreeSet};

use super::{Executor, Flow, Visit};
use crate::error::Result;
use crate::function::{Accumulator, Aggregate};
use crate::plan::{Grouping, Join};
use crate::value::{Row, Value};

struct Group {
    /// For each aggregate call, its state and the values that `DISTINCT` has let through.
    states: Vec<(Accumulator, BTreeSet<Value>)>,
    /// The joined rows from which columns outside any aggregate are read.
    representative: Vec<Row>,
}

impl Group {
    fn new(grouping: &Grouping) -> Self {
        let calls = grouping.calls.iter();
        let states =
            calls.map(|call| (Accumulator::new(call.function, call.collation), BTreeSet::new()));
        Self { states: states.collect(), representative: Vec::new() }
    }
}

impl Executor {
    /// Calls `visit` for each group that passes `HAVING`, in the order of their keys.
    pub(super) fn groups(&mut self, join: &Join, grouping: &Grouping, visit: Visit) -> Result<()> {
        let mut groups = BTreeMap::new();
        let mut key = Vec::new();
        if grouping.keys.is_empty() {
            // Without GROUP BY there is one group, even of no rows.
            groups.insert(Vec::new(), Group::new(grouping));
        }
        self.join(join, &mut |executor| {
            key.clear();
            for (expr, collation) in &grouping.keys {
                key.push(collation.key(executor.value(expr)?));
            }
            let group = match groups.get_mut(&key) {
                Some(group) => group,
                None => groups.entry(key.clone()).or_insert(Group::new(grouping)),
            };
            if executor.accumulate(grouping, group)? || group.representative.is_empty() {
                executor.slots[join.slots.clone()].clone_into(&mut group.representative);
            }
            Ok(Flow::Continue)
        })?;

        for group in groups.into_values() {
            if group.representative.is_empty() {
                for level in &join.levels {
                    self.set_nulls(level.slot, level.source.width());
                }
            } else {
                self.slots[join.slots.clone()].clone_from_slice(&group.representative);
            }
            let results = group.states.into_iter().map(|(accumulator, _)| accumulator.finish());
            self.slots[grouping.slot] = results.collect::<Result<_>>()?;
            if self.all_hold(grouping.having.as_slice())? && visit(self)? == Flow::Stop {
                break;
            }
        }
        Ok(())
    }

    /// Feeds the current row to every aggregate. Returns whether it should now represent the
    /// group, as in SQLite it does when it holds the result of the last `min` or `max`.
    fn accumulate(&mut self, grouping: &Grouping, group: &mut Group) -> Result<bool> {
        let mut represents = false;
        for (call, (accumulator, seen)) in grouping.calls.iter().zip(&mut group.states) {
            if !self.all_hold(call.filter.as_slice())? {
                continue;
            }
            let value = self.value(&call.argument)?;
            if call.distinct && !seen.insert(call.collation.key(value.clone())) {
                continue;
            }
            let separator = call.separator.as_ref().map(|expr| self.value(expr)).transpose()?;
            let is_extreme = accumulator.add(value, separator);
            if matches!(call.function, Aggregate::Extreme(_)) {
                represents = is_extreme;
            }
        }
        Ok(represents)
    }
}
