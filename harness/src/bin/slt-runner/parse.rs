//! Reads the original sqllogictest format, as far as running it needs.
//!
//! The `sqllogictest` crate is not used: it does not end a record at a line of spaces, sends `#`
//! lines as SQL, rejects a comment after a condition, and brings 87 crates into the build.

use anyhow::{Result, anyhow, bail};

use crate::script::{Kind, Script};

/// The name that `skipif` and `onlyif` lines are matched against.
const DIALECT: &str = "sqlite";

pub fn parse(file: &str, text: &str) -> Result<Script> {
    let mut script = Script::new(file, false);
    let mut lines = (1..)
        .zip(text.trim_start_matches('\u{feff}').lines())
        .map(|(number, line)| (number, line.trim_ascii_end()))
        .filter(|(_, line)| !line.starts_with('#'));
    let mut applies = true;
    let mut sql = String::new();
    while let Some((number, line)) = lines.next() {
        let kind = match header(line).map_err(|why| anyhow!("{file}:{number}: {why}"))? {
            Header::Record(kind) => kind,
            Header::Halt if applies => break,
            Header::Condition(holds) => {
                applies &= holds;
                continue;
            }
            Header::Halt | Header::Nothing => {
                applies = true;
                continue;
            }
        };
        sql.clear();
        let mut expected = None;
        for (number, line) in lines.by_ref().take_while(|(_, line)| !line.is_empty()) {
            if starts_record(line) {
                bail!("{file}:{number}: a blank line must come before this record");
            } else if line == "----" && expected.is_none() {
                expected = Some(String::new());
            } else {
                expected.as_mut().unwrap_or(&mut sql).extend([line, "\n"]);
            }
        }
        if sql.pop().is_none() {
            bail!("{file}:{number}: the record has no SQL; it belongs on the next line");
        }
        if applies {
            script.push(kind, number, &sql, expected.unwrap_or_default());
        }
        applies = true;
    }
    Ok(script)
}

enum Header {
    Record(Kind),
    Condition(bool),
    Halt,
    Nothing,
}

fn header(line: &str) -> Result<Header, String> {
    let mut words = line
        .split_ascii_whitespace()
        .take_while(|word| !word.starts_with('#'));
    let (first, second) = (words.next().unwrap_or(""), words.next().unwrap_or(""));
    let is = |word: &str, keyword| word.eq_ignore_ascii_case(keyword);
    Ok(if first.is_empty() || is(first, "hash-threshold") {
        Header::Nothing
    } else if is(first, "statement") && is(second, "ok") {
        Header::Record(Kind::StatementOk)
    } else if is(first, "statement") && is(second, "error") {
        Header::Record(Kind::StatementError)
    } else if is(first, "query") && second.bytes().all(|letter| b"ITRitr".contains(&letter)) {
        Header::Record(Kind::Query)
    } else if (is(first, "onlyif") || is(first, "skipif")) && !second.is_empty() {
        Header::Condition(is(first, "onlyif") == is(second, DIALECT))
    } else if is(first, "halt") {
        Header::Halt
    } else {
        let line: String = line.chars().take(60).collect();
        return Err(format!(
            "expected `statement ok`, `statement error` or `query TYPES` (letters I, T, R), found {line:?}"
        ));
    })
}

fn starts_record(line: &str) -> bool {
    (line.starts_with("statement ") || line.starts_with("query ")) && header(line).is_ok()
}
