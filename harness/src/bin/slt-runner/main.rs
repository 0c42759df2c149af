//! Runs a SQL engine on sqllogictest files, and reports its replies. It grades nothing.

mod budget;
mod cli;
mod engine;
mod fault;
mod inputs;
mod parse;
mod pass;
mod progress;
mod quota;
mod recovery;
mod reply;
mod report;
mod script;
mod startup;
mod transcript;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;

use anyhow::Result;
use clap::ArgMatches;
use envharness::flags::{self, value};
use envharness::{frames, workers};

use pass::Run;
use quota::Quota;
use script::{Kind, Script};
use startup::FalseStart;
use transcript::Transcript;

fn main() -> ExitCode {
    envharness::exit_code("slt-runner", execute(&cli::command().get_matches()))
}

fn execute(matches: &ArgMatches) -> Result<()> {
    let (root, jobs) = (value::<PathBuf>(matches, "root"), flags::jobs(matches));
    let list = matches
        .get_one::<PathBuf>("files-from")
        .map(PathBuf::as_path);
    let named = matches
        .get_many::<String>("files")
        .into_iter()
        .flatten()
        .cloned()
        .collect();
    let mut scripts = inputs::scripts(&root, &inputs::files(&root, list, named)?, jobs)?;
    let mut out = frames::stdout();
    if matches.get_flag("list-queries") {
        for script in &scripts {
            for record in script
                .records
                .iter()
                .filter(|record| record.kind == Kind::Query)
            {
                writeln!(out, "{}\t{}", script.file, record.line)?;
            }
        }
        return Ok(out.flush()?);
    }
    if matches.get_flag("held-out") {
        scripts.extend(inputs::held_out(std::io::stdin().lock(), &scripts)?);
    }
    let run = cli::run_from(matches)?;
    let transcripts = run_all(&run, &scripts, jobs, value(matches, "run-output-mb"))?;
    let mut passes = scripts.iter().zip(transcripts.values());
    if matches.get_flag("frames") {
        passes.try_for_each(|(script, transcript)| report::frame(&mut out, script, transcript))?;
        frames::end(&mut out, run.stalls.gave_up(), run.jail.foreign())?;
    } else {
        passes.try_for_each(|(script, transcript)| report::text(&mut out, script, transcript))?;
        if let Some(why) = run.stalls.gave_up() {
            writeln!(out, "!! gave up: {why}")?;
        }
    }
    Ok(out.flush()?)
}

fn run_all(
    run: &Run,
    scripts: &[Script],
    jobs: usize,
    row_bytes: u64,
) -> Result<BTreeMap<usize, Transcript>> {
    // With one quota, an engine could signal what it saw in a held-out pass by evicting public rows.
    let quotas = [Quota::new(row_bytes / 2), Quota::new(row_bytes / 2)];
    let kept = Mutex::new((BTreeMap::new(), quotas));
    let false_start = FalseStart::find(run)?;
    let pass = |place: usize, script: &Script| {
        let transcript = match &false_start {
            Some(failure) => failure.transcript(run, script),
            None => run.pass(place, script)?,
        };
        let (transcripts, quotas) = &mut *kept.lock().unwrap();
        let quota = &mut quotas[usize::from(script.held_out)];
        for (index, reply) in transcript.replies.iter().enumerate() {
            quota.add((place, index), reply);
        }
        transcripts.insert(place, transcript);
        while let Some(((place, index), flood)) = quota.evict("run") {
            transcripts
                .entry(place)
                .and_modify(|evicted| evicted.replies[index] = flood);
        }
        Ok(())
    };
    // A public pass that ran later could read a held-out one's signals in the clock or its own pid.
    let (public, held_out) = scripts.split_at(scripts.partition_point(|script| !script.held_out));
    for (first, round) in [(0, public), (public.len(), held_out)] {
        workers::map(round, jobs, Script::size, |n, script| {
            pass(first + n, script)
        })?;
    }
    Ok(kept.into_inner().unwrap().0)
}
