//! What a process is using, as /proc tells it.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

pub(crate) struct Usage {
    /// Of all threads, past and present.
    pub cpu: Duration,
    pub resident: u64,
    pub threads: u64,
    pub parent: u32,
    /// Of the first thread only.
    asleep: bool,
}

/// Without the /proc of our own process namespace, no limit could be enforced.
pub(crate) fn require_proc() -> Result<()> {
    let me = fs::read_link("/proc/self").context("/proc is not mounted")?;
    ensure!(
        me.as_os_str() == &*std::process::id().to_string(),
        "/proc shows another namespace"
    );
    // SAFETY: installs no handler. If SIGCHLD came to us ignored, exit statuses would be lost.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    Ok(())
}

pub(crate) struct Meter {
    pid: libc::pid_t,
    /// Opened on first use: most processes end before anyone looks.
    stat: Option<File>,
}

impl Meter {
    pub fn new(pid: libc::pid_t) -> Self {
        Self { pid, stat: None }
    }

    pub fn read(&mut self) -> Result<Usage> {
        let stat = match &self.stat {
            Some(stat) => stat,
            None => self
                .stat
                .insert(File::open(format!("/proc/{}/stat", self.pid))?),
        };
        read_stat(stat).context("cannot measure the program")
    }

    /// Whether no thread wants a processor. One that is starved of it is runnable, not asleep.
    pub fn is_asleep(&self, usage: &Usage) -> bool {
        let sleeps = |task: io::Result<fs::DirEntry>| {
            io::Result::Ok(read_stat(&File::open(task?.path().join("stat"))?)?.asleep)
        };
        // A thread that ends while we look is a sign of life.
        let all_sleep = |mut tasks: fs::ReadDir| tasks.all(|task| sleeps(task).unwrap_or(false));
        usage.asleep
            && (usage.threads == 1
                || fs::read_dir(format!("/proc/{}/task", self.pid)).is_ok_and(all_sleep))
    }
}

fn read_stat(file: &File) -> io::Result<Usage> {
    let mut buffer = [0; 1024];
    let size = file.read_at(&mut buffer, 0)?;
    parse_stat(&buffer[..size]).ok_or(io::ErrorKind::InvalidData.into())
}

fn parse_stat(stat: &[u8]) -> Option<Usage> {
    // Field 2 is a name that the program chooses, so count from its closing bracket.
    let rest = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
    let fields: Vec<_> = rest.split_ascii_whitespace().take(22).collect();
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    // SAFETY: sysconf has no preconditions.
    let (hertz, page) = unsafe {
        (
            libc::sysconf(libc::_SC_CLK_TCK),
            libc::sysconf(libc::_SC_PAGESIZE),
        )
    };
    Some(Usage {
        cpu: Duration::from_secs(field(14)? + field(15)?) / hertz as u32,
        threads: field(20)?,
        parent: field(4)? as u32,
        resident: field(24)? * page as u64,
        asleep: *fields.first()? == "S",
    })
}
