//! One block, and the search for its smallest parse.

use std::ops::Range;

use super::coding::{Care, Coding, FIXED_LENGTHS, stored_bits};
use super::model::Model;
use super::parse::{Cuts, Parser};
use super::token::{Histogram, SYMBOLS, Token};
use crate::alphabet::FIRST_LENGTH;

/// Prices a symbol out of any parse that can do without it.
const BANNED: f32 = 60.0;
/// About what smoothing a block's code lengths costs, on the parser's clock.
const SMOOTHING_TICKS: u64 = 100_000;
/// How much smoothing may change the ranking of two parses.
const SMOOTHING_BITS: u32 = 20;

#[derive(Clone)]
pub struct Block {
    pub start: usize,
    pub tokens: Vec<Token>,
    pub histogram: Histogram,
    pub coding: Coding,
    care: Care,
    /// The size with `Care::Quick`, to compare with parses that have not had more care.
    quick_bits: u32,
}

impl Block {
    pub fn new(start: usize, tokens: Vec<Token>) -> Self {
        let histogram = Histogram::of(&tokens);
        let coding = Coding::new(&histogram, Care::Quick);
        Self {
            start,
            tokens,
            histogram,
            quick_bits: coding.bits,
            coding,
            care: Care::Quick,
        }
    }

    pub fn parse(parser: &mut Parser, range: Range<usize>, model: &Model, cuts: Cuts) -> Self {
        Self::new(range.start, parser.parse(range, model, cuts))
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.histogram.bytes
    }

    pub fn bits(&self) -> u32 {
        self.coding.bits.min(stored_bits(self.histogram.bytes))
    }

    pub fn recode(&mut self, care: Care) {
        if care > self.care {
            let coding = Coding::new(&self.histogram, care);
            if coding.bits < self.coding.bits {
                self.coding = coding;
            }
            self.care = care;
        }
    }

    /// Parses up to `passes` times, each time with the statistics of the last, while it helps.
    pub fn iterate(&mut self, parser: &mut Parser, passes: usize) {
        for _ in 0..passes {
            if !self.imitate(parser, &self.histogram.clone()) {
                break;
            }
        }
    }

    /// Parses with the statistics of `example`, and says whether that helped.
    pub fn imitate(&mut self, parser: &mut Parser, example: &Histogram) -> bool {
        let next = self.reparse(parser, &Model::entropy(example, 1.0));
        self.adopt(parser, next)
    }

    /// Parses with the real code lengths, which can only shrink the data, while it helps.
    pub fn tighten(&mut self, parser: &mut Parser, passes: usize, cuts: Cuts) {
        for _ in 0..passes {
            let model = Model::exact(&self.coding.lengths, BANNED);
            let next = Self::parse(parser, self.range(), &model, cuts);
            if !self.adopt(parser, next) {
                break;
            }
        }
    }

    /// Iteration stays near where it starts, so also start from very different parses.
    pub fn restart(&mut self, parser: &mut Parser, passes: usize) {
        let bytes = &parser.data[self.range()];
        let literals = Self::new(
            self.start,
            bytes.iter().map(|&byte| Token::literal(byte)).collect(),
        );
        self.adopt(parser, literals);
        for model in [
            Model::exact(&FIXED_LENGTHS, BANNED),
            Model::guess(bytes, 14.0),
            Model::guess(bytes, 3.0),
        ] {
            let mut other = self.reparse(parser, &model);
            other.iterate(parser, passes);
            self.adopt(parser, other);
        }
    }

    /// Some parses improve by a little at each of many iterations. This overshoots each change of
    /// the model to get there sooner, and carries on through passes that do not help.
    pub fn drift(&mut self, parser: &mut Parser, passes: usize) {
        let mut before = Model::entropy(&self.histogram, 1.0);
        let mut latest = self.reparse(parser, &before);
        let mut best = latest.clone();
        for _ in 0..passes {
            let model = Model::entropy(&latest.histogram, 1.0);
            latest = self.reparse(parser, &model.beyond(&before));
            before = model;
            best.adopt(parser, latest.clone());
        }
        best.tighten(parser, 2, Cuts::SymbolEnds);
        self.adopt(parser, best);
    }

    /// Tries random changes to the cost model until the parser's clock has advanced by `ticks`.
    pub fn explore(&mut self, parser: &mut Parser, ticks: u64) {
        let deadline = parser.ticks + ticks;
        let mut random = Random(self.start as u64);
        while parser.ticks < deadline {
            let cuts = if random.below(4) == 0 {
                Cuts::All
            } else {
                Cuts::SymbolEnds
            };
            let mut other =
                Self::parse(parser, self.range(), &self.shaken_model(&mut random), cuts);
            if other.histogram == self.histogram {
                continue;
            }
            if random.below(2) == 0 {
                other.iterate(parser, 1);
            }
            other.tighten(parser, 1, cuts);
            if self.adopt(parser, other) {
                self.tighten(parser, 1, cuts);
            }
        }
    }

    /// Taxes matches, adds noise, bans rare symbols, or blurs or rescales some prices.
    fn shaken_model(&self, random: &mut Random) -> Model {
        let counts = &self.histogram.counts;
        let mut model = if random.below(2) == 0 {
            Model::entropy(&self.histogram, random.below(6) as f32)
        } else {
            Model::exact(&self.coding.lengths, 8.0 + random.below(12) as f32)
        };
        let match_symbol =
            |random: &mut Random| FIRST_LENGTH + random.below(SYMBOLS - FIRST_LENGTH);
        match random.below(6) {
            0 => model.tax_matches(1.5 * random.signed()),
            1 => {
                let scale = 0.3 + random.below(4) as f32 * 0.4;
                model
                    .0
                    .iter_mut()
                    .for_each(|bits| *bits += scale * random.signed());
            }
            2 => model.0[FIRST_LENGTH..]
                .iter_mut()
                .for_each(|bits| *bits += 1.5 * random.signed()),
            3 => {
                for _ in 0..=random.below(3) {
                    let used = (0..8)
                        .map(|_| match_symbol(random))
                        .filter(|&symbol| counts[symbol] > 0);
                    if let Some(rare) = used.min_by_key(|&symbol| counts[symbol]) {
                        model.0[rare] = BANNED;
                    }
                }
            }
            4 => model.blur_lengths(1 + random.below(6)),
            _ => {
                for _ in 0..=random.below(6) {
                    model.0[match_symbol(random)] *= 0.8 + 0.6 * random.signed();
                }
            }
        }
        model
    }

    fn reparse(&self, parser: &mut Parser, model: &Model) -> Self {
        Self::parse(parser, self.range(), model, Cuts::SymbolEnds)
    }

    /// Becomes `other` if that is smaller when coded with the same care.
    fn adopt(&mut self, parser: &mut Parser, mut other: Self) -> bool {
        let promising = other.quick_bits < self.quick_bits + SMOOTHING_BITS;
        if self.care > other.care && promising && other.histogram != self.histogram {
            other.recode(self.care);
            parser.ticks += SMOOTHING_TICKS;
        }
        let better = other.coding.bits < self.coding.bits;
        if better {
            *self = other;
        }
        better
    }
}

/// A linear congruential generator, seeded from the block so that output is reproducible.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * bound as u64) >> 32) as usize
    }

    /// Uniform between -1 and 1.
    fn signed(&mut self) -> f32 {
        self.below(2001) as f32 / 1000.0 - 1.0
    }
}
