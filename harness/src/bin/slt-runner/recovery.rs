//! Takes an engine through a script so that each fault costs exactly the record that caused it.

use std::time::Duration;

use anyhow::Result;
use jail::Input;

use crate::budget::Costs;
use crate::engine::{After, Fault, Request, Time};
use crate::pass::Run;
use crate::reply::{Outcome, Reply};
use crate::script::{Kind, Record, Script};
use crate::transcript::Transcript;

const NOTES: usize = 5;
const NOTE_STDERR_CHARS: usize = 300;

pub struct Recovery<'a> {
    run: &'a Run,
    place: usize,
    script: &'a Script,
    transcript: Transcript,
    costs: Costs,
    replay: Replay,
}

/// The statements that have been answered, which bring a new engine up to date.
#[derive(Default)]
struct Replay {
    wire: Vec<u8>,
    count: usize,
}

impl<'a> Recovery<'a> {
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

    pub fn finish(mut self) -> Result<Transcript> {
        while self.goes_on() {
            if let Some(replay_time) = self.lock_step()? {
                self.bisect(replay_time)?;
            }
        }
        if let (Some(record), Some(why)) = (self.script.records.get(self.at()), self.why_stop()) {
            self.transcript
                .notes
                .push(format!("line {}: {why}; the rest was skipped", record.line));
            self.transcript.replies.resize(
                self.script.records.len(),
                Reply::new(Outcome::Skipped, &why),
            );
        }
        Ok(self.transcript)
    }

    /// Gives one engine a record at a time, for as long as it lasts. If it turns out to reply only
    /// when its input ends, returns the time that it took to do so.
    fn lock_step(&mut self) -> Result<Option<Duration>> {
        let mut engine = self.run.engine()?;
        let mut state = None;
        if self.replay.count > 0 {
            let time = Time::Total(
                self.run
                    .budget
                    .replay_time
                    .saturating_sub(self.costs.replay_time),
            );
            let input = Input {
                bytes: &self.replay.wire,
                last: false,
            };
            let result = engine.exchange(
                Request {
                    input,
                    replies: self.replay.count,
                    time,
                },
                drop,
            )?;
            self.costs.replayed += self.replay.count as u64;
            self.costs.replay_time += engine.time()?;
            engine.take_stderr();
            match result {
                Ok(After::Spent) => return engine.time().map(Some),
                Ok(_) => state = Some(After::Waiting),
                // These statements have all worked before, so no record is to blame.
                Err(_) => {
                    self.costs.statement_faults += 1;
                    return Ok(None);
                }
            }
        }
        while state != Some(After::Spent) && self.goes_on() {
            let input = Input {
                bytes: self.script.wire(self.at()..self.at() + 1),
                last: false,
            };
            let request = Request {
                input,
                replies: 1,
                time: Time::Each(self.run.record_time),
            };
            let mut replies = Vec::new();
            match engine.exchange(request, |reply| replies.push(reply))? {
                Ok(after) => {
                    self.accept(replies, engine.take_stderr());
                    if state.replace(after).is_none() && after == After::Spent {
                        return engine.time().map(Some);
                    }
                }
                // The engine had not finished with the record before, which may be the cause.
                Err(fault) if state == Some(After::Busy) => {
                    self.charge(&fault, self.at() - 1);
                    break;
                }
                Err(fault) => {
                    self.blame(fault, engine.take_stderr());
                    break;
                }
            }
        }
        Ok(None)
    }

    /// For an engine that replies only when its input ends: each process gets a window of records,
    /// which doubles after a success and halves after a fault, until it holds only the culprit.
    /// The replies all come at once, so `replay_time` is allowed on top of the window's time.
    fn bisect(&mut self, mut replay_time: Duration) -> Result<()> {
        let mut window = 1;
        while self.goes_on() {
            window = window.min(self.script.records.len() - self.at());
            let replayed = self.replay.count;
            let bytes = [
                &self.replay.wire,
                self.script.wire(self.at()..self.at() + window),
            ]
            .concat();
            // A hang is paid for at every halving, and only the last needs the whole limit.
            let time =
                Time::Total(replay_time + self.run.record_time / if window == 1 { 1 } else { 10 });
            let request = Request {
                input: Input {
                    bytes: &bytes,
                    last: true,
                },
                replies: replayed + window,
                time,
            };
            let (mut seen, mut fresh) = (0, Transcript::new(self.run.file_bytes));
            let mut engine = self.run.engine()?;
            let result = engine.exchange(request, |reply| {
                seen += 1;
                if seen > replayed {
                    fresh.push(reply);
                }
            })?;
            let took = engine.time()?;
            self.costs.replayed += replayed as u64;
            self.costs.replay_time += took.min(replay_time);
            match result {
                Ok(_) => {
                    self.accept(fresh.replies, engine.take_stderr());
                    window *= 2;
                }
                Err(fault) if window == 1 => self.blame(fault, engine.take_stderr()),
                Err(_) => window /= 2,
            }
            if self.replay.count > replayed {
                replay_time = took;
            }
        }
        Ok(())
    }

    fn accept(&mut self, replies: Vec<Reply>, stderr: String) {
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

    fn blame(&mut self, fault: Fault, stderr: String) {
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

    fn charge(&mut self, fault: &Fault, index: usize) {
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
    fn at(&self) -> usize {
        self.transcript.replies.len()
    }

    fn goes_on(&self) -> bool {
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
