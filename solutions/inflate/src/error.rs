use std::{fmt, io};

/// Why a decoder stopped. Output written before the error is not to be trusted.
#[derive(Debug)]
pub enum Error {
    /// The input ends inside a stream.
    Truncated,
    /// The input breaks the named rule of its format.
    Invalid(&'static str),
    /// Reading or writing failed, which says nothing about the input.
    Io(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated => f.write_str("invalid input: unexpected end"),
            Self::Invalid(rule) => write!(f, "invalid input: {rule}"),
            Self::Io(error) => write!(f, "I/O error: {error}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Rejects the input with `problem` unless `holds`.
#[inline]
pub(crate) fn require(holds: bool, problem: &'static str) -> Result<(), Error> {
    if holds {
        Ok(())
    } else {
        Err(Error::Invalid(problem))
    }
}
