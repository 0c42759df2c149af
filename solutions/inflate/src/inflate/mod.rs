//! The DEFLATE decoder (RFC 1951). It accepts exactly the streams that zlib accepts.

mod bits;
mod table;
mod window;

use std::io::Write;

use crate::alphabet::{
    DISTANCE_SYMBOLS, END_OF_BLOCK, FIRST_LENGTH, FIXED_DISTANCE, FIXED_LITLEN, LITLEN_SYMBOLS,
    PRECODE_ORDER, PRECODE_SYMBOLS, REPEAT, distance_span, length_span, precode_span,
};
use crate::error::{Error, require};
use bits::Bits;
use table::{Entry, Kind, Table};
use window::Window;

/// Decodes one raw stream, which must fill `input` exactly.
pub fn decode(input: &[u8], out: &mut dyn Write) -> Result<(), Error> {
    let rest = Decoder::new().stream(input, out)?;
    require(rest.is_empty(), "data after the final block")
}

/// What is worth keeping from one stream to the next.
pub(crate) struct Decoder {
    window: Window,
    fixed: Codes,
}

impl Decoder {
    pub fn new() -> Self {
        let fixed =
            Codes::new(&FIXED_LITLEN, &FIXED_DISTANCE).expect("the fixed codes are complete");
        Self {
            window: Window::new(),
            fixed,
        }
    }

    /// Decodes the stream at the start of `input` and returns what follows it.
    pub fn stream<'a>(&mut self, input: &'a [u8], out: &mut dyn Write) -> Result<&'a [u8], Error> {
        let mut bits = Bits::new(input);
        let mut last = false;
        while !last {
            last = bits.read(1)? == 1;
            self.window.make_room(out)?;
            match bits.read(2)? {
                0 => bits = Bits::new(stored_block(bits.rest()?, &mut self.window)?),
                1 => self.fixed.block(&mut bits, &mut self.window, out)?,
                2 => Codes::read(&mut bits)?.block(&mut bits, &mut self.window, out)?,
                _ => return Err(Error::Invalid("reserved block type")),
            }
        }
        let rest = bits.rest()?;
        self.window.flush(0, out)?;
        Ok(rest)
    }
}

fn stored_block<'a>(input: &'a [u8], window: &mut Window) -> Result<&'a [u8], Error> {
    let (&[low, high, not_low, not_high], rest) =
        input.split_first_chunk().ok_or(Error::Truncated)?;
    require(
        [low, high] == [!not_low, !not_high],
        "stored length fails its check",
    )?;
    let size = u16::from_le_bytes([low, high]).into();
    let (bytes, rest) = rest.split_at_checked(size).ok_or(Error::Truncated)?;
    window.extend(bytes);
    Ok(rest)
}

struct Codes {
    litlen: Table,
    distance: Table,
}

impl Codes {
    fn new(litlen: &[u8], distance: &[u8]) -> Result<Self, Error> {
        Ok(Self {
            litlen: Table::new(litlen, |symbol| match symbol {
                0..END_OF_BLOCK => Entry::new(Kind::Literal, symbol),
                END_OF_BLOCK => Entry::new(Kind::EndOfBlock, 0),
                FIRST_LENGTH..LITLEN_SYMBOLS => Entry::span(length_span(symbol)),
                _ => Entry::INVALID,
            })?,
            distance: Table::new(distance, |symbol| match symbol {
                0..DISTANCE_SYMBOLS => Entry::span(distance_span(symbol)),
                _ => Entry::INVALID,
            })?,
        })
    }

    /// Reads the header of a dynamic block.
    fn read(bits: &mut Bits) -> Result<Self, Error> {
        let litlens = FIRST_LENGTH + bits.read(5)?;
        let distances = 1 + bits.read(5)?;
        require(
            litlens <= LITLEN_SYMBOLS && distances <= DISTANCE_SYMBOLS,
            "too many symbols",
        )?;
        let mut precode = [0; PRECODE_SYMBOLS];
        for &symbol in &PRECODE_ORDER[..4 + bits.read(4)?] {
            precode[symbol] = bits.read(3)? as u8;
        }
        // A lone one-bit precode passes here, but no valid pair of codes can be spelt with it.
        let precode = Table::new(&precode, |symbol| Entry::new(Kind::Literal, symbol))?;

        let mut lengths = Vec::with_capacity(litlens + distances);
        while lengths.len() < litlens + distances {
            bits.refill()?;
            let entry = precode.decode(bits);
            require(entry.kind == Kind::Literal, "unassigned precode symbol")?;
            let length = match usize::from(entry.value) {
                0..REPEAT => entry.value as u8,
                REPEAT => *lengths
                    .last()
                    .ok_or(Error::Invalid("no code length to repeat"))?,
                _ => 0,
            };
            let span = precode_span(entry.value.into());
            lengths.resize(
                lengths.len() + span.base + bits.take(span.extra_bits),
                length,
            );
        }
        require(
            lengths.len() == litlens + distances,
            "code lengths overrun their count",
        )?;
        require(lengths[END_OF_BLOCK] > 0, "no end-of-block code")?;
        Self::new(&lengths[..litlens], &lengths[litlens..])
    }

    fn block(
        &self,
        bits: &mut Bits,
        window: &mut Window,
        out: &mut dyn Write,
    ) -> Result<(), Error> {
        loop {
            window.make_room(out)?;
            bits.refill()?;
            let entry = self.litlen.decode(bits);
            match entry.kind {
                Kind::Literal => window.push(entry.value as u8),
                Kind::Span => {
                    let length = usize::from(entry.value) + bits.take(entry.extra_bits.into());
                    let entry = self.distance.decode(bits);
                    require(entry.kind == Kind::Span, "invalid distance code")?;
                    let distance = usize::from(entry.value) + bits.take(entry.extra_bits.into());
                    window.repeat(length, distance)?;
                }
                kind => return require(kind == Kind::EndOfBlock, "invalid literal or length code"),
            }
        }
    }
}
