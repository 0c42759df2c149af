//! End-to-end tests, which speak the protocol as a client would.

mod expressions;
mod protocol;
mod queries;
mod writes;

fn reply_to(input: &[u8]) -> String {
    let mut output = Vec::new();
    crate::protocol::serve(input, &mut output).expect("memory is always writable");
    String::from_utf8(output).expect("replies are UTF-8")
}

/// Runs a script of `statement => expected` lines against one database.
///
/// `expected` is `ERR`, or rows joined by `; ` with cells joined by `, `. Without an arrow, the
/// statement must reply `OK`.
#[track_caller]
fn check(script: &str) {
    let lines = script.lines().map(str::trim).filter(|line| !line.is_empty());
    let steps: Vec<_> = lines.map(|line| line.split_once(" =>").unwrap_or((line, "OK"))).collect();
    let input: Vec<_> = steps.iter().map(|(sql, _)| *sql).collect();
    let output = reply_to(input.join("\n").as_bytes());
    let mut replies = output.lines();
    for (sql, expected) in steps {
        let head = replies.next().expect("one reply for each statement");
        let actual = match head.split_once(' ') {
            Some(("ROWS", count)) => {
                let rows: Vec<_> = replies.by_ref().take(count.parse().unwrap()).collect();
                rows.join("; ").replace('\t', ", ")
            }
            Some(("ERR", message)) if message != "internal error" => "ERR".into(),
            _ => head.into(),
        };
        assert_eq!(actual, expected.trim(), "{sql} replied {head}");
    }
}
