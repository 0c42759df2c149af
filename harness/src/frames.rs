//! The runners' output: a line of JSON with a `bytes` field, then that many raw bytes.

use std::io::{self, BufWriter, Write};

use serde_json::{Value, json};

pub fn stdout() -> impl Write {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

pub fn write(out: &mut impl Write, mut header: Value, payload: &[&[u8]]) -> io::Result<()> {
    header["bytes"] = payload.iter().map(|part| part.len()).sum::<usize>().into();
    serde_json::to_writer(&mut *out, &header)?;
    out.write_all(b"\n")?;
    payload.iter().try_for_each(|part| out.write_all(part))
}

pub fn end(out: &mut impl Write, gave_up: Option<String>, foreign: Vec<String>) -> io::Result<()> {
    write(
        out,
        json!({"kind": "end", "gave_up": gave_up, "foreign": foreign}),
        &[],
    )?;
    out.flush()
}
