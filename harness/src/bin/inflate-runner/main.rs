//! Runs a program once for each case, and reports what it did. It grades nothing.

mod decode;
mod job;
mod run;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, Command};
use envharness::flags::{self, megabytes, path, seconds, value};
use envharness::{frames, stalls::Stalls, workers};
use jail::Jail;

fn main() -> ExitCode {
    let command = Command::new("inflate-runner")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Runs a program once for each case and reports how it ended and what it wrote")
        .after_help(include_str!("help.txt"))
        .arg_required_else_help(true)
        .args([
            path(
                "program",
                "BIN",
                "The program; each case gets a process of its own",
            )
            .required(true),
            seconds("case-seconds", "10", "CPU time plus sleep for one case"),
            megabytes("decoded-mb", "256", "What one case's output may decode to"),
        ])
        .args(flags::shared("300", "600"));
    envharness::exit_code("inflate-runner", execute(&command.get_matches()))
}

fn execute(matches: &ArgMatches) -> Result<()> {
    let run = run::Run {
        jail: Jail::new(
            &value::<PathBuf>(matches, "program"),
            flags::jail_limits(matches),
        )?,
        stalls: Stalls::new(value(matches, "run-stall-seconds")),
        case_time: value(matches, "case-seconds"),
        decoded_bytes: value(matches, "decoded-mb"),
    };
    let cases = job::read(std::io::stdin().lock(), &value::<PathBuf>(matches, "root"))?;
    let jobs = flags::jobs(matches);
    let headers = workers::map(
        &cases,
        jobs,
        |case| case.input_size,
        |place, case| run.case(place, case),
    )?;
    let mut out = frames::stdout();
    for header in headers {
        frames::write(&mut out, header, &[])?;
    }
    Ok(frames::end(
        &mut out,
        run.stalls.gave_up(),
        run.jail.foreign(),
    )?)
}
