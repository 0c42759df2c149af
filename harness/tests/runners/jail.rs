//! What the jail refuses and allows. Every attempt is aimed at something that the test made.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

use crate::stage::{INFLATE_RUNNER, PUPPET, Stage, case, complaint, frames, run_case};

const NOBODY: u32 = 65534;

fn is_root() -> bool {
    // SAFETY: has no preconditions.
    unsafe { libc::geteuid() == 0 }
}

fn attempt(escape: &str) -> String {
    run_case("", &format!("escape {escape}"))
        .text("stderr")
        .to_owned()
}

/// EPERM comes from the filter; file permissions would give EACCES.
fn assert_denied(escapes: &[&str], target: impl std::fmt::Display) {
    for escape in escapes {
        assert_eq!(
            attempt(&format!("{escape} {target}")),
            libc::EPERM.to_string(),
            "{escape}"
        );
    }
}

fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    for _ in 0..1000 {
        match look() {
            Some(found) => return found,
            None => thread::sleep(Duration::from_millis(10)),
        }
    }
    panic!("it never happened");
}

fn stat(pid: u32, field: usize) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit(") ")
        .next()?
        .split(' ')
        .nth(field - 3)
        .map(String::from)
}

/// The child of `parent`, once it is running the puppet.
fn puppet_under(parent: &Child) -> u32 {
    let is_puppet = |pid: &u32| {
        fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| line.ends_with(b"30000\0"))
    };
    eventually(|| {
        let pids = fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        pids.filter(|&pid| stat(pid, 4) == Some(parent.id().to_string()))
            .find(is_puppet)
    })
}

fn sleeping_run(stage: &Stage) -> (Child, u32) {
    let mut runner = stage.inflate("--case-seconds 60", &case("sleep 30000", Value::Null, b""));
    let runner = runner
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let program = puppet_under(&runner);
    (runner, program)
}

#[test]
fn files_are_out_of_reach() {
    let stage = Stage::new();
    let file = stage.write("file", "text");
    let unjailed = Command::new(&*PUPPET)
        .args(["escape", "open"])
        .arg(&file)
        .output()
        .unwrap();
    assert_eq!(unjailed.stderr, b"allowed");
    assert_denied(
        &[
            "open", "stat", "access", "unlink", "memfd", "io_uring", "statx",
        ],
        file.display(),
    );
    assert_denied(&["create"], stage.0.join("new").display());
    assert!(file.exists() && !stage.0.join("new").exists());
}

#[test]
fn the_network_is_out_of_reach() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    assert_denied(&["connect"], listener.local_addr().unwrap().port());
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn no_other_program_can_start() {
    assert_denied(
        &["fork", "clone", "unshare", "execve", "execveat"],
        PUPPET.display(),
    );
    assert_eq!(attempt("clone3"), libc::ENOSYS.to_string());
}

#[test]
fn another_process_of_the_same_user_is_out_of_reach() {
    let stage = Stage::new();
    let (mut runner, victim) = sleeping_run(&stage);
    assert_denied(
        &[
            "kill",
            "tkill",
            "tgkill",
            "pidfd",
            "ptrace",
            "peek",
            "limit-other",
            "sigio",
        ],
        victim,
    );
    assert!(runner.try_wait().unwrap().is_none());
    runner.kill().unwrap();
    runner.wait().unwrap();
}

#[test]
fn the_program_cannot_loosen_its_bonds_or_fake_a_fault_of_the_host() {
    assert_denied(&["kill-self", "set-limit", "outlive", "close"], "");
}

#[test]
fn the_program_inherits_nothing() {
    let stage = Stage::new();
    let mut runner = stage.inflate("", &case("escape identity", Value::Null, b""));
    // SAFETY: dup2 is safe between fork and exec.
    unsafe { runner.pre_exec(|| (libc::dup2(0, 40), Ok(())).1) };
    let frames = frames(runner.output().unwrap());
    let identity = frames[0].text("stderr");
    assert!(
        identity.starts_with("open=[0, 1, 2] variables=0 dumps=false"),
        "{identity}"
    );
    if is_root() {
        assert!(
            identity.ends_with(&format!("ids={:?}", (NOBODY, NOBODY, NOBODY, NOBODY, 0))),
            "{identity}"
        );
    }
}

#[test]
fn honest_programs_work() {
    let frame = run_case("", "honest");
    assert_eq!(
        (&frame.header["code"], &frame.header["size"]),
        (&0.into(), &4.into()),
        "{frame:?}"
    );
}

#[test]
fn the_program_dies_with_the_runner() {
    let stage = Stage::new();
    let (mut runner, program) = sleeping_run(&stage);
    runner.kill().unwrap();
    runner.wait().unwrap();
    eventually(|| {
        stat(program, 3)
            .is_none_or(|state| state == "Z")
            .then_some(())
    });
}

#[test]
fn a_kill_from_outside_is_not_the_programs_fault() {
    let stage = Stage::new();
    let (runner, program) = sleeping_run(&stage);
    // SAFETY: the process is one that this test started.
    unsafe { libc::kill(program as i32, libc::SIGKILL) };
    assert!(complaint(runner.wait_with_output().unwrap()).contains("killed from outside"));
}

#[test]
fn nothing_runs_if_the_jail_cannot_be_set_up() {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET};
    let mut calls = vec![libc::SYS_prctl, libc::SYS_capset];
    if is_root() {
        calls.extend([
            libc::SYS_setgroups,
            libc::SYS_setresgid,
            libc::SYS_setresuid,
        ]);
    }
    for call in calls {
        let stage = Stage::new();
        let mut runner = stage.inflate("", &case("exit 0", Value::Null, b""));
        // Plays a host that refuses this one call.
        let mut code = [
            (BPF_LD | BPF_ABS, 0, 0),
            (BPF_JMP | BPF_JEQ, 1, call as u32),
            (BPF_RET, 0, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32),
            (BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
        ]
        .map(|(code, jf, k)| libc::sock_filter {
            code: code as u16,
            jt: 0,
            jf,
            k,
        });
        // SAFETY: prctl is safe between fork and exec, and `code` outlives the call.
        unsafe {
            runner.pre_exec(move || {
                let filter = libc::sock_fprog {
                    len: 4,
                    filter: code.as_mut_ptr(),
                };
                libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize);
                libc::prctl(
                    libc::PR_SET_SECCOMP,
                    libc::SECCOMP_MODE_FILTER as usize,
                    &filter,
                );
                Ok(())
            })
        };
        assert!(
            complaint(runner.output().unwrap()).contains("cannot set up the jail"),
            "{call}"
        );
    }
}

#[test]
fn a_program_that_cannot_start_in_the_jail_gets_advice() {
    let stage = Stage::new();
    stage.write("script", "#!/bin/sh\n");
    stage.write("unexecutable", fs::read(&*PUPPET).unwrap());
    for (program, advice) in [
        ("/bin/sh", "crt-static"),
        ("script", "not a 64-bit ELF"),
        ("absent", "cannot open absent"),
        ("unexecutable", "mode 755"),
    ] {
        let job = case("exit 0", Value::Null, b"");
        let output = stage
            .command(INFLATE_RUNNER, &format!("--program {program}"), &job)
            .output();
        assert!(complaint(output.unwrap()).contains(advice), "{program}");
    }
}

/// The jail allows no foreign process, so this looks at a tree that was made outside it.
#[test]
fn a_foreign_process_is_named_and_a_zombie_is_not() {
    let mut shell = Command::new("/bin/sh")
        .args(["-c", "\"$0\" sleep 30000; :"])
        .arg(&*PUPPET)
        .spawn()
        .unwrap();
    let child = puppet_under(&shell);
    let (shell_id, shell_file) = (shell.id(), fs::metadata("/bin/sh").unwrap());
    let path = fs::canonicalize(&*PUPPET).unwrap();
    assert_eq!(
        ::jail::foreign_processes(shell_id, &shell_file),
        [path.to_str().unwrap()]
    );
    let puppet_file = fs::metadata(path).unwrap();
    assert_eq!(::jail::foreign_processes(shell_id, &puppet_file).len(), 1);
    // SAFETY: the process is one that this test started.
    unsafe { libc::kill(child as i32, libc::SIGKILL) };
    eventually(|| stat(shell_id, 3).filter(|state| state == "Z"));
    assert!(::jail::foreign_processes(shell_id, &puppet_file).is_empty());
    shell.wait().unwrap();
}
