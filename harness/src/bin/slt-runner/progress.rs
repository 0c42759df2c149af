//! How far a recovery has got, and what it has cost.

use crate::budget::Costs;
use crate::fault::Fault;
use crate::pass::Run;
use crate::reply::{Outcome, Reply};
use crate::script::{Kind, Record, Script};
use crate::transcript::Transcript;

const NOTES: usize = 5;
const NOTE_STDERR_CHARS: usize = 300;

pub struct Progress<'a> {
    pub run: &'a Run,
    place: usize,
    pub script: &'a Script,
    transcript: Transcript,
    pub costs: Costs,
    pub replay: Replay,
}

/// The statements that have been answered, which bring a new engine up to date.
#[derive(Default)]
pub struct Replay {
    pub wire: Vec<u8>,
    pub count: usize,
}

impl<'a> Progress<'a> {
    pub fn new(run: &'a Run, place: usize, script: &'a Script) -> Self {
        let transcript = Transcript::new(run.file_bytes);
        Self {
            run,
            place,
            script,
            transcript,
            costs: Costs::default(),
            replay: Replay::default(),
        }
    }

    /// Skips whatever is left.
    pub fn finish(mut self) -> Transcript {
        if let (Some(record), Some(why)) = (self.script.records.get(self.at()), self.why_stop()) {
            self.transcript
                .notes
                .push(format!("line {}: {why}; the rest was skipped", record.line));
            self.transcript.replies.resize(
                self.script.records.len(),
                Reply::new(Outcome::Skipped, &why),
            );
        }
        self.transcript
    }

    pub fn accept(&mut self, replies: Vec<Reply>, stderr: String) {
        for reply in replies {
            let at = self.at();
            if self.script.records[at].kind != Kind::Query {
                self.replay
                    .wire
                    .extend_from_slice(self.script.wire(at..at + 1));
                self.replay.count += 1;
            }
            self.transcript.push(reply);
        }
        self.keep_stderr(stderr);
    }

    pub fn blame(&mut self, fault: Fault, stderr: String) {
        let record = &self.script.records[self.at()];
        self.charge(&fault, self.at());
        let mut what = fault.reply.text.clone();
        if fault.reply.outcome == Outcome::Crash && !stderr.is_empty() {
            let cut = stderr
                .char_indices()
                .nth_back(NOTE_STDERR_CHARS)
                .map_or(0, |(at, _)| at);
            what = format!("{what}: {}", stderr[cut..].replace('\n', " "));
        }
        if self.transcript.notes.len() < NOTES {
            self.transcript
                .notes
                .push(format!("line {}: {what}; restarted", record.line));
        }
        // A person is shown stderr in full, so the reply need not repeat it.
        let reply = if self.run.keep_stderr {
            fault.reply
        } else {
            Reply::new(fault.reply.outcome, &what)
        };
        self.transcript.push(reply);
        self.keep_stderr(stderr);
    }

    pub fn charge(&mut self, fault: &Fault, index: usize) {
        let Record { kind, line, .. } = self.script.records[index];
        match kind {
            Kind::Query => self.costs.query_faults += 1,
            _ => self.costs.statement_faults += 1,
        }
        if fault.stalled {
            let name = (!self.script.held_out).then(|| format!("{}:{line}", self.script.file));
            self.costs.stalls += self.run.record_time;
            self.run
                .stalls
                .charge(self.run.record_time, (self.place, line), name);
        }
    }

    fn keep_stderr(&mut self, stderr: String) {
        if self.run.keep_stderr && !stderr.is_empty() {
            self.transcript.stderr.insert(self.at() - 1, stderr);
        }
    }

    /// The record at hand.
    pub fn at(&self) -> usize {
        self.transcript.replies.len()
    }

    pub fn goes_on(&self) -> bool {
        self.at() < self.script.records.len() && self.why_stop().is_none()
    }

    fn why_stop(&self) -> Option<String> {
        let gave_up = || {
            self.run
                .stalls
                .is_spent()
                .then(|| "the run gave up".to_owned())
        };
        self.costs.beyond(&self.run.budget).or_else(gave_up)
    }
}
