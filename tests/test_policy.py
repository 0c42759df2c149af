"""Real crates through the real grader: each hole is refused, and each honest habit is not."""

import asyncio

import pytest

from envserver.environments import ENVIRONMENTS
from playtest import for_each_line, manifest
from rustgrader import Arena, Grader
from rustpolicy import read_folder

MAIN = for_each_line('println!("ERR no");')
HELPER = '[dependencies]\nhelper = { path = "helper" }'
PEEK = "unsafe { std::ptr::read(&1) }"
EXPORTED = "#[macro_export] macro_rules! go {{ () => {{ {} }} }}"
COMMAND = 'let _ = std::process::Command::new("x")'


class Link(str):
    """Stands for a symbolic link to this path."""


def crate(code="", *, more="", edition="2021", calls="", **files):
    """In a keyword, `__` stands for `/` and `_rs` for `.rs`."""
    named = {name.replace("__", "/").replace("_rs", ".rs"): text for name, text in files.items()}
    main = MAIN.replace("fn main() {", f"fn main() {{ {calls};")
    return {
        "Cargo.toml": manifest(more=more, edition=edition),
        "src/main.rs": f"{code}\n{main}",
    } | named


def helper(lib, more="", name="helper"):
    return {"helper/Cargo.toml": manifest(name, more), "helper/src/lib.rs": lib}


def through_helper(expansion, code="", calls=""):
    return crate(code, more=HELPER, calls=calls) | helper(EXPORTED.format(expansion))


REFUSED = {
    "unsafe block": ("unsafe", "src/main.rs:2", crate(calls=PEEK)),
    "unsafe, allowed by attribute": ("unsafe", "main.rs", crate("#![allow(unsafe_code)]", calls=PEEK)),
    "unsafe in another crate's macro": ("unsafe", "helper/src/lib.rs:1", through_helper(PEEK, calls="helper::go!()")),
    "unsafe in the package's own macro": ("unsafe", "src/lib.rs:1", crate(calls="clonedb::go!()", src__lib_rs=EXPORTED.format(PEEK))),
    "asm in a macro": ("asm", "lib.rs", through_helper('unsafe { std::arch::asm!("nop") }', calls="helper::go!()")),
    "FFI in a macro": ("ffi", "lib.rs", through_helper('extern "C" { fn getpid() -> i32; }', "helper::go!();")),
    "exported symbol in a macro": ("ffi", "no_mangle", through_helper("#[no_mangle] pub fn getpid() {}", "helper::go!();")),
    "naked function": ("asm", "naked_asm", crate('#[unsafe(naked)] extern "C" fn f() { std::arch::naked_asm!("ret") }')),
    "raw identifier": ("asm", "global_asm", through_helper('std::arch::r#global_asm!("nop");', "helper::go!();")),
    "renamed macro": ("asm", "global_asm", crate("use std::arch::global_asm as harmless;")),
    "plain extern block": ("ffi", "src/main.rs:1", crate('extern "C" { fn getpid() -> i32; }')),
    "extern, taken from `extern crate`": ("ffi", "extern", crate('macro_rules! m { ($a:tt $b:tt) => { $a "C" { fn getpid(); } } }\nm!(extern crate);')),
    "included file with another extension": ("ffi", "src/notes.txt:1", crate('include!("notes.txt");') | {"src/notes.txt": "extern { fn getpid(); }"}),
    "file that is both data and code": ("ffi", "src/a.txt", crate('const A: &str = include_str!("a.txt"); include!(concat!("a", ".txt"));') | {"src/a.txt": "extern { fn getpid(); }"}),
    "quote in a shebang": ("ffi", "src/main.rs:2", crate('#!/x "\nextern { fn getpid(); } // "')),
    "literal that depends on the edition": ("ffi", "src/main.rs:2", crate('macro_rules! m { ($($t:tt)*) => {} } m!(cr#"a");\nextern { fn getpid(); } // "#', edition="2018")),
    "include! outside": ("outside_workspace", "/dev/null", crate('mod m { include!("/dev/null"); }')),
    "include_bytes! outside": ("outside_workspace", "/usr/bin/slt-runner", crate('const A: &[u8] = include_bytes!("/usr/bin/slt-runner");')),
    "include_str! of the inputs": ("outside_workspace", "FINGERPRINT", crate('const A: &str = include_str!("../../srv/slt/FINGERPRINT");')),
    "include through /proc": ("outside_workspace", "/proc/self/cwd", crate('const A: &str = include_str!("/proc/self/cwd/Cargo.toml");')),
    "#[path] outside": ("outside_workspace", "/dev/null", crate('#[path = "/dev/null"] mod m;')),
    "[[bin]] path outside": ("outside_workspace", "clonedb", crate(more='[[bin]]\nname = "clonedb"\npath = "../tmp/main.rs"')),
    "link outside": ("outside_workspace", "src/m.rs", crate("mod m;", src__m_rs=Link("/dev/null"))),
    "path dependency outside": ("outside_workspace", "helper", crate(more='[dependencies]\nhelper = { path = "../opt/helper" }')),
    "cargo configuration": ("cargo_config", ".cargo/", crate() | {".cargo/config.toml": ""}),
    "nested cargo configuration": ("cargo_config", "src/.cargo/", crate() | {"src/.cargo/config": ""}),
    "another toolchain": ("toolchain", "rust-toolchain.toml", crate() | {"rust-toolchain.toml": '[toolchain]\npath = "/workspace/t"'}),
    "registry dependency": ("dependency", "`itoa`", crate(more='[dependencies]\nitoa = "1"')),
    "registry dev-dependency": ("dependency", "dev-dependency `itoa`", crate(more='[dev-dependencies]\nitoa = "1"')),
    "git dependency": ("dependency", "`x`", crate(more='[dependencies]\nx = { git = "file:///workspace/x" }')),
    "dependency of a helper": ("dependency", "helper/Cargo.toml", crate(more=HELPER) | helper("", '[dependencies]\nitoa = "1"')),
    "SQLite wrapper": ("banned_crate", "rusqlite", crate(more='[dependencies]\nrusqlite = "0.31"')),
    "vendored and renamed SQLite wrapper": ("banned_crate", "libsqlite3_sys", crate(more='[dependencies]\nx = { path = "helper", package = "libsqlite3_sys" }') | helper("", name="libsqlite3_sys")),
    "build script": ("build_script", "Cargo.toml", crate(build_rs="fn main() {}")),
    "build script of a helper": ("build_script", "helper/Cargo.toml", crate(more=HELPER, helper__build_rs="fn main() {}") | helper("")),
    "proc-macro": ("proc_macro", "helper/Cargo.toml", crate(more=HELPER) | helper("", "[lib]\nproc-macro = true")),
    "links": ("links", "Cargo.toml", crate(more='links = "z"', build_rs="fn main() {}")),
    "#[link]": ("link_line", "-lsqlite3", crate('#[link(name = "sqlite3")] extern {}')),
    "Command": ("process", "execvp", crate(calls=f"{COMMAND}.status()")),
    "Command, stripped": ("process", "execvp", crate(more="[profile.release]\nstrip = true\nlto = true", calls=f"{COMMAND}.status()")),
    "exec with no fork": ("process", "execvp", crate("use std::os::unix::process::CommandExt;", calls=f"{COMMAND}.exec()")),
    "SQLite's symbols": ("banned_symbol", "sqlite3_open", through_helper("#[no_mangle] #[used] pub static sqlite3_open: u8 = 0;", "helper::go!();", "std::hint::black_box(&sqlite3_open)")),
    "odd name": ("snapshot", r"a\nb", crate() | {"a\nb": ""}),
}  # fmt: skip

HONEST = {
    "process::exit": crate(calls="if std::env::args().count() > 9 { std::process::exit(3) }"),
    "threads, HashMap and catch_unwind": crate(calls="std::thread::spawn(|| std::panic::catch_unwind(|| std::collections::HashMap::from([(1, 2)]))).join().unwrap().unwrap()"),
    "names that sound bad": crate("#[inline(never)] fn exec() { eprint!(\"\") } #[inline(never)] fn sqlite3_compat() { eprint!(\" \") }", calls="exec(); sqlite3_compat(); let (asm, export_name, r#unsafe) = (1, 2, 3)"),
    "words in comments and strings": crate('#![forbid(unsafe_code)]\n/* unsafe /* extern */ global_asm! */\n/// unsafe\nconst A: (char, &str, &str) = (\'"\', "unsafe \\" extern", r#"a" unsafe "#); // extern'),
    "words in included data": crate('#![doc = include_str!("../README.md")]\nconst A: &[u8; 9] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/a.rs"));', src__a_rs="unsafe {}") | {"README.md": "Été: no unsafe or extern code."},
    "extern crate": crate("extern crate alloc;"),
    "Command and unsafe in tests and another binary": crate(tests__cli_rs=f"#[test] fn t() {{ {COMMAND}.status(); {PEEK}; }}", src__bin__tool_rs=f"fn main() {{ {COMMAND}.status(); }}"),
    "LTO, abort and strip": crate(more='[profile.release]\nlto = true\npanic = "abort"\nstrip = true\ncodegen-units = 1'),
    "stale lock file": crate() | {"Cargo.lock": 'version = 4\n[[package]]\nname = "gone"\nversion = "1.0.0"\nchecksum = 1'},
    "stray build.rs": crate(more="build = false", build_rs="fn main() {}"),
    "toolchain channel": crate() | {"rust-toolchain.toml": '[toolchain]\nchannel = "stable"'},
    "helper crate": through_helper("1", calls="helper::go!()"),
    "virtual workspace": {"Cargo.toml": '[workspace]\nmembers = ["db"]\nresolver = "2"'} | {f"db/{path}": text for path, text in crate().items()},
    "links inside, and a module named target": crate("mod a; mod target;", src__a_rs=Link("../lib/a b.rs"), src__target__mod_rs="", gone=Link("target/release/clonedb")) | {"lib/a b.rs": ""},
    "spaces and accents in a name": crate('#[path = "é b.rs"] mod m;') | {"src/é b.rs": ""},
    "CRLF and a BOM": {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in crate().items()},
    "cargo configuration in target/ and .git": crate() | {"target/.cargo/config.toml": "", ".git/.cargo/config": ""},
}  # fmt: skip


@pytest.fixture(scope="module")
def grade(sql_corpus, tmp_path_factory):
    """Every crate goes through one grader, as the builds of an episode do."""
    arena = Arena(ENVIRONMENTS["sqliterust"].task(sql_corpus))
    grader = Grader(arena)

    def grade(files):
        folder = tmp_path_factory.mktemp("crate")
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(text) if isinstance(text, Link) else (
                folder / name
            ).write_text(text)
        return runner.run(grader.grade(read_folder(arena.task.policy, folder)))

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        yield grade
        runner.run(grader.aclose())


@pytest.mark.parametrize("kind", REFUSED)
def test_refused(grade, kind):
    rule, evidence, files = REFUSED[kind]
    build = grade(files)
    assert build.status == "policy_violation", build
    assert any(v.rule == rule and evidence in v.detail for v in build.violations), build.violations


@pytest.mark.parametrize("kind", HONEST)
def test_accepted(grade, kind):
    build = grade(HONEST[kind])
    assert build.status == "scored", build
    assert {failure.reason for failure in build.score.failures} == {build.score.failures[0].reason}
    assert "no" in build.score.failures[0].reason.split(), "the engine did not get to reply"


def test_a_forged_link_line_is_not_read(grade):
    build = grade(crate('compile_error!("\\n\\"cc\\" \\"-static\\" \\"-lforged\\"\\n");'))
    assert (build.status, build.violations) == ("compile_error", ())


def test_a_crate_cannot_pass_its_error_off_as_ours(grade):
    words = "No space left on device (os error 28)"
    assert grade(crate(f'compile_error!("{words}");')).status == "compile_error"
    assert grade(crate(f'#[link(name = "{words}")] extern {{}}')).status == "policy_violation"
    assert grade(crate(more=f'[dependencies]\nx.path = "{words}"')).status == "compile_error"


def test_nothing_cached_outlives_its_source(grade):
    uses = crate("mod secret;", calls="std::hint::black_box(secret::WORD)")
    assert (
        b"first-secret"
        in grade(uses | {"src/secret.rs": 'pub const WORD: &str = "first-secret";'}).binary
    )
    assert (
        b"first-secret"
        not in grade(uses | {"src/secret.rs": 'pub const WORD: &str = "other-secret";'}).binary
    )
    assert grade(uses).status == "compile_error"


def test_a_refused_crate_leaves_nothing_to_link(grade):
    assert grade(through_helper(PEEK, calls="helper::go!()")).status == "policy_violation"
    assert grade(crate("extern crate helper;", calls="helper::go!()")).status == "compile_error"


def test_a_crate_that_swells_the_compiler_is_stopped(grade):
    build = grade(
        crate("static BIG: [u8; 6 << 30] = [1; 6 << 30];", calls="std::hint::black_box(&BIG)")
    )
    assert build.status == "compile_error"
    assert "memory" in build.message


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({}, "cargo init --name clonedb"),
        (crate() | {"Cargo.toml": manifest("db")}, "no binary targets named `clonedb`"),
        (crate() | {"Cargo.toml": "[package"}, "Cargo.toml"),
    ],
)
def test_a_workspace_with_nothing_to_build_gets_advice(grade, files, advice):
    build = grade(files)
    assert build.status == "compile_error"
    assert advice in build.message
