//! Opens the program once, and refuses one that could never start in the jail.

use std::ffi::CString;
use std::fs::{File, Metadata};
use std::os::unix::{ffi::OsStrExt, fs::FileExt};
use std::path::Path;

use anyhow::{Context, Result, bail};

pub(crate) struct Program {
    /// Executed by descriptor, so the jailed user needs no access to the folders above it.
    pub file: File,
    pub metadata: Metadata,
    pub name: CString,
}

impl Program {
    pub fn open(path: &Path) -> Result<Self> {
        let shown = path.display();
        let file = File::open(path).with_context(|| format!("cannot open {shown}"))?;
        match needs_loader(&file) {
            None => bail!("{shown} is not a 64-bit ELF executable"),
            Some(true) => bail!(
                "{shown} is dynamically linked, and the jail lets it open no library; build it \
                 with RUSTFLAGS='-C target-feature=+crt-static' cargo build --release"
            ),
            Some(false) => Ok(Self {
                metadata: file.metadata()?,
                name: CString::new(path.file_name().unwrap_or_default().as_bytes())?,
                file,
            }),
        }
    }
}

/// Whether the file has a `PT_INTERP` program header; `None` if it is not little-endian ELF64.
fn needs_loader(file: &File) -> Option<bool> {
    use libc::Elf64_Ehdr as Header;
    use std::mem::offset_of;
    let number = |at: usize, size: usize| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes[..size], at as u64).ok()?;
        Some(usize::from_le_bytes(bytes))
    };
    if number(0, 6)?.to_le_bytes() != *b"\x7fELF\x02\x01\0\0" {
        return None;
    }
    let table = number(offset_of!(Header, e_phoff), 8)?;
    for index in 0..number(offset_of!(Header, e_phnum), 2)? {
        let entry = table.checked_add(index * size_of::<libc::Elf64_Phdr>())?;
        if number(entry, 4)? == libc::PT_INTERP as usize {
            return Some(true);
        }
    }
    Some(false)
}
