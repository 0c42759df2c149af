//! The kinds of flag, and the flags that both runners have.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Arg, ArgMatches, value_parser};

const LIMITS: &str = "Limits";

pub fn path(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .value_name(value)
        .help(help)
        .value_parser(value_parser!(PathBuf))
}

fn limit(name: &'static str, default: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .value_name("N")
        .default_value(default)
        .help(help)
        .help_heading(LIMITS)
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let in_range = |number: &f64| (0.0..=1e9).contains(number);
    text.parse()
        .ok()
        .filter(in_range)
        .ok_or("expected a number from 0 to 1000000000")
}

/// Read back as a `u64`.
pub fn count(name: &'static str, default: &'static str, help: &'static str) -> Arg {
    limit(name, default, help).value_parser(value_parser!(u64))
}

/// Read back as a `Duration`.
pub fn seconds(name: &'static str, default: &'static str, help: &'static str) -> Arg {
    limit(name, default, help).value_parser(|text: &str| amount(text).map(Duration::from_secs_f64))
}

/// Read back as a `u64` of bytes.
pub fn megabytes(name: &'static str, default: &'static str, help: &'static str) -> Arg {
    limit(name, default, help)
        .value_parser(|text: &str| amount(text).map(|mb| (mb * 1048576.0) as u64))
}

/// The value of a flag that is required or has a default.
pub fn value<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> T {
    matches
        .get_one::<T>(name)
        .expect("the flag has a value")
        .clone()
}

pub fn shared(wall_seconds: &'static str, run_stall_seconds: &'static str) -> [Arg; 7] {
    [
        path("root", "DIR", "The folder that input paths are relative to").default_value("."),
        Arg::new("jobs")
            .long("jobs")
            .short('j')
            .value_name("N")
            .help("Programs to run at once [default: one for each core]")
            .value_parser(value_parser!(NonZeroUsize)),
        seconds(
            "wall-seconds",
            wall_seconds,
            "Wall-clock backstop behind each time limit",
        ),
        seconds(
            "run-stall-seconds",
            run_stall_seconds,
            "Time lost to stalls before the run gives up",
        ),
        megabytes("memory-mb", "2048", "Resident memory of a process"),
        count("threads", "1024", "Threads of a process"),
        megabytes("stderr-mb", "16", "Output on stderr for one record or case"),
    ]
}

pub fn jail_limits(matches: &ArgMatches) -> jail::Limits {
    jail::Limits {
        memory: value(matches, "memory-mb"),
        threads: value(matches, "threads"),
        stderr: value(matches, "stderr-mb"),
        wall: value(matches, "wall-seconds"),
    }
}

pub fn jobs(matches: &ArgMatches) -> usize {
    let cores = || std::thread::available_parallelism().ok();
    matches
        .get_one("jobs")
        .copied()
        .or_else(cores)
        .map_or(1, NonZeroUsize::get)
}
