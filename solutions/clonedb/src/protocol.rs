//! The line protocol: one statement in, one `OK`, `ERR` or `ROWS` reply out.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use crate::database::{Database, Outcome};
use crate::error::{Result, fail};
use crate::value::Value;

const BUFFER_BYTES: usize = 64 * 1024;

/// Answers statements against a fresh database until the input ends.
pub fn serve(input: impl Read, output: impl Write) -> io::Result<()> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
    let mut output = BufWriter::with_capacity(BUFFER_BYTES, output);
    let mut database = Database::default();
    let mut line = Vec::new();
    loop {
        // The client may be waiting for our replies before it sends more.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
        line.clear();
        if input.read_until(b'\n', &mut line)? == 0 {
            // The process is about to end, which frees the rows faster than dropping each one.
            std::mem::forget(database);
            return Ok(());
        }
        let outcome = match str::from_utf8(&line) {
            Ok(text) => database.execute(&unescape(text.trim_end_matches(['\r', '\n']))),
            Err(_) => fail("the statement is not valid UTF-8"),
        };
        write_reply(&mut output, outcome)?;
    }
}

fn unescape(line: &str) -> Cow<'_, str> {
    if !line.contains('\\') {
        return Cow::Borrowed(line);
    }
    let mut sql = String::with_capacity(line.len());
    let mut chars = line.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            sql.push(c);
            continue;
        }
        match chars.next() {
            Some('t') => sql.push('\t'),
            Some('r') => sql.push('\r'),
            Some('n') => sql.push('\n'),
            Some('\\') | None => sql.push('\\'),
            Some(other) => sql.extend(['\\', other]),
        }
    }
    Cow::Owned(sql)
}

fn write_reply(output: &mut impl Write, outcome: Result<Outcome>) -> io::Result<()> {
    match outcome {
        Ok(Outcome::Done) => output.write_all(b"OK")?,
        Ok(Outcome::Rows(rows)) => {
            write!(output, "ROWS {}", rows.len())?;
            for row in rows {
                for (position, cell) in row.iter().enumerate() {
                    output.write_all(if position == 0 { b"\n" } else { b"\t" })?;
                    write_cell(output, cell)?;
                }
            }
        }
        Err(error) => {
            output.write_all(b"ERR ")?;
            write_escaped(output, error.message())?;
        }
    }
    output.write_all(b"\n")
}

fn write_cell(output: &mut impl Write, cell: &Value) -> io::Result<()> {
    match cell {
        Value::Integer(integer) => write!(output, "{integer}"),
        Value::Real(f64::INFINITY) => output.write_all(b"1e999"),
        Value::Real(f64::NEG_INFINITY) => output.write_all(b"-1e999"),
        // `Debug` round-trips, and always includes a point or an exponent.
        Value::Real(real) => write!(output, "{real:?}"),
        _ => write_escaped(output, &cell.to_literal()),
    }
}

fn write_escaped(output: &mut impl Write, text: &str) -> io::Result<()> {
    for byte in text.bytes() {
        match byte {
            b'\\' => output.write_all(br"\\")?,
            b'\t' => output.write_all(br"\t")?,
            b'\r' => output.write_all(br"\r")?,
            b'\n' => output.write_all(br"\n")?,
            _ => output.write_all(&[byte])?,
        }
    }
    Ok(())
}
