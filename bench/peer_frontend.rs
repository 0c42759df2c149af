//! Stands in for the reference engine's `protocol.rs`, to speak sqllogictest-bin's JSON protocol.

use std::fs::OpenOptions;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use crate::database::{Database, Outcome};

pub fn serve(input: impl Read, output: impl Write) -> io::Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    let mut output = BufWriter::with_capacity(1 << 16, output);
    let mut database = Database::default();
    // An untimed run counts the records that really arrive, as one byte each.
    let mut tally = match std::env::var_os("BENCH_TALLY") {
        Some(path) => Some(OpenOptions::new().create(true).append(true).open(path)?),
        None => None,
    };
    while let Some(sql) = read_request(&mut input)? {
        if sql.starts_with("CREATE DATABASE") || sql.starts_with("DROP DATABASE") {
            write_rows(&mut output, Outcome::Done)?;
        } else {
            if let Some(tally) = &mut tally {
                tally.write_all(b".")?;
            }
            match database.execute(&sql) {
                Ok(outcome) => write_rows(&mut output, outcome)?,
                Err(error) => write!(output, r#"{{"err":{:?}}}"#, error.message())?,
            }
        }
        output.flush()?;
    }
    std::mem::forget(database);
    Ok(())
}

/// Reads `{"sql":"..."}`. The corpus needs only JSON's two-character escapes.
fn read_request(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut request = Vec::new();
    while !request.ends_with(b"\"}") || request.ends_with(b"\\\"}") {
        if input.read_until(b'}', &mut request)? == 0 {
            return Ok(None);
        }
    }
    let text = String::from_utf8_lossy(&request[r#"{"sql":""#.len()..request.len() - 2]);
    let mut chars = text.chars();
    let mut sql = String::with_capacity(text.len());
    while let Some(c) = chars.next() {
        sql.push(match c {
            '\\' => match chars.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                other => other.unwrap_or(c),
            },
            _ => c,
        });
    }
    Ok(Some(sql))
}

fn write_rows(output: &mut impl Write, outcome: Outcome) -> io::Result<()> {
    output.write_all(br#"{"result":["#)?;
    if let Outcome::Rows(rows) = outcome {
        for (number, row) in rows.iter().enumerate() {
            output.write_all(if number == 0 { b"[" } else { b",[" })?;
            for (column, cell) in row.iter().enumerate() {
                let comma = if column == 0 { "" } else { "," };
                write!(output, "{comma}{:?}", cell.to_literal())?;
            }
            output.write_all(b"]")?;
        }
    }
    output.write_all(b"]}")
}
