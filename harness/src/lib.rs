//! What the two runners share, apart from the jail.

pub mod flags;
pub mod frames;
pub mod stalls;
pub mod workers;

use std::io::{Error, ErrorKind};
use std::process::ExitCode;

/// Turns a fault of ours into one line on stderr and a non-zero exit.
pub fn exit_code(name: &str, result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    // Piping into `head` deserves no complaint.
    if error
        .downcast_ref::<Error>()
        .is_none_or(|error| error.kind() != ErrorKind::BrokenPipe)
    {
        eprintln!("{name}: {}", format!("{error:#}").replace('\n', "\\n"));
    }
    ExitCode::FAILURE
}
