//! Literals and matches, and counts of the symbols that spell them.

use std::ops::{Add, Range, Sub};

use crate::alphabet::{
    DISTANCE_SYMBOLS, END_OF_BLOCK, FIRST_LENGTH, LITLEN_SYMBOLS, distance_span, distance_symbol,
    length_span, length_symbol,
};

/// The encoder numbers both alphabets as one: literals and lengths, then distances.
pub const SYMBOLS: usize = LITLEN_SYMBOLS + DISTANCE_SYMBOLS;
pub const ALPHABETS: [Range<usize>; 2] = [0..LITLEN_SYMBOLS, LITLEN_SYMBOLS..SYMBOLS];

pub const fn extra_bits(symbol: usize) -> u32 {
    match symbol {
        0..FIRST_LENGTH => 0,
        FIRST_LENGTH..LITLEN_SYMBOLS => length_span(symbol).extra_bits,
        _ => distance_span(symbol - LITLEN_SYMBOLS).extra_bits,
    }
}

/// A match, or with length 1 a literal.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Token {
    pub length: u16,
    /// The distance of a match, or the byte of a literal.
    pub value: u16,
}

impl Token {
    pub fn literal(byte: u8) -> Self {
        Self {
            length: 1,
            value: byte.into(),
        }
    }

    pub fn is_literal(self) -> bool {
        self.length == 1
    }
}

/// How often each symbol occurs in some tokens. The end-of-block symbol always counts once.
#[derive(Clone, PartialEq)]
pub struct Histogram {
    pub counts: [u32; SYMBOLS],
    /// The input bytes that the tokens cover.
    pub bytes: usize,
}

impl Histogram {
    pub fn of(tokens: &[Token]) -> Self {
        let mut histogram = Self {
            counts: [0; SYMBOLS],
            bytes: 0,
        };
        histogram.counts[END_OF_BLOCK] = 1;
        histogram.extend(tokens);
        histogram
    }

    pub fn extend(&mut self, tokens: &[Token]) {
        for token in tokens {
            self.bytes += usize::from(token.length);
            if token.is_literal() {
                self.counts[usize::from(token.value)] += 1;
            } else {
                self.counts[length_symbol(token.length.into())] += 1;
                self.counts[LITLEN_SYMBOLS + distance_symbol(token.value.into())] += 1;
            }
        }
    }

    /// The bits of the fields that follow length and distance codes.
    pub fn extra_bits(&self) -> u32 {
        (FIRST_LENGTH..SYMBOLS)
            .map(|symbol| self.counts[symbol] * extra_bits(symbol))
            .sum()
    }

    /// The bits of the codes themselves.
    pub fn code_bits(&self, lengths: &[u8; SYMBOLS]) -> u32 {
        self.counts
            .iter()
            .zip(lengths)
            .map(|(&count, &length)| count * u32::from(length))
            .sum()
    }

    fn combine(&self, other: &Self, bytes: usize, count: impl Fn(u32, u32) -> u32) -> Self {
        let mut counts = std::array::from_fn(|i| count(self.counts[i], other.counts[i]));
        counts[END_OF_BLOCK] = 1;
        Self { counts, bytes }
    }
}

impl Add for &Histogram {
    type Output = Histogram;

    fn add(self, other: Self) -> Histogram {
        self.combine(other, self.bytes + other.bytes, u32::add)
    }
}

impl Sub for &Histogram {
    type Output = Histogram;

    fn sub(self, other: Self) -> Histogram {
        self.combine(other, self.bytes - other.bytes, u32::sub)
    }
}
