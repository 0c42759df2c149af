//! Finds an engine that fails before it reads, such as the program that `cargo init` writes.
//!
//! Every record would fail on it, and restarting it for each would take tens of seconds.

use anyhow::Result;

use crate::pass::Run;
use crate::reply::Reply;
use crate::script::Script;
use crate::transcript::Transcript;

/// So many that an engine which only sometimes fails is given its records as usual.
const TRIES: usize = 50;

pub struct FalseStart(Reply);

impl FalseStart {
    pub fn find(run: &Run) -> Result<Option<Self>> {
        let mut found = None;
        for _ in 0..TRIES {
            let mut engine = run.engine()?;
            let Some(fault) = engine.fault_without_input()? else {
                return Ok(None);
            };
            found = Some((fault.reply, engine.take_stderr()));
        }
        Ok(found.map(|(reply, stderr)| {
            let stderr = stderr.replace('\n', " ");
            let what = format!("before it was sent anything, {} {stderr}", reply.text);
            Self(Reply::new(reply.outcome, what.trim_end()))
        }))
    }

    pub fn transcript(&self, run: &Run, script: &Script) -> Transcript {
        let mut transcript = Transcript::new(run.file_bytes);
        transcript.notes.push(self.0.text.clone());
        for _ in &script.records {
            transcript.push(self.0.clone());
        }
        transcript
    }
}
