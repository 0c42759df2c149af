"""With real cargo, and no sandbox. The workspace's end-to-end tests have every kind of crate."""

import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rustpolicy import Check, Layout, Policy, Sources, ToolError
from rustpolicy._evidence import judge_link_line
from rustpolicy._scan import scan

MANIFEST = b'[package]\nname = "app"\nedition = "2021"\n'


@pytest.fixture(scope="module")
def sysroot():
    return Path(
        subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    ).resolve()


def run(layout, main, policy=None):
    check = Check(
        policy or Policy("app"), layout, Sources({"Cargo.toml": MANIFEST, "src/main.rs": main})
    )
    for step in check:
        done = subprocess.run(["bash", "-c", step.script], input=step.stdin, capture_output=True)
        check.report(done.returncode, done.stdout, done.stderr)
    return check.outcome


def test_configuration_in_a_parent_folder_is_not_obeyed(tmp_path, sysroot):
    (tmp_path / ".cargo").mkdir()
    (tmp_path / ".cargo/config.toml").write_text('[build]\nrustc-wrapper = "/bin/false"\n')
    (tmp_path / "rust-toolchain.toml").write_text('[toolchain]\npath = "/nowhere"\n')
    outcome = run(Layout.under(tmp_path, sysroot), b'fn main() { print!("hi") }')
    assert subprocess.check_output([outcome.binary]) == b"hi"


def test_bans_are_the_environments_own(tmp_path, sysroot):
    layout = Layout.under(tmp_path, sysroot)
    for policy, rule in [
        (Policy("app", banned_crates=frozenset({"app"})), "banned_crate"),
        (Policy("app", banned_symbols=frozenset({"mall*c"})), "banned_symbol"),
    ]:
        assert [v.rule for v in run(layout, b"fn main() {}", policy).violations] == [rule]


def test_a_missing_toolchain_is_not_the_crates_fault(tmp_path):
    with pytest.raises(ToolError, match="cargo could not run"):
        run(Layout.under(tmp_path, "/nowhere"), b"fn main() {}")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('LC_ALL="C" "cc" "-static-pie" "/s/target/a.o" "/rust/lib/std.rlib" "-lc"', None),
        ('LC_ALL="C" "clang" "-static"', "runs `clang`"),
        ('"cc" "-pie"', "not static"),
        ('"cc" "-static" "-lcrypto"', "-lcrypto"),
        ('"cc" "-static" "/s/target/../../w/libx.a"', "libx.a"),
        ('"cc" "-static" "-L" "/w"', "`/w`"),
    ],
)
def test_link_lines(line, words):
    found = [v.detail for v in judge_link_line(Layout("/rust", "/s", "/w"), line)]
    assert [words in detail for detail in found] == ([True] if words else [])


# Each is whole tokens to rustc, and would open a literal or a comment for a careless reader.
TRICKY = [
    "'\"'", "b'\"'", "'\\''", "'\\\\'", "&'a", "'r#a", '"\\\\"', '"\\" unsafe"', '"/* unsafe"',
    'r"\\"', 'br#"" unsafe"#', 'r##""# unsafe"##', '"a"r"\\""', 'xr"\\" unsafe"', 'é\u0301r"\\""',
    '/* /* " */ unsafe */', '/*/ " */', '// " unsafe\n', "'/'", "r#unsafe", "unsafe_code", "1.0",
]  # fmt: skip


def test_the_tricky_tokens_are_what_rustc_takes_them_for(tmp_path, sysroot):
    rules = """macro_rules! m {
        (unsafe $($r:tt)*) => { 1 + m!($($r)*) }; ($t:tt $($r:tt)*) => { m!($($r)*) }; () => { 0 }
    }"""
    main = f'{rules} fn main() {{ print!("{{}}", m!({" unsafe ".join(TRICKY)})) }}'
    (tmp_path / "m.rs").write_text(main, encoding="utf-8")
    subprocess.run([sysroot / "bin/rustc", "--edition=2018", "m.rs"], cwd=tmp_path, check=True)
    assert int(subprocess.check_output([tmp_path / "m"])) == len(TRICKY) - 1


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(
    st.lists(st.sampled_from([*TRICKY, "unsafe"]), max_size=8),
    st.sampled_from([" ", "\r\n", "\u2028"]),
)
def test_unsafe_is_found_exactly_when_it_is_a_token(tokens, space):
    assert bool(scan({"a.rs": space.join(tokens).encode()})) == ("unsafe" in tokens)
