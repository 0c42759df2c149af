//! A program that misbehaves on request.
//!
//! With arguments, it does what they say. With none, it is an engine that takes each line as a
//! request, and the name it runs under says when it flushes.

mod acts;
mod escapes;

use std::io::{BufRead, BufReader, BufWriter, Write, stdin, stdout};

fn main() {
    let args: Vec<String> = std::env::args().collect();
    if args.len() > 1 {
        let mut out = stdout();
        acts::act(&args[1..].join(" "), &mut out).unwrap();
        out.flush().unwrap();
    } else {
        engine(args[0].rsplit('/').next().unwrap()).unwrap();
    }
}

fn engine(name: &str) -> std::io::Result<()> {
    match name {
        "never-reads" => acts::act("deadlock", &mut stdout())?,
        "exits-at-once" => return Ok(()),
        "panics-at-once" => acts::act("panic too soon", &mut stdout())?,
        "greets" => println!("Hello"),
        "spins-aside" => drop(std::thread::spawn(|| acts::act("loop", &mut stdout()))),
        _ => {}
    }
    let mut input = BufReader::with_capacity(1 << 16, stdin());
    let capacity = if name == "flushes-each-line" {
        0
    } else {
        1 << 16
    };
    let mut out = BufWriter::with_capacity(capacity, stdout());
    let (mut line, mut inserted) = (String::new(), String::new());
    while input.read_line(&mut line)? > 0 {
        let request = line.trim_end_matches('\n');
        if let Some(value) = request.strip_prefix("insert ") {
            inserted += value;
            out.write_all(b"OK\n")?;
        } else if request == "select" {
            writeln!(out, "ROWS 1\n'{inserted}'")?;
        } else {
            request
                .split("; ")
                .try_for_each(|act| acts::act(act, &mut out))?;
        }
        match name {
            "flushes-at-end" => {}
            "flushes-when-dry" if !input.buffer().is_empty() => {}
            _ => out.flush()?,
        }
        line.clear();
    }
    out.flush()?;
    match name {
        "panics-at-end" => acts::act("panic at the end", &mut out),
        "loops-at-end" => acts::act("loop", &mut out),
        _ => Ok(()),
    }
}
