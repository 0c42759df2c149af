//! Judges samples of a process against its limits.

use std::fmt;
use std::time::{Duration, Instant};

use crate::usage::Usage;

/// How often a process is sampled, and so how far past a limit it can get.
pub(crate) const TICK: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub struct Limits {
    /// Resident bytes.
    pub memory: u64,
    pub threads: u64,
    /// Bytes on stderr in one turn.
    pub stderr: u64,
    /// The backstop for one turn, far above its time limit.
    pub wall: Duration,
}

/// A limit that the program passed, with its value.
#[derive(Clone, Copy, Debug)]
pub enum Breach {
    Cpu(Duration),
    Sleep(Duration),
    Wall(Duration),
    Memory(u64),
    Threads(u64),
    Stderr(u64),
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Cpu(limit) => write!(f, "used more than {limit:?} of CPU time"),
            Self::Sleep(limit) => write!(f, "was still asleep or deadlocked after {limit:?}"),
            Self::Wall(limit) => write!(f, "was not done after {limit:?} on the clock"),
            Self::Memory(limit) => write!(f, "used more than {} MB of memory", limit >> 20),
            Self::Threads(limit) => write!(f, "ran more than {limit} threads"),
            Self::Stderr(limit) => write!(f, "wrote more than {limit} bytes to stderr"),
        }
    }
}

/// A turn is one piece of work with a time limit of its own, such as a record or a case.
pub(crate) struct Watch {
    limits: Limits,
    allowed: Duration,
    /// CPU time and sleep at the turn's first sample. Starting there keeps system
    /// calls out of short turns, and errs only in the program's favour.
    start: Option<(Duration, Duration)>,
    progressed: Instant,
    cpu: Duration,
    pub slept: Duration,
    pub sampled: Instant,
    pub stderr: u64,
}

impl Watch {
    pub fn new(limits: Limits) -> Self {
        let zero = Duration::ZERO;
        Self {
            limits,
            allowed: zero,
            start: None,
            progressed: Instant::now(),
            cpu: zero,
            slept: zero,
            sampled: Instant::now(),
            stderr: 0,
        }
    }

    pub fn begin_turn(&mut self, allowed: Duration) {
        (self.allowed, self.start) = (allowed, None);
        self.note_progress();
    }

    pub fn note_progress(&mut self) {
        (self.progressed, self.stderr) = (self.sampled, 0);
    }

    /// `idle` means asleep although the runner has kept it waiting for nothing.
    pub fn judge(&mut self, usage: &Usage, idle: bool) -> Option<Breach> {
        let now = Instant::now();
        if idle {
            // Time in which the runner itself was starved is not the program's.
            let gap = (now - self.sampled).min(2 * TICK);
            self.slept += gap.saturating_sub(usage.cpu.saturating_sub(self.cpu));
        }
        (self.sampled, self.cpu) = (now, usage.cpu);
        let (cpu, slept) = *self.start.get_or_insert((self.cpu, self.slept));
        let (cpu, slept) = (self.cpu.saturating_sub(cpu), self.slept - slept);
        if usage.resident > self.limits.memory {
            Some(Breach::Memory(self.limits.memory))
        } else if usage.threads > self.limits.threads {
            Some(Breach::Threads(self.limits.threads))
        } else if cpu + slept > self.allowed {
            Some(if slept > cpu {
                Breach::Sleep(self.allowed)
            } else {
                Breach::Cpu(self.allowed)
            })
        } else {
            (now - self.progressed > self.limits.wall).then_some(Breach::Wall(self.limits.wall))
        }
    }
}
