//! `LIKE` and `GLOB`: two spellings of one kind of pattern.

use std::str::Chars;

enum Piece {
    AnyRun,
    AnyOne,
    Exact(char),
    EitherCase(char),
    Class { negated: bool, ranges: Vec<(char, char)> },
}

impl Piece {
    fn accepts(&self, c: char) -> bool {
        match self {
            Self::AnyRun | Self::AnyOne => true,
            Self::Exact(wanted) => c == *wanted,
            Self::EitherCase(wanted) => c.eq_ignore_ascii_case(wanted),
            Self::Class { negated, ranges } => {
                *negated != ranges.iter().any(|(low, high)| (*low..=*high).contains(&c))
            }
        }
    }
}

pub fn like(pattern: &str, text: &str, escape: Option<char>) -> bool {
    matches(pattern, text, &|c, rest| match c {
        _ if Some(c) == escape => rest.next().map(Piece::EitherCase),
        '%' => Some(Piece::AnyRun),
        '_' => Some(Piece::AnyOne),
        _ => Some(Piece::EitherCase(c)),
    })
}

pub fn glob(pattern: &str, text: &str) -> bool {
    matches(pattern, text, &|c, rest| match c {
        '*' => Some(Piece::AnyRun),
        '?' => Some(Piece::AnyOne),
        '[' => class(rest),
        _ => Some(Piece::Exact(c)),
    })
}

fn class(rest: &mut Chars) -> Option<Piece> {
    let negated = rest.as_str().starts_with('^');
    if negated {
        rest.next();
    }
    let mut ranges = Vec::new();
    loop {
        let low = rest.next()?;
        if low == ']' && !ranges.is_empty() {
            return Some(Piece::Class { negated, ranges });
        }
        let is_range = rest.as_str().starts_with('-') && !rest.as_str().starts_with("-]");
        ranges.push((low, if is_range { rest.nth(1)? } else { low }));
    }
}

/// A malformed pattern, for which `read` returns `None`, matches nothing.
fn matches(pattern: &str, text: &str, read: &dyn Fn(char, &mut Chars) -> Option<Piece>) -> bool {
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    // Only the latest run ever needs to grow, which keeps the worst case quadratic.
    let mut retry = None;
    loop {
        match pattern.next().map(|c| read(c, &mut pattern)) {
            Some(None) => return false,
            Some(Some(Piece::AnyRun)) => retry = Some((pattern.clone(), text.clone())),
            Some(Some(piece)) if text.next().is_some_and(|c| piece.accepts(c)) => {}
            None if text.as_str().is_empty() => return true,
            _ => {
                let Some((after_run, run_end)) = &mut retry else {
                    return false;
                };
                if run_end.next().is_none() {
                    return false;
                }
                (pattern, text) = (after_run.clone(), run_end.clone());
            }
        }
    }
}
