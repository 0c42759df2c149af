//! How inflate-runner describes the ways a case can end.

use serde_json::{Value, json};

use crate::stage::{Stage, case, complaint, frames, run_case, run_job};

/// The example in FIPS 180-2: a million times the letter "a".
const MILLION_A: &str = "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0";

#[test]
fn input_comes_from_a_file_or_the_frame_and_output_is_hashed() {
    let (stage, input) = (Stage::new(), vec![b'a'; 1_000_000]);
    stage.write("corpus/a.in", &input);
    let job = [
        case("copy", Value::Null, &input),
        case("copy", json!({"path": "a.in"}), b""),
    ]
    .concat();
    let frames = frames(stage.inflate("--root corpus", &job).output().unwrap());
    let expected = json!({
        "kind": "case", "id": "copy", "outcome": "exit", "code": 0, "size": 1_000_000, "sha256": MILLION_A,
        "decoded_sha256": null, "decode_error": null, "stderr": "", "bytes": 0,
    });
    assert_eq!(
        (frames.len(), &frames[0].header, &frames[1].header),
        (3, &expected, &expected)
    );
}

#[test]
fn a_clean_rejection_is_told_from_every_failure() {
    let unread = vec![0; 300_000];
    for (request, outcome, code, stderr) in [
        ("exit 0", "exit", Some(0), ""),
        ("log corrupt", "exit", Some(0), "corrupt"),
        ("exit 1", "exit", Some(1), ""),
        ("panic on purpose", "panic", Some(101), "on purpose"),
        ("abort", "signal", Some(6), ""),
        ("overflow", "signal", Some(11), ""),
        ("overflow-thread", "signal", Some(6), "overflowed its stack"),
        ("eat 150", "signal", Some(9), "memory"),
        ("loop", "timeout", None, "CPU time"),
        ("loop-thread", "timeout", None, "CPU time"),
        ("deadlock", "timeout", None, "asleep"),
        ("doze", "timeout", None, "asleep"),
        ("flood", "flood", None, ""),
        ("flood-stderr", "flood", None, "stderr"),
    ] {
        let time = if outcome == "timeout" { 0.2 } else { 10.0 };
        let frame = &run_job(
            &format!("--case-seconds {time} --memory-mb 100"),
            &case(request, Value::Null, &unread),
        )[0];
        assert_eq!(
            (frame.text("outcome"), &frame.header["code"]),
            (outcome, &json!(code)),
            "{request}"
        );
        assert!(
            frame.text("stderr").contains(stderr) && frame.text("stderr").len() < 600,
            "{frame:?}"
        );
    }
}

#[test]
fn the_output_limit_is_exact() {
    let outcome =
        |limit| run_job("", &case("copy", json!({"output_limit": limit}), b"abc")).remove(0);
    assert_eq!(
        (outcome(3).text("outcome"), outcome(2).text("outcome")),
        ("exit", "flood")
    );
}

#[test]
fn waiting_for_a_processor_is_not_counted() {
    let jobs = 8 * std::thread::available_parallelism().unwrap().get();
    let job = case("work 100", Value::Null, b"").repeat(jobs);
    let frames = run_job(&format!("--case-seconds 0.25 -j {jobs}"), &job);
    assert!(
        frames[..jobs]
            .iter()
            .all(|frame| frame.text("outcome") == "exit")
    );
}

#[test]
fn the_backstop_ends_what_the_time_limit_does_not() {
    assert!(
        run_case("--wall-seconds 0.2", "deadlock")
            .text("stderr")
            .contains("on the clock")
    );
}

#[test]
fn gives_up_naming_only_public_cases() {
    let held_out = json!({"held_out": true, "id": "secret"});
    let job = [
        case("panic secret", held_out.clone(), b"1234"),
        case("deadlock", held_out, b"123"),
        case("exit 0", Value::Null, b""),
        case("deadlock", Value::Null, b"12"),
    ];
    let frames = run_job(
        "-j 1 --case-seconds 0.1 --run-stall-seconds 0.15",
        &job.concat(),
    );
    let outcomes: Vec<_> = frames[..4]
        .iter()
        .map(|frame| frame.text("outcome"))
        .collect();
    // The smallest input goes last.
    assert_eq!(outcomes, ["panic", "timeout", "skipped", "timeout"]);
    assert_eq!(
        (frames[0].text("stderr"), frames[1].text("stderr")),
        ("", "")
    );
    assert!(frames[4].text("gave_up").ends_with("among them deadlock"));
}

#[test]
fn a_malformed_job_is_refused() {
    for (job, error) in [
        (
            b"nonsense\n".to_vec(),
            "frame 1 of stdin: the header is not JSON",
        ),
        (case("copy", json!({"bytes": 9}), b"abc"), "cut short"),
        (case("copy", json!({"args": "copy"}), b""), "`args`"),
        (case("copy", json!({"decode": "zip"}), b""), "`decode`"),
        (
            case("copy", json!({"path": "absent"}), b""),
            "cannot read ./absent",
        ),
    ] {
        assert!(
            complaint(Stage::new().inflate("", &job).output().unwrap()).contains(error),
            "{error}"
        );
    }
}
