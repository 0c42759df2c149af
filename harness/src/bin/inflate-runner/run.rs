//! Runs one case, and describes what the program did.

use std::time::Duration;

use anyhow::Result;
use envharness::stalls::{Stalls, is_stall};
use jail::{Breach, End, Event, Input, Jail, Process};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::decode::decode;
use crate::job::Case;

const STDERR_BYTES: usize = 500;
const PANIC_CODE: i32 = 101;
const SIGKILL: i32 = 9;

/// What every case of a run shares.
pub struct Run {
    pub jail: Jail,
    pub stalls: Stalls,
    pub case_time: Duration,
    pub decoded_bytes: u64,
}

#[derive(Default)]
struct Output {
    size: u64,
    hash: Sha256,
    /// All of it if it is to be decoded, and otherwise only the latest read.
    bytes: Vec<u8>,
}

impl Run {
    /// The case's frame. `place` is its position in the job.
    pub fn case(&self, place: usize, case: &Case) -> Result<Value> {
        let mut frame = json!({
            "kind": "case", "id": case.id, "outcome": "skipped", "code": null, "size": 0,
            "sha256": hex(Sha256::new()), "decoded_sha256": null, "decode_error": null, "stderr": "",
        });
        if self.stalls.is_spent() {
            return Ok(frame);
        }
        let input = case.input()?;
        let mut process = self.jail.spawn(&case.args)?;
        process.begin_turn(self.case_time);
        let (end, output) = communicate(&mut process, &input, case)?;
        let mut stderr = process.take_stderr(STDERR_BYTES);
        drop(process);
        if let Some(End::Breach(breach)) = end {
            stderr = format!("{stderr}\n[the program {breach}]")
                .trim_start()
                .to_owned();
            if is_stall(breach) {
                self.stalls.charge(
                    self.case_time,
                    (place, 0),
                    (!case.held_out).then(|| case.id.clone()),
                );
            }
        }
        let (outcome, code) = match end {
            Some(End::Exit(PANIC_CODE)) => ("panic", Some(PANIC_CODE)),
            Some(End::Exit(code)) => ("exit", Some(code)),
            Some(End::Signal(signal)) => ("signal", Some(signal)),
            Some(End::Breach(Breach::Memory(_) | Breach::Threads(_))) => ("signal", Some(SIGKILL)),
            Some(End::Breach(Breach::Stderr(_))) | None => ("flood", None),
            Some(End::Breach(_)) => ("timeout", None),
        };
        (frame["outcome"], frame["code"]) = (outcome.into(), code.into());
        // How far a program got before it was stopped is down to chance.
        if let Some(End::Exit(_) | End::Signal(_)) = end {
            (frame["size"], frame["sha256"]) = (output.size.into(), hex(output.hash).into());
        }
        if let (Some(format), Some(End::Exit(0))) = (case.decode, end) {
            match decode(format, &output.bytes, self.decoded_bytes) {
                Ok(hash) => frame["decoded_sha256"] = hex(hash).into(),
                Err(why) => frame["decode_error"] = why.into(),
            }
        }
        if !case.held_out {
            frame["stderr"] = stderr.into();
        }
        Ok(frame)
    }
}

/// How the program ended, or `None` if it passed the case's output limit first.
fn communicate(process: &mut Process, input: &[u8], case: &Case) -> Result<(Option<End>, Output)> {
    let mut input = Input {
        bytes: input,
        last: true,
    };
    let mut output = Output::default();
    while output.size <= case.output_limit {
        if case.decode.is_none() {
            output.bytes.clear();
        }
        let old = output.bytes.len();
        if let Event::Ended(end) = process.pump(&mut input, &mut output.bytes, Duration::MAX)? {
            return Ok((Some(end), output));
        }
        output.hash.update(&output.bytes[old..]);
        output.size += (output.bytes.len() - old) as u64;
    }
    Ok((None, output))
}

fn hex(hash: Sha256) -> String {
    hash.finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
