//! The header of a dynamic block: code lengths, run-length coded and then Huffman coded.

use super::huffman::code_lengths;
use super::token::SYMBOLS;
use crate::alphabet::{
    FEW_ZEROS, FIRST_LENGTH, LITLEN_SYMBOLS, MANY_ZEROS, PRECODE_ORDER, PRECODE_SYMBOLS, REPEAT,
    precode_span,
};

const MAX_PRECODE_BITS: usize = 7;

pub type Lengths = [u8; SYMBOLS];
pub type Precode = [u8; PRECODE_SYMBOLS];

/// A precode symbol and how many code lengths it stands for.
#[derive(Clone, Copy)]
pub struct Item {
    pub symbol: u8,
    pub run: u8,
}

#[derive(Clone)]
pub struct Header {
    pub litlens: usize,
    pub distances: usize,
    pub precode: Precode,
    pub items: Vec<Item>,
    pub bits: u32,
}

impl Header {
    /// Spells the lengths with the longest runs available.
    pub fn greedy(lengths: &Lengths) -> Self {
        Self::spell(lengths, |value, mut run, items| {
            let mut first = true;
            while run > 0 {
                let (symbol, most) = match (value, run) {
                    (0, 11..) => (MANY_ZEROS, 138),
                    (0, 3..) => (FEW_ZEROS, 10),
                    (_, 7 | 8) if !first => (REPEAT, 4),
                    (_, 3..) if !first => (REPEAT, 6),
                    _ => (value, 1),
                };
                items.push(Item {
                    symbol: symbol as u8,
                    run: run.min(most) as u8,
                });
                run -= run.min(most);
                first = false;
            }
        })
    }

    /// Alternates between the best spelling for a precode and the best precode for a spelling.
    pub fn refined(lengths: &Lengths, precode: &Precode) -> Self {
        let respell = |precode: &Precode| {
            let prices = item_prices(precode, 12);
            Self::spell(lengths, |value, run, items| {
                cheapest_run(value, run, &prices, items)
            })
        };
        let mut best = respell(precode);
        loop {
            let next = respell(&best.precode);
            if next.bits >= best.bits {
                return best;
            }
            best = next;
        }
    }

    /// How many precode lengths are sent.
    pub fn precode_count(&self) -> usize {
        4 + trimmed(&PRECODE_ORDER.map(|symbol| self.precode[symbol])[4..])
    }

    fn spell(lengths: &Lengths, spell_run: impl Fn(usize, usize, &mut Vec<Item>)) -> Self {
        let litlens = FIRST_LENGTH + trimmed(&lengths[FIRST_LENGTH..LITLEN_SYMBOLS]);
        let distances = trimmed(&lengths[LITLEN_SYMBOLS..]).max(1);
        let sent = [&lengths[..litlens], &lengths[LITLEN_SYMBOLS..][..distances]].concat();
        let mut items = Vec::with_capacity(sent.len());
        for run in sent.chunk_by(|a, b| a == b) {
            spell_run(run[0].into(), run.len(), &mut items);
        }
        let mut counts = [0; PRECODE_SYMBOLS];
        for item in &items {
            counts[usize::from(item.symbol)] += 1;
        }
        // Valid lengths are never all alike, so the precode has two symbols and is complete.
        let mut precode = [0; PRECODE_SYMBOLS];
        code_lengths(&counts, MAX_PRECODE_BITS, &mut precode);
        let item_bits: u32 = item_prices(&precode, 0)
            .iter()
            .zip(counts)
            .map(|(p, n)| p * n)
            .sum();
        let mut header = Self {
            litlens,
            distances,
            precode,
            items,
            bits: 0,
        };
        header.bits = 5 + 5 + 4 + 3 * header.precode_count() as u32 + item_bits;
        header
    }
}

/// The bits of each precode symbol with its extra bits, taking `unused_bits` for a missing code.
pub fn item_prices(precode: &Precode, unused_bits: u8) -> [u32; PRECODE_SYMBOLS] {
    std::array::from_fn(|symbol| {
        let code_bits = if precode[symbol] == 0 {
            unused_bits
        } else {
            precode[symbol]
        };
        u32::from(code_bits) + precode_span(symbol).extra_bits
    })
}

fn trimmed(lengths: &[u8]) -> usize {
    lengths
        .iter()
        .rposition(|&length| length > 0)
        .map_or(0, |last| last + 1)
}

/// Appends the cheapest spelling of `run` copies of the code length `value`.
fn cheapest_run(value: usize, run: usize, prices: &[u32; PRECODE_SYMBOLS], items: &mut Vec<Item>) {
    let single = Item {
        symbol: value as u8,
        run: 1,
    };
    if run < 3 {
        return items.extend(std::iter::repeat_n(single, run));
    }
    let mut best = vec![(0, single); run + 1];
    for done in (0..run).rev() {
        let mut choice = (best[done + 1].0 + prices[value], single);
        let mut consider = |symbol: usize, count: usize| {
            if count >= precode_span(symbol).base && done + count <= run {
                let price = best[done + count].0 + prices[symbol];
                if price < choice.0 {
                    choice = (
                        price,
                        Item {
                            symbol: symbol as u8,
                            run: count as u8,
                        },
                    );
                }
            }
        };
        if done > 0 {
            (3..=6).for_each(|count| consider(REPEAT, count));
        }
        if value == 0 {
            (3..=10).for_each(|count| consider(FEW_ZEROS, count));
            // A long item takes all it can, or leaves just enough for another.
            for spare in [0, 3, 11] {
                consider(MANY_ZEROS, (run - done).saturating_sub(spare).min(138));
            }
        }
        best[done] = choice;
    }
    let mut done = 0;
    while done < run {
        items.push(best[done].1);
        done += usize::from(best[done].1.run);
    }
}
