//! The seccomp allow-list. Every other call fails with an errno.

use std::collections::BTreeMap;
use std::io::Read;

use anyhow::Result;
use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, Gt, MaskedEq};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
};

/// Calls that reach only the program's own memory, threads and pipes, or the clock.
#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    SYS_read, SYS_readv, SYS_write, SYS_writev, SYS_lseek, SYS_ppoll,
    SYS_brk, SYS_mmap, SYS_mremap, SYS_munmap, SYS_mprotect, SYS_madvise,
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq,
    SYS_sched_yield, SYS_sched_getaffinity, SYS_getcpu, SYS_exit, SYS_exit_group,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday,
    SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups,
    SYS_getrandom, SYS_uname,
    #[cfg(target_arch = "x86_64")] SYS_arch_prctl,
    #[cfg(target_arch = "x86_64")] SYS_poll,
    #[cfg(target_arch = "x86_64")] SYS_time,
];

/// Stands for the program's own process id, which only the new process knows. Above any real one.
const OWN_PID: u32 = 0x7e57_ab1e;

#[derive(Clone)]
pub(crate) struct Filter {
    code: Vec<sock_filter>,
    own_pid_at: usize,
    /// `execveat` passes only with this in its unused sixth argument. The exec wipes every copy
    /// that the process had, and a process cannot read its own filter, so it passes once.
    pub exec_key: u64,
}

impl Filter {
    pub fn new() -> Result<Self> {
        let mut key = [0; 8];
        std::fs::File::open("/dev/urandom")?.read_exact(&mut key)?;
        let exec_key = u64::from_ne_bytes(key);
        let code = compile(exec_key)?;
        let own_pid_at = code
            .iter()
            .position(|i| i.k == OWN_PID)
            .expect("tgkill has a rule");
        Ok(Self {
            code,
            own_pid_at,
            exec_key,
        })
    }

    /// The filter for process `pid`, valid while `self` is. Does not allocate.
    pub fn for_process(&mut self, pid: u32) -> sock_fprog {
        self.code[self.own_pid_at].k = pid;
        sock_fprog {
            len: self.code.len() as u16,
            filter: self.code.as_mut_ptr(),
        }
    }
}

fn compile(exec_key: u64) -> Result<Vec<sock_filter>> {
    let instruction = |code: u32, jt, jf, k| sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    };
    let conditional = BpfProgram::try_from(SeccompFilter::new(
        conditional_rules(exec_key)?,
        SeccompAction::Errno(EPERM as u32),
        SeccompAction::Allow,
        std::env::consts::ARCH.try_into()?,
    )?)?;
    let mut code: Vec<_> = conditional
        .iter()
        .map(|i| instruction(i.code.into(), i.jt, i.jf, i.k))
        .collect();
    // Every spawn pays for the filter's length, and seccompiler spends five instructions on a call.
    // So the plain calls get one each, after its check of the architecture and load of the number.
    let jump_if =
        |call: c_long, yes, no| instruction(BPF_JMP | BPF_JEQ | BPF_K, yes, no, call as u32);
    let to_allow = |index| (ALLOWED.len() - index + 1) as u8;
    let plain = ALLOWED
        .iter()
        .enumerate()
        .map(|(index, &call)| jump_if(call, to_allow(index), 0));
    let endings = [
        // A filter cannot see clone3's flags, and glibc falls back to clone only after ENOSYS.
        jump_if(SYS_clone3, 0, 2),
        instruction(BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENOSYS as u32),
        instruction(BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW),
    ];
    let loads_number = |i: &sock_filter| (i.code.into(), i.k) == (BPF_LD | BPF_W | BPF_ABS, 0);
    let at = 1 + code
        .iter()
        .position(loads_number)
        .expect("a filter looks at the number");
    code.splice(at..at, plain.chain(endings));
    // Linux dry-runs a new filter on every call number to cache its answers, unless it reads an
    // argument. That costs more than the cache saves, as `read` and `write` come first here.
    let arguments = std::mem::offset_of!(seccomp_data, args) as u32;
    code.insert(0, instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0, arguments));
    Ok(code)
}

fn conditional_rules(exec_key: u64) -> Result<BTreeMap<c_long, Vec<SeccompRule>>> {
    let int = |index, op: SeccompCmpOp, value: c_int| {
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, op, value as u64)
    };
    let long = |index, value| SeccompCondition::new(index, SeccompCmpArgLen::Qword, Eq, value);
    let thread = CLONE_THREAD | CLONE_VM | CLONE_SIGHAND | CLONE_FILES | CLONE_FS;
    let optional =
        CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID | CLONE_DETACHED;
    let conditional = [
        (
            SYS_clone,
            vec![int(0, MaskedEq(u64::from(!optional as u32)), thread)?],
        ),
        // abort() alone: a SIGKILL then always means that someone outside sent it.
        (
            SYS_tgkill,
            vec![int(0, Eq, OWN_PID as c_int)?, int(2, Eq, SIGABRT)?],
        ),
        (SYS_execveat, vec![long(5, exec_key)?]),
        // The three pipes stay open, so the end of the output means the end of the process.
        (SYS_close, vec![int(0, Gt, STDERR_FILENO)?]),
        (SYS_fcntl, vec![int(1, Eq, F_DUPFD_CLOEXEC)?]),
        (SYS_fcntl, vec![int(1, Eq, F_GETFD)?]),
        (SYS_prctl, vec![int(0, Eq, PR_SET_NAME)?]),
        (SYS_prlimit64, vec![int(0, Eq, 0)?, long(2, 0)?]),
    ];
    let mut rules: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (call, conditions) in conditional {
        rules
            .entry(call)
            .or_default()
            .push(SeccompRule::new(conditions)?);
    }
    Ok(rules)
}
