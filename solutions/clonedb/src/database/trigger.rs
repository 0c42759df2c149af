//! Runs row triggers.

use std::rc::Rc;

use super::write::Target;
use super::{Context, Database};
use crate::bind::Transition;
use crate::error::{Resolution, Result, fail};
use crate::syntax::ast::{Event, Name, Timing, Trigger};
use crate::value::Row;

const MAX_TRIGGER_DEPTH: usize = 100;

impl Database {
    /// Newest first, which is the order in which SQLite fires them.
    pub(super) fn triggers_for(
        &self,
        table: &Name,
        event: Event,
        updated: &[Name],
    ) -> Vec<Rc<Trigger>> {
        let applies = |trigger: &&Rc<Trigger>| {
            let watched = &trigger.columns;
            trigger.table == *table
                && trigger.event == event
                && (watched.is_empty() || watched.iter().any(|name| updated.contains(name)))
        };
        self.catalog.triggers.iter().rev().filter(applies).cloned().collect()
    }

    /// Returns false if `RAISE(IGNORE)` abandoned the row. `INSTEAD OF` counts as `BEFORE`.
    pub(super) fn fire(
        &mut self,
        target: &Target,
        timing: Timing,
        old: Option<&Row>,
        new: Option<&Row>,
    ) -> Result<bool> {
        for trigger in &target.triggers {
            let due = (trigger.timing == Timing::After) == (timing == Timing::After);
            // By default, SQLite does not let a trigger fire itself.
            if !due || self.running_triggers.contains(&trigger.name) {
                continue;
            }
            if self.running_triggers.len() == MAX_TRIGGER_DEPTH {
                return fail("too many levels of trigger recursion");
            }
            let (columns, rowid) = (target.columns.clone(), target.rowid());
            let transition = Transition { columns, rowid, old: old.cloned(), new: new.cloned() };
            let context =
                Context { transition: Some(&transition), on_conflict: target.on_conflict };
            self.running_triggers.push(trigger.name.clone());
            let outcome = self.run_trigger(trigger, context);
            self.running_triggers.pop();
            match outcome {
                Err(error) if error.resolution() == Resolution::Ignore => return Ok(false),
                other => other?,
            }
        }
        Ok(true)
    }

    fn run_trigger(&mut self, trigger: &Trigger, context: Context) -> Result<()> {
        if let Some(condition) = &trigger.condition
            && self.evaluate(condition, context.transition)?.truth() != Some(true)
        {
            return Ok(());
        }
        trigger.body.iter().try_for_each(|statement| self.run(statement, context).map(drop))
    }
}
