//! Code lengths that minimise the data and the header together.
//!
//! Huffman's lengths are best for the data alone, but runs of equal lengths are cheaper to send.
//! Charging rent for code space removes the constraint that ties the symbols together, which leaves
//! a shortest path along the alphabet. A small knapsack then makes the code exactly complete.

use crate::alphabet::{FEW_ZEROS, MANY_ZEROS, MAX_CODE_BITS, PRECODE_SYMBOLS, REPEAT};

const CHOICES: usize = MAX_CODE_BITS + 1;
const FULL_SPACE: i32 = 1 << MAX_CODE_BITS;
const RENT_TRIALS: usize = 5;
/// How far the knapsack may stray, in units of the code space that it is trading.
const REACH: i32 = 48;
const NEVER: f32 = 1e30;

type Prices = [f32; PRECODE_SYMBOLS];

/// Neighbouring symbols whose lengths are sent as one length and its repeats.
#[derive(Clone, Copy)]
struct Group {
    start: usize,
    size: usize,
    length: usize,
}

/// Tries to replace `lengths` with a complete code for `counts` that is cheaper to use and to send,
/// given the prices of the precode symbols.
pub fn smooth(counts: &[u32], prices: &Prices, lengths: &mut [u8]) {
    if counts.iter().filter(|&&count| count > 0).count() < 3 {
        return;
    }
    let counts = &counts[..=counts.iter().rposition(|&count| count > 0).unwrap_or(0)];
    // Ideal fractional lengths would fill the space at this rent.
    let mut rent = counts.iter().sum::<u32>() as f32 * std::f32::consts::LOG2_E;
    let mut step = 0.12;
    let mut closest = (i32::MAX, Vec::new());
    for _ in 0..RENT_TRIALS {
        let groups = cheapest_path(counts, prices, rent);
        let spare = FULL_SPACE
            - groups
                .iter()
                .map(|g| g.size as i32 * space(g.length))
                .sum::<i32>();
        if spare.abs() < closest.0.abs() {
            closest = (spare, groups);
        }
        if spare.abs() < FULL_SPACE / 256 {
            break;
        }
        rent *= 1.0 - (spare as f32 / FULL_SPACE as f32).clamp(-step, step);
        step *= 0.6;
    }
    let (spare, mut groups) = closest;
    if complete(&mut groups, spare, counts, prices) {
        lengths.fill(0);
        for group in groups {
            lengths[group.start..][..group.size].fill(group.length as u8);
        }
    }
}

fn space(length: usize) -> i32 {
    if length == 0 { 0 } else { FULL_SPACE >> length }
}

fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The cheapest lengths when all of the code space costs `rent` bits. Omits uncoded symbols.
fn cheapest_path(counts: &[u32], prices: &Prices, rent: f32) -> Vec<Group> {
    type Row = [f32; CHOICES];
    let rents: Row = std::array::from_fn(|n| rent * space(n) as f32 / FULL_SPACE as f32);
    let own: Vec<Row> = counts
        .iter()
        .map(|&count| {
            let mut row: Row = std::array::from_fn(|n| count as f32 * n as f32 + rents[n]);
            row[0] = if count > 0 { NEVER } else { 0.0 };
            row
        })
        .collect();

    // The least cost of the first `end` symbols by their last length, the run that achieved it
    // (negative for a run of zeros), and the least over all lengths.
    let mut cost = vec![[NEVER; CHOICES]; counts.len() + 1];
    let mut runs = vec![[1i32; CHOICES]; counts.len() + 1];
    let mut least = vec![0.0; counts.len() + 1];
    let mut zeros = 0;
    for end in 1..=counts.len() {
        let mut row: Row = std::array::from_fn(|n| least[end - 1] + prices[n] + own[end - 1][n]);
        let mut run_row = [1; CHOICES];
        let mut repeated = [prices[REPEAT]; CHOICES];
        for run in 1..=end.min(6) {
            let (own, before) = (&own[end - run], &cost[end - run]);
            for n in 0..CHOICES {
                repeated[n] += own[n];
            }
            if run >= 3 {
                for n in 0..CHOICES {
                    let offer = before[n] + repeated[n];
                    run_row[n] = if offer < row[n] {
                        run as i32
                    } else {
                        run_row[n]
                    };
                    row[n] = lesser(offer, row[n]);
                }
            }
        }
        zeros = if counts[end - 1] == 0 { zeros + 1 } else { 0 };
        let longest = zeros.min(138);
        for run in (3..=longest.min(10)).chain((longest.max(14) - 3)..=longest) {
            let offer = least[end - run] + prices[if run > 10 { MANY_ZEROS } else { FEW_ZEROS }];
            if offer < row[0] {
                (row[0], run_row[0]) = (offer, -(run as i32));
            }
        }
        (cost[end], runs[end], least[end]) = (row, run_row, row.into_iter().fold(NEVER, lesser));
    }

    let mut groups = Vec::with_capacity(counts.len());
    let mut end = counts.len();
    while end > 0 {
        let length = cost[end]
            .iter()
            .position(|&cost| cost == least[end])
            .unwrap_or(0);
        let mut start = end;
        while runs[start][length] > 1 {
            start -= runs[start][length] as usize;
        }
        start -= runs[start][length].unsigned_abs() as usize;
        if length > 0 {
            groups.push(Group {
                start,
                size: end - start,
                length,
            });
        }
        end = start;
    }
    groups
}

/// Changes group lengths, as cheaply as possible, so that they take exactly `spare` more space.
/// Goes from long codes to short, settling one binary digit of `spare` at each length.
fn complete(groups: &mut [Group], spare: i32, counts: &[u32], prices: &Prices) -> bool {
    const STATES: usize = 2 * REACH as usize + 1;
    /// A change of length, and the space it takes in halves of the old space of one symbol.
    const MOVES: [(isize, i32); 3] = [(1, -1), (-1, 2), (-2, 6)];
    let state = |taken: i32| (taken.abs() <= REACH).then_some((taken + REACH) as usize);
    let digit = |length: usize| (2 * spare) >> (MAX_CODE_BITS - length) & 1;

    groups.sort_by_key(|group| std::cmp::Reverse(group.length));
    let mut cost = [NEVER; STATES];
    cost[REACH as usize] = 0.0;
    let mut picks: Vec<[u32; STATES]> = Vec::with_capacity(groups.len());
    for length in (1..=MAX_CODE_BITS).rev() {
        while let Some(group) = groups
            .get(picks.len())
            .filter(|group| group.length == length)
        {
            let count = counts[group.start..][..group.size].iter().sum::<u32>() as f32;
            let (before, mut pick) = (cost, [u32::MAX; STATES]);
            for (index, (change, halves)) in MOVES.into_iter().enumerate() {
                let (new, shift) = (
                    length.wrapping_add_signed(change),
                    halves * group.size as i32,
                );
                if !(1..=MAX_CODE_BITS).contains(&new) || shift.abs() > REACH {
                    continue;
                }
                let price = count * change as f32 + prices[new] - prices[length];
                let (from, to) = ((-shift).max(0) as usize, shift.max(0) as usize);
                for ((cost, pick), before) in cost[to..]
                    .iter_mut()
                    .zip(&mut pick[to..])
                    .zip(&before[from..])
                {
                    *pick = if before + price < *cost {
                        index as u32
                    } else {
                        *pick
                    };
                    *cost = lesser(before + price, *cost);
                }
            }
            picks.push(pick);
        }
        let halved =
            |i: usize| state(2 * (i as i32 - REACH) + digit(length)).map_or(NEVER, |s| cost[s]);
        cost = std::array::from_fn(halved);
    }

    let mut taken = (2 * spare) >> MAX_CODE_BITS;
    if state(taken).is_none_or(|state| cost[state] > NEVER / 2.0) {
        return false;
    }
    let mut steps = groups.iter_mut().zip(picks).rev().peekable();
    for length in 1..=MAX_CODE_BITS {
        taken = 2 * taken + digit(length);
        while let Some((group, pick)) = steps.next_if(|(group, _)| group.length == length) {
            if let Some(&(change, halves)) = MOVES.get(pick[(taken + REACH) as usize] as usize) {
                group.length = length.wrapping_add_signed(change);
                taken -= halves * group.size as i32;
            }
        }
    }
    true
}
