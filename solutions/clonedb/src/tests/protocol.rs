use std::io::{BufRead, BufReader, Write, pipe};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::{check, reply_to};

#[test]
fn cells_are_literals_that_round_trip() {
    check(
        "SELECT NULL, -7, 2.0, 0.1 + 0.2, 1e300, 9e999, -9e999 => NULL, -7, 2.0, 0.30000000000000004, 1e300, 1e999, -1e999
         SELECT 'o''clock', x'c0de', '' => 'o''clock', X'C0DE', ''",
    );
}

#[test]
fn escapes_apply_in_both_directions() {
    let reply = reply_to(br"SELECT\n'a\tb\\c\r\n', length('\\\t')");
    assert_eq!(reply, concat!("ROWS 1\n", r"'a\tb\\c\r\n'", "\t2\n"));
}

#[test]
fn a_bad_line_costs_only_itself() {
    let reply = reply_to(b"SELECT '\xff'\nSELECT 'open\nSELECT 1; SELECT 2\n\nSELECT 3;\r\n");
    let heads: Vec<_> = reply.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(heads, ["ERR", "ERR", "ERR", "OK", "ROWS", "3"]);
}

#[test]
fn a_reply_is_flushed_while_the_next_line_is_incomplete() {
    let ((input, mut requests), (replies, output)) = (pipe().unwrap(), pipe().unwrap());
    thread::spawn(|| crate::protocol::serve(input, output));
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(BufReader::new(replies).lines().next()));
    requests.write_all(b"CREATE TABLE t(x)\nSELE").unwrap();
    let reply = receiver.recv_timeout(Duration::from_secs(30)).unwrap();
    assert_eq!(reply.unwrap().unwrap(), "OK");
}

#[test]
fn endless_nesting_is_an_error_and_not_a_stack_overflow() {
    let run = || {
        for piece in ["(", "1 + ", "NOT ", "(SELECT ", "* FROM (SELECT ", "CAST(1 AS t("] {
            check(&format!("SELECT {}1 => ERR", piece.repeat(20_000)));
        }
        check("CREATE VIEW ring AS SELECT * FROM ring\n SELECT * FROM ring => ERR");
    };
    // Unoptimized frames are several times larger than those the depth limit is set for.
    thread::Builder::new().stack_size(64 << 20).spawn(run).unwrap().join().unwrap();
}
