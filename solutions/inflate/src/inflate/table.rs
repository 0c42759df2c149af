//! Two-level Huffman lookup tables.

use super::bits::Bits;
use crate::alphabet::{MAX_CODE_BITS, Span, canonical_codes};
use crate::error::{Error, require};

const ROOT_BITS: usize = 10;
const ROOT_SIZE: usize = 1 << ROOT_BITS;
const LEAF_SIZE: usize = 1 << (MAX_CODE_BITS - ROOT_BITS);

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Literal,
    /// A length or a distance: `value` plus `extra_bits` more bits.
    Span,
    EndOfBlock,
    /// The code is longer than the root table, and `value` locates its leaf table.
    Link,
    Invalid,
}

#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct Entry {
    pub kind: Kind,
    pub value: u16,
    pub extra_bits: u8,
    code_bits: u8,
}

impl Entry {
    pub const INVALID: Self = Self::new(Kind::Invalid, 0);

    pub const fn new(kind: Kind, value: usize) -> Self {
        Self {
            kind,
            value: value as u16,
            extra_bits: 0,
            code_bits: 0,
        }
    }

    pub const fn span(span: Span) -> Self {
        Self {
            extra_bits: span.extra_bits as u8,
            ..Self::new(Kind::Span, span.base)
        }
    }
}

pub struct Table {
    root: [Entry; ROOT_SIZE],
    leaves: Vec<[Entry; LEAF_SIZE]>,
}

impl Table {
    /// Like zlib, allows only two incomplete codes: the empty one and a lone one-bit code.
    pub fn new(lengths: &[u8], meaning: impl Fn(usize) -> Entry) -> Result<Self, Error> {
        let full = 1u32 << MAX_CODE_BITS;
        let space: u32 = lengths.iter().filter(|&&n| n > 0).map(|&n| full >> n).sum();
        require(space <= full, "oversubscribed Huffman code")?;
        require(
            space == full || lengths.iter().all(|&n| n <= 1),
            "incomplete Huffman code",
        )?;

        let mut table = Self {
            root: [Entry::INVALID; ROOT_SIZE],
            leaves: Vec::new(),
        };
        for (symbol, code) in canonical_codes(lengths).into_iter().enumerate() {
            if lengths[symbol] > 0 {
                table.insert(
                    code.into(),
                    Entry {
                        code_bits: lengths[symbol],
                        ..meaning(symbol)
                    },
                );
            }
        }
        Ok(table)
    }

    fn insert(&mut self, code: usize, entry: Entry) {
        let bits = usize::from(entry.code_bits);
        let (slots, step) = if bits <= ROOT_BITS {
            (&mut self.root[code..], 1 << bits)
        } else {
            let link = &mut self.root[code % ROOT_SIZE];
            if link.kind != Kind::Link {
                *link = Entry::new(Kind::Link, self.leaves.len());
                self.leaves.push([Entry::INVALID; LEAF_SIZE]);
            }
            let leaf = &mut self.leaves[usize::from(link.value)];
            (&mut leaf[code / ROOT_SIZE..], 1 << (bits - ROOT_BITS))
        };
        slots
            .iter_mut()
            .step_by(step)
            .for_each(|slot| *slot = entry);
    }

    /// Consumes one code, which must already be buffered.
    #[inline(always)]
    pub fn decode(&self, bits: &mut Bits) -> Entry {
        let mut entry = self.root[bits.peek() % ROOT_SIZE];
        if entry.kind == Kind::Link {
            entry = self.leaves[usize::from(entry.value)][bits.peek() / ROOT_SIZE % LEAF_SIZE];
        }
        bits.take(entry.code_bits.into());
        entry
    }
}
