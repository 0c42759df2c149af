//! An engine that does nothing. With an argument it speaks sqllogictest-bin's JSON protocol.

use std::io::{self, Read, Write};

fn main() -> io::Result<()> {
    let (end, reply): (&[u8], &[u8]) = match std::env::args().nth(1) {
        Some(_) => (b"\"}", br#"{"result":[]}"#),
        None => (b"\n", b"ROWS 0\n"),
    };
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let mut buffer = vec![0; 1 << 16];
    let mut previous = 0;
    loop {
        let size = input.read(&mut buffer)?;
        if size == 0 {
            return Ok(());
        }
        let mut requests = 0;
        for &byte in &buffer[..size] {
            requests += usize::from([previous, byte].ends_with(end));
            previous = byte;
        }
        output.write_all(&reply.repeat(requests))?;
        output.flush()?;
    }
}
