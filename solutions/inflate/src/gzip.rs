//! The gzip container (RFC 1952).

use std::io::{self, Write};

use crate::error::{Error, require};
use crate::inflate::Decoder;
use crate::{crc, deflate};

/// No flags, no time, best compression, unknown system.
const MINIMAL_HEADER: [u8; 10] = [0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 2, 255];

const FHCRC: u8 = 0x02;
const FEXTRA: u8 = 0x04;
const FNAME: u8 = 0x08;
const FCOMMENT: u8 = 0x10;
const RESERVED: u8 = 0xE0;

/// Compresses `data` into one member.
pub fn encode(data: &[u8]) -> Vec<u8> {
    let mut member = MINIMAL_HEADER.to_vec();
    member.extend(deflate::encode(data));
    member.extend(crc::gzip(0, data).to_le_bytes());
    member.extend((data.len() as u32).to_le_bytes());
    member
}

/// Decodes one or more members, which must fill `input` exactly.
pub fn decode(mut input: &[u8], out: &mut dyn Write) -> Result<(), Error> {
    let mut decoder = Decoder::new();
    loop {
        let mut checked = Checked {
            out,
            crc: 0,
            size: 0,
        };
        input = decoder.stream(skip_header(input)?, &mut checked)?;
        require(
            take(&mut input)? == checked.crc.to_le_bytes(),
            "wrong data CRC",
        )?;
        require(
            take(&mut input)? == checked.size.to_le_bytes(),
            "wrong data size",
        )?;
        if input.is_empty() {
            return Ok(());
        }
    }
}

fn skip_header(member: &[u8]) -> Result<&[u8], Error> {
    let mut rest = member;
    require(
        take::<2>(&mut rest)? == MINIMAL_HEADER[..2],
        "not a gzip member",
    )?;
    let [method, flags, ..] = take::<8>(&mut rest)?;
    require(method == MINIMAL_HEADER[2], "unknown compression method")?;
    require(flags & RESERVED == 0, "reserved header flag")?;
    if flags & FEXTRA != 0 {
        let size = usize::from(u16::from_le_bytes(take(&mut rest)?));
        rest = rest.get(size..).ok_or(Error::Truncated)?;
    }
    for text_field in [FNAME, FCOMMENT] {
        if flags & text_field != 0 {
            while take(&mut rest)? != [0] {}
        }
    }
    if flags & FHCRC != 0 {
        let crc = crc::gzip(0, &member[..member.len() - rest.len()]) as u16;
        require(take(&mut rest)? == crc.to_le_bytes(), "wrong header CRC")?;
    }
    Ok(rest)
}

fn take<const N: usize>(input: &mut &[u8]) -> Result<[u8; N], Error> {
    let (field, rest) = input.split_first_chunk().ok_or(Error::Truncated)?;
    *input = rest;
    Ok(*field)
}

/// Passes bytes on while computing what the trailer must say about them.
struct Checked<'a> {
    out: &'a mut dyn Write,
    crc: u32,
    size: u32,
}

impl Write for Checked<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write_all(bytes)?;
        self.crc = crc::gzip(self.crc, bytes);
        self.size = self.size.wrapping_add(bytes.len() as u32);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
