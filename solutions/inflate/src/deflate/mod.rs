//! A DEFLATE encoder that searches for the smallest stream. `plan` is the place to start reading.

mod block;
mod coding;
mod exact;
mod header;
mod huffman;
mod matches;
mod model;
mod parse;
mod plan;
mod smooth;
mod split;
mod token;
mod write;

use block::Block;
use write::Writer;

/// Longer inputs are encoded in independent segments, which bounds memory and keeps bit counts
/// within 32 bits.
const SEGMENT: usize = 8 << 20;

/// Compresses `data` into one raw stream. The same input always gives the same output.
pub fn encode(data: &[u8]) -> Vec<u8> {
    let mut writer = Writer::default();
    if data.is_empty() {
        writer.block(&Block::new(0, Vec::new()), data, true);
    }
    let mut remaining = data.len();
    for segment in data.chunks(SEGMENT) {
        for block in plan::plan(segment) {
            remaining -= block.histogram.bytes;
            writer.block(&block, segment, remaining == 0);
        }
    }
    writer.finish()
}
