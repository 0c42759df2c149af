//! The records that one pass sends to an engine, already in their wire form.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    StatementOk,
    StatementError,
    Query,
}

pub struct Record {
    pub kind: Kind,
    /// The line of its header or, for a held-out query, its index among them.
    pub line: usize,
    /// What the file has under `----`. Shown to a person, never compared.
    pub expected: String,
    start: usize,
}

#[derive(Default)]
pub struct Script {
    pub file: String,
    pub held_out: bool,
    pub records: Vec<Record>,
    /// Every record's line of the protocol, so that any run of records is one write.
    wire: Vec<u8>,
}

impl Script {
    pub fn new(file: &str, held_out: bool) -> Self {
        Self {
            file: file.to_owned(),
            held_out,
            ..Self::default()
        }
    }

    pub fn push(&mut self, kind: Kind, line: usize, sql: &str, expected: String) {
        self.records.push(Record {
            kind,
            line,
            expected,
            start: self.wire.len(),
        });
        let needs_escape = |byte| matches!(byte, b'\\' | b'\t' | b'\r' | b'\n');
        // A fold, unlike `any`, is vectorised.
        if sql
            .bytes()
            .fold(false, |found, byte| found | needs_escape(byte))
        {
            let escaped = sql
                .replace('\\', "\\\\")
                .replace('\t', "\\t")
                .replace('\r', "\\r")
                .replace('\n', "\\n");
            self.wire.extend_from_slice(escaped.as_bytes());
        } else {
            self.wire.extend_from_slice(sql.as_bytes());
        }
        self.wire.push(b'\n');
    }

    pub fn push_from(&mut self, other: &Script, index: usize) {
        let Record { kind, line, .. } = other.records[index];
        self.records.push(Record {
            kind,
            line,
            expected: String::new(),
            start: self.wire.len(),
        });
        self.wire.extend_from_slice(other.wire(index..index + 1));
    }

    pub fn wire(&self, records: Range<usize>) -> &[u8] {
        let start = |index| {
            self.records
                .get(index)
                .map_or(self.wire.len(), |record: &Record| record.start)
        };
        &self.wire[start(records.start)..start(records.end)]
    }

    pub fn size(&self) -> u64 {
        self.wire.len() as u64
    }
}
