//! A running program: moves bytes through its pipes while holding it to its limits.

use std::os::fd::AsRawFd;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::pipes::{Input, Pipes, receive};
use crate::usage::{Meter, Usage};
use crate::watch::{Breach, TICK, Watch};
use crate::{Jail, launch::launch};

const STDERR_KEPT: usize = 4096;

pub enum Event {
    /// The output buffer has grown.
    Output,
    /// Nothing came on stdout.
    Quiet,
    /// All its output has been read, or it passed a limit. Do not pump it again.
    Ended(End),
}

#[derive(Clone, Copy, Debug)]
pub enum End {
    Exit(i32),
    Signal(i32),
    Breach(Breach),
}

pub struct Process<'a> {
    jail: &'a Jail,
    pid: libc::pid_t,
    pipes: Pipes,
    meter: Meter,
    watch: Watch,
    stderr: Vec<u8>,
    /// Set once it has been reaped, after which `pid` is no longer ours.
    final_cpu: Option<Duration>,
}

impl<'a> Process<'a> {
    pub(crate) fn start(jail: &'a Jail, args: &[String]) -> Result<Self> {
        let (pipes, theirs) = Pipes::new().context("cannot set up the jail: make pipes")?;
        let pid = launch(jail, args, theirs.each_ref().map(AsRawFd::as_raw_fd))?;
        let (meter, watch) = (Meter::new(pid), Watch::new(jail.limits));
        Ok(Self {
            jail,
            pid,
            pipes,
            meter,
            watch,
            stderr: Vec::new(),

            final_cpu: None,
        })
    }

    /// From now on, the program may spend `allowed` computing or sleeping.
    pub fn begin_turn(&mut self, allowed: Duration) {
        self.watch.begin_turn(allowed);
    }

    /// Renews the turn's backstop and its room on stderr, but not its time.
    pub fn note_progress(&mut self) {
        self.watch.note_progress();
    }

    /// Sends what it can of `input`, and waits at most `patience` to append to `output`.
    pub fn pump(
        &mut self,
        input: &mut Input,
        output: &mut Vec<u8>,
        patience: Duration,
    ) -> Result<Event> {
        self.pipes.send(input, false)?;
        if let Some(breach) = self.sample()? {
            return Ok(Event::Ended(End::Breach(breach)));
        }
        let Some(ready) = self.pipes.ready(patience.min(TICK))? else {
            return Ok(Event::Quiet);
        };
        self.pipes.send(input, ready.stdin)?;
        // The end of stderr means that it is exiting. Polling again would spin until it is done.
        let exiting = ready.stderr && self.receive_stderr()? == 0;
        if self.watch.stderr > self.jail.limits.stderr {
            let breach = Breach::Stderr(self.jail.limits.stderr);
            return Ok(Event::Ended(End::Breach(breach)));
        }
        if !ready.stdout && !exiting {
            return Ok(Event::Quiet);
        }
        if receive(&self.pipes.stdout, output)? > 0 {
            self.look_for_foreign();
            return Ok(Event::Output);
        }
        while self.receive_stderr()? > 0 {}
        Ok(Event::Ended(match self.reap()? {
            status if libc::WIFEXITED(status) => End::Exit(libc::WEXITSTATUS(status)),
            status if libc::WTERMSIG(status) != libc::SIGKILL => {
                End::Signal(libc::WTERMSIG(status))
            }
            _ => bail!("the program was killed from outside; the host may be out of memory"),
        }))
    }

    /// Whether it is asleep, with all its output read and all the input sent that it will take.
    pub fn is_idle(&mut self) -> Result<bool> {
        let usage = self.meter.read()?;
        self.was_idle(&usage)
    }

    /// All the time it has spent computing or sleeping.
    pub fn time(&mut self) -> Result<Duration> {
        Ok(self.watch.slept
            + self
                .final_cpu
                .map_or_else(|| self.meter.read().map(|usage| usage.cpu), Ok)?)
    }

    /// The end of what it has written to stderr since the last call, in at most `size` bytes of it.
    pub fn take_stderr(&mut self, size: usize) -> String {
        let text = String::from_utf8_lossy(&self.stderr[self.stderr.len().saturating_sub(size)..]);
        // Rust's advice to set a variable cannot be followed in an empty environment.
        let lines = text
            .lines()
            .filter(|line| !line.starts_with("note: run with `RUST_BACKTRACE"));
        let tail = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
        self.stderr.clear();
        tail
    }

    fn was_idle(&self, usage: &Usage) -> Result<bool> {
        // In this order: whatever it wrote before it fell asleep is in the pipes by now.
        Ok(self.meter.is_asleep(usage) && self.pipes.ready(Duration::ZERO)?.is_none())
    }

    fn sample(&mut self) -> Result<Option<Breach>> {
        if self.watch.sampled.elapsed() < TICK {
            return Ok(None);
        }
        self.look_for_foreign();
        let usage = self.meter.read()?;
        let idle = self.was_idle(&usage)?;
        Ok(self.watch.judge(&usage, idle))
    }

    fn look_for_foreign(&self) {
        if let Ok(mut lookout) = self.jail.lookout.try_lock() {
            lookout.look(self.pid as u32, &self.jail.program.metadata);
        }
    }

    fn receive_stderr(&mut self) -> Result<usize> {
        let size = receive(&self.pipes.stderr, &mut self.stderr)?;
        self.watch.stderr += size as u64;
        self.stderr
            .drain(..self.stderr.len().saturating_sub(STDERR_KEPT));
        Ok(size)
    }

    fn reap(&mut self) -> Result<i32> {
        let mut status = 0;
        // SAFETY: `rusage` is plain integers, and the pointers lead to live values.
        let (reaped, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(self.pid, &mut status, 0, &mut usage), usage)
        };
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        self.final_cpu = Some(time(usage.ru_utime) + time(usage.ru_stime));
        if reaped < 0 {
            return Err(std::io::Error::last_os_error()).context("cannot wait for the program");
        }
        Ok(status)
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        if self.final_cpu.is_none() {
            // SAFETY: until it is reaped, `pid` is our own child.
            unsafe { libc::kill(self.pid, libc::SIGKILL) };
            let _ = self.reap();
        }
    }
}
