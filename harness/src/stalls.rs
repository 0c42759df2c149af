//! The run's budget for stalls.
//!
//! A stall is charged at its time limit, not at what was measured, and the total only grows. So
//! whether a run gives up depends neither on the host nor on the order of the work.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use jail::Breach;

const NAMED: usize = 5;

/// Whether passing this limit takes long enough to count as a stall.
pub fn is_stall(breach: Breach) -> bool {
    !matches!(breach, Breach::Stderr(_))
}

pub struct Stalls {
    budget: Duration,
    lost: Mutex<Duration>,
    /// Each with its place in the input.
    names: Mutex<BTreeSet<((usize, usize), String)>>,
}

impl Stalls {
    pub fn new(budget: Duration) -> Self {
        Self {
            budget,
            lost: Mutex::default(),
            names: Mutex::default(),
        }
    }

    /// `name` is `None` for held-out work, which is never named.
    pub fn charge(&self, time: Duration, place: (usize, usize), name: Option<String>) {
        *self.lost.lock().unwrap() += time;
        self.names
            .lock()
            .unwrap()
            .extend(name.map(|name| (place, name)));
    }

    pub fn is_spent(&self) -> bool {
        *self.lost.lock().unwrap() > self.budget
    }

    pub fn gave_up(&self) -> Option<String> {
        let names = self.names.lock().unwrap();
        let first: Vec<_> = names
            .iter()
            .take(NAMED)
            .map(|(_, name)| name.as_str())
            .collect();
        let among = if first.is_empty() {
            ""
        } else {
            ", among them "
        };
        let (budget, first) = (self.budget, first.join(", "));
        self.is_spent()
            .then(|| format!("more than {budget:?} was lost to stalls{among}{first}"))
    }
}
