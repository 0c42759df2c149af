//! Encodes with stored blocks only, panics in `bunzip2`, and rejects everything else.

use std::io::{Read, Write};

fn crc32(data: &[u8]) -> u32 {
    let step = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
    !data
        .iter()
        .fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step))
}

fn stored(data: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    for block in data.chunks(65535) {
        let size = block.len() as u16;
        out.extend([&[0][..], &size.to_le_bytes(), &(!size).to_le_bytes(), block].concat());
    }
    out.extend([1, 0, 0, 255, 255]);
    out
}

fn main() -> std::io::Result<()> {
    let mut data = Vec::new();
    std::io::stdin().read_to_end(&mut data)?;
    let out = match std::env::args().nth(1).as_deref() {
        Some("deflate") => stored(&data),
        Some("gzip") => [
            &[0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3][..],
            &stored(&data),
            &crc32(&data).to_le_bytes(),
            &(data.len() as u32).to_le_bytes(),
        ]
        .concat(),
        Some("bunzip2") => panic!("not written yet"),
        _ => std::process::exit(1),
    };
    std::io::stdout().write_all(&out)
}
