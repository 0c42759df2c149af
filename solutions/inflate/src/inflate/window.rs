//! The output buffer, which keeps just enough history for matches.

use std::io::{self, Write};

use crate::alphabet::WINDOW;
use crate::error::{Error, require};

const FLUSH_AT: usize = 8 * WINDOW;
/// The most that may be appended between calls to `make_room`: one stored block.
const HEADROOM: usize = 1 << 16;
const STRIDE: usize = 16;

pub struct Window {
    bytes: Vec<u8>,
    end: usize,
}

impl Window {
    pub fn new() -> Self {
        Self {
            bytes: vec![0; FLUSH_AT + HEADROOM],
            end: 0,
        }
    }

    #[inline(always)]
    pub fn make_room(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.end >= FLUSH_AT {
            self.flush(WINDOW, out)
        } else {
            Ok(())
        }
    }

    /// Writes all but the last `keep` bytes.
    pub fn flush(&mut self, keep: usize, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.bytes[..self.end - keep])?;
        self.bytes.copy_within(self.end - keep..self.end, 0);
        self.end = keep;
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.bytes[self.end] = byte;
        self.end += 1;
    }

    pub fn extend(&mut self, bytes: &[u8]) {
        self.bytes[self.end..][..bytes.len()].copy_from_slice(bytes);
        self.end += bytes.len();
    }

    #[inline(always)]
    pub fn repeat(&mut self, length: usize, distance: usize) -> Result<(), Error> {
        require(distance <= self.end, "distance too far back")?;
        let (from, end) = (self.end - distance, self.end + length);
        let mut to = self.end;
        while to < end {
            if distance >= STRIDE {
                // A fixed-size copy is one instruction, and what it overshoots is overwritten.
                self.bytes
                    .copy_within(to - distance..to - distance + STRIDE, to);
                to += STRIDE;
            } else {
                // The pattern doubles at each step.
                let count = (to - from).min(end - to);
                self.bytes.copy_within(from..from + count, to);
                to += count;
            }
        }
        self.end = end;
        Ok(())
    }
}
