//! The bzip2 decoder. It accepts the streams that libbz2 1.0.8 accepts, except for the obsolete
//! randomised blocks.

mod bits;
mod entropy;
mod table;
mod transform;

use std::io::Write;

use crate::crc;
use crate::error::{Error, require};
use bits::Bits;

const BLOCK_MAGIC: [u32; 2] = [0x31_4159, 0x26_5359];
const END_MAGIC: [u32; 2] = [0x17_7245, 0x38_5090];
const BYTES_PER_LEVEL: usize = 100_000;

/// Decodes one or more streams, which must fill `input` exactly.
pub fn decode(mut input: &[u8], out: &mut dyn Write) -> Result<(), Error> {
    loop {
        input = stream(input, out)?;
        if input.is_empty() {
            return Ok(());
        }
    }
}

/// Decodes the stream at the start of `input` and returns what follows it.
fn stream<'a>(input: &'a [u8], out: &mut dyn Write) -> Result<&'a [u8], Error> {
    let mut bits = Bits::new(input);
    let [b'B', b'Z', b'h', level @ b'1'..=b'9'] = bits.read(32)?.to_be_bytes() else {
        return Err(Error::Invalid("not a bzip2 stream"));
    };
    let capacity = usize::from(level - b'0') * BYTES_PER_LEVEL;
    let mut stream_crc = 0u32;
    loop {
        let magic = [bits.read(24)?, bits.read(24)?];
        let declared_crc = bits.read(32)?;
        if magic == END_MAGIC {
            require(declared_crc == stream_crc, "wrong stream CRC")?;
            return Ok(bits.rest());
        }
        require(magic == BLOCK_MAGIC, "wrong block magic")?;
        let text = block(&mut bits, capacity)?;
        require(declared_crc == crc::bzip2(&text), "wrong block CRC")?;
        stream_crc = stream_crc.rotate_left(1) ^ declared_crc;
        out.write_all(&text)?;
    }
}

fn block(bits: &mut Bits, capacity: usize) -> Result<Vec<u8>, Error> {
    require(!bits.flag()?, "randomised blocks are not supported")?;
    let origin = bits.read(24)? as usize;
    let column = entropy::read_column(bits, capacity)?;
    transform::expand_runs(&transform::unsort(column, origin)?)
}
