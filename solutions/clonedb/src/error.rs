//! Why a statement failed, and how much of its work survives.

pub type Result<T> = std::result::Result<T, Error>;

/// What to do about a violated constraint: SQLite's `ON CONFLICT` choices.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Resolution {
    /// Undo the whole transaction.
    Rollback,
    /// Undo the statement.
    #[default]
    Abort,
    /// Stop, and keep what the statement has already changed.
    Fail,
    /// Skip the row and carry on.
    Ignore,
    /// Delete the rows that are in the way.
    Replace,
}

/// Boxed, so that a `Result<Value>` is no larger than a `Value`.
#[derive(Debug)]
pub struct Error(Box<(Resolution, String)>);

impl Error {
    #[cold]
    pub fn new(resolution: Resolution, message: String) -> Self {
        Self(Box::new((resolution, message)))
    }

    pub fn resolution(&self) -> Resolution {
        self.0.0
    }

    pub fn message(&self) -> &str {
        &self.0.1
    }
}

/// An ordinary failure, which undoes the statement.
pub fn fail<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::new(Resolution::Abort, message.into()))
}
