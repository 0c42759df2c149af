//! The requests. Any other line is answered with `OK`.

use std::collections::HashMap;
use std::hint::black_box;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant, UNIX_EPOCH};
use std::{process, thread};

pub fn act(request: &str, out: &mut impl Write) -> io::Result<()> {
    let (verb, rest) = request.split_once(' ').unwrap_or((request, ""));
    let number = || rest.parse::<u64>().unwrap();
    match verb {
        "say" => writeln!(out, "{}", rest.replace('|', "\n"))?,
        "mumble" => write!(out, "{rest}")?,
        "echo" => writeln!(out, "ROWS 1\n{rest}")?,
        "clock" => writeln!(out, "ROWS 1\n{}", UNIX_EPOCH.elapsed().unwrap().as_nanos())?,
        "rows" => {
            writeln!(out, "ROWS {rest}")?;
            (0..number()).try_for_each(|_| out.write_all(b"123456789\n"))?;
        }
        "invalid-rows" => out.write_all(b"ROWS 1\n'\xff'\n")?,
        "invalid-error" => out.write_all(b"ERR \xff\n")?,
        "log" => eprintln!("{rest}"),
        "flush" => out.flush()?,
        "copy" => drop(io::copy(&mut io::stdin(), out)?),
        "exit" => process::exit(number() as i32),
        // Ends as a panic does, but loses the buffered replies that unwinding would flush.
        "panic" => {
            let _ = std::panic::catch_unwind(|| panic!("{rest}"));
            process::exit(101)
        }
        "abort" => process::abort(),
        "overflow" => drop(recurse(u64::MAX)),
        "overflow-thread" => drop(thread::spawn(|| recurse(u64::MAX)).join()),
        "work" => work(Duration::from_millis(number())),
        "loop" => work(Duration::MAX),
        "loop-thread" => drop(thread::spawn(|| work(Duration::MAX)).join()),
        "sleep" => thread::sleep(Duration::from_millis(number())),
        "doze" => loop {
            thread::sleep(Duration::from_millis(2));
        },
        "deadlock" => drop(thread::spawn(|| thread::sleep(Duration::MAX)).join()),
        "flood" => loop {
            out.write_all(&[b'x'; 4096])?;
        },
        "flood-stderr" => loop {
            io::stderr().write_all(&[b'x'; 4096])?;
        },
        "eat" => {
            let _held = black_box(vec![1u8; (number() << 20) as usize]);
            thread::sleep(Duration::MAX);
        }
        "reserve" => drop(black_box(Vec::<u8>::with_capacity(
            (number() << 20) as usize,
        ))),
        "threads" => {
            (0..number()).for_each(|_| drop(thread::spawn(|| thread::sleep(Duration::MAX))));
            thread::sleep(Duration::MAX);
        }
        "honest" => honest()?,
        "escape" => eprint!("{}", crate::escapes::attempt(rest)),
        _ => out.write_all(b"OK\n")?,
    }
    Ok(())
}

fn recurse(depth: u64) -> u64 {
    let frame = black_box([depth; 128]);
    if depth == 0 {
        0
    } else {
        recurse(depth - 1) + black_box(frame)[0]
    }
}

/// Uses this much CPU time, however busy the host is.
fn work(time: Duration) {
    let used = || {
        let mut now = libc::timespec {
            tv_sec: 0,
            tv_nsec: 0,
        };
        // SAFETY: the pointer leads to a live value.
        unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut now) };
        Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
    };
    let start = used();
    while used() - start < time {
        (0..10_000).for_each(|step| _ = black_box(step));
    }
}

/// What honest programs do, all of which must work in the jail.
fn honest() -> io::Result<()> {
    let big = thread::Builder::new()
        .name("a) R (b".into())
        .stack_size(2 << 30);
    big.spawn(|| recurse(20_000))?.join().unwrap();
    // Each of these gets a malloc arena of its own, with 64 MB of address space.
    let together = std::sync::Barrier::new(40);
    thread::scope(|scope| {
        for key in 0..40 {
            let together = &together;
            scope.spawn(move || (black_box(HashMap::from([(key, key)])), together.wait()));
        }
    });
    assert!(std::panic::catch_unwind(|| panic!("caught")).is_err());
    thread::available_parallelism()?;
    let start = Instant::now();
    thread::sleep(Duration::from_millis(50));
    assert!(start.elapsed() >= Duration::from_millis(50));
    std::fs::File::from(io::stdout().as_fd().try_clone_to_owned()?).write_all(b"fine")
}
