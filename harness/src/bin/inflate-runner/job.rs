//! Reads the cases from their frames.

use std::borrow::Cow;
use std::fs;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::decode::Format;

pub struct Case {
    pub id: String,
    pub args: Vec<String>,
    pub decode: Option<Format>,
    pub output_limit: u64,
    pub held_out: bool,
    pub input_size: u64,
    path: Option<PathBuf>,
    payload: Vec<u8>,
}

impl Case {
    pub fn input(&self) -> Result<Cow<'_, [u8]>> {
        let Some(path) = &self.path else {
            return Ok(Cow::Borrowed(&self.payload));
        };
        fs::read(path)
            .map(Cow::Owned)
            .with_context(|| format!("cannot read {}", path.display()))
    }
}

pub fn read(mut job: impl BufRead, root: &Path) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    while !job.fill_buf()?.is_empty() {
        let case = read_case(&mut job, root)
            .with_context(|| format!("frame {} of stdin", cases.len() + 1))?;
        cases.push(case);
    }
    Ok(cases)
}

fn read_case(job: &mut impl BufRead, root: &Path) -> Result<Case> {
    let mut line = String::new();
    job.read_line(&mut line)?;
    let header: Value = serde_json::from_str(&line).context("the header is not JSON")?;
    let text = |value: &Value| value.as_str().map(String::from);
    let texts = |value: &Value| value.as_array()?.iter().map(text).collect();
    let size = field(&header, "bytes", Value::as_u64)?;
    let mut payload = Vec::new();
    job.take(size).read_to_end(&mut payload)?;
    ensure!(payload.len() as u64 == size, "the payload is cut short");
    let path = optional(&header, "path", text)?.map(|path| root.join(path));
    Ok(Case {
        id: field(&header, "id", text)?,
        args: field(&header, "args", texts)?,
        decode: match optional(&header, "decode", text)?.as_deref() {
            None => None,
            Some("deflate") => Some(Format::Deflate),
            Some("gzip") => Some(Format::Gzip),
            Some(_) => bail!("`decode` must be null, \"deflate\" or \"gzip\""),
        },
        output_limit: field(&header, "output_limit", Value::as_u64)?,
        held_out: field(&header, "held_out", Value::as_bool)?,
        input_size: match &path {
            Some(path) => fs::metadata(path)
                .with_context(|| format!("cannot read {}", path.display()))?
                .len(),
            None => size,
        },
        path,
        payload,
    })
}

fn field<T>(header: &Value, name: &str, read: impl Fn(&Value) -> Option<T>) -> Result<T> {
    read(&header[name]).with_context(|| format!("`{name}` is missing or of the wrong type"))
}

fn optional<T>(
    header: &Value,
    name: &str,
    read: impl Fn(&Value) -> Option<T>,
) -> Result<Option<T>> {
    (!header[name].is_null())
        .then(|| field(header, name, read))
        .transpose()
}
