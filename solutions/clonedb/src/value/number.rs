//! Numbers to text and back, by SQLite's rules.

use std::cmp::Ordering;

use super::Value;

fn trim(text: &str) -> &str {
    text.trim_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r'])
}

fn skip_sign(bytes: &[u8], at: usize) -> usize {
    at + usize::from(matches!(bytes.get(at), Some(b'+' | b'-')))
}

fn skip_digits(bytes: &[u8], at: usize) -> usize {
    at + bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// The number that `text` starts with (0 if none), and whether it makes up all of `text`.
pub fn parse_prefix(text: &str) -> (Value, bool) {
    let text = trim(text);
    let bytes = text.as_bytes();
    let mut end = skip_digits(bytes, skip_sign(bytes, 0));
    if bytes.get(end) == Some(&b'.') {
        end = skip_digits(bytes, end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let exponent = skip_sign(bytes, end + 1);
        if bytes.get(exponent).is_some_and(u8::is_ascii_digit) {
            end = skip_digits(bytes, exponent);
        }
    }
    let prefix = &text[..end];
    let number = prefix.parse().map(Value::Integer).or_else(|_| prefix.parse().map(Value::Real));
    number.map_or((Value::Integer(0), false), |number| (number, end == text.len()))
}

/// Stops at a point or an exponent, and saturates.
pub fn parse_integer_prefix(text: &str) -> i64 {
    let text = trim(text);
    let end = skip_digits(text.as_bytes(), skip_sign(text.as_bytes(), 0));
    parse_prefix(&text[..end]).0.to_integer()
}

/// The integer equal to `real`. The two extremes are left out, since the cast saturates to them.
pub fn exact_integer(real: f64) -> Option<i64> {
    let integer = real as i64;
    (integer as f64 == real && integer != i64::MIN && integer != i64::MAX).then_some(integer)
}

/// Exact even above 2^53, where neither type can hold every value of the other.
pub fn compare_mixed(integer: i64, real: f64) -> Ordering {
    match (integer as f64).partial_cmp(&real) {
        Some(Ordering::Equal) | None => i128::from(integer).cmp(&(real as i128)),
        Some(ordering) => ordering,
    }
}

/// Fifteen significant digits if they round-trip and otherwise seventeen, always with a point.
pub fn format_real(real: f64) -> String {
    let sign = if real < 0.0 { "-" } else { "" };
    let magnitude = real.abs();
    if magnitude.is_infinite() {
        return format!("{sign}Inf");
    }
    let mut scientific = format!("{magnitude:.14e}");
    if scientific.parse() != Ok(magnitude) {
        scientific = format!("{magnitude:.16e}");
    }
    let (mantissa, exponent) = scientific.split_once('e').expect("formatted with an exponent");
    let exponent: i32 = exponent.parse().expect("an exponent is an integer");
    let digits = mantissa.replace('.', "");
    let with_point = |digits: &str, whole: usize| {
        let padded = format!("{:0<1$}", digits.trim_end_matches('0'), whole + 1);
        format!("{sign}{}.{}", &padded[..whole], &padded[whole..])
    };
    match exponent {
        -4..0 => with_point(&("0".repeat(-exponent as usize) + &digits), 1),
        0..17 => with_point(&digits, exponent as usize + 1),
        _ => format!("{}e{exponent:+03}", with_point(&digits, 1)),
    }
}
