//! Reading bits, lowest first.

use crate::Error;

/// Reads zeros past the end of the input, so that hot loops test for truncation only on refill.
pub struct Bits<'a> {
    input: &'a [u8],
    next: usize,
    buffer: u64,
    count: u32,
}

impl<'a> Bits<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Self {
            input,
            next: 0,
            buffer: 0,
            count: 0,
        }
    }

    /// Buffers at least 56 bits, which is enough for a whole match.
    #[inline(always)]
    pub fn refill(&mut self) -> Result<(), Error> {
        let word = match self.input.get(self.next..).and_then(<[u8]>::first_chunk) {
            Some(word) => *word,
            None => self.padded_word()?,
        };
        self.buffer |= u64::from_le_bytes(word) << self.count;
        self.next += (63 - self.count as usize) / 8;
        self.count |= 56;
        Ok(())
    }

    #[cold]
    fn padded_word(&self) -> Result<[u8; 8], Error> {
        self.rest()?;
        Ok(std::array::from_fn(|i| {
            self.input.get(self.next + i).copied().unwrap_or(0)
        }))
    }

    #[inline(always)]
    pub fn peek(&self) -> usize {
        self.buffer as usize
    }

    /// Consumes bits that a refill has already buffered.
    #[inline(always)]
    pub fn take(&mut self, count: u32) -> usize {
        let value = self.buffer & ((1 << count) - 1);
        self.buffer >>= count;
        self.count -= count;
        value as usize
    }

    pub fn read(&mut self, count: u32) -> Result<usize, Error> {
        self.refill()?;
        Ok(self.take(count))
    }

    /// The input from the next byte boundary on.
    pub fn rest(&self) -> Result<&'a [u8], Error> {
        self.input
            .get(self.next - self.count as usize / 8..)
            .ok_or(Error::Truncated)
    }
}
