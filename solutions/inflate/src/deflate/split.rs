//! Where to end blocks, for a given sequence of tokens.

use super::coding::{Care, block_bits, estimate_bits};
use super::token::{Histogram, Token};

const MIN_CELL: usize = 8;
const MAX_CELL: usize = 1024;
const CELLS: usize = 96;
const MAX_CELLS: usize = 1536;
/// A block of more than this many cells may start only on a correspondingly coarser grid.
const LOOKBACK: usize = 16;

pub struct Splitter<'a> {
    tokens: &'a [Token],
    cell: usize,
    /// The counts of the tokens before each cell.
    prefixes: Vec<Histogram>,
}

impl<'a> Splitter<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        let cell = (tokens.len() / CELLS)
            .clamp(MIN_CELL, MAX_CELL)
            .max(tokens.len() / MAX_CELLS);
        let mut running = Histogram::of(&[]);
        let mut prefixes = vec![running.clone()];
        for tokens in tokens.chunks(cell) {
            running.extend(tokens);
            prefixes.push(running.clone());
        }
        Self {
            tokens,
            cell,
            prefixes,
        }
    }

    /// Token indices from 0 to the end, with a block between each two. Cuts are placed by `cost`.
    pub fn split(&self, cost: fn(&Histogram) -> u32) -> Vec<usize> {
        let mut edges = self.grid_edges();
        let mut index = 1;
        while index + 1 < edges.len() {
            let (start, end) = (edges[index - 1], edges[index + 1]);
            let cut = self.settle(start, edges[index], end, self.cell, cost);
            let [start, middle, end] = [start, cut, end].map(|edge| self.prefix(edge));
            let quick = |histogram: Histogram| block_bits(&histogram, Care::Quick);
            if quick(&end - &start) <= quick(&middle - &start) + quick(&end - &middle) {
                edges.remove(index);
            } else {
                edges[index] = cut;
                index += 1;
            }
        }
        edges
    }

    /// The best single cut, even if no cut at all is better. There must be two tokens.
    pub fn best_cut(&self, samples: usize, cost: fn(&Histogram) -> u32) -> usize {
        let end = self.tokens.len();
        let step = end.div_ceil(samples);
        let whole = self.prefix(end);
        let both = |&cut: &usize| {
            let left = self.prefix(cut);
            cost(&left) + cost(&(&whole - &left))
        };
        let cut = (step..end).step_by(step).min_by_key(both).unwrap_or(1);
        self.settle(0, cut, end, step, cost)
    }

    fn prefix(&self, end: usize) -> Histogram {
        let mut histogram = self.prefixes[end / self.cell].clone();
        histogram.extend(&self.tokens[end - end % self.cell..end]);
        histogram
    }

    /// The cheapest blocks made of whole cells, by estimate.
    fn grid_edges(&self) -> Vec<usize> {
        let mut best = vec![(0, 0); self.prefixes.len()];
        for end in 1..best.len() {
            let via = |start: usize| {
                let bits = estimate_bits(&(&self.prefixes[end] - &self.prefixes[start]));
                (best[start].0 + bits, start)
            };
            // Extending the last block keeps long blocks possible wherever they start.
            let mut choice = via(best[end - 1].1);
            let mut start = end;
            while start > 0 {
                let stride = ((end - start) / LOOKBACK + 1).next_power_of_two();
                start = (start - 1) / stride * stride;
                choice = choice.min(via(start));
            }
            best[end] = choice;
        }
        let mut edges = vec![self.tokens.len()];
        let mut cell = best.len() - 1;
        while cell > 0 {
            cell = best[cell].1;
            edges.push(cell * self.cell);
        }
        edges.reverse();
        edges
    }

    /// Moves a cut between `start` and `end` downhill, in ever smaller steps.
    fn settle(
        &self,
        start: usize,
        cut: usize,
        end: usize,
        mut step: usize,
        cost: fn(&Histogram) -> u32,
    ) -> usize {
        let (before, after) = (self.prefix(start), self.prefix(end));
        let both = |cut: usize| {
            let middle = self.prefix(cut);
            (cost(&(&middle - &before)) + cost(&(&after - &middle)), cut)
        };
        let mut best = both(cut);
        while step > 0 {
            let centre = best.1;
            let nearby =
                [step, step.div_ceil(2)].map(|by| [centre.saturating_sub(by), centre + by]);
            for &cut in nearby
                .as_flattened()
                .iter()
                .filter(|&&cut| start < cut && cut < end)
            {
                best = best.min(both(cut));
            }
            step = if step == 1 { 0 } else { step.div_ceil(3) };
        }
        best.1
    }
}
