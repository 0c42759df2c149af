//! The cheapest way to code a block with given symbol counts, at several levels of care.

use super::exact;
use super::header::{Header, Lengths, Precode, item_prices};
use super::huffman::code_lengths;
use super::model::log2;
use super::smooth::smooth;
use super::token::{ALPHABETS, Histogram, SYMBOLS};
use crate::alphabet::{FIXED_LITLEN, LITLEN_SYMBOLS, MAX_CODE_BITS, PRECODE_SYMBOLS, REPEAT};

pub const MAX_STORED: usize = 65_535;
pub const BLOCK_TYPE_BITS: u32 = 3;

/// With fewer symbols than this, a few bits of header decide between parses and layouts.
const TINY_BLOCK: u32 = 800;

/// Typical header costs: the fixed part, each used symbol, and each run of unused ones.
const EMPTY_HEADER_BITS: f32 = 70.0;
const CODE_LENGTH_BITS: f32 = 2.6;
const GAP_BITS: u32 = 5;

pub const FIXED_LENGTHS: Lengths = {
    let mut lengths = [5; SYMBOLS];
    let mut symbol = 0;
    while symbol < LITLEN_SYMBOLS {
        lengths[symbol] = FIXED_LITLEN[symbol];
        symbol += 1;
    }
    lengths
};

/// How hard to look for code lengths.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Care {
    /// Huffman's lengths.
    Quick,
    /// Also lengths that trade data bits for header bits.
    Smoothed,
    /// Also a search over the precodes that those lengths are chosen for.
    Thorough,
}

#[derive(Clone)]
pub struct Coding {
    pub lengths: Lengths,
    /// Absent for the fixed code.
    pub header: Option<Header>,
    /// The exact size of the block.
    pub bits: u32,
}

impl Coding {
    pub fn new(histogram: &Histogram, care: Care) -> Self {
        let mut best = Dynamic::huffman(histogram);
        if care >= Care::Smoothed {
            best = Search::run(histogram, best, care);
        }
        let shared = BLOCK_TYPE_BITS + histogram.extra_bits();
        let fixed = histogram.code_bits(&FIXED_LENGTHS);
        if fixed <= best.bits {
            Self {
                lengths: FIXED_LENGTHS,
                header: None,
                bits: shared + fixed,
            }
        } else {
            Self {
                lengths: best.lengths,
                header: Some(best.header),
                bits: shared + best.bits,
            }
        }
    }
}

/// The size of `bytes` as stored blocks, if the first starts on a byte boundary.
pub fn stored_bits(bytes: usize) -> u32 {
    8 * (bytes + 5 * bytes.div_ceil(MAX_STORED).max(1)) as u32
}

/// The size of the best block of any type.
pub fn block_bits(histogram: &Histogram, care: Care) -> u32 {
    Coding::new(histogram, care)
        .bits
        .min(stored_bits(histogram.bytes))
}

/// A guess at `block_bits` from entropy, many times faster.
pub fn estimate_bits(histogram: &Histogram) -> u32 {
    let counts = &histogram.counts;
    let mut dynamic = EMPTY_HEADER_BITS;
    for alphabet in ALPHABETS {
        let counts = &counts[alphabet];
        let total = log2(counts.iter().sum::<u32>().max(1) as f32);
        // Branch-free terms and eight separate sums, so that both loops vectorise.
        let mut bits = [0.0; LITLEN_SYMBOLS.next_multiple_of(8)];
        for (bits, &count) in bits.iter_mut().zip(counts) {
            let count = count as i32 as f32;
            let each = total - log2(count);
            *bits = count * if each > 1.0 { each } else { 1.0 };
            *bits += if count > 0.0 { CODE_LENGTH_BITS } else { 0.0 };
        }
        let mut lanes = [0.0; 8];
        for row in bits[..counts.len().next_multiple_of(8)].as_chunks::<8>().0 {
            lanes = std::array::from_fn(|i| lanes[i] + row[i]);
        }
        dynamic += lanes.iter().sum::<f32>();
    }
    let gaps = counts
        .windows(2)
        .filter(|pair| (pair[0] == 0) & (pair[1] > 0))
        .count() as u32;
    let coded = (dynamic as u32 + GAP_BITS * gaps).min(histogram.code_bits(&FIXED_LENGTHS));
    (BLOCK_TYPE_BITS + coded + histogram.extra_bits()).min(stored_bits(histogram.bytes))
}

struct Dynamic {
    lengths: Lengths,
    header: Header,
    /// The header and the codes, without what every coding of these symbols pays.
    bits: u32,
}

impl Dynamic {
    fn new(histogram: &Histogram, lengths: Lengths, header: Header) -> Self {
        Self {
            bits: header.bits + histogram.code_bits(&lengths),
            lengths,
            header,
        }
    }

    fn huffman(histogram: &Histogram) -> Self {
        let mut lengths = [0; SYMBOLS];
        for alphabet in ALPHABETS {
            code_lengths(
                &histogram.counts[alphabet.clone()],
                MAX_CODE_BITS,
                &mut lengths[alphabet],
            );
        }
        Self::new(histogram, lengths, Header::greedy(&lengths))
    }

    fn keep_better(&mut self, other: Self) {
        if other.bits < self.bits {
            *self = other;
        }
    }
}

/// A search that starts from Huffman's lengths.
struct Search<'a> {
    histogram: &'a Histogram,
    huffman: Lengths,
    /// Whether to prefer `exact` to the faster `smooth`.
    exactly: bool,
    best: Dynamic,
    tried: Vec<Precode>,
}

impl<'a> Search<'a> {
    fn run(histogram: &'a Histogram, start: Dynamic, care: Care) -> Dynamic {
        let huffman = start.lengths;
        let plain = Header::refined(&huffman, &start.header.precode);
        let mut precode = plain.precode;
        let best = Dynamic::new(histogram, huffman, plain);
        let mut search = Self {
            histogram,
            huffman,
            exactly: care == Care::Thorough || histogram.counts.iter().sum::<u32>() < TINY_BLOCK,
            best,
            tried: Vec::new(),
        };
        if care == Care::Smoothed {
            precode[REPEAT] = 3;
            search.descend(precode, 2);
            return search.best;
        }
        search.descend(precode, 4);
        for repeat_bits in [1, 2, 3] {
            precode[REPEAT] = repeat_bits;
            search.descend(precode, 4);
        }
        // A precode and its lengths reinforce each other, so shake each symbol loose in turn.
        for symbol in 0..PRECODE_SYMBOLS {
            precode = search.best.header.precode;
            if precode[symbol] > 0 {
                precode[symbol] = if precode[symbol] > 3 { 15 } else { 1 };
                search.descend(precode, 2);
            }
        }
        search.best
    }

    /// Alternates between the best lengths for a precode and the best precode for those lengths.
    fn descend(&mut self, mut precode: Precode, rounds: usize) {
        for _ in 0..rounds {
            if self.tried.contains(&precode) {
                break;
            }
            self.tried.push(precode);
            let prices = item_prices(&precode, 9);
            let mut lengths = self.huffman;
            for alphabet in ALPHABETS {
                let (counts, lengths) = (
                    &self.histogram.counts[alphabet.clone()],
                    &mut lengths[alphabet],
                );
                if !(self.exactly && exact::solve(counts, &prices, lengths)) {
                    smooth(counts, &prices.map(|bits| bits as f32), lengths);
                }
            }
            let header = Header::refined(&lengths, &precode);
            precode = header.precode;
            self.best
                .keep_better(Dynamic::new(self.histogram, lengths, header));
        }
    }
}
