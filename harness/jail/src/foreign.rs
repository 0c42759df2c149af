//! Looks for processes that are not the program. The filter should make them impossible.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;

/// The executables in the tree of process `pid` that are not the file `program`.
///
/// A process whose executable cannot be read, such as a zombie, is not evidence of anything.
pub fn foreign_processes(pid: u32, program: &Metadata) -> Vec<String> {
    let identity = |file: &Metadata| (file.dev(), file.ino());
    let mut found = Vec::new();
    let mut pending = vec![pid];
    while let Some(pid) = pending.pop() {
        let exe = format!("/proc/{pid}/exe");
        if let Ok(file) = fs::metadata(&exe)
            && identity(&file) != identity(program)
            // For a moment during its exec, a new process still shows the runner.
            && fs::metadata("/proc/self/exe").is_ok_and(|me| identity(&me) != identity(&file))
            && let Ok(path) = fs::read_link(&exe)
        {
            found.push(path.to_string_lossy().chars().take(200).collect());
        }
        for task in fs::read_dir(format!("/proc/{pid}/task"))
            .into_iter()
            .flatten()
            .flatten()
        {
            let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
            pending.extend(children.split_whitespace().flat_map(str::parse::<u32>));
        }
    }
    found
}
