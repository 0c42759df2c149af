//! Writes a pass as a frame, or as text for a person.

use std::io::{self, Write};

use envharness::frames;
use serde_json::json;

use crate::reply::{Outcome, Reply};
use crate::script::{Kind, Script};
use crate::transcript::Transcript;

const STATEMENTS_LISTED: usize = 5;

fn is_unexpected(kind: Kind, reply: &Reply) -> bool {
    match kind {
        Kind::StatementOk => !matches!(reply.outcome, Outcome::Ok | Outcome::Rows),
        Kind::StatementError => reply.outcome != Outcome::Error,
        Kind::Query => reply.outcome != Outcome::Rows,
    }
}

pub fn frame(out: &mut impl Write, script: &Script, transcript: &Transcript) -> io::Result<()> {
    let public = !script.held_out;
    let (mut queries, mut payload, mut statements, mut failed) = (vec![], vec![], vec![], 0);
    for (record, reply) in script.records.iter().zip(&transcript.replies) {
        let (outcome, is_rows) = (reply.outcome.name(), reply.outcome == Outcome::Rows);
        if record.kind == Kind::Query {
            let text = if public || is_rows { &*reply.text } else { "" };
            queries.push(json!([record.line, outcome, text.len()]));
            payload.push(text.as_bytes());
        } else if public && is_unexpected(record.kind, reply) {
            failed += 1;
            if statements.len() < STATEMENTS_LISTED {
                statements.push(json!([
                    record.line,
                    outcome,
                    if is_rows { "" } else { &reply.text }
                ]));
            }
        }
    }
    let notes = if public { &transcript.notes[..] } else { &[] };
    let mut header = json!({
        "kind": "file",
        "file": script.file,
        "held_out": script.held_out,
        "statements": statements,
        "statements_failed": failed,
        "notes": notes,
    });
    header["queries"] = queries.into();
    frames::write(out, header, &payload)
}

pub fn text(out: &mut impl Write, script: &Script, transcript: &Transcript) -> io::Result<()> {
    let records = || script.records.iter().zip(&transcript.replies);
    for (index, (record, reply)) in records().enumerate() {
        write!(out, "{}:{}: ", script.file, record.line)?;
        out.write_all(script.wire(index..index + 1))?;
        match reply.outcome {
            Outcome::Rows => write!(out, "ROWS {}\n{}", reply.text.lines().count(), reply.text)?,
            Outcome::Ok => writeln!(out, "OK")?,
            Outcome::Error => writeln!(out, "ERR {}", reply.text)?,
            Outcome::Skipped => {
                writeln!(
                    out,
                    "!! skipped, with the rest of the file: {}\n",
                    reply.text
                )?;
                break;
            }
            fault => writeln!(out, "!! {}: {}", fault.name(), reply.text)?,
        }
        if is_unexpected(record.kind, reply)
            && matches!(reply.outcome, Outcome::Rows | Outcome::Ok | Outcome::Error)
        {
            let wanted = match record.kind {
                Kind::StatementOk => "success",
                Kind::StatementError => "an error",
                Kind::Query => "rows",
            };
            writeln!(out, "!! the record expects {wanted}")?;
        }
        let stderr = transcript.stderr.get(&index).map_or("", String::as_str);
        for (label, text) in [("stderr", stderr), ("expected", &record.expected)] {
            text.lines()
                .try_for_each(|line| writeln!(out, "  {label}: {line}"))?;
        }
        writeln!(out)?;
    }
    let total = script.records.len();
    let marked = records()
        .filter(|(record, reply)| is_unexpected(record.kind, reply))
        .count();
    writeln!(
        out,
        "== {}: {total} records, {marked} failed to run as expected (rows are not compared)",
        script.file
    )
}
