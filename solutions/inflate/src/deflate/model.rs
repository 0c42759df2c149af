//! Cost models: what the parser believes that each symbol costs.

use super::token::{ALPHABETS, Histogram, SYMBOLS};
use crate::alphabet::{FIRST_LENGTH, LITLEN_SYMBOLS};

/// A base-2 logarithm good to 0.0002, in plain arithmetic: fast, and the same on every platform.
#[inline]
pub fn log2(value: f32) -> f32 {
    let exponent = (value.to_bits() >> 23) as i32 - 127;
    let x = f32::from_bits(value.to_bits() & 0x007F_FFFF | 0x3F80_0000) - 1.0;
    exponent as f32 + x + x * (1.0 - x) * (0.438_07 + x * (-0.236_69 + x * 0.080_31))
}

/// Bits for each symbol, not counting its extra bits.
#[derive(Clone)]
pub struct Model(pub [f32; SYMBOLS]);

impl Model {
    /// A first guess: literals at their entropy in `bytes`, and a flat price for a match.
    pub fn guess(bytes: &[u8], match_bits: f32) -> Self {
        let mut counts = [0u32; 256];
        for &byte in bytes {
            counts[usize::from(byte)] += 1;
        }
        let total = log2(bytes.len() as f32 + 1.0);
        Self(std::array::from_fn(|symbol| match counts.get(symbol) {
            Some(&count) => (total - log2(count as f32 + 0.5)).max(1.0),
            None => match_bits / 2.0,
        }))
    }

    /// Prices symbols at their entropy, plus a share of `header_bits` for having a code at all.
    pub fn entropy(histogram: &Histogram, header_bits: f32) -> Self {
        let mut bits = [0.0; SYMBOLS];
        for alphabet in ALPHABETS {
            let total: u32 = histogram.counts[alphabet.clone()].iter().sum();
            let total = log2(total.max(2) as f32);
            for symbol in alphabet {
                let count = (histogram.counts[symbol] as f32).max(0.7);
                bits[symbol] = (total - log2(count)).max(1.0) + header_bits / count;
            }
        }
        Self(bits)
    }

    /// Prices symbols at their code lengths, and those without a code at `unused_bits`.
    pub fn exact(lengths: &[u8; SYMBOLS], unused_bits: f32) -> Self {
        Self(lengths.map(|length| {
            if length == 0 {
                unused_bits
            } else {
                length.into()
            }
        }))
    }

    /// Gives each length symbol the median price of those within `radius`, as the runs of equal
    /// code lengths in a cheap header would.
    pub fn blur_lengths(&mut self, radius: usize) {
        let prices = &mut self.0[FIRST_LENGTH..LITLEN_SYMBOLS];
        let sharp = prices.to_vec();
        for (index, price) in prices.iter_mut().enumerate() {
            let mut nearby =
                sharp[index.saturating_sub(radius)..sharp.len().min(index + radius + 1)].to_vec();
            nearby.sort_by(f32::total_cmp);
            *price = nearby[nearby.len() / 2];
        }
    }

    /// Continues the change from `before` to this model for most of another step.
    pub fn beyond(&self, before: &Self) -> Self {
        Self(std::array::from_fn(|i| {
            self.0[i] + 0.8 * (self.0[i] - before.0[i]).clamp(-1.0, 1.0)
        }))
    }

    /// Makes every match dearer, or cheaper if `bits` is negative.
    pub fn tax_matches(&mut self, bits: f32) {
        self.0[FIRST_LENGTH..LITLEN_SYMBOLS]
            .iter_mut()
            .for_each(|cost| *cost += bits);
    }
}
