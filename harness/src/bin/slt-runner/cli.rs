//! The command line.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Command};
use envharness::flags::{self, count, megabytes, path, seconds, value};
use envharness::stalls::Stalls;
use jail::Jail;

use crate::budget::Costs;
use crate::pass::Run;

pub fn command() -> Command {
    let switch = |name, help| {
        Arg::new(name)
            .long(name)
            .help(help)
            .action(ArgAction::SetTrue)
    };
    Command::new("slt-runner")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Runs a SQL engine on sqllogictest files and shows what it replied")
        .override_usage("slt-runner --engine BIN [OPTIONS] [FILE]...\n       slt-runner --list-queries [OPTIONS] [FILE]...")
        .after_help(include_str!("help.txt"))
        .arg_required_else_help(true)
        .args([
            Arg::new("files")
                .value_name("FILE")
                .help("A test file, or a folder of .test files")
                .num_args(1..)
                .action(ArgAction::Append)
                .required_unless_present("files-from"),
            path("engine", "BIN", "The engine; each file gets a process of its own").required_unless_present("list-queries"),
            path("files-from", "LIST", "A file that names test files, one on each line"),
            switch("list-queries", "Print the file and line of every query, and run nothing"),
            switch("frames", "Print frames for a program to read"),
            switch("held-out", "Also run the queries given as JSON lines on stdin").requires("frames"),
            seconds("record-seconds", "3", "CPU time plus sleep for one record"),
            seconds("file-stall-seconds", "10", "Time a file may lose to stalls"),
            count("file-query-faults", "2000", "Queries of a file that may fault"),
            count("file-statement-faults", "200", "Statements of a file that may fault"),
            count("file-replays", "2000000", "Statements that a file's restarts may replay"),
            seconds("file-replay-seconds", "30", "Time that a file's restarts may spend replaying"),
            megabytes("record-output-mb", "8", "One reply"),
            megabytes("file-output-mb", "64", "Rows kept for a file"),
            megabytes("run-output-mb", "256", "Rows kept for the run: half public, half held out"),
        ])
        .args(flags::shared("120", "300"))
}

pub fn run_from(matches: &ArgMatches) -> Result<Run> {
    Ok(Run {
        jail: Jail::new(
            &value::<PathBuf>(matches, "engine"),
            flags::jail_limits(matches),
        )?,
        stalls: Stalls::new(value(matches, "run-stall-seconds")),
        record_time: value(matches, "record-seconds"),
        reply_bytes: value(matches, "record-output-mb"),
        file_bytes: value(matches, "file-output-mb"),
        budget: Costs {
            query_faults: value(matches, "file-query-faults"),
            statement_faults: value(matches, "file-statement-faults"),
            stalls: value(matches, "file-stall-seconds"),
            replayed: value(matches, "file-replays"),
            replay_time: value(matches, "file-replay-seconds"),
        },
        keep_stderr: !matches.get_flag("frames"),
    })
}
