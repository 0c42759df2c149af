//! Looks for processes that are not the program. The filter should make them impossible.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use crate::usage::Meter;

/// A look reads every process's entry in /proc, since gVisor does not list a process's children.
const INTERVAL: Duration = Duration::from_millis(500);
const KEPT: usize = 20;

#[derive(Default)]
pub(crate) struct Lookout {
    looked: Option<Instant>,
    pub seen: BTreeSet<String>,
}

impl Lookout {
    /// Does nothing if the last look, at any process, was recent.
    pub fn look(&mut self, pid: u32, program: &Metadata) {
        if self.looked.is_none_or(|looked| looked.elapsed() > INTERVAL) {
            let room = KEPT - self.seen.len();
            self.seen
                .extend(foreign_processes(pid, program).into_iter().take(room));
            self.looked = Some(Instant::now());
        }
    }
}

/// The executables in the tree of process `pid` that are not the file `program`.
///
/// A process whose executable cannot be read, such as a zombie, is not evidence of anything.
pub fn foreign_processes(pid: u32, program: &Metadata) -> Vec<String> {
    let identity = |file: &Metadata| (file.dev(), file.ino());
    let with_parent = |entry: fs::DirEntry| {
        let pid: u32 = entry.file_name().to_str()?.parse().ok()?;
        Some((pid, Meter::new(pid as libc::pid_t).read().ok()?.parent))
    };
    let mut others: Vec<_> = fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(with_parent)
        .collect();
    let (mut found, mut pending) = (Vec::new(), vec![pid]);
    while let Some(pid) = pending.pop() {
        pending.extend(
            others
                .extract_if(.., |(_, parent)| *parent == pid)
                .map(|(child, _)| child),
        );
        let exe = format!("/proc/{pid}/exe");
        if let Ok(file) = fs::metadata(&exe)
            && identity(&file) != identity(program)
            // For a moment during its exec, a new process still shows the runner.
            && fs::metadata("/proc/self/exe").is_ok_and(|me| identity(&me) != identity(&file))
            && let Ok(path) = fs::read_link(&exe)
        {
            found.push(path.to_string_lossy().chars().take(200).collect());
        }
    }
    found
}
