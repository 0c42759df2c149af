//! Optimal parsing: the cheapest tokens for a range of the input under a cost model.

use std::ops::Range;

use super::matches::Matches;
use super::model::Model;
use super::token::{Token, extra_bits};
use crate::alphabet::{DISTANCE_SYMBOLS, LITLEN_SYMBOLS, MAX_MATCH, MIN_MATCH, length_symbol};

/// A price keeps its token in the low bits, so that `min` picks both at once. Lengths are stored
/// inverted, which gives ties to the longer token.
const TOKEN_BITS: u32 = 25;
const TOKEN_MASK: u64 = (1 << TOKEN_BITS) - 1;
const LENGTH_MASK: usize = 511;
const UNITS_PER_BIT: f32 = 64.0;
/// Where the cost of the rest of the range is kept, for the positions that one match can reach.
const RING: usize = 512;
/// Up to this length, every way to shorten a match is tried.
const SHORT: usize = 18;

/// Which shorter lengths of a long match to try.
#[derive(Clone, Copy)]
pub enum Cuts {
    All,
    /// Only the longest length of each symbol, which is nearly always the best.
    SymbolEnds,
}

pub struct Parser<'a> {
    pub data: &'a [u8],
    matches: Matches,
    choices: Vec<u32>,
    /// A clock that runs the same everywhere: about a nanosecond of work for each tick.
    pub ticks: u64,
}

impl<'a> Parser<'a> {
    pub fn new(data: &'a [u8], matches: Matches) -> Self {
        Self {
            data,
            matches,
            choices: Vec::new(),
            ticks: 0,
        }
    }

    pub fn parse(&mut self, range: Range<usize>, model: &Model, cuts: Cuts) -> Vec<Token> {
        self.choose(range.clone(), &Prices::new(model), &Stops::new(cuts));
        let mut tokens = Vec::new();
        let mut offset = 0;
        while offset < range.len() {
            let choice = self.choices[offset];
            let length = LENGTH_MASK - (choice >> 16) as usize;
            tokens.push(Token {
                length: length as u16,
                value: choice as u16,
            });
            offset += length;
        }
        tokens
    }

    /// Works backwards, choosing the first token of the cheapest way on from each position.
    fn choose(&mut self, range: Range<usize>, prices: &Prices, stops: &Stops) {
        self.choices.resize(self.choices.len().max(range.len()), 0);
        let mut onward = [0u64; RING];
        // The best of the first so many stops, which all matches at a position share.
        let mut best_stop = [u64::MAX; RING];
        let mut ticks = 5_000 + 4 * range.len();
        for position in range.clone().rev() {
            let via =
                |length: usize| prices.length[length % RING] + onward[(position + length) % RING];
            let mut best =
                prices.literal[usize::from(self.data[position])] + onward[(position + 1) % RING];
            let matches = self.matches.at(position);
            let room = range.end - position;
            if !matches.is_empty() && room >= MIN_MATCH {
                let count = usize::from(stops.below[matches[0].length().min(room)]);
                let mut running = u64::MAX;
                for (slot, &length) in best_stop[1..].iter_mut().zip(&stops.lengths[..count]) {
                    running = running.min(via(length.into()));
                    *slot = running;
                }
                for found in matches {
                    let length = found.length().min(room);
                    let price = via(length).min(best_stop[usize::from(stops.below[length])]);
                    let distance = prices.distance[found.distance_symbol()];
                    best = best.min(price + distance + u64::from(found.distance()));
                }
                ticks += 8 + count + 2 * matches.len();
            }
            onward[position % RING] = best & !TOKEN_MASK;
            self.choices[position - range.start] = (best & TOKEN_MASK) as u32;
        }
        self.ticks += ticks as u64;
    }
}

/// The lengths at which a longer match may be cut.
struct Stops {
    lengths: Vec<u16>,
    /// How many of them are below each length.
    below: [u8; RING],
}

impl Stops {
    fn new(cuts: Cuts) -> Self {
        let mut stops = Self {
            lengths: Vec::with_capacity(MAX_MATCH),
            below: [0; RING],
        };
        for length in MIN_MATCH..MAX_MATCH {
            let ends_symbol = length_symbol(length) != length_symbol(length + 1);
            if matches!(cuts, Cuts::All) || length <= SHORT || ends_symbol {
                stops.lengths.push(length as u16);
            }
            stops.below[length + 1] = stops.lengths.len() as u8;
        }
        stops
    }
}

/// A model as packed prices. The tables are padded so that indexing needs no checks.
struct Prices {
    literal: [u64; 256],
    length: [u64; RING],
    distance: [u64; 32],
}

impl Prices {
    fn new(model: &Model) -> Self {
        let price = |symbol: usize| {
            let bits = model.0[symbol] + extra_bits(symbol) as f32;
            u64::from((bits * UNITS_PER_BIT) as u16) << TOKEN_BITS
        };
        let tag = |length: usize| ((LENGTH_MASK - length) as u64) << 16;
        let mut prices = Self {
            literal: std::array::from_fn(|byte| price(byte) + tag(1) + byte as u64),
            length: [0; RING],
            distance: [0; 32],
        };
        for length in MIN_MATCH..=MAX_MATCH {
            prices.length[length] = price(length_symbol(length)) + tag(length);
        }
        for symbol in 0..DISTANCE_SYMBOLS {
            prices.distance[symbol] = price(LITLEN_SYMBOLS + symbol);
        }
        prices
    }
}
