//! Takes an engine through a script so that each fault costs exactly the record that caused it.

use std::time::Duration;

use anyhow::Result;
use jail::Input;

use crate::engine::{After, Request, Time};
use crate::progress::Progress;
use crate::transcript::Transcript;

pub fn recover(mut pass: Progress) -> Result<Transcript> {
    while pass.goes_on() {
        if let Some(replay_time) = lock_step(&mut pass)? {
            bisect(&mut pass, replay_time)?;
        }
    }
    Ok(pass.finish())
}

/// Gives one engine a record at a time, for as long as it lasts. If it turns out to reply only
/// when its input ends, returns the time that it took to do so.
fn lock_step(pass: &mut Progress) -> Result<Option<Duration>> {
    let mut engine = pass.run.engine()?;
    let mut state = None;
    if pass.replay.count > 0 {
        let time = Time::Total(
            pass.run
                .budget
                .replay_time
                .saturating_sub(pass.costs.replay_time),
        );
        let input = Input {
            bytes: &pass.replay.wire,
            last: false,
        };
        let result = engine.exchange(
            Request {
                input,
                replies: pass.replay.count,
                time,
            },
            drop,
        )?;
        pass.costs.replayed += pass.replay.count as u64;
        pass.costs.replay_time += engine.time()?;
        engine.take_stderr();
        match result {
            Ok(After::Spent) => return engine.time().map(Some),
            Ok(_) => state = Some(After::Waiting),
            // These statements have all worked before, so no record is to blame.
            Err(_) => {
                pass.costs.statement_faults += 1;
                return Ok(None);
            }
        }
    }
    while state != Some(After::Spent) && pass.goes_on() {
        let input = Input {
            bytes: pass.script.wire(pass.at()..pass.at() + 1),
            last: false,
        };
        let request = Request {
            input,
            replies: 1,
            time: Time::Each(pass.run.record_time),
        };
        let mut replies = Vec::new();
        match engine.exchange(request, |reply| replies.push(reply))? {
            Ok(after) => {
                pass.accept(replies, engine.take_stderr());
                if state.replace(after).is_none() && after == After::Spent {
                    return engine.time().map(Some);
                }
            }
            // The engine had not finished with the record before, which may be the cause.
            Err(fault) if state == Some(After::Busy) => {
                pass.charge(&fault, pass.at() - 1);
                break;
            }
            Err(fault) => {
                pass.blame(fault, engine.take_stderr());
                break;
            }
        }
    }
    Ok(None)
}

/// For an engine that replies only when its input ends: each process gets a window of records,
/// which doubles after a success and halves after a fault, until it holds only the culprit.
/// The replies all come at once, so `replay_time` is allowed on top of the window's time.
fn bisect(pass: &mut Progress, mut replay_time: Duration) -> Result<()> {
    let mut window = 1;
    while pass.goes_on() {
        window = window.min(pass.script.records.len() - pass.at());
        let replayed = pass.replay.count;
        let bytes = [
            &pass.replay.wire,
            pass.script.wire(pass.at()..pass.at() + window),
        ]
        .concat();
        // A hang is paid for at every halving, and only the last needs the whole limit.
        let time =
            Time::Total(replay_time + pass.run.record_time / if window == 1 { 1 } else { 10 });
        let request = Request {
            input: Input {
                bytes: &bytes,
                last: true,
            },
            replies: replayed + window,
            time,
        };
        let (mut seen, mut fresh) = (0, Transcript::new(pass.run.file_bytes));
        let mut engine = pass.run.engine()?;
        let result = engine.exchange(request, |reply| {
            seen += 1;
            if seen > replayed {
                fresh.push(reply);
            }
        })?;
        let took = engine.time()?;
        pass.costs.replayed += replayed as u64;
        pass.costs.replay_time += took.min(replay_time);
        match result {
            Ok(_) => {
                pass.accept(fresh.replies, engine.take_stderr());
                window *= 2;
            }
            Err(fault) if window == 1 => pass.blame(fault, engine.take_stderr()),
            Err(_) => window /= 2,
        }
        if pass.replay.count > replayed {
            replay_time = took;
        }
    }
    Ok(())
}
