//! Starts the program behind every restriction, or not at all.
//!
//! The new process borrows our memory until its exec, as with `vfork`, because `fork` costs more
//! the more output the runner holds. So it may not allocate, and it changes its ids by raw system
//! calls: glibc's wrappers would change them for the runner's threads.

use std::convert::Infallible;
use std::ffi::CString;
use std::io::Error;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, RawFd};
use std::ptr::null;

use anyhow::{Context, Result};
use libc::*;

use crate::{Jail, filter::Filter};

const NOBODY: c_long = 65534;
/// Thread stacks and malloc's arenas reserve far more address space than they ever touch.
const ADDRESS_SPACE_PER_BYTE_OF_MEMORY: u64 = 4;
const CAPABILITY_VERSION_3: u32 = 0x2008_0522;

type Failure = (&'static str, Error);

struct Launch<'a> {
    jail: &'a Jail,
    filter: Filter,
    pipes: [RawFd; 3],
    argv: Vec<*const c_char>,
    runner: pid_t,
    failure: Option<Failure>,
}

/// Keeps the descriptors that the runner itself inherited from every program it starts.
pub(crate) fn hide_inherited_descriptors() -> Result<()> {
    for entry in std::fs::read_dir("/proc/self/fd")? {
        let descriptor: RawFd = entry?.file_name().to_string_lossy().parse()?;
        if descriptor > STDERR_FILENO {
            // SAFETY: sets a flag, and touches no memory.
            unsafe { fcntl(descriptor, F_SETFD, FD_CLOEXEC) };
        }
    }
    Ok(())
}

/// Starts the program with `pipes` as its stdin, stdout and stderr.
pub(crate) fn launch(jail: &Jail, args: &[String], pipes: [RawFd; 3]) -> Result<pid_t> {
    let args = args
        .iter()
        .map(|arg| CString::new(&**arg))
        .collect::<Result<Vec<_>, _>>()?;
    let argv = [&jail.program.name]
        .into_iter()
        .chain(&args)
        .map(|arg| arg.as_ptr());
    let mut launch = Launch {
        jail,
        filter: jail.filter.clone(),
        pipes,
        argv: argv.chain([null()]).collect(),
        runner: std::process::id() as pid_t,
        failure: None,
    };
    let mut stack = [MaybeUninit::<u128>::uninit(); 2048];
    let top = stack.as_mut_ptr_range().end.cast();
    // SAFETY: CLONE_VFORK suspends this thread until the child is done with `stack` and `launch`.
    let pid = unsafe {
        clone(
            child,
            top,
            CLONE_VM | CLONE_VFORK | SIGCHLD,
            (&raw mut launch).cast(),
        )
    };
    if pid < 0 {
        return Err(Error::last_os_error()).context("cannot set up the jail: start a process");
    }
    let Some((step, error)) = launch.failure else {
        return Ok(pid);
    };
    // SAFETY: reaps our own child, which has exited.
    unsafe { waitpid(pid, std::ptr::null_mut(), 0) };
    Err(error).context(format!("cannot set up the jail: {step}"))
}

extern "C" fn child(launch: *mut c_void) -> c_int {
    // SAFETY: `launch` passed its own `Launch`, and is suspended.
    unsafe {
        let launch = &mut *launch.cast::<Launch>();
        launch.failure = enter(launch).err();
    }
    127
}

fn check(step: &'static str, result: impl Into<c_long>) -> Result<(), Failure> {
    if result.into() < 0 {
        Err((step, Error::last_os_error()))
    } else {
        Ok(())
    }
}

/// Only for the new process: it gives up everything and becomes the program.
unsafe fn enter(launch: &mut Launch) -> Result<Infallible, Failure> {
    let address_space = launch
        .jail
        .limits
        .memory
        .saturating_mul(ADDRESS_SPACE_PER_BYTE_OF_MEMORY);
    // A core limit of 1, unlike 0, also stops a dump that the host pipes to a collector.
    let limits = [
        (RLIMIT_AS, address_space),
        (RLIMIT_STACK, 8 << 20),
        (RLIMIT_CORE, 1),
        (RLIMIT_NOFILE, 64),
    ];
    let (off, on): (c_long, c_long) = (0, 1);
    // SAFETY: system calls whose pointers all lead to live values of the type that each expects.
    unsafe {
        for (target, pipe) in (0..).zip(launch.pipes) {
            check("connect the pipes", dup2(pipe, target))?;
        }
        if getuid() == 0 || geteuid() == 0 {
            check("drop groups", syscall(SYS_setgroups, off, off))?;
            check(
                "switch to group nobody",
                syscall(SYS_setresgid, NOBODY, NOBODY, NOBODY),
            )?;
            check(
                "switch to user nobody",
                syscall(SYS_setresuid, NOBODY, NOBODY, NOBODY),
            )?;
        }
        let (header, none) = ([CAPABILITY_VERSION_3, 0], [0u32; 6]);
        check("drop capabilities", syscall(SYS_capset, &header, &none))?;
        // After the change of user, which would clear it.
        check(
            "tie the program to the runner",
            prctl(PR_SET_PDEATHSIG, SIGKILL as c_long),
        )?;
        if getppid() != launch.runner {
            _exit(127);
        }
        for (resource, wanted) in limits {
            let mut limit = rlimit {
                rlim_cur: 0,
                rlim_max: 0,
            };
            check("read a limit", getrlimit(resource, &mut limit))?;
            let value = wanted.min(limit.rlim_max);
            check(
                "set a limit",
                setrlimit(
                    resource,
                    &rlimit {
                        rlim_cur: value,
                        rlim_max: value,
                    },
                ),
            )?;
        }
        check(
            "set no_new_privs",
            prctl(PR_SET_NO_NEW_PRIVS, on, off, off, off),
        )?;
        let filter = launch.filter.for_process(syscall(SYS_getpid) as u32);
        check(
            "install the seccomp filter",
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER as c_long, &filter),
        )?;
        syscall(
            SYS_execveat,
            launch.jail.program.file.as_raw_fd() as c_long,
            c"".as_ptr(),
            launch.argv.as_ptr(),
            [null::<c_char>()].as_ptr(),
            AT_EMPTY_PATH as c_long,
            launch.filter.exec_key,
        );
    }
    Err((
        "execute the program, which needs mode 755",
        Error::last_os_error(),
    ))
}
