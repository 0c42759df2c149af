//! Finds and reads the files and the held-out queries.

use std::collections::HashMap;
use std::fs;
use std::io::BufRead;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use envharness::workers;
use serde_json::Value;

use crate::parse::parse;
use crate::script::{Kind, Script};

/// The files that `list` and `named` give, in order, with each folder replaced by its tests.
pub fn files(root: &Path, list: Option<&Path>, named: Vec<String>) -> Result<Vec<String>> {
    let mut files = Vec::new();
    if let Some(list) = list {
        let text =
            fs::read_to_string(list).with_context(|| format!("cannot read {}", list.display()))?;
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        files.extend(lines.filter(|line| !line.is_empty()).map(String::from));
    }
    for name in named {
        let before = files.len();
        expand(root, Path::new(&name), &mut files)
            .with_context(|| format!("cannot list {name}"))?;
        ensure!(files.len() > before, "{name} holds no .test file");
    }
    Ok(files)
}

fn expand(root: &Path, name: &Path, files: &mut Vec<String>) -> Result<()> {
    if !root.join(name).is_dir() {
        files.push(name.to_string_lossy().into_owned());
        return Ok(());
    }
    let mut entries = fs::read_dir(root.join(name))?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let name = name.join(entry.file_name());
        if entry.file_type()?.is_dir() || name.extension().is_some_and(|ending| ending == "test") {
            expand(root, &name, files)?;
        }
    }
    Ok(())
}

pub fn scripts(root: &Path, files: &[String], jobs: usize) -> Result<Vec<Script>> {
    workers::map(
        files,
        jobs,
        |_| 0,
        |_, file| {
            let path = root.join(file);
            let bytes =
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let text = str::from_utf8(&bytes).map_err(|error| {
                let line = bytes[..error.valid_up_to()]
                    .split(|&byte| byte == b'\n')
                    .count();
                anyhow!("{file}:{line}: the text is not UTF-8")
            })?;
            parse(file, text)
        },
    )
}

/// A script for each file that has held-out queries. No error quotes them.
pub fn held_out(input: impl BufRead, public: &[Script]) -> Result<Vec<Script>> {
    let places: HashMap<_, _> = public
        .iter()
        .enumerate()
        .map(|(at, script)| (&*script.file, at))
        .collect();
    let mut queries = vec![Vec::new(); public.len()];
    for (number, line) in (1..).zip(input.lines()) {
        let line = line.context("cannot read the held-out queries")?;
        if line.trim().is_empty() {
            continue;
        }
        let query: Value = serde_json::from_str(&line).unwrap_or_default();
        let fields = || {
            Some((
                query["file"].as_str()?,
                query["after"].as_u64()?,
                query["sql"].as_str()?,
            ))
        };
        let at = format!("line {number} of stdin");
        let (file, after, sql) =
            fields().with_context(|| format!("{at} is not JSON with file, after and sql"))?;
        let place = places
            .get(file)
            .with_context(|| format!("{at} names a file that is not being run"))?;
        let earlier: &mut Vec<(usize, String)> = &mut queries[*place];
        ensure!(
            earlier.last().is_none_or(|last| last.0 <= after as usize),
            "{at} is not sorted by after"
        );
        earlier.push((after as usize, sql.to_owned()));
    }
    let wanted = public
        .iter()
        .zip(queries)
        .filter(|(_, queries)| !queries.is_empty());
    Ok(wanted
        .map(|(script, queries)| interleave(script, &queries))
        .collect())
}

fn interleave(public: &Script, queries: &[(usize, String)]) -> Script {
    let mut script = Script::new(&public.file, true);
    let records = public.records.iter().enumerate();
    let mut statements = records
        .filter(|(_, record)| record.kind != Kind::Query)
        .peekable();
    for (number, (after, sql)) in queries.iter().enumerate() {
        while let Some((index, _)) = statements.next_if(|(_, record)| record.line <= *after) {
            script.push_from(public, index);
        }
        script.push(Kind::Query, number, sql, String::new());
    }
    script
}
