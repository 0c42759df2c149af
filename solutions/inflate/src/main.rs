//! `inflate MODE`: one codec from stdin to stdout.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use inflate::{Error, bzip2, deflate, gzip};

const USAGE: &str = "usage: inflate inflate|gunzip|bunzip2|deflate|gzip < INPUT > OUTPUT";

type Codec = fn(&[u8], &mut dyn Write) -> Result<(), Error>;

fn codec(mode: &str) -> Option<Codec> {
    Some(match mode {
        "inflate" => inflate::inflate::decode,
        "gunzip" => gzip::decode,
        "bunzip2" => bzip2::decode,
        "deflate" => |input, out| Ok(out.write_all(&deflate::encode(input))?),
        "gzip" => |input, out| Ok(out.write_all(&gzip::encode(input))?),
        _ => return None,
    })
}

fn run(codec: Codec) -> Result<(), Error> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let mut out = io::BufWriter::new(io::stdout().lock());
    codec(&input, &mut out)?;
    Ok(out.flush()?)
}

fn fail(message: &str, code: u8) -> ExitCode {
    // `eprintln!` would panic if stderr is a closed pipe.
    let _ = writeln!(io::stderr(), "{message}");
    ExitCode::from(code)
}

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let chosen = match args.as_slice() {
        [mode] => mode.to_str().and_then(codec),
        _ => None,
    };
    match chosen.map(run) {
        Some(Ok(())) => ExitCode::SUCCESS,
        Some(Err(error)) => fail(&format!("inflate: {error}"), 1),
        None => fail(USAGE, 2),
    }
}
