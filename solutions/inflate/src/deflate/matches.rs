//! Finds the matches at every position once, for all later parses to share.

use crate::alphabet::{DISTANCE_SYMBOLS, MAX_MATCH, MIN_MATCH, WINDOW, distance_symbol};

const HASH_BITS: usize = 16;
/// Twice the window, so that a new node never overwrites one that is still in reach.
const RING: usize = 2 * WINDOW;
/// Far enough from every position to fail the window test.
const NONE: u32 = u32::MAX / 2;
/// Tree steps earned at each position. Saving them up lets rare deep searches finish.
const STEPS_PER_BYTE: usize = 24;
const INITIAL_STEPS: usize = 4_000_000;

#[derive(Clone, Copy)]
pub struct Match(u32);

impl Match {
    fn new(length: usize, distance: usize) -> Self {
        Self((length << 21 | distance_symbol(distance) << 16 | distance) as u32)
    }

    pub fn length(self) -> usize {
        self.0 as usize >> 21 & 511
    }

    pub fn distance_symbol(self) -> usize {
        self.0 as usize >> 16 & 31
    }

    pub fn distance(self) -> u16 {
        self.0 as u16
    }
}

/// For each position, at most one match for each distance symbol, with a longest one first.
pub struct Matches {
    starts: Vec<u32>,
    all: Vec<Match>,
}

impl Matches {
    /// Lists the nearest match of each length. With `alternatives`, also looks at that many recent
    /// occurrences for farther matches, whose distance may turn out to have the shorter code.
    pub fn find(data: &[u8], alternatives: usize) -> Self {
        let mut finder = Finder::new(data);
        let mut found = Found::new(alternatives > 0);
        let mut starts = Vec::with_capacity(data.len() + 1);
        let mut all = Vec::new();
        starts.push(0);
        for position in 0..data.len() {
            if position + MIN_MATCH <= data.len() {
                finder.visit(position, alternatives, &mut found);
                found.drain_into(&mut all);
            }
            starts.push(all.len() as u32);
        }
        Self { starts, all }
    }

    #[inline]
    pub fn at(&self, position: usize) -> &[Match] {
        &self.all[self.starts[position] as usize..self.starts[position + 1] as usize]
    }
}

/// The longest match so far for each distance symbol at one position.
struct Found {
    best: [Match; DISTANCE_SYMBOLS],
    symbols: u32,
    /// Shorter matches are ignored.
    floor: usize,
    keep_shorter: bool,
}

impl Found {
    fn new(keep_shorter: bool) -> Self {
        Self {
            best: [Match(0); DISTANCE_SYMBOLS],
            symbols: 0,
            floor: MIN_MATCH,
            keep_shorter,
        }
    }

    #[inline]
    fn offer(&mut self, length: usize, distance: usize) {
        if length < self.floor {
            return;
        }
        if !self.keep_shorter {
            self.floor = length + 1;
        }
        let offered = Match::new(length, distance);
        let best = &mut self.best[offered.distance_symbol()];
        best.0 = best.0.max(offered.0);
        self.symbols |= 1 << offered.distance_symbol();
    }

    fn drain_into(&mut self, all: &mut Vec<Match>) {
        let first = all.len();
        while self.symbols != 0 {
            let symbol = self.symbols.ilog2() as usize;
            self.symbols ^= 1 << symbol;
            let last = all.len();
            all.push(std::mem::replace(&mut self.best[symbol], Match(0)));
            if all[last].length() > all[first].length() {
                all.swap(first, last);
            }
        }
        self.floor = MIN_MATCH;
    }
}

/// Earlier positions, in one binary search tree for each hash of three bytes, newest at the root.
/// Runs would make those trees degenerate, so they get one tree for each byte and run length.
struct Finder<'a> {
    data: &'a [u8],
    roots: Vec<u32>,
    /// The lesser and the greater child of each position.
    children: Vec<u32>,
    /// The root that each position displaced.
    previous: Vec<u32>,
    run_end: usize,
    steps: usize,
}

impl<'a> Finder<'a> {
    fn new(data: &'a [u8]) -> Self {
        Self {
            data,
            roots: vec![NONE; run_tree(u8::MAX, MAX_MATCH) + 1],
            children: vec![NONE; 2 * RING],
            previous: vec![NONE; RING],
            run_end: 0,
            steps: INITIAL_STEPS,
        }
    }

    fn visit(&mut self, position: usize, alternatives: usize, found: &mut Found) {
        let ahead = &self.data[position..];
        let starts_run = position >= self.run_end;
        if starts_run {
            self.run_end = position + ahead.iter().take_while(|&&byte| byte == ahead[0]).count();
        }
        let run = (self.run_end - position).min(MAX_MATCH);
        let tree = if run < MIN_MATCH {
            hash_tree(ahead)
        } else {
            run_tree(ahead[0], run)
        };
        if starts_run {
            for length in MIN_MATCH..run {
                if let Some(distance) = reach(position, self.roots[run_tree(ahead[0], length)]) {
                    found.offer(length, distance);
                }
            }
        } else {
            found.offer(run, 1);
        }

        let ahead = &ahead[..ahead.len().min(MAX_MATCH)];
        let mut node = std::mem::replace(&mut self.roots[tree], position as u32);
        self.previous[position % RING] = node;
        self.insert(position, ahead, node, found);
        for _ in 0..alternatives {
            let Some(distance) = reach(position, node) else {
                break;
            };
            found.offer(
                shared_prefix(&self.data[node as usize..], ahead, 0),
                distance,
            );
            node = self.previous[node as usize % RING];
        }
    }

    /// Splits the tree at `node` around `ahead`, which passes the best matches nearest first.
    fn insert(&mut self, position: usize, ahead: &[u8], mut node: u32, found: &mut Found) {
        let links = |position: usize| [2 * (position % RING), 2 * (position % RING) + 1];
        let mut open = links(position);
        let mut shared = [0, 0];
        let mut remainder = [NONE, NONE];
        self.steps += STEPS_PER_BYTE;
        while let Some(distance) = reach(position, node).filter(|_| self.steps > 0) {
            self.steps -= 1;
            let earlier = &self.data[node as usize..];
            let length = shared_prefix(earlier, ahead, shared[0].min(shared[1]));
            found.offer(length, distance);
            let below = links(node as usize);
            if length == ahead.len() {
                remainder = below.map(|link| self.children[link]);
                break;
            }
            let side = usize::from(earlier[length] > ahead[length]);
            self.children[open[side]] = node;
            open[side] = below[1 - side];
            shared[side] = length;
            node = self.children[open[side]];
        }
        self.children[open[0]] = remainder[0];
        self.children[open[1]] = remainder[1];
    }
}

fn hash_tree(ahead: &[u8]) -> usize {
    let key = u32::from_le_bytes([ahead[0], ahead[1], ahead[2], 0]);
    key.wrapping_mul(0x9E37_79B1) as usize >> (32 - HASH_BITS)
}

fn run_tree(byte: u8, length: usize) -> usize {
    (1 << HASH_BITS) + usize::from(byte) * (MAX_MATCH + 1) + length
}

/// The distance back to `node`, if it is within the window.
#[inline]
fn reach(position: usize, node: u32) -> Option<usize> {
    Some(position.wrapping_sub(node as usize)).filter(|&distance| distance <= WINDOW)
}

/// How much of `ahead` the longer `earlier` starts with, given that `known` bytes agree.
#[inline]
fn shared_prefix(earlier: &[u8], ahead: &[u8], mut known: usize) -> usize {
    while let (Some(a), Some(b)) = (earlier[known..].first_chunk(), ahead[known..].first_chunk()) {
        let difference = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        if difference != 0 {
            return known + difference.trailing_zeros() as usize / 8;
        }
        known += 8;
    }
    known
        + earlier[known..]
            .iter()
            .zip(&ahead[known..])
            .take_while(|(a, b)| a == b)
            .count()
}
