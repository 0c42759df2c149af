//! Splits an engine's output into replies.

const MESSAGE_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Rows,
    Ok,
    Error,
    Crash,
    Timeout,
    Flood,
    Protocol,
    Skipped,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rows => "rows",
            Self::Ok => "ok",
            Self::Error => "error",
            Self::Crash => "crash",
            Self::Timeout => "timeout",
            Self::Flood => "flood",
            Self::Protocol => "protocol",
            Self::Skipped => "skipped",
        }
    }
}

/// What became of a record.
#[derive(Clone)]
pub struct Reply {
    pub outcome: Outcome,
    /// The row lines, or a short message.
    pub text: String,
}

impl Reply {
    pub fn new(outcome: Outcome, message: &str) -> Self {
        let end =
            (0..=MESSAGE_BYTES.min(message.len())).rfind(|&end| message.is_char_boundary(end));
        Self {
            outcome,
            text: message[..end.unwrap_or(0)].to_owned(),
        }
    }
}

enum Header<'a> {
    Ok,
    Error(&'a [u8]),
    Rows(u64),
}

/// A row holds only SQL literals, so no row can be mistaken for a header.
fn header(line: &[u8]) -> Option<Header<'_>> {
    match line {
        [b'O', b'K', rest @ ..] if rest.trim_ascii().is_empty() => Some(Header::Ok),
        [b'E', b'R', b'R', rest @ ..] if rest.first().is_none_or(u8::is_ascii_whitespace) => {
            Some(Header::Error(rest.trim_ascii()))
        }
        [b'R', b'O', b'W', b'S', b' ', count @ ..] => str::from_utf8(count.trim_ascii())
            .ok()?
            .parse()
            .ok()
            .map(Header::Rows),
        _ => None,
    }
}

fn quote(output: &[u8]) -> String {
    let line = output
        .split(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    format!("{:?}", String::from_utf8_lossy(&line[..line.len().min(60)]))
}

#[derive(Default)]
pub struct Reader {
    pub buffer: Vec<u8>,
    /// Where the reply at hand starts in `buffer`. The other offsets count from there.
    start: usize,
    line: usize,
    searched: usize,
    rows: Option<Rows>,
}

struct Rows {
    start: usize,
    promised: u64,
    seen: u64,
}

impl Reader {
    /// The next whole reply, if it has come. After an `Err`, the stream is of no further use.
    pub fn next(&mut self, limit: u64) -> Result<Option<Reply>, Reply> {
        loop {
            let output = &self.buffer[self.start..];
            let newline = memchr::memchr(b'\n', &output[self.searched..]);
            self.searched = newline.map_or(output.len(), |at| self.searched + at + 1);
            if self.searched as u64 > limit {
                return Err(Reply::new(
                    Outcome::Flood,
                    &format!("the reply passed {limit} bytes"),
                ));
            }
            if newline.is_none() {
                self.buffer.drain(..std::mem::take(&mut self.start));
                return Ok(None);
            }
            if let Some(reply) = self.take_line()? {
                self.start += self.searched;
                (self.line, self.searched, self.rows) = (0, 0, None);
                return Ok(Some(reply));
            }
            self.line = self.searched;
        }
    }

    fn take_line(&mut self) -> Result<Option<Reply>, Reply> {
        let output = &self.buffer[self.start..][..self.searched];
        let line = &output[self.line..self.searched - 1];
        match (header(line), &mut self.rows) {
            (None, Some(rows)) => rows.seen += 1,
            (Some(_), Some(_)) => return Err(self.unfinished()),
            (Some(Header::Rows(promised)), None) => {
                self.rows = Some(Rows {
                    start: self.searched,
                    promised,
                    seen: 0,
                });
            }
            (Some(Header::Ok), None) => return Ok(Some(Reply::new(Outcome::Ok, ""))),
            (Some(Header::Error(message)), None) => {
                return Ok(Some(Reply::new(
                    Outcome::Error,
                    &String::from_utf8_lossy(message),
                )));
            }
            (None, None) => {
                let why = format!("expected OK, ERR or ROWS n, found {}", quote(line));
                return Err(Reply::new(Outcome::Protocol, &why));
            }
        }
        let whole = self.rows.as_ref().filter(|rows| rows.seen == rows.promised);
        Ok(
            whole.map(|rows| match str::from_utf8(&output[rows.start..]) {
                Ok(text) => Reply {
                    outcome: Outcome::Rows,
                    text: text.to_owned(),
                },
                Err(_) => Reply::new(Outcome::Protocol, "the rows are not UTF-8"),
            }),
        )
    }

    /// The fault, if the reply at hand gets no further.
    pub fn unfinished(&self) -> Reply {
        let why = match &self.rows {
            Some(Rows { promised, seen, .. }) => {
                format!("ROWS {promised} was followed by {seen} rows")
            }
            None if self.is_empty() => "the engine gave no reply".to_owned(),
            None => "the reply does not end in a newline".to_owned(),
        };
        Reply::new(Outcome::Protocol, &why)
    }

    /// The fault, if nothing more was due.
    pub fn surplus(&self) -> Reply {
        let why = format!(
            "more output followed the reply: {}",
            quote(&self.buffer[self.start..])
        );
        Reply::new(Outcome::Protocol, &why)
    }

    pub fn is_empty(&self) -> bool {
        self.start == self.buffer.len()
    }
}
