//! What slt-runner reads and prints when the engine behaves.

use serde_json::json;

use crate::stage::{SLT_RUNNER, Stage, complaint, frames};

const ENGINE: &str = "flushes-each-reply";
const FILE: &str = "\
hash-threshold 8

# A comment.
statement ok
insert a

statement error
say OK

skipif mysql # stacked, with a comment
onlyif SQLite
query IT rowsort label-1
echo one\\two
# Dropped.
\tthree
----
ignored

onlyif mssql
halt

skipif sqlite
query I
abort

query I
say ERR no such table

query I
say ROWS 0
----

halt

query I
abort";

#[test]
fn a_file_gives_the_same_frame_however_it_was_saved() {
    let stage = Stage::new();
    for text in [
        FILE.to_owned(),
        FILE.replace('\n', "\r\n"),
        FILE.replace('\n', "  \n"),
        format!("\u{feff}{FILE}"),
    ] {
        stage.write("corpus/x/a.test", text);
        stage.write("list", "\u{feff}x/a.test \r\n\r\n");
        let frames = frames(stage.slt(ENGINE, "--frames --root corpus --files-from list", ""));
        assert_eq!(
            frames[0].queries(),
            [
                "rows:one\\\\two\\n\\tthree\n",
                "error:no such table",
                "rows:"
            ]
        );
        let header = json!({
            "kind": "file", "file": "x/a.test", "held_out": false, "notes": [], "bytes": 31,
            "queries": [[12, "rows", 18], [26, "error", 13], [29, "rows", 0]],
            "statements": [[7, "ok", ""]], "statements_failed": 1,
        });
        assert_eq!(frames[0].header, header);
        assert_eq!(
            frames[1].header,
            json!({"kind": "end", "gave_up": null, "foreign": [], "bytes": 0})
        );
    }
}

#[test]
fn lists_the_queries_of_a_folder() {
    let stage = Stage::new();
    stage.write("t/b.test", FILE);
    stage.script("t/a/c.test", &["select"]);
    stage.write("t/a.out", "not a test");
    let output = stage
        .command(SLT_RUNNER, "--list-queries t", b"")
        .output()
        .unwrap();
    assert_eq!(
        str::from_utf8(&output.stdout),
        Ok("t/a/c.test\t1\nt/b.test\t12\nt/b.test\t26\nt/b.test\t29\n")
    );
}

#[test]
fn a_malformed_file_is_refused_with_its_line() {
    let stage = Stage::new();
    for (text, error) in [
        (&b"\nSELECT 1;\n"[..], "a.test:2: expected `statement ok`"),
        (b"statement fine\nx\n", "a.test:1: expected"),
        (b"query SELECT 1\n", "a.test:1: expected"),
        (b"query I\n----\n", "a.test:1: the record has no SQL"),
        (
            b"statement ok\nx\nquery I\ny\n",
            "a.test:3: a blank line must come before",
        ),
        (b"query I\n'\xff'\n", "a.test:2: the text is not UTF-8"),
    ] {
        stage.write("a.test", text);
        assert!(
            complaint(stage.slt(ENGINE, "a.test", "")).contains(error),
            "{error}"
        );
    }
    assert!(complaint(stage.slt(ENGINE, "b.test", "")).contains("cannot read ./b.test"));
}

#[test]
fn a_person_sees_each_record_with_its_reply_and_stderr() {
    let stage = Stage::new();
    stage.write(
        "a.test",
        "query I\necho 1\n----\n2\n\nquery I\nlog hi; say ERR no\n\nquery I\nexit 3\n",
    );
    let expected = "\
a.test:1: echo 1\nROWS 1\n1\n  expected: 2\n
a.test:6: log hi; say ERR no\nERR no\n!! the record expects rows\n  stderr: hi\n
a.test:9: exit 3\n!! crash: the engine exited with code 3\n
== a.test: 3 records, 2 failed to run as expected (rows are not compared)\n";
    assert_eq!(
        str::from_utf8(&stage.slt(ENGINE, "a.test", "").stdout),
        Ok(expected)
    );
}

fn held_out(queries: &[(u32, &str)]) -> String {
    let line = |&(after, sql): &(u32, &str)| {
        format!(
            "{}\n",
            json!({"file": "a.test", "after": after, "sql": sql})
        )
    };
    queries.iter().map(line).collect()
}

#[test]
fn held_out_queries_run_in_a_new_engine_between_the_statements() {
    let stage = Stage::new();
    stage.script("a.test", &["insert a", "select", "insert b", "insert c"]);
    stage.script("b.test", &["select"]);
    let queries = held_out(&[
        (0, "select"),
        (1, "select"),
        (7, "select"),
        (7, "echo a\nb"),
    ]);
    let frames = frames(stage.slt(ENGINE, "--frames --held-out a.test b.test", &queries));
    assert_eq!(frames.len(), 4);
    assert_eq!(frames[0].queries(), ["rows:'a'\n"]);
    assert_eq!(
        frames[2].queries(),
        ["rows:''\n", "rows:'a'\n", "rows:'ab'\n", "rows:a\\nb\n"]
    );
    assert_eq!(
        (
            &frames[2].header["held_out"],
            &frames[2].header["queries"][3][0]
        ),
        (&json!(true), &json!(3))
    );
}

#[test]
fn no_held_out_pass_starts_before_the_last_public_one_ends() {
    let stage = Stage::new();
    stage.script("a.test", &["sleep 100; clock"]);
    let queries = held_out(&[(0, "clock"); 9]);
    let frames = frames(stage.slt(ENGINE, "--frames --held-out a.test -j 2", &queries));
    assert!(frames[0].queries()[0] < frames[1].queries()[0]);
}

#[test]
fn nothing_but_rows_leaves_a_held_out_pass() {
    let stage = Stage::new();
    stage.script("a.test", &["say ERR no insert"]);
    let queries = held_out(&[
        (1, "say ERR secret"),
        (1, "panic secret"),
        (1, "say secret"),
        (1, "deadlock"),
    ]);
    let flags = "--frames --held-out a.test -j 1 --record-seconds 0.1 --run-stall-seconds 0";
    let frames = frames(stage.slt(ENGINE, flags, &queries));
    assert_eq!(
        frames[1].queries(),
        ["error:", "crash:", "protocol:", "timeout:"]
    );
    assert_eq!(
        (&frames[1].header["notes"], &frames[1].header["statements"]),
        (&json!([]), &json!([]))
    );
    assert!(frames[2].text("gave_up").ends_with("lost to stalls"));
}

#[test]
fn bad_held_out_input_is_refused_without_quoting_it() {
    let stage = Stage::new();
    stage.script("a.test", &["insert a"]);
    let other = held_out(&[(0, "secret")]).replace("a.test", "b.test");
    for queries in [
        "secret".to_owned(),
        other,
        held_out(&[(1, "secret"), (0, "secret")]),
    ] {
        let error = complaint(stage.slt(ENGINE, "--frames --held-out a.test", &queries));
        assert!(
            error.contains("of stdin") && !error.contains("secret"),
            "{error}"
        );
    }
}
