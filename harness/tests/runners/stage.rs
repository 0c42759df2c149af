//! A scratch folder, the puppet, and a reader for the runners' frames.

use std::fs;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

pub const SLT_RUNNER: &str = env!("CARGO_BIN_EXE_slt-runner");
pub const INFLATE_RUNNER: &str = env!("CARGO_BIN_EXE_inflate-runner");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// Built here because it must be static, wherever and however `cargo test` was started.
pub static PUPPET: LazyLock<PathBuf> = LazyLock::new(|| {
    let built = Command::new(env!("CARGO"))
        .args([
            "rustc",
            "--quiet",
            "--package",
            "puppet",
            "--target-dir",
            SCRATCH,
        ])
        .args(["--", "-Ctarget-feature=+crt-static"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .status();
    assert!(built.unwrap().success());
    Path::new(SCRATCH).join("debug/puppet")
});

pub struct Stage(pub PathBuf);

impl Stage {
    pub fn new() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let name = format!(
            "stage-{}-{}",
            std::process::id(),
            NEXT.fetch_add(1, Ordering::Relaxed)
        );
        let folder = Path::new(SCRATCH).join(name);
        fs::create_dir_all(&folder).unwrap();
        Self(folder)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// A test file whose record `n` is at line `3n + 1`. "insert" makes a record a statement.
    pub fn script(&self, name: &str, requests: &[&str]) {
        let header = |request: &str| {
            if request.contains("insert") {
                "statement ok"
            } else {
                "query T"
            }
        };
        self.write(
            name,
            requests
                .iter()
                .map(|sql| format!("{}\n{sql}\n\n", header(sql)))
                .collect::<String>(),
        );
    }

    pub fn command(&self, program: &str, flags: &str, stdin: &[u8]) -> Command {
        let mut command = Command::new(program);
        command.args(flags.split_whitespace()).current_dir(&self.0);
        command.stdin(fs::File::open(self.write("stdin", stdin)).unwrap());
        command
    }

    /// `engine` is the name that the puppet runs under.
    pub fn slt(&self, engine: &str, flags: &str, stdin: &str) -> Output {
        if !self.0.join(engine).exists() {
            std::os::unix::fs::symlink(&*PUPPET, self.0.join(engine)).unwrap();
        }
        self.command(
            SLT_RUNNER,
            &format!("--engine {engine} {flags}"),
            stdin.as_bytes(),
        )
        .output()
        .unwrap()
    }

    pub fn inflate(&self, flags: &str, job: &[u8]) -> Command {
        let mut command = self.command(INFLATE_RUNNER, flags, job);
        command.arg("--program").arg(&*PUPPET);
        command
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

#[derive(Debug, PartialEq)]
pub struct Frame {
    pub header: Value,
    payload: String,
}

impl Frame {
    /// Each query as "outcome:bytes".
    pub fn queries(&self) -> Vec<String> {
        let mut rest = &*self.payload;
        let query = |query: &Value| {
            let bytes;
            (bytes, rest) = rest.split_at(query[2].as_u64().unwrap() as usize);
            format!("{}:{bytes}", query[1].as_str().unwrap())
        };
        let queries = self.header["queries"]
            .as_array()
            .unwrap()
            .iter()
            .map(query)
            .collect();
        assert_eq!(rest, "");
        queries
    }

    pub fn outcomes(&self) -> Vec<&str> {
        self.header["queries"]
            .as_array()
            .unwrap()
            .iter()
            .map(|query| query[1].as_str().unwrap())
            .collect()
    }

    pub fn text(&self, field: &str) -> &str {
        self.header[field].as_str().unwrap()
    }
}

/// The frames of a run that succeeded. The last is the end frame.
pub fn frames(output: Output) -> Vec<Frame> {
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success());
    let (mut rest, mut frames) = (&output.stdout[..], Vec::new());
    while !rest.is_empty() {
        let mut line = String::new();
        rest.read_line(&mut line).unwrap();
        let header: Value = serde_json::from_str(&line).unwrap();
        let payload = rest
            .split_off(..header["bytes"].as_u64().unwrap() as usize)
            .unwrap();
        frames.push(Frame {
            header,
            payload: String::from_utf8(payload.to_vec()).unwrap(),
        });
    }
    assert_eq!(frames.last().unwrap().header["kind"], "end");
    assert_eq!(frames.last().unwrap().header["foreign"], json!([]));
    frames
}

/// The one line of a run that failed.
pub fn complaint(output: Output) -> String {
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(
        (
            output.status.code(),
            stderr.lines().count(),
            output.stdout.len()
        ),
        (Some(1), 1, 0),
        "{stderr}"
    );
    stderr
}

/// The frame of a case in which the puppet does `request`, with `changes` to the usual header.
pub fn case(request: &str, changes: Value, payload: &[u8]) -> Vec<u8> {
    let mut header = json!({
        "id": request, "args": [request], "path": null, "decode": null,
        "output_limit": 1 << 24, "held_out": false, "bytes": payload.len(),
    });
    header
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().cloned().unwrap_or_default());
    [format!("{header}\n").as_bytes(), payload].concat()
}

pub fn run_job(flags: &str, job: &[u8]) -> Vec<Frame> {
    frames(Stage::new().inflate(flags, job).output().unwrap())
}

pub fn run_case(flags: &str, request: &str) -> Frame {
    run_job(flags, &case(request, Value::Null, b"")).remove(0)
}

/// The frame of one file of `requests`.
pub fn run_script(engine: &str, flags: &str, requests: &[&str]) -> Frame {
    let stage = Stage::new();
    stage.script("a.test", requests);
    frames(stage.slt(engine, &format!("--frames a.test {flags}"), "")).remove(0)
}
