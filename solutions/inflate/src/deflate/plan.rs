//! The search for a small sequence of blocks. Effort depends on the input's size, never on a timer.

use super::block::Block;
use super::coding::{Care, block_bits, estimate_bits, stored_bits};
use super::matches::Matches;
use super::model::Model;
use super::parse::{Cuts, Parser};
use super::split::Splitter;
use super::token::{Histogram, Token};

/// Inputs up to this size get the full search.
const SMALL: usize = 160 << 10;
/// Inputs up to this size get more passes than the largest do.
const MEDIUM: usize = 1 << 20;
/// Polishing may reverse the order of two layouts that are this close.
const CLOSE_BITS: u32 = 64;
/// The budget for random search, on the parser's clock. Short inputs have the slimmest gains.
const BASE_TICKS: u64 = 20_000_000;
const TICKS_PER_BYTE: u64 = 600;
/// How many extra match candidates the full search gets at each position.
const ALTERNATIVES: usize = 24;

pub fn plan(data: &[u8]) -> Vec<Block> {
    let small = data.len() <= SMALL;
    let mut parser = Parser::new(
        data,
        Matches::find(data, if small { ALTERNATIVES } else { 0 }),
    );
    if small {
        search(&mut parser)
    } else {
        sweep(&mut parser)
    }
}

/// A few passes over a large input.
fn sweep(parser: &mut Parser) -> Vec<Block> {
    let passes = if parser.data.len() <= MEDIUM { 3 } else { 1 };
    let mut blocks = resplit(&first_parse(parser, 16 << 10, 32 / passes), estimate_bits);
    for block in &mut blocks {
        block.iterate(parser, passes);
        block.tighten(parser, passes, Cuts::SymbolEnds);
        block.recode(Care::Smoothed);
    }
    blocks
}

/// Settles on a layout of blocks, then spends the rest of the effort within each block.
fn search(parser: &mut Parser) -> Vec<Block> {
    let ticks = BASE_TICKS + TICKS_PER_BYTE * parser.data.len().min(64 << 10) as u64;
    let mut blocks = layout(parser);
    if blocks.len() > 1 {
        let mut whole = Block::new(0, tokens_of(&blocks));
        whole.iterate(parser, 3);
        let mut whole = vec![settled(parser, whole)];
        if bits_of(&whole) < bits_of(&blocks) + CLOSE_BITS {
            polish(parser, &mut blocks, ticks * 2 / 3);
            polish(parser, &mut whole, ticks * 2 / 3);
            keep_smaller(&mut blocks, whole);
            return blocks;
        }
    }
    polish(parser, &mut blocks, ticks);
    blocks
}

/// The best cuts depend on the parse and the best parse on the cuts, so this alternates.
fn layout(parser: &mut Parser) -> Vec<Block> {
    let mut blocks = resplit(&first_parse(parser, 4 << 10, 64), quick_bits);
    for block in &mut blocks {
        block.iterate(parser, 3);
        block.restart(parser, 2);
    }
    let again = resplit(&blocks, quick_bits);
    let [mut blocks, again] = [blocks, again].map(|blocks| {
        blocks
            .into_iter()
            .map(|block| settled(parser, block))
            .collect()
    });
    keep_smaller(&mut blocks, again);
    for _ in 0..2 {
        blocks = divide(parser, blocks);
        blocks = join(parser, blocks);
    }
    blocks
}

fn polish(parser: &mut Parser, blocks: &mut [Block], ticks: u64) {
    for block in blocks {
        block.restart(parser, 3);
        if block.coding.bits < stored_bits(block.histogram.bytes) + CLOSE_BITS {
            let share = ticks * block.histogram.bytes as u64 / parser.data.len() as u64;
            block.drift(parser, 8);
            block.explore(parser, share);
        }
        block.tighten(parser, 2, Cuts::All);
        block.recode(Care::Thorough);
        block.tighten(parser, 2, Cuts::All);
    }
}

/// Parses in pieces, so that the first split sees tokens that suit each part of the input.
/// Each piece also tries its predecessor's statistics, which spreads what a restart has found.
fn first_parse(parser: &mut Parser, piece: usize, restart_every: usize) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    for (index, bytes) in parser.data.chunks(piece).enumerate() {
        let range = index * piece..index * piece + bytes.len();
        let mut block = Block::parse(parser, range, &Model::guess(bytes, 8.0), Cuts::SymbolEnds);
        if !blocks
            .last()
            .is_some_and(|before| block.imitate(parser, &before.histogram))
        {
            block.iterate(parser, 1);
        }
        if index % restart_every == 0 {
            block.restart(parser, 3);
        }
        blocks.push(block);
    }
    blocks
}

fn resplit(blocks: &[Block], cost: fn(&Histogram) -> u32) -> Vec<Block> {
    let tokens = tokens_of(blocks);
    let mut start = 0;
    let cut = |edges: &[usize]| {
        let block = Block::new(start, tokens[edges[0]..edges[1]].to_vec());
        start = block.range().end;
        block
    };
    Splitter::new(&tokens)
        .split(cost)
        .windows(2)
        .map(cut)
        .collect()
}

/// Cuts blocks in two wherever that pays once both halves have been parsed again.
fn divide(parser: &mut Parser, mut pending: Vec<Block>) -> Vec<Block> {
    let mut done = Vec::new();
    pending.reverse();
    while let Some(block) = pending.pop() {
        match halves(parser, &block.tokens, block.start, block.bits()) {
            Some([left, right]) => pending.extend([right, left]),
            None => done.push(block),
        }
    }
    done
}

/// Merges neighbours, or moves the cut between them, wherever that pays after parsing again.
fn join(parser: &mut Parser, blocks: Vec<Block>) -> Vec<Block> {
    let mut done: Vec<Block> = Vec::new();
    for right in blocks {
        let Some(left) = done.pop() else {
            done.push(right);
            continue;
        };
        let mut best = vec![left, right];
        let merged = Block::new(best[0].start, tokens_of(&best));
        if let Some(moved) = halves(parser, &merged.tokens, merged.start, bits_of(&best)) {
            best = moved.into();
        }
        if merged.bits() < bits_of(&best) + hope(merged.bits()) {
            keep_smaller(&mut best, vec![settled(parser, merged)]);
        }
        done.extend(best);
    }
    done
}

/// The tokens as two blocks, if those come to less than `limit` bits.
fn halves(parser: &mut Parser, tokens: &[Token], start: usize, limit: u32) -> Option<[Block; 2]> {
    if tokens.len() < 2 {
        return None;
    }
    let (left, right) = tokens.split_at(Splitter::new(tokens).best_cut(24, quick_bits));
    let left = Block::new(start, left.to_vec());
    let right = Block::new(left.range().end, right.to_vec());
    if left.bits() + right.bits() > limit + hope(limit) {
        return None;
    }
    let pair = [left, right].map(|block| settled(parser, block));
    (bits_of(&pair) < limit).then_some(pair)
}

/// The most that parsing again is likely to save on a block of `bits`.
fn hope(bits: u32) -> u32 {
    300 + bits / 100
}

/// Brings a block to the common standard at which rival layouts are compared.
fn settled(parser: &mut Parser, mut block: Block) -> Block {
    block.iterate(parser, 2);
    block.tighten(parser, 1, Cuts::SymbolEnds);
    block.recode(Care::Smoothed);
    block
}

fn keep_smaller(best: &mut Vec<Block>, other: Vec<Block>) {
    if bits_of(&other) <= bits_of(best) {
        *best = other;
    }
}

fn quick_bits(histogram: &Histogram) -> u32 {
    block_bits(histogram, Care::Quick)
}

fn bits_of(blocks: &[Block]) -> u32 {
    blocks.iter().map(Block::bits).sum()
}

fn tokens_of(blocks: &[Block]) -> Vec<Token> {
    blocks
        .iter()
        .map(|block| &block.tokens[..])
        .collect::<Vec<_>>()
        .concat()
}
