//! Turns blocks into bits.

use super::block::Block;
use super::coding::{BLOCK_TYPE_BITS, MAX_STORED, stored_bits};
use super::header::Header;
use super::token::Token;
use crate::alphabet::{
    END_OF_BLOCK, FIRST_LENGTH, FIXED_DISTANCE, FIXED_LITLEN, LITLEN_SYMBOLS, PRECODE_ORDER, Span,
    canonical_codes, distance_span, distance_symbol, length_span, length_symbol, precode_span,
};

#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    pending: u64,
    count: u32,
}

struct Code<'a> {
    lengths: &'a [u8],
    words: Vec<u16>,
}

impl<'a> Code<'a> {
    fn new(lengths: &'a [u8]) -> Self {
        Self {
            lengths,
            words: canonical_codes(lengths),
        }
    }
}

impl Writer {
    /// Writes a block of `data`, or stores its bytes if that is shorter from this bit position.
    pub fn block(&mut self, block: &Block, data: &[u8], last: bool) {
        let opening = (self.count + BLOCK_TYPE_BITS).next_multiple_of(8) - self.count;
        if stored_bits(block.histogram.bytes) - 8 + opening < block.coding.bits {
            return self.stored(&data[block.range()], last);
        }
        self.put(last.into(), 1);
        if let Some(header) = &block.coding.header {
            self.put(2, 2);
            self.header(header);
            let (litlen, distance) = block.coding.lengths.split_at(LITLEN_SYMBOLS);
            self.tokens(&block.tokens, &Code::new(litlen), &Code::new(distance));
        } else {
            self.put(1, 2);
            self.tokens(
                &block.tokens,
                &Code::new(&FIXED_LITLEN),
                &Code::new(&FIXED_DISTANCE),
            );
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }

    fn stored(&mut self, mut bytes: &[u8], last: bool) {
        while !bytes.is_empty() {
            let (piece, rest) = bytes.split_at(bytes.len().min(MAX_STORED));
            self.put((last && rest.is_empty()).into(), BLOCK_TYPE_BITS);
            self.align();
            let size = piece.len() as u16;
            self.bytes
                .extend([size, !size].map(u16::to_le_bytes).as_flattened());
            self.bytes.extend(piece);
            bytes = rest;
        }
    }

    fn header(&mut self, header: &Header) {
        self.put(header.litlens - FIRST_LENGTH, 5);
        self.put(header.distances - 1, 5);
        self.put(header.precode_count() - 4, 4);
        for &symbol in &PRECODE_ORDER[..header.precode_count()] {
            self.put(header.precode[symbol].into(), 3);
        }
        let precode = Code::new(&header.precode);
        for item in &header.items {
            self.value(&precode, item.symbol.into(), precode_span, item.run.into());
        }
    }

    fn tokens(&mut self, tokens: &[Token], litlen: &Code, distance: &Code) {
        for token in tokens {
            let (length, value) = (token.length.into(), token.value.into());
            if token.is_literal() {
                self.symbol(litlen, value);
            } else {
                self.value(litlen, length_symbol(length), length_span, length);
                self.value(distance, distance_symbol(value), distance_span, value);
            }
        }
        self.symbol(litlen, END_OF_BLOCK);
    }

    fn value(&mut self, code: &Code, symbol: usize, span: impl Fn(usize) -> Span, value: usize) {
        let span = span(symbol);
        self.symbol(code, symbol);
        self.put(value - span.base, span.extra_bits);
    }

    fn symbol(&mut self, code: &Code, symbol: usize) {
        self.put(code.words[symbol].into(), code.lengths[symbol].into());
    }

    fn put(&mut self, value: usize, bits: u32) {
        self.pending |= (value as u64) << self.count;
        self.count += bits;
        if self.count >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.count -= 32;
        }
    }

    fn align(&mut self) {
        self.bytes
            .extend(&self.pending.to_le_bytes()[..self.count.div_ceil(8) as usize]);
        (self.pending, self.count) = (0, 0);
    }
}
