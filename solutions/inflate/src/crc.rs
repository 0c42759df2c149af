//! CRC-32 in both bit orders, eight bytes a step.

const POLYNOMIAL: u32 = 0x04C1_1DB7;

type Tables = [[u32; 256]; 8];

static GZIP: Tables = tables(true);
static BZIP2: Tables = tables(false);

/// Table `k` advances a byte through `k` further zero bytes. The unreflected tables are stored
/// byte-swapped, so one update loop serves both orders.
const fn tables(reflected: bool) -> Tables {
    let mut tables = [[0; 256]; 8];
    let mut byte = 0;
    while byte < 256 {
        let mut crc = if reflected {
            (byte as u32).reverse_bits()
        } else {
            (byte as u32) << 24
        };
        let mut bits = 0;
        while bits < 64 {
            crc = (crc << 1) ^ ((crc >> 31) * POLYNOMIAL);
            tables[bits / 8][byte] = if reflected {
                crc.reverse_bits()
            } else {
                crc.swap_bytes()
            };
            bits += 1;
        }
        byte += 1;
    }
    tables
}

fn update(tables: &Tables, mut state: u32, bytes: &[u8]) -> u32 {
    let (words, tail) = bytes.as_chunks::<8>();
    for word in words {
        let word = (u64::from_le_bytes(*word) ^ u64::from(state)).to_le_bytes();
        state = (0..8).fold(0, |sum, i| sum ^ tables[7 - i][usize::from(word[i])]);
    }
    for &byte in tail {
        state = (state >> 8) ^ tables[0][usize::from(state as u8 ^ byte)];
    }
    state
}

/// Extends a gzip checksum, which starts at 0.
pub fn gzip(crc: u32, bytes: &[u8]) -> u32 {
    !update(&GZIP, !crc, bytes)
}

/// The checksum of one bzip2 block.
pub fn bzip2(bytes: &[u8]) -> u32 {
    !update(&BZIP2, !0, bytes).swap_bytes()
}

#[cfg(test)]
mod tests {
    #[test]
    fn check_values() {
        assert_eq!(super::gzip(0, b"123456789"), 0xCBF4_3926);
        assert_eq!(super::gzip(super::gzip(0, b"1234"), b"56789"), 0xCBF4_3926);
        assert_eq!(super::bzip2(b"123456789"), 0xFC89_1918);
    }
}
