//! A fault costs the record at hand and no other, however the engine buffers its replies.

use serde_json::json;

use crate::stage::run_script;

const ENGINES: [&str; 4] = [
    "flushes-each-line",
    "flushes-each-reply",
    "flushes-when-dry",
    "flushes-at-end",
];
const SHORT: &str = "--record-seconds 0.3";

/// Puts `bad` first, in the middle and last, among records that must not notice.
fn costs_only_itself(flags: &str, bad: &str, outcome: &str, why: &str) {
    for engine in ENGINES {
        let script = [
            bad, "insert a", "select", "insert b", "echo 1", bad, "select", "insert c", "select",
            bad,
        ];
        let frame = run_script(engine, flags, &script);
        let mut queries = frame.queries();
        for index in [6, 3, 0] {
            let query = queries.remove(index);
            assert!(
                query.starts_with(outcome) && query.contains(why),
                "{engine}, {bad}: {query}"
            );
        }
        assert_eq!(
            queries,
            ["rows:'a'\n", "rows:1\n", "rows:'ab'\n", "rows:'abc'\n"],
            "{engine}, {bad}"
        );
        assert_eq!(frame.header["statements_failed"], 0);
    }
}

#[test]
fn crashes() {
    costs_only_itself("", "panic on purpose", "crash", "on purpose");
    costs_only_itself("", "abort", "crash", "signal 6");
    costs_only_itself("", "exit 3", "crash", "code 3");
    costs_only_itself("", "say ROWS 2|1; flush; panic midway", "crash", "midway");
}

#[test]
fn stack_overflows() {
    costs_only_itself("", "overflow", "crash", "stack overflow");
    costs_only_itself("", "overflow-thread", "crash", "stack overflow");
}

#[test]
fn loops() {
    costs_only_itself("--record-seconds 0.1", "loop", "timeout", "CPU time");
}

#[test]
fn deadlocks() {
    costs_only_itself("--record-seconds 0.1", "deadlock", "timeout", "asleep");
}

#[test]
fn floods() {
    costs_only_itself("--record-output-mb 0.1", "flood", "flood", "reply passed");
    costs_only_itself(
        "--record-output-mb 0.1",
        "rows 999999999999",
        "flood",
        "reply passed",
    );
    costs_only_itself("--stderr-mb 0.5", "flood-stderr", "flood", "stderr");
}

#[test]
fn memory_and_threads() {
    costs_only_itself("--memory-mb 24", "eat 32", "crash", "24 MB of memory");
    costs_only_itself("", "reserve 100000", "crash", "memory allocation");
    costs_only_itself("--threads 8", "threads 16", "crash", "8 threads");
}

#[test]
fn lies_about_rows() {
    costs_only_itself(
        "",
        "say ROWS 3|1",
        "protocol",
        "ROWS 3 was followed by 1 rows",
    );
    costs_only_itself(
        "",
        "say ROWS 2|1|ERR late",
        "protocol",
        "ROWS 2 was followed by 1 rows",
    );
    costs_only_itself("", "say ROWS 1|1|2", "protocol", "more output");
    costs_only_itself(
        "",
        "say ROWS 1|1; flush; work 10; say 2; flush",
        "protocol",
        "more output",
    );
}

#[test]
fn broken_replies() {
    costs_only_itself("", "say OK|OK", "protocol", "more output");
    costs_only_itself("", "say debugging|OK", "protocol", "debugging");
    costs_only_itself("", "say ROWS -1", "protocol", "ROWS -1");
    costs_only_itself("", "mumble OK", "protocol", "newline");
    costs_only_itself("", "log silent", "", "reply");
    costs_only_itself("", "invalid-rows", "protocol", "UTF-8");
    costs_only_itself("", "invalid-error", "error", "\u{fffd}");
}

#[test]
fn trouble_after_a_reply_is_not_blamed_on_the_next_record() {
    let run = |bad| {
        run_script("flushes-each-reply", SHORT, &["echo 1", bad, "echo 3"])
            .outcomes()
            .join(" ")
    };
    assert_eq!(run("echo 2; flush; panic late"), "rows crash rows");
    assert_eq!(run("echo 2; flush; loop"), "rows rows rows");
}

#[test]
fn time_that_piles_up_before_a_flush_is_nobodys_fault() {
    for engine in ["flushes-when-dry", "flushes-at-end"] {
        let frame = run_script(engine, SHORT, &["work 100; echo 1"; 6]);
        assert_eq!(frame.queries(), ["rows:1\n"; 6], "{engine}");
    }
}

#[test]
fn a_replay_may_take_longer_than_one_record() {
    let mut script = vec!["work 100; say OK; log insert"; 5];
    script.extend(["abort", "echo 1"]);
    for engine in ["flushes-when-dry", "flushes-at-end"] {
        assert_eq!(
            run_script(engine, SHORT, &script).outcomes(),
            ["crash", "rows"],
            "{engine}"
        );
    }
}

#[test]
fn a_statement_that_faulted_is_not_replayed() {
    for engine in ENGINES {
        let frame = run_script(
            engine,
            "",
            &["insert a", "panic in insert", "insert b", "abort", "select"],
        );
        assert_eq!(frame.queries()[1], "rows:'ab'\n");
        assert_eq!(frame.header["statements_failed"], 1);
        assert_eq!(
            frame.header["statements"][0].as_array().unwrap()[..2],
            [json!(4), json!("crash")]
        );
        let note = frame.header["notes"][0].as_str().unwrap();
        assert!(
            note.starts_with("line 4: the engine panicked")
                && note.ends_with("in insert; restarted")
        );
    }
}

#[test]
fn an_engine_that_often_panics_keeps_every_other_answer() {
    let requests = [
        "insert a",
        "panic often",
        "select",
        "echo 1",
        "panic often",
        "echo 2",
    ];
    let frame = run_script("flushes-when-dry", "", &requests.repeat(200));
    assert_eq!(
        frame.outcomes(),
        ["crash", "rows", "rows", "crash", "rows"].repeat(200)
    );
    assert_eq!(
        frame.queries()[996],
        format!("rows:'{}'\n", "a".repeat(200))
    );
    assert_eq!(frame.header["notes"].as_array().unwrap().len(), 5);
}

#[test]
fn what_an_engine_does_once_its_input_ends_costs_nothing() {
    for engine in ["panics-at-end", "loops-at-end"] {
        assert_eq!(run_script(engine, "", &["echo 1"]).outcomes(), ["rows"]);
        assert_eq!(
            run_script(engine, "", &["abort", "echo 1"]).outcomes(),
            ["crash", "rows"]
        );
    }
}

#[test]
fn naps_and_busy_side_threads_are_no_fault() {
    let script = ["insert a", "sleep 30; echo 1", "abort", "select", "echo 2"];
    for engine in ["flushes-each-reply", "spins-aside"] {
        assert_eq!(
            run_script(engine, "", &script).outcomes(),
            ["rows", "crash", "rows", "rows"]
        );
    }
}

#[test]
fn an_engine_that_fails_before_it_reads_is_not_restarted() {
    for (engine, outcome, why) in [
        ("exits-at-once", "crash", "code 0"),
        ("panics-at-once", "crash", "too soon"),
        ("greets", "protocol", "Hello"),
    ] {
        let frame = run_script(engine, "", &["insert a", "echo 1", "select"]);
        assert_eq!(frame.outcomes(), [outcome; 2], "{engine}");
        assert_eq!(frame.header["statements_failed"], 1);
        let note = frame.header["notes"][0].as_str().unwrap();
        assert!(
            note.starts_with("before it was sent anything") && note.contains(why),
            "{note}"
        );
    }
}

#[test]
fn engines_that_never_read() {
    let long = format!("echo {}", "x".repeat(200_000));
    assert_eq!(
        run_script("never-reads", SHORT, &[&long, "echo 1"]).outcomes(),
        ["timeout"; 2]
    );
    assert_eq!(
        run_script("exits-at-once", "", &[&long, "echo 1"]).outcomes(),
        ["crash"; 2]
    );
}
