//! What one pass may spend on an engine's faults.

use std::time::Duration;

#[derive(Clone, Copy, Default)]
pub struct Costs {
    pub query_faults: u64,
    pub statement_faults: u64,
    pub stalls: Duration,
    pub replayed: u64,
    pub replay_time: Duration,
}

impl Costs {
    /// Why the pass must stop, if it must.
    pub fn beyond(&self, budget: &Costs) -> Option<String> {
        Some(if self.stalls > budget.stalls {
            format!("the file lost more than {:?} to stalls", budget.stalls)
        } else if self.query_faults > budget.query_faults {
            format!(
                "the engine faulted on more than {} queries of the file",
                budget.query_faults
            )
        } else if self.statement_faults > budget.statement_faults {
            format!(
                "the engine faulted on more than {} statements of the file",
                budget.statement_faults
            )
        } else if self.replayed > budget.replayed {
            format!(
                "restarts replayed more than {} statements of the file",
                budget.replayed
            )
        } else if self.replay_time > budget.replay_time {
            format!(
                "restarts spent more than {:?} replaying the file",
                budget.replay_time
            )
        } else {
            return None;
        })
    }
}
