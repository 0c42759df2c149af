//! Takes an engine through one script.
//!
//! First everything is written ahead. If anything at all goes wrong, those replies are thrown
//! away, since buffering hides which record was to blame, and `recover` starts again.

use std::time::Duration;

use anyhow::Result;
use envharness::stalls::Stalls;
use jail::{Input, Jail};

use crate::budget::Costs;
use crate::engine::{Engine, Request, Time};
use crate::progress::Progress;
use crate::recovery::recover;
use crate::script::Script;
use crate::transcript::Transcript;

/// What every pass of a run shares.
pub struct Run {
    pub jail: Jail,
    pub stalls: Stalls,
    pub record_time: Duration,
    pub reply_bytes: u64,
    pub file_bytes: u64,
    pub budget: Costs,
    /// Whether to find out which record wrote what to stderr.
    pub keep_stderr: bool,
}

impl Run {
    /// `place` is the script's position in the run.
    pub fn pass(&self, place: usize, script: &Script) -> Result<Transcript> {
        if !self.stalls.is_spent()
            && let Some(transcript) = self.write_ahead(script)?
        {
            return Ok(transcript);
        }
        recover(Progress::new(self, place, script))
    }

    pub fn engine(&self) -> Result<Engine<'_>> {
        Engine::start(&self.jail, self.reply_bytes)
    }

    fn write_ahead(&self, script: &Script) -> Result<Option<Transcript>> {
        let replies = script.records.len();
        let input = Input {
            bytes: script.wire(0..replies),
            last: true,
        };
        let request = Request {
            input,
            replies,
            time: Time::Each(self.record_time),
        };
        let mut transcript = Transcript::new(self.file_bytes);
        let mut engine = self.engine()?;
        let clean = engine
            .exchange(request, |reply| transcript.push(reply))?
            .is_ok();
        Ok((clean && (!self.keep_stderr || engine.take_stderr().is_empty())).then_some(transcript))
    }
}
