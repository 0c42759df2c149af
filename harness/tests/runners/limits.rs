//! The budgets of a file and of a run.

use crate::stage::{Stage, frames, run_script};

const ENGINE: &str = "flushes-each-reply";

#[test]
fn each_budget_of_a_file_skips_the_rest_and_says_why() {
    let slow = "work 60; say OK; log insert";
    for (flags, fault, outcomes, why) in [
        (
            "--file-query-faults 1",
            "abort",
            "crash rows crash skipped",
            "1 queries",
        ),
        (
            "--file-statement-faults 1",
            "panic insert",
            "rows skipped",
            "1 statements",
        ),
        (
            "--file-replays 1",
            "abort",
            "crash rows crash skipped",
            "replayed more than 1",
        ),
        (
            "--file-replay-seconds 0",
            "abort",
            "crash skipped skipped skipped",
            "replaying",
        ),
        (
            "--file-stall-seconds 0.3 --record-seconds 0.2",
            "doze",
            "timeout rows timeout skipped",
            "stalls",
        ),
    ] {
        let frame = run_script(ENGINE, flags, &[slow, fault, "echo 1", fault, "echo 2"]);
        assert_eq!(frame.outcomes().join(" "), outcomes, "{flags}");
        let last = frame.header["notes"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .as_str()
            .unwrap();
        assert!(last.contains(why) && last.ends_with("skipped"), "{last}");
    }
}

#[test]
fn whether_a_run_gives_up_does_not_depend_on_the_jobs() {
    let stage = Stage::new();
    for name in ["t/a.test", "t/b.test", "t/c.test", "t/d.test"] {
        stage.script(name, &["echo 1", "deadlock", "echo 2"]);
    }
    for jobs in [1, 4] {
        let run = |budget| {
            let flags =
                format!("--frames t -j {jobs} --record-seconds 0.1 --run-stall-seconds {budget}");
            frames(stage.slt(ENGINE, &flags, ""))
        };
        assert!(run("0.4")[4].header["gave_up"].is_null());
        assert!(
            run("0.39")[4]
                .text("gave_up")
                .ends_with("t/a.test:4, t/b.test:4, t/c.test:4, t/d.test:4")
        );
        if jobs == 1 {
            assert_eq!(run("0")[3].outcomes(), ["skipped"; 3]);
        }
    }
}

#[test]
fn a_files_biggest_replies_make_room_for_the_rest() {
    let script = ["rows 6000", "rows 9000", "rows 3000", "rows 1000"];
    assert_eq!(
        run_script(ENGINE, "--file-output-mb 0.1", &script).outcomes(),
        ["rows", "flood", "rows", "rows"]
    );
}

#[test]
fn a_runs_biggest_replies_make_room_whatever_the_order() {
    let stage = Stage::new();
    stage.script("a.test", &["rows 9000", "rows 10"]);
    stage.script("b.test", &["rows 3000", "rows 8000"]);
    stage.script("c.test", &["rows 4000", "rows 2000"]);
    let held_out = r#"{"file":"a.test","after":0,"sql":"rows 1900"}"#;
    for order in [
        "a.test b.test c.test -j 1",
        "c.test b.test a.test -j 1",
        "b.test a.test c.test -j 3",
    ] {
        let flags = format!("--frames --held-out --run-output-mb 0.2 {order}");
        let mut frames = frames(stage.slt(ENGINE, &flags, held_out));
        frames[..3].sort_by_key(|frame| frame.text("file").to_owned());
        let outcomes: Vec<_> = frames[..4]
            .iter()
            .map(|frame| frame.outcomes().join(" "))
            .collect();
        assert_eq!(
            outcomes,
            ["flood rows", "rows flood", "rows rows", "rows"],
            "{order}"
        );
    }
}

#[test]
fn big_requests_and_big_replies_cross_without_deadlock() {
    let long = format!("echo {}", "x".repeat(300_000));
    let frame = run_script(ENGINE, "", &["rows 200000", &long, "rows 200000", &long]);
    let sizes: Vec<_> = frame
        .queries()
        .iter()
        .map(|query| query.len() - "rows:".len())
        .collect();
    assert_eq!(sizes, [2_000_000, 300_001, 2_000_000, 300_001]);
}

#[test]
fn messages_and_lists_are_bounded() {
    let error = format!("say ERR x{}", "é".repeat(500));
    let mut script = vec!["say ERR no insert"; 7];
    script.push(&error);
    let frame = run_script(ENGINE, "", &script);
    assert_eq!(frame.queries(), [format!("error:x{}", "é".repeat(99))]);
    assert_eq!(frame.header["statements"].as_array().unwrap().len(), 5);
    assert_eq!(frame.header["statements_failed"], 7);
}
