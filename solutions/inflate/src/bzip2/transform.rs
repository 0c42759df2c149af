//! Undoes a block's Burrows-Wheeler transform and its first run-length coding.

use crate::error::{Error, require};

/// Recovers the text whose sorted rotations end in `column` and include it at row `origin`.
pub fn unsort(mut column: Vec<u8>, origin: usize) -> Result<Vec<u8>, Error> {
    require(origin < column.len(), "origin outside the block")?;
    let mut next_row = [0; 256];
    for &byte in &column {
        next_row[usize::from(byte)] += 1;
    }
    let mut rows = 0;
    for slot in &mut next_row {
        rows += std::mem::replace(slot, rows);
    }
    // A row's first byte and its successor share a word, so each step misses the cache once.
    let mut links = vec![0u32; column.len()];
    for (row, &byte) in column.iter().enumerate() {
        links[next_row[usize::from(byte)]] = (row as u32) << 8 | u32::from(byte);
        next_row[usize::from(byte)] += 1;
    }
    let mut row = origin;
    for byte in &mut column {
        *byte = links[row] as u8;
        row = links[row] as usize >> 8;
    }
    Ok(column)
}

/// Four equal bytes are always followed by a count of further copies.
pub fn expand_runs(packed: &[u8]) -> Result<Vec<u8>, Error> {
    let mut text = Vec::with_capacity(packed.len());
    let mut rest = packed;
    while let Some(at) = rest.windows(4).position(|four| *four == [four[0]; 4]) {
        let &count = rest
            .get(at + 4)
            .ok_or(Error::Invalid("run without a count"))?;
        text.extend_from_slice(&rest[..at + 4]);
        text.resize(text.len() + usize::from(count), rest[at]);
        rest = &rest[at + 5..];
    }
    text.extend_from_slice(rest);
    Ok(text)
}
