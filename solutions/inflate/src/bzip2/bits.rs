//! Reading bits, highest first.

use crate::Error;

pub struct Bits<'a> {
    input: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Self { input, position: 0 }
    }

    /// The next 1 to 32 bits, padded with zeros past the end.
    #[inline]
    pub fn peek(&self, count: usize) -> u32 {
        let rest = &self.input[self.position / 8..];
        let word = match rest.first_chunk() {
            Some(word) => *word,
            None => std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0)),
        };
        (u64::from_be_bytes(word) << (self.position % 8) >> (64 - count)) as u32
    }

    #[inline]
    pub fn skip(&mut self, count: usize) -> Result<(), Error> {
        if self.position + count > 8 * self.input.len() {
            return Err(Error::Truncated);
        }
        self.position += count;
        Ok(())
    }

    pub fn read(&mut self, count: usize) -> Result<u32, Error> {
        let value = self.peek(count);
        self.skip(count)?;
        Ok(value)
    }

    pub fn flag(&mut self) -> Result<bool, Error> {
        Ok(self.read(1)? == 1)
    }

    /// The input from the next byte boundary on.
    pub fn rest(&self) -> &'a [u8] {
        &self.input[self.position.div_ceil(8)..]
    }
}
