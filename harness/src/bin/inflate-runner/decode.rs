//! Decodes an encoder's output as strictly as zlib does, and hashes the result.

use flate2::{Decompress, FlushDecompress, Status};
use sha2::{Digest, Sha256};

const WINDOW_BITS: u8 = 15;

#[derive(Clone, Copy)]
pub enum Format {
    Deflate,
    Gzip,
}

/// The hash of what `stream` holds, if it is exactly one whole stream or member.
pub fn decode(format: Format, stream: &[u8], limit: u64) -> Result<Sha256, String> {
    let mut decoder = match format {
        Format::Deflate => Decompress::new(false),
        Format::Gzip => Decompress::new_gzip(WINDOW_BITS),
    };
    let (mut hash, mut chunk) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        let (read, written) = (decoder.total_in(), decoder.total_out());
        let status = decoder
            .decompress(&stream[read as usize..], &mut chunk, FlushDecompress::None)
            .map_err(|error| {
                error
                    .message()
                    .unwrap_or("the stream is invalid")
                    .to_owned()
            })?;
        if decoder.total_out() > limit {
            return Err(format!("the stream holds more than {limit} bytes"));
        }
        hash.update(&chunk[..(decoder.total_out() - written) as usize]);
        if status == Status::StreamEnd {
            return match stream.len() as u64 - decoder.total_in() {
                0 => Ok(hash),
                left => Err(format!("{left} bytes follow the end of the stream")),
            };
        }
        if (decoder.total_in(), decoder.total_out()) == (read, written) {
            return Err("the stream is cut short".to_owned());
        }
    }
}
