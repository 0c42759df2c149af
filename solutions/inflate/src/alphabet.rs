//! The symbols and codes of RFC 1951, shared by the decoder and the encoder.

pub const WINDOW: usize = 32_768;
pub const MIN_MATCH: usize = 3;
pub const MAX_MATCH: usize = 258;
pub const MAX_CODE_BITS: usize = 15;

pub const END_OF_BLOCK: usize = 256;
pub const FIRST_LENGTH: usize = 257;
pub const LITLEN_SYMBOLS: usize = 286;
pub const DISTANCE_SYMBOLS: usize = 30;

/// The precode is the Huffman code in which a dynamic header spells its code lengths.
pub const PRECODE_SYMBOLS: usize = 19;
pub const PRECODE_ORDER: [usize; PRECODE_SYMBOLS] = [
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15,
];
pub const REPEAT: usize = 16;
pub const FEW_ZEROS: usize = 17;
pub const MANY_ZEROS: usize = 18;

/// The values that a symbol stands for: `base` plus a field of `extra_bits` bits.
#[derive(Clone, Copy)]
pub struct Span {
    pub base: usize,
    pub extra_bits: u32,
}

/// How many code lengths a precode symbol stands for.
pub const fn precode_span(symbol: usize) -> Span {
    let (base, extra_bits) = match symbol {
        REPEAT => (3, 2),
        FEW_ZEROS => (3, 3),
        MANY_ZEROS => (11, 7),
        _ => (1, 0),
    };
    Span { base, extra_bits }
}

pub const fn length_span(symbol: usize) -> Span {
    let (base, extra_bits) = match symbol - FIRST_LENGTH {
        28 => (MAX_MATCH, 0),
        i @ 0..4 => (MIN_MATCH + i, 0),
        i => (MIN_MATCH + ((4 + i % 4) << (i / 4 - 1)), i as u32 / 4 - 1),
    };
    Span { base, extra_bits }
}

pub const fn distance_span(symbol: usize) -> Span {
    let (base, extra_bits) = match symbol {
        0..2 => (1 + symbol, 0),
        _ => (
            1 + ((2 + symbol % 2) << (symbol / 2 - 1)),
            symbol as u32 / 2 - 1,
        ),
    };
    Span { base, extra_bits }
}

pub const fn length_symbol(length: usize) -> usize {
    let offset = length - MIN_MATCH;
    let extra_bits = (offset | 4).ilog2() as usize - 2;
    FIRST_LENGTH + 4 * extra_bits + (offset >> extra_bits) + (length == MAX_MATCH) as usize
}

pub const fn distance_symbol(distance: usize) -> usize {
    let offset = distance - 1;
    let extra_bits = (offset | 2).ilog2() as usize - 1;
    2 * extra_bits + (offset >> extra_bits)
}

/// The fixed codes, each completed by two symbols that no stream may use.
pub const FIXED_DISTANCE: [u8; 32] = [5; 32];
pub const FIXED_LITLEN: [u8; 288] = {
    let mut lengths = [8; 288];
    let mut symbol = 144;
    while symbol < 280 {
        lengths[symbol] = if symbol < END_OF_BLOCK { 9 } else { 7 };
        symbol += 1;
    }
    lengths
};

/// Each symbol's canonical code, first bit lowest. The lengths must not be oversubscribed.
pub fn canonical_codes(lengths: &[u8]) -> Vec<u16> {
    let mut counts = [0u32; MAX_CODE_BITS + 1];
    for &length in lengths {
        counts[usize::from(length)] += 1;
    }
    let mut next = [0u32; MAX_CODE_BITS + 1];
    for length in 1..MAX_CODE_BITS {
        next[length + 1] = (next[length] + counts[length]) << 1;
    }
    let assign = |&length: &u8| {
        let code = next[usize::from(length)];
        next[usize::from(length)] += 1;
        (u32::from((code as u16).reverse_bits()) >> (16 - length)) as u16
    };
    lengths.iter().map(assign).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(span: Span, value: usize) -> bool {
        (span.base..span.base + (1 << span.extra_bits)).contains(&value)
    }

    #[test]
    fn every_value_lies_in_the_span_of_its_symbol() {
        assert!((MIN_MATCH..=MAX_MATCH).all(|n| holds(length_span(length_symbol(n)), n)));
        assert!((1..=WINDOW).all(|n| holds(distance_span(distance_symbol(n)), n)));
        assert_eq!(length_symbol(MAX_MATCH), LITLEN_SYMBOLS - 1);
        assert_eq!(distance_symbol(WINDOW), DISTANCE_SYMBOLS - 1);
    }
}
