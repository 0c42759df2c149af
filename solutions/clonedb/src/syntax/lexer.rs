//! Splits a statement into tokens.

use crate::error::{Result, fail};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A keyword or a bare identifier.
    Word,
    QuotedName,
    String,
    Blob,
    Number,
    Symbol,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Includes any quotes, so a quoted token never equals a keyword.
    pub text: &'a str,
    pub offset: usize,
}

/// Takes lowercased SQL. The last token is always [`Kind::End`].
pub fn tokenize(sql: &str) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::with_capacity(sql.len() / 3 + 2);
    let mut offset = 0;
    while offset < sql.len() {
        let rest = &sql[offset..];
        if let Some(length) = blank_length(rest) {
            offset += length;
            continue;
        }
        let Some((kind, length)) = scan(rest.as_bytes()) else {
            let token = rest.split_whitespace().next().unwrap_or(rest);
            return fail(format!("unrecognized token: {token}"));
        };
        tokens.push(Token { kind, text: &rest[..length], offset });
        offset += length;
    }
    tokens.push(Token { kind: Kind::End, text: "", offset });
    Ok(tokens)
}

/// The length of the space or comment that `rest` starts with.
fn blank_length(rest: &str) -> Option<usize> {
    match rest.as_bytes() {
        [byte, ..] if byte.is_ascii_whitespace() => Some(1),
        [b'-', b'-', ..] => Some(rest.find('\n').unwrap_or(rest.len())),
        [b'/', b'*', ..] => Some(rest[2..].find("*/").map_or(rest.len(), |at| at + 4)),
        _ => None,
    }
}

fn scan(rest: &[u8]) -> Option<(Kind, usize)> {
    Some(match rest {
        [b'x', b'\'', ..] => (Kind::Blob, 1 + quoted_length(&rest[1..])?),
        [b'a'..=b'z' | b'_' | 0x80.., ..] => (Kind::Word, skip(rest, 0, is_word_byte)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
        [b'\'', ..] => (Kind::String, quoted_length(rest)?),
        [b'"' | b'`', ..] => (Kind::QuotedName, quoted_length(rest)?),
        [b'[', ..] => (Kind::QuotedName, 1 + rest.iter().position(|&byte| byte == b']')?),
        [b'<', b'=' | b'>' | b'<', ..]
        | [b'>', b'=' | b'>', ..]
        | [b'=' | b'!', b'=', ..]
        | [b'|', b'|', ..] => (Kind::Symbol, 2),
        [byte, ..] if byte.is_ascii_punctuation() => (Kind::Symbol, 1),
        _ => return None,
    })
}

fn is_word_byte(byte: &u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'$' | 0x80..)
}

fn skip(rest: &[u8], at: usize, wanted: fn(&u8) -> bool) -> usize {
    at + rest[at..].iter().take_while(|byte| wanted(byte)).count()
}

/// Trailing letters are included: they make `0x1f` one token, and `12abc` one bad token.
fn number_length(rest: &[u8]) -> usize {
    let mut end = skip(rest, 0, u8::is_ascii_digit);
    if rest.get(end) == Some(&b'.') {
        end = skip(rest, end + 1, u8::is_ascii_digit);
    }
    if let [b'e', b'+' | b'-', ..] = rest[end..] {
        end += 2;
    }
    skip(rest, end, is_word_byte)
}

/// A doubled quote does not end the token.
fn quoted_length(rest: &[u8]) -> Option<usize> {
    let quote = rest[0];
    let mut end = 0;
    while rest.get(end) == Some(&quote) {
        end += 2 + rest[end + 1..].iter().position(|&byte| byte == quote)?;
    }
    Some(end)
}
