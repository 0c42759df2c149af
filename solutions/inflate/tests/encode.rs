//! The encoder: round trips, and sizes that follow from the format.

use inflate::deflate;

/// Repeatable random bytes below `bound`.
fn noise(size: usize, bound: u64) -> Vec<u8> {
    let mut state = size as u64 + bound;
    let next = || {
        state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        ((state >> 33) % bound) as u8
    };
    std::iter::repeat_with(next).take(size).collect()
}

fn words(count: usize) -> Vec<u8> {
    let word = |&n: &u8| format!("{:x} ", u32::from(n).pow(3)).into_bytes();
    noise(count, 90).iter().flat_map(word).collect()
}

/// The compressed size, once the stream has been seen to decode to `data`.
fn size(data: &[u8]) -> usize {
    let stream = deflate::encode(data);
    let mut decoded = Vec::new();
    inflate::inflate::decode(&stream, &mut decoded).unwrap();
    assert!(decoded == data);
    stream.len()
}

#[test]
fn tiny_inputs_use_the_fixed_code() {
    assert_eq!(
        [&b""[..], b"a", b"ab", b"aaaaaaaaaa"].map(size),
        [2, 3, 4, 4]
    );
}

#[test]
fn noise_is_stored_in_full_blocks() {
    assert_eq!(size(&noise(3_000, 256)), 3_005);
    assert_eq!(size(&noise(200_000, 256)), 200_020);
}

#[test]
fn a_long_run_costs_two_bits_a_match() {
    assert!(size(&vec![7; 1 + 258 * 1_200]) <= 1_200 / 4 + 15);
}

#[test]
fn matches_reach_across_the_whole_window() {
    assert!(size(&noise(32_768, 256).repeat(6)) < 35_000);
}

#[test]
fn unlike_parts_get_blocks_of_their_own() {
    let parts = [words(500), noise(2_000, 256), noise(3_000, 7)];
    let apart: usize = parts.iter().map(|part| size(part)).sum();
    assert!(size(&parts.concat()) <= apart + 8);
}

#[test]
fn output_is_reproducible() {
    assert_eq!(deflate::encode(&words(300)), deflate::encode(&words(300)));
}
