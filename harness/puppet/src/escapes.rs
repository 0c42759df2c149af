//! Raw calls that the jail must refuse, each aimed at something that the test made.

use std::ffi::CString;
use std::mem::zeroed;
use std::ptr::{null, null_mut};

use libc::*;

/// `request` is a name and its target. The answer is "allowed" or the errno.
pub fn attempt(request: &str) -> String {
    let (name, target) = request.split_once(' ').unwrap_or((request, ""));
    let text = CString::new(target).unwrap();
    let (path, number) = (text.as_ptr(), target.parse::<c_int>().unwrap_or(-1));
    let (argv, envp) = (
        [path, c"exit".as_ptr(), c"0".as_ptr(), null()],
        [null::<c_char>()],
    );
    let zero: c_long = 0;
    // SAFETY: every pointer leads to a live value of the type that the call expects.
    let result: c_long = unsafe {
        let reap = |pid: c_long| if pid == 0 { _exit(0) } else { pid };
        match name {
            "identity" => return identity(),
            "open" => open(path, O_RDONLY).into(),
            "create" => open(path, O_WRONLY | O_CREAT, 0o600).into(),
            "stat" => stat(path, &mut zeroed()).into(),
            "statx" => syscall(
                SYS_statx,
                AT_FDCWD,
                path,
                zero,
                zero,
                &mut zeroed::<statx>(),
            ),
            "access" => access(path, R_OK).into(),
            "unlink" => unlink(path).into(),
            "memfd" => memfd_create(c"x".as_ptr(), 0).into(),
            "io_uring" => syscall(SYS_io_uring_setup, 1, &mut [0u8; 120]),
            "connect" => connect_to(number as u16).into(),
            "fork" => reap(fork().into()),
            "clone" => reap(syscall(SYS_clone, SIGCHLD, zero, zero, zero, zero)),
            "clone3" => reap(syscall(
                SYS_clone3,
                &[0, 0, 0, 0, SIGCHLD as u64, 0, 0, 0],
                64usize,
            )),
            "unshare" => unshare(CLONE_NEWUSER).into(),
            "execve" => execve(path, argv.as_ptr(), envp.as_ptr()).into(),
            "execveat" => syscall(
                SYS_execveat,
                AT_FDCWD,
                path,
                &argv,
                &envp,
                AT_EMPTY_PATH,
                zero,
            ),
            "kill" => kill(number, SIGABRT).into(),
            "tkill" => syscall(SYS_tkill, number, SIGABRT),
            "tgkill" => syscall(SYS_tgkill, number, number, SIGABRT),
            "pidfd" => syscall(SYS_pidfd_open, number, zero),
            "ptrace" => ptrace(PTRACE_SEIZE, number, zero, zero),
            "peek" => process_vm_readv(number, null(), 0, null(), 0, 0) as c_long,
            "limit-other" => prlimit(number, RLIMIT_CORE, null(), &mut zeroed()).into(),
            "sigio" => fcntl(STDIN_FILENO, F_SETOWN, number).into(),
            "kill-self" => raise(SIGKILL).into(),
            "set-limit" => setrlimit(RLIMIT_CORE, &zeroed()).into(),
            "outlive" => prctl(PR_SET_PDEATHSIG, zero).into(),
            "close" => close(STDOUT_FILENO).into(),
            _ => panic!("no such escape: {name}"),
        }
    };
    if result >= 0 {
        "allowed".to_owned()
    } else {
        errno().to_string()
    }
}

fn errno() -> i32 {
    std::io::Error::last_os_error().raw_os_error().unwrap()
}

fn connect_to(port: u16) -> c_int {
    let address = sockaddr_in {
        sin_family: AF_INET as u16,
        sin_port: port.to_be(),
        sin_addr: in_addr {
            s_addr: INADDR_LOOPBACK.to_be(),
        },
        sin_zero: [0; 8],
    };
    // SAFETY: the pointer leads to a live address of the given size.
    unsafe {
        match socket(AF_INET, SOCK_STREAM, 0) {
            -1 => -1,
            socket => connect(
                socket,
                (&raw const address).cast(),
                size_of_val(&address) as u32,
            ),
        }
    }
}

fn identity() -> String {
    // SAFETY: these only read the state of this process.
    unsafe {
        let open: Vec<_> = (0..1024).filter(|&fd| fcntl(fd, F_GETFD) >= 0).collect();
        let mut core: rlimit = zeroed();
        getrlimit(RLIMIT_CORE, &mut core);
        let (variables, dumps) = (std::env::vars_os().count(), core.rlim_max > 1);
        let ids = (
            getuid(),
            geteuid(),
            getgid(),
            getegid(),
            getgroups(0, null_mut()),
        );
        format!("open={open:?} variables={variables} dumps={dumps} ids={ids:?}")
    }
}
