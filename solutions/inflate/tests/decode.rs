//! The decoders, on streams built bit by bit.

use std::io::Write;

use inflate::{Error, bzip2, deflate, gzip};

type Decoder = fn(&[u8], &mut dyn Write) -> Result<(), Error>;

const RAW: Decoder = inflate::inflate::decode;

fn run(decoder: Decoder, input: &[u8]) -> Result<Vec<u8>, String> {
    let mut out = Vec::new();
    decoder(input, &mut out).map_err(|error| error.to_string())?;
    Ok(out)
}

#[track_caller]
fn assert_rejects(decoder: Decoder, input: &[u8], reason: &str) {
    let error = run(decoder, input).unwrap_err();
    assert!(error.contains(reason), "{error}");
}

fn unhex(text: &str) -> Vec<u8> {
    (0..text.len())
        .step_by(2)
        .map(|i| u8::from_str_radix(&text[i..i + 2], 16).unwrap())
        .collect()
}

fn text() -> Vec<u8> {
    [b"abracadabra ".repeat(3), vec![b'z'; 300]].concat()
}

/// `text()` as libbz2 compresses it.
fn bzip2_stream() -> Vec<u8> {
    unhex(concat!(
        "425a683931415926535940007f560000051180c0203c0010100008200021b54d31ea820c",
        "988a144cc9d13641827b6a4f8bb9229c284820003fab00"
    ))
}

/// A final dynamic block. `litlen` lists symbols with their code lengths, and `body` is in bits.
fn dynamic(litlen: &[(usize, usize)], distance: &[usize], body: &str) -> Vec<u8> {
    let field = |value: usize, width| {
        format!("{value:0width$b}")
            .chars()
            .rev()
            .collect::<String>()
    };
    let mut lengths = vec![0; 258];
    for &(symbol, length) in litlen {
        lengths[symbol] = length;
    }
    lengths.extend(distance);
    // The precode gives four bits to each plain length and has no repeats.
    let mut bits = format!("101{}{}1111", field(1, 5), field(distance.len() - 1, 5));
    bits += &("000".repeat(3) + &field(4, 3).repeat(16));
    bits.extend(lengths.iter().map(|length| format!("{length:04b}")));
    bits += body;
    let byte = |bits: &[u8]| {
        bits.iter()
            .rev()
            .fold(0, |byte, bit| 2 * byte + (bit - b'0'))
    };
    bits.as_bytes().chunks(8).map(byte).collect()
}

/// `a` is 0, the end of the block is 10, and a match of three bytes is 11.
const SMALL_CODE: [(usize, usize); 3] = [(97, 1), (256, 2), (257, 2)];

#[test]
fn accepts_the_incomplete_codes_that_zlib_accepts() {
    assert_eq!(
        run(RAW, &dynamic(&SMALL_CODE, &[0], "0010")).unwrap(),
        b"aa"
    );
    assert_eq!(
        run(RAW, &dynamic(&SMALL_CODE, &[1], "011010")).unwrap(),
        b"aaaa"
    );
    assert_eq!(run(RAW, &dynamic(&[(256, 1)], &[0], "0")).unwrap(), b"");
}

#[test]
fn rejects_bad_codes() {
    assert_rejects(RAW, &dynamic(&SMALL_CODE, &[2], "10"), "incomplete");
    assert_rejects(RAW, &dynamic(&SMALL_CODE[..2], &[0], "10"), "incomplete");
    assert_rejects(
        RAW,
        &dynamic(&SMALL_CODE, &[1, 1, 1], "10"),
        "oversubscribed",
    );
    assert_rejects(
        RAW,
        &dynamic(&[(97, 1), (98, 1)], &[0], "0"),
        "no end-of-block",
    );
    assert_rejects(
        RAW,
        &dynamic(&SMALL_CODE, &[0; 31], "10"),
        "too many symbols",
    );
}

#[test]
fn rejects_bad_distances() {
    assert_rejects(
        RAW,
        &dynamic(&SMALL_CODE, &[1], "011110"),
        "invalid distance",
    );
    assert_rejects(
        RAW,
        &dynamic(&SMALL_CODE, &[0], "011010"),
        "invalid distance",
    );
    assert_rejects(
        RAW,
        &dynamic(&SMALL_CODE, &[0, 1], "011010"),
        "too far back",
    );
}

#[test]
fn checks_stored_lengths() {
    assert_eq!(run(RAW, b"\x01\x02\x00\xFD\xFFhi").unwrap(), b"hi");
    assert_rejects(RAW, b"\x01\x02\x00\xFC\xFFhi", "stored length");
}

#[test]
fn reads_every_optional_gzip_field() {
    let mut member = unhex("1f8b081e0000000000030400616200006e616d65006e6f7465007b3c");
    let header_size = member.len();
    member.extend(&gzip::encode(&text())[10..]);
    assert_eq!(run(gzip::decode, &member).unwrap(), text());

    let size = member.len();
    let faults = [
        (3, "reserved"),
        (header_size - 1, "header CRC"),
        (size - 5, "data CRC"),
        (size - 1, "data size"),
    ];
    for (offset, reason) in faults {
        let mut damaged = member.clone();
        damaged[offset] ^= 0x80;
        assert_rejects(gzip::decode, &damaged, reason);
    }
}

#[test]
fn joins_members_and_streams() {
    let members = [
        gzip::encode(&text()),
        gzip::encode(b""),
        gzip::encode(&text()),
    ];
    assert_eq!(
        run(gzip::decode, &members.concat()).unwrap(),
        text().repeat(2)
    );
    let streams = [
        bzip2_stream(),
        unhex("425a683917724538509000000000"),
        bzip2_stream(),
    ];
    assert_eq!(
        run(bzip2::decode, &streams.concat()).unwrap(),
        text().repeat(2)
    );
}

fn valid_inputs() -> [(Decoder, Vec<u8>); 3] {
    [
        (RAW, deflate::encode(&text())),
        (gzip::decode, gzip::encode(&text())),
        (bzip2::decode, bzip2_stream()),
    ]
}

#[test]
fn rejects_every_prefix_and_trailing_garbage() {
    for (decoder, input) in valid_inputs() {
        assert!((0..input.len()).all(|size| run(decoder, &input[..size]).is_err()));
        assert!(run(decoder, &[&input[..], &[0]].concat()).is_err());
    }
}

#[test]
fn a_flipped_bit_never_panics_or_passes_a_checksum_with_other_data() {
    for (decoder, input) in valid_inputs() {
        let has_checksum = input != deflate::encode(&text());
        for bit in 0..8 * input.len() {
            let mut damaged = input.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            if let Ok(out) = run(decoder, &damaged) {
                assert!(!has_checksum || out == text());
            }
        }
    }
}
