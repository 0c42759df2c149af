//! One engine process, and one exchange of records for replies with it.

use std::time::Duration;

use anyhow::Result;
use jail::{Breach, End, Event, Input, Jail, Process};

use crate::fault::Fault;
use crate::reply::{Reader, Reply};

/// How long an engine may go on working after its last reply before we stop waiting for it.
const AFTERMATH: Duration = Duration::from_millis(100);
/// While many replies are due and few bytes come, a nap lets them gather. Otherwise each flush
/// costs the engine a wake-up of the runner.
const NAP: Duration = Duration::from_micros(100);
const NAP_ABOVE_REPLIES: usize = 64;
const NAP_BELOW_BYTES: usize = 1024;
const STDERR_BYTES: usize = 2000;

pub struct Request<'a> {
    pub input: Input<'a>,
    pub replies: usize,
    pub time: Time,
}

#[derive(Clone, Copy)]
pub enum Time {
    Each(Duration),
    Total(Duration),
}

/// The state of an engine that has given every reply, and nothing more.
#[derive(Clone, Copy, PartialEq)]
pub enum After {
    /// Asleep, so whatever it does next is down to the next record.
    Waiting,
    Busy,
    /// Its stdin is closed.
    Spent,
}

pub struct Engine<'a> {
    process: Process<'a>,
    reader: Reader,
    reply_bytes: u64,
    /// An engine with a thread that never sleeps is waited for only once.
    restless: bool,
}

impl<'a> Engine<'a> {
    pub fn start(jail: &'a Jail, reply_bytes: u64) -> Result<Self> {
        Ok(Self {
            process: jail.spawn(&[])?,
            reader: Reader::default(),
            reply_bytes,
            restless: false,
        })
    }

    pub fn time(&mut self) -> Result<Duration> {
        self.process.time()
    }

    pub fn take_stderr(&mut self) -> String {
        self.process.take_stderr(STDERR_BYTES)
    }

    /// Sends nothing, and waits until the engine sleeps, replies or fails.
    pub fn fault_without_input(&mut self) -> Result<Option<Fault>> {
        let mut input = Input {
            bytes: &[],
            last: false,
        };
        self.process.begin_turn(AFTERMATH);
        loop {
            match self.reader.next(self.reply_bytes) {
                Err(reply) => return Ok(Some(reply.into())),
                Ok(Some(_)) => return Ok(None),
                Ok(None) => {}
            }
            let patience = Duration::from_millis(1);
            match self
                .process
                .pump(&mut input, &mut self.reader.buffer, patience)?
            {
                Event::Ended(End::Breach(_)) => return Ok(None),
                Event::Ended(end) => return Ok(Some(end.into())),
                Event::Quiet if self.process.is_idle()? => return Ok(None),
                Event::Quiet | Event::Output => {}
            }
        }
    }

    /// Sends the request and hands each reply to `keep`. After a fault, drop the engine.
    pub fn exchange(
        &mut self,
        request: Request,
        mut keep: impl FnMut(Reply),
    ) -> Result<Result<After, Fault>> {
        let Request {
            mut input,
            mut replies,
            time,
        } = request;
        let (Time::Each(allowed) | Time::Total(allowed)) = time;
        self.process.begin_turn(allowed);
        let (mut patience, mut idle_looks) = (Duration::from_millis(1), 0);
        while replies > 0 {
            match self.reader.next(self.reply_bytes) {
                Err(reply) => return Ok(Err(reply.into())),
                Ok(Some(reply)) => {
                    keep(reply);
                    replies -= 1;
                    match time {
                        Time::Each(allowed) => self.process.begin_turn(allowed),
                        Time::Total(_) => self.process.note_progress(),
                    }
                    continue;
                }
                Ok(None) => {}
            }
            let old = self.reader.buffer.len();
            match self
                .process
                .pump(&mut input, &mut self.reader.buffer, patience)?
            {
                Event::Output => {
                    idle_looks = 0;
                    if replies > NAP_ABOVE_REPLIES
                        && self.reader.buffer.len() - old < NAP_BELOW_BYTES
                    {
                        std::thread::sleep(NAP);
                    }
                }
                Event::Ended(End::Exit(0)) if idle_looks > 1 || !self.reader.is_empty() => {
                    return Ok(Err(self.reader.unfinished().into()));
                }
                Event::Ended(end) => return Ok(Err(end.into())),
                // An engine that sleeps with a reply due may be holding it back, or may think it
                // has given it. The end of its input tells which, without waiting for a time-out.
                Event::Quiet if !input.last && self.process.is_idle()? => {
                    idle_looks += 1;
                    input.last = idle_looks > 1;
                }
                Event::Quiet => patience = patience.saturating_mul(2),
            }
        }
        self.settle(input)
    }

    /// Waits until the engine is done, so that a surplus row or a late crash is not blamed on the
    /// next record.
    fn settle(&mut self, mut input: Input) -> Result<Result<After, Fault>> {
        let spent = input.last;
        let done = |after| Ok(Ok(if spent { After::Spent } else { after }));
        self.process.begin_turn(AFTERMATH);
        let mut patience = Duration::from_micros(if spent { 2000 } else { 0 });
        let mut look = !spent;
        while self.reader.is_empty() {
            if look && self.process.is_idle()? {
                self.restless = false;
                return done(After::Waiting);
            }
            if self.restless {
                return done(After::Busy);
            }
            // The engine is most often just waiting for this core, to get back to its read.
            std::thread::yield_now();
            match self
                .process
                .pump(&mut input, &mut self.reader.buffer, patience)?
            {
                Event::Ended(_) if spent => return done(After::Spent),
                Event::Ended(End::Breach(Breach::Cpu(_) | Breach::Sleep(_) | Breach::Wall(_))) => {
                    self.restless = true;
                    return done(After::Busy);
                }
                Event::Ended(end) => return Ok(Err(end.into())),
                Event::Output | Event::Quiet => {}
            }
            (look, patience) = (
                true,
                patience.saturating_mul(2).max(Duration::from_micros(20)),
            );
        }
        Ok(Err(self.reader.surplus().into()))
    }
}
