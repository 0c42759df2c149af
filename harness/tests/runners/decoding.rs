//! An encoder's output is judged as zlib would judge it.

use std::io::Write;

use flate2::{Compression, Crc, write::DeflateEncoder};
use serde_json::json;

use crate::stage::{case, run_job};

/// The example in FIPS 180-2.
const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const STORED: &[u8] = b"\x01\x03\x00\xfc\xffabc";
const HEADER_CRC: u8 = 2;

fn decode(format: &str, stream: &[u8]) -> Result<String, String> {
    let frame = &run_job(
        "--decoded-mb 1",
        &case("copy", json!({"decode": format}), stream),
    )[0];
    match (
        frame.header["decoded_sha256"].as_str(),
        frame.header["decode_error"].as_str(),
    ) {
        (Some(hash), None) => Ok(hash.to_owned()),
        (None, Some(error)) => Err(error.to_owned()),
        _ => panic!("{frame:?}"),
    }
}

fn crc(bytes: &[u8]) -> [u8; 4] {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

fn member(flags: u8) -> Vec<u8> {
    let header = [0x1f, 0x8b, 8, flags, 0, 0, 0, 0, 0, 3];
    let check = &crc(&header)[..usize::from(flags & HEADER_CRC)];
    [&header, check, STORED, &crc(b"abc"), &[3, 0, 0, 0]].concat()
}

/// Packs bits that are written in the order of the stream.
fn bits(text: &str) -> Vec<u8> {
    let bits: Vec<_> = text
        .bytes()
        .filter(|&bit| bit != b' ')
        .map(|bit| bit - b'0')
        .collect();
    bits.chunks(8)
        .map(|byte| byte.iter().rfold(0, |value, bit| value << 1 | bit))
        .collect()
}

/// An empty dynamic block. Only literal 0 and the end have codes; lengths 1 and 2 are 10 and 11.
fn dynamic(length_of_zero: &str, end: &str) -> Vec<u8> {
    let lengths_of_lengths = format!("000 000 100 {} 010 000 010", "000 ".repeat(12));
    bits(&format!(
        "1 01 00000 00000 0111 {lengths_of_lengths} {length_of_zero} 0 1111111 0 0101011 10 10 {end}"
    ))
}

#[test]
fn whole_streams_decode() {
    for (format, stream) in [
        ("deflate", STORED.to_vec()),
        ("gzip", member(0)),
        ("gzip", member(HEADER_CRC)),
    ] {
        assert_eq!(decode(format, &stream).as_deref(), Ok(ABC));
    }
}

#[test]
fn every_truncation_and_addition_is_refused() {
    for (format, stream) in [("deflate", STORED.to_vec()), ("gzip", member(0))] {
        for size in 0..stream.len() {
            assert_eq!(
                decode(format, &stream[..size]).unwrap_err(),
                "the stream is cut short"
            );
        }
        for extra in [&[0][..], &stream] {
            assert!(
                decode(format, &[&stream, extra].concat())
                    .unwrap_err()
                    .contains("follow the end")
            );
        }
    }
}

#[test]
fn a_damaged_member_is_refused() {
    let flip = |mut stream: Vec<u8>, at: usize| {
        stream[at] ^= 1;
        stream
    };
    for (stream, error) in [
        (flip(member(0), 18), "data check"),
        (flip(member(0), 22), "length check"),
        (flip(member(HEADER_CRC), 10), "header crc"),
        (member(0x20), "flags"),
        (
            [b"\x78\x01", STORED, b"\x02\x4d\x01\x27"].concat(),
            "header check",
        ),
    ] {
        let found = decode("gzip", &stream).unwrap_err();
        assert!(found.contains(error), "{found}");
    }
}

#[test]
fn a_distance_may_not_reach_before_the_start() {
    let after_one_literal = |distance| bits(&format!("1 10 10010001 0000001 {distance} 0000000"));
    assert!(decode("deflate", &after_one_literal("00000")).is_ok());
    assert!(
        decode("deflate", &after_one_literal("00001"))
            .unwrap_err()
            .contains("too far back")
    );
}

#[test]
fn an_incomplete_code_is_refused() {
    assert!(decode("deflate", &dynamic("10", "1")).is_ok());
    assert!(
        decode("deflate", &dynamic("11", "0"))
            .unwrap_err()
            .contains("literal/lengths")
    );
}

#[test]
fn a_bomb_is_not_unpacked() {
    let zeros = |size| {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&vec![0; size]).unwrap();
        encoder.finish().unwrap()
    };
    assert!(decode("deflate", &zeros(1 << 20)).is_ok());
    assert!(
        decode("deflate", &zeros((1 << 20) + 1))
            .unwrap_err()
            .contains("more than")
    );
}
