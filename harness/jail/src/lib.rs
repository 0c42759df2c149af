//! Runs an untrusted static program with three pipes and nothing else.
//!
//! What the program does is a value ([`Event`]). An `Err` is always the caller's or the host's fault.

mod filter;
mod foreign;
mod launch;
mod pipes;
mod process;
mod program;
mod usage;
mod watch;

use std::sync::Mutex;

use anyhow::{Context, Result};

pub use foreign::foreign_processes;
pub use pipes::Input;
pub use process::{End, Event, Process};
pub use watch::{Breach, Limits};

/// One program, ready to be started any number of times from any thread.
pub struct Jail {
    program: program::Program,
    filter: filter::Filter,
    limits: Limits,
    lookout: Mutex<foreign::Lookout>,
}

impl Jail {
    pub fn new(path: &std::path::Path, limits: Limits) -> Result<Self> {
        let program = program::Program::open(path)?;
        usage::require_proc().context("cannot set up the jail")?;
        launch::hide_inherited_descriptors().context("cannot set up the jail")?;
        Ok(Self {
            program,
            filter: filter::Filter::new().context("cannot set up the jail")?,
            limits,
            lookout: Mutex::default(),
        })
    }

    /// Starts the program. It is killed when the `Process` is dropped or the calling thread ends.
    pub fn spawn(&self, args: &[String]) -> Result<Process<'_>> {
        Process::start(self, args)
    }

    /// The executables, other than the program, seen so far in any of its process trees.
    pub fn foreign(&self) -> Vec<String> {
        self.lookout.lock().unwrap().seen.iter().cloned().collect()
    }
}
