//! Undoes a block's Huffman, zero-run and move-to-front coding.

use super::bits::Bits;
use super::table::Table;
use crate::error::{Error, require};

const SYMBOLS_PER_SELECTOR: usize = 50;

/// Reads the last column of the block's sorted rotations, at most `capacity` bytes.
pub fn read_column(bits: &mut Bits, capacity: usize) -> Result<Vec<u8>, Error> {
    let mut recent = read_used_bytes(bits)?;
    let end_of_block = recent.len() + 1;
    let table_count = bits.read(3)? as u8;
    require((2..=6).contains(&table_count), "table count out of range")?;
    let selectors = read_selectors(bits, table_count)?;
    let tables = (0..table_count)
        .map(|_| Table::read(bits, end_of_block + 1))
        .collect::<Result<Vec<_>, _>>()?;

    let mut column = Vec::new();
    // Symbols 0 and 1 are the digits 1 and 2 of a run length, lowest place first.
    let mut place = 1;
    for selector in selectors {
        let table = &tables[usize::from(selector)];
        for _ in 0..SYMBOLS_PER_SELECTOR {
            let symbol = table.decode(bits)?;
            if symbol == end_of_block {
                return Ok(column);
            } else if symbol < 2 {
                column.resize(column.len() + (place << symbol), recent[0]);
                place *= 2;
            } else {
                column.push(move_to_front(&mut recent, symbol - 1));
                place = 1;
            }
            require(column.len() <= capacity, "block larger than declared")?;
        }
    }
    Err(Error::Invalid("too few selectors"))
}

fn read_used_bytes(bits: &mut Bits) -> Result<Vec<u8>, Error> {
    let members = |mask: u32| (0..16u8).filter(move |i| mask & (0x8000 >> i) != 0);
    let mut used = Vec::new();
    for row in members(bits.read(16)?) {
        used.extend(members(bits.read(16)?).map(|column| 16 * row + column));
    }
    require(!used.is_empty(), "block uses no bytes")?;
    Ok(used)
}

fn read_selectors(bits: &mut Bits, table_count: u8) -> Result<Vec<u8>, Error> {
    let mut recent: Vec<u8> = (0..table_count).collect();
    (0..bits.read(15)?)
        .map(|_| {
            let mut rank = 0;
            while bits.flag()? {
                rank += 1;
                require(rank < recent.len(), "selector out of range")?;
            }
            Ok(move_to_front(&mut recent, rank))
        })
        .collect()
}

#[inline]
fn move_to_front(recent: &mut [u8], rank: usize) -> u8 {
    let value = recent[rank];
    recent.copy_within(..rank, 1);
    recent[0] = value;
    value
}
