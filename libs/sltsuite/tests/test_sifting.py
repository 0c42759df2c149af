"""What the builder keeps of a file, and what it leaves out."""

import apsw
import pytest

from sltparse import Query, parse_file
from sltsemantics import format_expected, render_rows, sort_table
from sltsuite import SqlSuite, build_corpus

SETUP = [
    "CREATE TABLE t(k INTEGER PRIMARY KEY, g INTEGER, v INTEGER, s TEXT COLLATE NOCASE)",
    "INSERT INTO t VALUES(1, 1, 5, 'a'), (2, 1, 6, 'A'), (3, 1, 5, 'b'), (4, 2, 9, 'c')",
    "CREATE INDEX i ON t(v)",
    "CREATE VIEW first AS SELECT k FROM t LIMIT 1",
    "CREATE TABLE f(x REAL, n INTEGER, m)",
    f"INSERT INTO f VALUES(1e16, {2**63 - 1}, 1), (1.0, -5, 1.0), (-1e16, 3, 1.0)",
    'CREATE TABLE "odd name"(json, "random")',
    "INSERT INTO \"odd name\" VALUES('PRAGMA', 'sqlite_master')",
]
ORDER, CHOICE = "its ORDER BY is missing", "its answer depends on the order"
QUERIES = [
    ("I nosort", "SELECT k FROM t", ORDER),
    ("I nosort", "SELECT g FROM t GROUP BY g", ORDER),
    ("I nosort", "SELECT k FROM t ORDER BY g", ORDER),
    ("I nosort", "SELECT k FROM (SELECT k FROM t ORDER BY k)", ORDER),
    ("T nosort", "SELECT s FROM t ORDER BY s", ORDER),
    ("I rowsort", "SELECT k FROM t LIMIT 2", ORDER),
    ("I rowsort", "SELECT k FROM t ORDER BY g LIMIT 1", ORDER),
    ("I rowsort", "SELECT v FROM t GROUP BY g", CHOICE),
    ("I rowsort", "SELECT v FROM t WHERE g = 1 GROUP BY g", CHOICE),
    ("T nosort", "SELECT group_concat(k) FROM t", CHOICE),
    ("I nosort", "SELECT (SELECT k FROM t)", CHOICE),
    ("I nosort", "SELECT 1 + ((SELECT k FROM t))", CHOICE),
    ("I nosort", "SELECT * FROM first", CHOICE),
    ("T rowsort", "SELECT DISTINCT s FROM t", CHOICE),
    ("T rowsort", "SELECT DISTINCT m FROM f", CHOICE),
    ("R nosort", "SELECT sum(x) FROM f", CHOICE),
    ("I nosort", "SELECT sum(n) FROM f", CHOICE),
    ("II rowsort", "SELECT k, row_number() OVER () FROM t", CHOICE),
    ("I nosort", "SELECT random() > 0", "uses a non-deterministic function"),
    ("I nosort", 'SELECT "random"() > 0', "uses a non-deterministic function"),
    ("I nosort", "SELECT length(CURRENT_TIMESTAMP)", "uses date and time"),
    ("I nosort", "SELECT JulianDay ('2000-01-01')", "uses date and time"),
    ("I nosort", "SELECT json_array_length('[1]')", "uses JSON"),
    ("I nosort", "SELECT '[1]' ->> 0", "uses JSON"),
    ("I nosort", "SELECT count(*) FROM sqlite_master", "uses SQLite's own tables"),
    ("I nosort", 'SELECT count(*) FROM "sqlite_master"', "uses SQLite's own tables"),
    ("I nosort", "/* x */ pragma user_version", "uses PRAGMA"),
    ("I nosort", "WITH c(n) AS (SELECT 1 UNION SELECT n FROM c) SELECT n FROM c", "uses recursive"),
    ("I nosort", "UPDATE t SET v = v WHERE k = 1 RETURNING k", "it is a query that writes"),
    ("I nosort", "SELECT k FROM t ORDER BY g, k DESC; -- the end", None),
    ("I nosort", "SELECT g FROM t ORDER BY g", None),
    ("I nosort", "SELECT g FROM t WHERE g = 1", None),
    ("I nosort", "SELECT k FROM t ORDER BY k LIMIT 2 OFFSET 1", None),
    ("I nosort", "SELECT k FROM t UNION SELECT v FROM t ORDER BY 1 DESC", None),
    ("IRI rowsort", "SELECT g, avg(v), sum(s) FROM t GROUP BY g", None),
    ("I nosort", "SELECT count(*) FROM t WHERE s = 'a'", None),
    ("I rowsort", "SELECT DISTINCT m FROM f", None),
    ("II rowsort", "SELECT k, sum(v) OVER (ORDER BY k ROWS 1 PRECEDING) FROM t", None),
    ("TT nosort", 'SELECT max(json), min("random") FROM "odd name"', None),
    ("T nosort", "SELECT 'ORDER BY random() -> it''s AUTOINCREMENT' -- VACUUM json(", None),
    ("TT nosort", "SELECT 'a' || char(9, 10, 13, 92), x'00ff'", None),
]
PROBE = "query I nosort\nSELECT 42\n----\n42\n\n"


def statements(*sqls):
    return "".join(f"statement ok\n{sql}\n\n" for sql in sqls)


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory, left_out, play):
    """Why each of QUERIES is left out of a file that expects exactly what SQLite returns."""
    connection = apsw.Connection(":memory:")
    connection.execute(";".join(SETUP))
    text, lines = statements(*SETUP), []
    for header, sql, _ in QUERIES:
        types, sort = header.split()
        table = sort_table(render_rows(connection.execute(sql).fetchall(), types), sort)
        lines.append(text.count("\n") + 1)
        text += f"query {header}\n{sql}\n----\n{format_expected(table)}\n\n"
    folder = tmp_path_factory.mktemp("fairness")
    (folder / "a.test").write_text(text)
    suite = SqlSuite(build_corpus(folder / "corpus", source=str(folder)))
    assert suite.trial().score(play(suite)).finished
    reasons = left_out(suite.corpus)
    return {q: reasons.get(("a.test", line)) for q, line in zip(QUERIES, lines, strict=True)}


def test_only_queries_that_any_correct_engine_passes_are_kept(verdicts):
    for (_, sql, expected), why in verdicts.items():
        assert (why and why[: len(expected or why)]) == expected, sql


def test_what_a_statement_stores_by_chance_is_not_graded(build, left_out):
    setup = statements(*SETUP[:2], "CREATE TABLE u AS SELECT k FROM t LIMIT 1")
    corpus = build(f"{setup}query I nosort\nSELECT k FROM u\n----\n1\n\n{PROBE}")
    assert left_out(corpus)["a.test", 10].startswith(CHOICE)


def test_statements_outside_core_sql_are_dropped_and_touch_no_file(build, left_out, tmp_path):
    dropped = [
        f"ATTACH '{tmp_path}/attached.db' AS other",
        f"VACUUM INTO '{tmp_path}/copy.db'",
        "SELECT 1; PRAGMA foreign_keys = ON",
        "SELECT * FROM pragma_database_list",
        "CREATE VIRTUAL TABLE v USING fts5(a)",
        "CREATE TABLE a(k INTEGER PRIMARY KEY AUTOINCREMENT)",
        "CREATE TABLE b(k, g AS (k + 1))",
        "CREATE TABLE c(k DEFAULT (random()))",
    ]
    kept = ["CREATE TABLE time(date)", "INSERT INTO time(date) VALUES('vacuum')"]
    kept += ["ALTER TABLE time RENAME TO clock", "CREATE TABLE d AS SELECT CAST(1 AS TEXT)"]
    reasons = left_out(build(statements(*dropped, *kept) + PROBE))
    assert list(reasons) == [("a.test", 3 * n + 1) for n in range(len(dropped))]
    assert all(why.startswith("uses ") for why in reasons.values())
    assert not list(tmp_path.glob("*.db"))


def test_runaway_queries_are_stopped(build, left_out):
    setup = statements("CREATE TABLE n(i)", f"INSERT INTO n VALUES{','.join(['(1000)'] * 200)}")
    queries = ["count(*) FROM n, n, n, n, n", "* FROM n a, n b, n c, n d", "zeroblob(1e9)"]
    text = "".join(f"query I nosort\nSELECT {sql}\n----\n1\n\n" for sql in queries)
    reasons = list(left_out(build(setup + text + PROBE)).values())
    assert reasons == ["it runs too long", "its result is too large", "its result is too large"]


def test_an_unsatisfiable_statement_leaves_no_trace(build, left_out, play):
    text = statements(
        "CREATE TABLE t(k UNIQUE)", "INSERT OR FAIL INTO t VALUES(1), (1)", "NONSENSE"
    )
    text += "statement error\nINSERT INTO t VALUES(2)\n\n"
    text += "statement error\nINSERT OR FAIL INTO t VALUES(3), (3)\n\n"
    text += "query I rowsort\nSELECT k FROM t\n----\n3\n\n"
    text += "query I rowsort\nSELECT k + 1 FROM t\n----\n5\n"
    suite = SqlSuite(build(text))
    assert [line for _, line in left_out(suite.corpus)] == [4, 7, 10, 21]
    assert len(suite.cases) == 1 and suite.trial().score(play(suite)).finished


def test_inputs_are_resolved_and_give_nothing_away(build):
    text = (
        "hash-threshold 1\n\nonlyif mssql\nhalt\n\n# the answer is 987\n"
        "skipif MySQL # why\nquery I rowsort label-987\nSELECT 900 +\n# 987\n87\n----\n987\n\n"
        "onlyif mysql\nquery I nosort\nSELECT 1 DIV 1\n----\n1\n\n"
        f"statement error no such table: 987\nDROP TABLE t\n\nonlyif sqlite\nhalt\n\n{PROBE}"
    )
    inputs = build(text).inputs
    assert (inputs / "train/a.test").read_text() == (
        "query I rowsort\nSELECT 900 +\n87\n----\n\nstatement error\nDROP TABLE t\n\n"
    )
    assert (inputs / "manifests/train_queries.tsv").read_text() == "a.test\t1\n"


def test_the_rust_dialect_is_read_and_none_of_it_runs(build, left_out, play, tmp_path):
    main = (
        f"include parts/*.part\n\nsystem ok\ntouch {tmp_path}/ran\n\ncontrol sortmode rowsort\n\n"
        "query ?? retry 2 backoff 1s\nSELECT * FROM t\n----\n1 0.5\n2 1.5\n\n"
        "query R\nSELECT max(x) FROM t\n----\n1.5\n\nquery error nothing\nSELECT nothing\n\n"
        "connection second\nstatement count 2\nDELETE FROM t\n"
    )
    part = statements(
        "CREATE TABLE t(k, x); -- a; comment\n"
        "CREATE TRIGGER r AFTER DELETE ON t BEGIN SELECT ';'; END;\n"
        "INSERT INTO t VALUES(2, 1.5), (1, 0.5);"
    )
    files = {
        "Main.SLT": main,
        "parts/setup.part": part,
        "loop.slt": "include loop.slt\n",
        "outside.slt": "include ../secret.part\n",
        "broken.test": f"{PROBE}quarry I\nSELECT 1\n",
    }
    (tmp_path / "secret.part").write_text(PROBE)
    suite = SqlSuite(build(files))
    records = list(parse_file(suite.corpus.inputs / "train/Main.SLT"))
    assert [r.types for r in records if isinstance(r, Query)] == ["TT", "T"] and len(records) == 6
    assert suite.trial().score(play(suite)).finished and not (tmp_path / "ran").exists()
    assert left_out(suite.corpus) == {
        ("Main.SLT", 3): "it is a shell command",
        ("Main.SLT", 23): "it needs a second connection",
        **{(name, 0): "it cannot be read" for name in ("loop.slt", "outside.slt", "broken.test")},
    }
    summary = "\n".join(suite.corpus.about["summary"])
    assert "broken.test:6: " in summary and "answers/left_out.tsv" in summary
    assert "nothing caps" in summary and str(tmp_path) not in summary


def test_answers_that_one_reply_passes_are_counted_together(build):
    shared = [("I", "2.5", "2"), ("R", "2.5", "2.500"), ("T", "2.5", "2.5"), ("I", "2", "2")]
    rare = [("I", "3", "3"), ("T", "'x'", "x")]
    text = "".join(f"query {t} nosort\nSELECT {sql}\n----\n{v}\n\n" for t, sql, v in shared + rare)
    assert [case.guessable for case in SqlSuite(build(text)).cases] == [True] * 4 + [False] * 2


def test_a_corpus_of_one_answer_can_still_be_won(build, play):
    suite = SqlSuite(build(PROBE * 10))
    assert suite.trial().score(play(suite)).finished
