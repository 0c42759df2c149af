//! The problem that `smooth` approximates, solved by tracking the code space used so far.
//!
//! That is affordable only for shallow codes with few symbols, but those belong to the small blocks
//! in which the header matters most.

use std::ops::{Range, RangeInclusive};

use crate::alphabet::{FEW_ZEROS, MANY_ZEROS, PRECODE_SYMBOLS, REPEAT};

const MAX_DEPTH: u8 = 10;
const MAX_USED: usize = 128;
/// Keeps every cost within 16 bits, which lets eight states share a vector.
const MAX_TOTAL: u32 = 6_000;
/// How far a length may be from Huffman's.
const LEEWAY: u8 = 2;
/// A longer run of unused symbols is never given codes.
const MAX_FILLED: usize = 12;
const NEVER: i16 = i16::MAX;

/// Giving `length` to all of `symbols`.
struct Step {
    symbols: Range<usize>,
    length: u8,
    space: usize,
    bits: i16,
}

/// Replaces Huffman's `lengths` with the complete code near them that is cheapest to use and to
/// send. Returns false, and changes nothing, if the code is too large for this method.
pub fn solve(counts: &[u32], prices: &[u32; PRECODE_SYMBOLS], lengths: &mut [u8]) -> bool {
    let depth = lengths.iter().copied().max().unwrap_or(0);
    let used = counts.iter().filter(|&&count| count > 0).count();
    if depth > MAX_DEPTH
        || !(3..=MAX_USED).contains(&used)
        || counts.iter().sum::<u32>() > MAX_TOTAL
    {
        return false;
    }
    let end = lengths
        .iter()
        .rposition(|&length| length > 0)
        .map_or(0, |last| last + 1);
    let steps = steps(&counts[..end], &lengths[..end], prices, depth);

    // The least bits for each number of symbols and each amount of space that they take.
    let full = 1 << depth;
    let mut best = vec![Vec::new(); end + 1];
    best[0] = vec![0];
    for step in &steps {
        let (before, after) = best.split_at_mut(step.symbols.end);
        let (before, after) = (&before[step.symbols.start], &mut after[0]);
        after.resize(
            (before.len() + step.space).clamp(after.len(), full + 1),
            NEVER,
        );
        for (after, before) in after[step.space..].iter_mut().zip(before) {
            *after = before.saturating_add(step.bits).min(*after);
        }
    }

    // Huffman's own lengths are one way through, so the walk back always arrives.
    let (mut end, mut space) = (end, full);
    for step in steps.iter().rev() {
        if step.symbols.end == end
            && let Some(earlier) = space.checked_sub(step.space)
            && let Some(before) = best[step.symbols.start].get(earlier)
            && before.saturating_add(step.bits) == best[end][space]
        {
            lengths[step.symbols.clone()].fill(step.length);
            (end, space) = (step.symbols.start, earlier);
        }
    }
    true
}

/// Every step worth taking, in order of its first symbol.
fn steps(counts: &[u32], huffman: &[u8], prices: &[u32; PRECODE_SYMBOLS], depth: u8) -> Vec<Step> {
    let allowed = |symbol: usize| -> RangeInclusive<u8> {
        let length = if huffman[symbol] == 0 {
            depth
        } else {
            huffman[symbol]
        };
        length.saturating_sub(LEEWAY).max(1)..=depth.min(length + LEEWAY)
    };
    let gap_at = |start: usize| {
        counts[start..]
            .iter()
            .take_while(|&&count| count == 0)
            .count()
    };
    let long_gap: Vec<bool> = (0..counts.len())
        .map(|start| gap_at(start) > MAX_FILLED)
        .collect();
    let mut steps = Vec::new();
    let mut start = 0;
    while start < counts.len() {
        let gap = gap_at(start);
        let zeros = |size: usize| {
            let symbol = match size {
                1 => 0,
                3..=10 => FEW_ZEROS,
                _ => MANY_ZEROS,
            };
            Step {
                symbols: start..start + size,
                length: 0,
                space: 0,
                bits: prices[symbol] as i16,
            }
        };
        if long_gap[start] {
            steps.push(zeros(gap));
            start += gap;
            continue;
        }
        steps.extend((1..=gap).filter(|&size| size != 2).map(zeros));
        for length in allowed(start) {
            let mut bits = prices[usize::from(length)];
            let fits = |&symbol: &usize| !long_gap[symbol] && allowed(symbol).contains(&length);
            for symbol in (start..counts.len()).take_while(fits).take(1 << length) {
                bits += counts[symbol] * u32::from(length - allowed(symbol).start());
                let repeats = symbol - start;
                if repeats == 0 || repeats >= 3 {
                    steps.push(Step {
                        symbols: start..symbol + 1,
                        length,
                        space: (repeats + 1) << (depth - length),
                        bits: (bits + repeats.div_ceil(6) as u32 * prices[REPEAT]) as i16,
                    });
                }
            }
        }
        start += 1;
    }
    steps
}
