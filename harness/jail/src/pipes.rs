//! Our ends of a process's three pipes. Only `ready` ever waits.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::time::Duration;

/// What is still to be sent to the program.
pub struct Input<'a> {
    pub bytes: &'a [u8],
    /// Whether stdin is closed once they are sent.
    pub last: bool,
}

pub(crate) struct Pipes {
    pub stdin: Option<PipeWriter>,
    pub stdout: PipeReader,
    pub stderr: PipeReader,
    /// Whether there is input that did not fit in the pipe.
    backlog: bool,
}

pub(crate) struct Ready {
    pub stdin: bool,
    pub stdout: bool,
    pub stderr: bool,
}

impl Pipes {
    /// Our ends, and the program's.
    pub fn new() -> io::Result<(Self, [OwnedFd; 3])> {
        let (its_stdin, stdin) = io::pipe()?;
        let (stdout, its_stdout) = io::pipe()?;
        let (stderr, its_stderr) = io::pipe()?;
        // SAFETY: sets a flag on a descriptor that we own.
        if unsafe { libc::fcntl(stdin.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) } < 0 {
            return Err(io::Error::last_os_error());
        }
        let ours = Self {
            stdin: Some(stdin),
            stdout,
            stderr,
            backlog: false,
        };
        Ok((
            ours,
            [its_stdin.into(), its_stdout.into(), its_stderr.into()],
        ))
    }

    /// Sends what fits. After a short write it tries again only when told that there is `room`.
    pub fn send(&mut self, input: &mut Input, room: bool) -> io::Result<()> {
        if !input.bytes.is_empty() && (room || !self.backlog) {
            let sent = match self.stdin.as_mut().map(|pipe| pipe.write(input.bytes)) {
                Some(Ok(sent)) => sent,
                Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => 0,
                Some(Err(error)) if error.kind() != ErrorKind::BrokenPipe => return Err(error),
                // A program is free to exit without reading.
                _ => input.bytes.len(),
            };
            input.bytes = &input.bytes[sent..];
        }
        self.backlog = !input.bytes.is_empty();
        if input.last && !self.backlog {
            self.stdin = None;
        }
        Ok(())
    }

    /// Waits up to `patience` for a pipe that needs us.
    pub fn ready(&self, patience: Duration) -> io::Result<Option<Ready>> {
        let stdin = self
            .stdin
            .as_ref()
            .filter(|_| self.backlog)
            .map_or(-1, AsRawFd::as_raw_fd);
        let mut polls = [
            (stdin, libc::POLLOUT),
            (self.stdout.as_raw_fd(), libc::POLLIN),
            (self.stderr.as_raw_fd(), libc::POLLIN),
        ]
        .map(|(fd, events)| libc::pollfd {
            fd,
            events,
            revents: 0,
        });
        let timeout = libc::timespec {
            tv_sec: patience.as_secs() as _,
            tv_nsec: patience.subsec_nanos().into(),
        };
        // SAFETY: both pointers lead to live values, and there are three entries.
        while unsafe { libc::ppoll(polls.as_mut_ptr(), 3, &timeout, std::ptr::null()) } < 0 {
            let error = io::Error::last_os_error();
            if error.kind() != ErrorKind::Interrupted {
                return Err(error);
            }
        }
        let [stdin, stdout, stderr] = polls.map(|poll| poll.revents != 0);
        Ok((stdin || stdout || stderr).then_some(Ready {
            stdin,
            stdout,
            stderr,
        }))
    }
}

/// Appends one read to `buffer`, with no copy and no zeroing.
pub(crate) fn receive(pipe: &PipeReader, buffer: &mut Vec<u8>) -> io::Result<usize> {
    buffer.reserve(1 << 16);
    let spare = buffer.spare_capacity_mut();
    // SAFETY: the kernel writes at most `spare.len()` bytes, and only those become part of `buffer`.
    unsafe {
        let size = libc::read(pipe.as_raw_fd(), spare.as_mut_ptr().cast(), spare.len());
        let size = usize::try_from(size).map_err(|_| io::Error::last_os_error())?;
        buffer.set_len(buffer.len() + size);
        Ok(size)
    }
}
