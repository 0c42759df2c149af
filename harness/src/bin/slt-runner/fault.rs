//! The ways an engine can fail a record, in the words that the agent reads.

use envharness::stalls::is_stall;
use jail::{Breach, End};

use crate::reply::{Outcome, Reply};

pub struct Fault {
    pub reply: Reply,
    pub stalled: bool,
}

impl From<Reply> for Fault {
    fn from(reply: Reply) -> Self {
        Self {
            reply,
            stalled: false,
        }
    }
}

impl From<End> for Fault {
    fn from(end: End) -> Self {
        let (outcome, what) = match end {
            End::Exit(0) => (
                Outcome::Crash,
                "exited with code 0 while a reply was due".to_owned(),
            ),
            End::Exit(101) => (Outcome::Crash, "panicked".to_owned()),
            End::Exit(code) => (Outcome::Crash, format!("exited with code {code}")),
            // Rust cannot name an overflow of the main stack without reading /proc.
            End::Signal(11) => (
                Outcome::Crash,
                "crashed (signal 11, most often a stack overflow)".to_owned(),
            ),
            End::Signal(signal) => (Outcome::Crash, format!("crashed (signal {signal})")),
            End::Breach(breach @ (Breach::Memory(_) | Breach::Threads(_))) => {
                (Outcome::Crash, breach.to_string())
            }
            End::Breach(breach @ Breach::Stderr(_)) => (Outcome::Flood, breach.to_string()),
            End::Breach(breach) => (Outcome::Timeout, breach.to_string()),
        };
        Self {
            reply: Reply::new(outcome, &format!("the engine {what}")),
            stalled: matches!(end, End::Breach(breach) if is_stall(breach)),
        }
    }
}
