//! Says whether each line of stdin is JSON. Each rule returns the input that follows its match.

use std::io::{self, BufRead, Write};

type Rest<'a> = Option<&'a [u8]>;

fn main() -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for line in io::stdin().lock().split(b'\n') {
        let valid = value(&line?).is_some_and(<[u8]>::is_empty);
        writeln!(out, "{}", if valid { "valid" } else { "invalid" })?;
    }
    out.flush()
}

fn value(input: &[u8]) -> Rest<'_> {
    let rest = match space(input) {
        [b'[', rest @ ..] => list(rest, b']', value),
        [b'{', rest @ ..] => list(rest, b'}', member),
        [b'"', rest @ ..] => string(rest),
        other => ["null", "true", "false"]
            .iter()
            .find_map(|word| other.strip_prefix(word.as_bytes()))
            .or_else(|| number(other)),
    };
    rest.map(space)
}

fn list(mut input: &[u8], close: u8, item: fn(&[u8]) -> Rest<'_>) -> Rest<'_> {
    if let Some(rest) = space(input).strip_prefix(&[close]) {
        return Some(rest);
    }
    loop {
        match item(input)? {
            [b',', rest @ ..] => input = rest,
            rest => return rest.strip_prefix(&[close]),
        }
    }
}

fn member(input: &[u8]) -> Rest<'_> {
    let rest = string(space(input).strip_prefix(b"\"")?)?;
    value(space(rest).strip_prefix(b":")?)
}

fn string(mut input: &[u8]) -> Rest<'_> {
    loop {
        input = match input {
            [b'"', rest @ ..] => return Some(rest),
            [b'\\', b'u', rest @ ..] if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => rest,
            [b'\\', escape, rest @ ..] if br#""\/bfnrt"#.contains(escape) => rest,
            [] | [b'\\' | 0..0x20, ..] => return None,
            [_, rest @ ..] => rest,
        };
    }
}

fn number(input: &[u8]) -> Rest<'_> {
    let input = input.strip_prefix(b"-").unwrap_or(input);
    let mut rest = input.strip_prefix(b"0").or_else(|| digits(input))?;
    if let [b'.', fraction @ ..] = rest {
        rest = digits(fraction)?;
    }
    match rest {
        [b'e' | b'E', b'+' | b'-', power @ ..] | [b'e' | b'E', power @ ..] => digits(power),
        _ => Some(rest),
    }
}

fn digits(input: &[u8]) -> Rest<'_> {
    let count = input.iter().take_while(|b| b.is_ascii_digit()).count();
    (count > 0).then(|| &input[count..])
}

fn space(input: &[u8]) -> &[u8] {
    &input[input.iter().take_while(|b| b" \t\r\n".contains(b)).count()..]
}
