//! The Huffman tables of a block.

use super::bits::Bits;
use crate::error::{Error, require};

const MAX_BITS: usize = 20;
const FAST_BITS: usize = 10;

/// As in libbz2, any lengths make a table: codes that do not fit are never matched, and a gap is
/// an error only if the data falls into it.
pub struct Table {
    /// Symbol and length for each short code, and length 0 elsewhere.
    fast: [(u16, u8); 1 << FAST_BITS],
    /// The symbols in code order.
    symbols: Vec<u16>,
    /// For each length, where its codes end (padded to `MAX_BITS`) and where its symbols start.
    ends: [u32; MAX_BITS + 1],
    starts: [usize; MAX_BITS + 1],
}

impl Table {
    pub fn read(bits: &mut Bits, symbol_count: usize) -> Result<Self, Error> {
        let mut lengths = Vec::with_capacity(symbol_count);
        let mut length = bits.read(5)? as usize;
        while lengths.len() < symbol_count {
            require((1..=MAX_BITS).contains(&length), "code length out of range")?;
            if !bits.flag()? {
                lengths.push(length);
            } else if bits.flag()? {
                length -= 1;
            } else {
                length += 1;
            }
        }
        Ok(Self::new(&lengths))
    }

    fn new(lengths: &[usize]) -> Self {
        let mut table = Self {
            fast: [(0, 0); 1 << FAST_BITS],
            symbols: Vec::with_capacity(lengths.len()),
            ends: [0; MAX_BITS + 1],
            starts: [0; MAX_BITS + 1],
        };
        let slot = |code: u32| code as usize >> (MAX_BITS - FAST_BITS);
        let mut code = 0;
        for length in 1..=MAX_BITS {
            table.starts[length] = table.symbols.len();
            for symbol in (0..lengths.len()).filter(|&symbol| lengths[symbol] == length) {
                let next = code + (1 << (MAX_BITS - length));
                if length <= FAST_BITS && next <= 1 << MAX_BITS {
                    table.fast[slot(code)..slot(next)].fill((symbol as u16, length as u8));
                }
                table.symbols.push(symbol as u16);
                code = next;
            }
            table.ends[length] = code;
        }
        table
    }

    #[inline]
    pub fn decode(&self, bits: &mut Bits) -> Result<usize, Error> {
        let code = bits.peek(MAX_BITS);
        let (symbol, length) = self.fast[code as usize >> (MAX_BITS - FAST_BITS)];
        if length > 0 {
            bits.skip(length.into())?;
            return Ok(symbol.into());
        }
        let length = (FAST_BITS + 1..=MAX_BITS)
            .find(|&length| code < self.ends[length])
            .ok_or(Error::Invalid("unassigned Huffman code"))?;
        bits.skip(length)?;
        let rank = (code - self.ends[length - 1]) >> (MAX_BITS - length);
        Ok(self.symbols[self.starts[length] + rank as usize].into())
    }
}
