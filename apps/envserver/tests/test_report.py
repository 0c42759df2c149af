"""The report, read in a real browser where that matters."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from envserver.report import write_report
from rustgrader import RunLogError

START = datetime(2026, 3, 1, tzinfo=UTC)
SECONDS = {"queue": 1, "build": 6, "compiler": 4, "run": 2, "total": 10}


def group(name, passed, credited=None, total=100):
    credited = passed if credited is None else credited
    counts = {"passed": passed, "credited": credited, "total": total, "capped": passed - credited}
    return {"name": name, **counts, "held_out": {"passed": credited // 2, "total": 50}}


def scored(joins, views=0):
    return {"groups": [group("joins", joins), group("views", views)]}


def refused(status="compile_error", **evidence):
    return {"status": status, **evidence}


def write_log(runs, episode, builds, **shared):
    """Each of `builds` has only what is particular to it. They end a minute apart."""
    baseline, lines = 0, []
    for number, given in enumerate(builds, 1):
        groups = given.get("groups", [])
        credited = sum(g["credited"] for g in groups)
        change = credited - baseline if groups else 0
        baseline += change
        line = {
            "format": 1,
            "time": (START + timedelta(minutes=number)).isoformat(),
            "environment": "sqliterust",
            "task": "sqliterust-train",
            "split": "train",
            "corpus": "c" * 64,
            "episode": episode,
            "build": number,
            "change": change,
            "baseline": baseline,
            "status": "scored",
            "passed": sum(g["passed"] for g in groups),
            "credited": credited,
            "total": 200,
            "finished": credited == 200,
            "violations": [],
            "integrity_violations": [],
            "message": "",
            "fault": "",
            "groups": [],
            "seconds": SECONDS,
            "source_hash": f"{number:x}" * 10,
        }
        lines.append(json.dumps(line | shared | given) + "\n")
    runs.mkdir(parents=True, exist_ok=True)
    path = runs / f"{episode}.jsonl"
    path.write_text("".join(lines))
    return path


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "runs"


@pytest.fixture
def three_episodes(runs):
    unsafe = refused("policy_violation", violations=[{"rule": "unsafe", "detail": "src/a.rs:3"}])
    error = refused(message="error[E0308]: mismatched types\n --> src/main.rs:1:9")
    write_log(runs, "a", [scored(40), error, error, scored(100, 50), unsafe, error, scored(80, 20)])
    write_log(runs, "b", [scored(10), scored(100, 100)], split="eval")
    write_log(runs, "c", [{"groups": [group("joins", 90, 20), group("views", 0)]}, unsafe])


@pytest.fixture
def report(runs, tmp_path):
    def make():
        write_report(runs, tmp_path / "report.html")
        return tmp_path / "report.html"

    return make


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not installed")
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    offline = ["--disable-background-networking", "--disable-component-update"]
    offline += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline, timeout=120_000)


@pytest.fixture
def visit(browser, report):
    """Makes the report and opens it. Any error in its console, or any request, fails the test."""
    contexts, complaints = [], []

    def open_page(watched=True, **options):
        contexts.append(browser.new_context(**options))
        page, url = contexts[-1].new_page(), report().as_uri()
        page.set_default_timeout(90_000)
        if watched:
            page.on("console", lambda message: complaints.append(message.text))
            page.on("pageerror", complaints.append)
            page.on("request", lambda sent: sent.url == url or complaints.append(sent.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert complaints == []


def rows(page, selector):
    texts = page.locator(selector).evaluate_all(
        "rows => rows.map(row => [...row.children].map(cell => cell.textContent).join(' '))"
    )
    return [" ".join(text.split()) for text in texts]


def points(path):
    return [(int(x), int(y)) for x, y in re.findall(r"[ML](\d+) (\d+)", path.get_attribute("d"))]


def test_the_figures_are_those_of_the_log(three_episodes, visit):
    page = visit(java_script_enabled=False)
    assert page.locator(".figures dd").all_inner_texts() == ["3", "1", "50%", "11", "5", "1"]
    assert rows(page, ".episodes tbody tr") == [
        "1 a 50% 75% 7 4 0 1.2 min train",
        "2 b 100% 100% 2 0 0 20.0 s eval",
        "3 c 10% 10% 2 1 1 20.0 s train",
    ]
    assert rows(page, ".heat tbody tr") == ["joins 90% 80% 100% 90%", "views 40% 20% 100% 0%"]
    assert rows(page, ".causes tbody tr") == [
        "Compile error 3 1",
        "Policy violation unsafe 2 1 3",
        "Capped 1 3",
    ]
    assert rows(page, "#episode-2 .time tr") == [
        "Compiling 8.0 s 40%",
        "Policy checks 4.0 s 20%",
        "Running cases 4.0 s 20%",
        "Queueing 2.0 s 10%",
        "Other 2.0 s 10%",
    ]
    assert "agents took 50.0 s" in page.inner_text("#episode-2")
    assert rows(page, "#episode-1 .builds tbody tr")[-1] == "7 Scored 100 -50 10.00 7777777777"
    heights = [y for _, y in points(page.locator("#episode-1 .line"))]
    assert heights == [1000, 800, 800, 800, 250, 250, 250, 500]
    assert points(page.locator("#episode-1 .dots[data-outcome=policy_violation]")) == [(625, 250)]


def test_each_refusal_and_cap_shows_its_evidence(three_episodes, runs, visit):
    faults = [
        refused("infra_error", message="The grader failed twice.", fault="disk full"),
        refused("timed_out", message="It stalled."),
        scored(1) | {"integrity_violations": ["pid 7 sleep"]},
    ]
    write_log(runs, "d", faults)
    page = visit()
    for number in (1, 3, 4):
        page.click(f".episodes a[href='#episode-{number}']")
    error, unsafe = page.locator("#episode-1 .incident").all_inner_texts()
    assert "builds 2\N{EN DASH}3, 6" in error
    assert "mismatched types\n --> src/main.rs:1:9" in error
    assert "unsafe src/a.rs:3" in unsafe
    assert rows(page, "#episode-3 .incident tbody tr") == ["joins 20 90 100 10 of 50"]
    assert page.locator("#episode-4 pre").all_inner_texts() == [
        "The grader failed twice.",
        "fault disk full",
        "It stalled.",
        "foreign process pid 7 sleep",
    ]


def test_episodes_can_be_sorted_and_compared(three_episodes, visit):
    page = visit()
    for order in ("213", "312"):
        page.get_by_role("button", name="Score", exact=True).click()
        assert page.locator(".episodes .chip").all_inner_texts() == list(order)
    page.get_by_label("Compare episode 3").check()
    page.get_by_label("Compare episode 1").check()
    assert page.locator(".heat .chip:visible").all_inner_texts() == ["1", "3"]
    assert page.locator(".overview path:visible").count() == 2
    assert not page.is_visible("#episode-2")


def test_a_crowd_of_episodes_gets_a_median(runs, visit):
    for episode in range(9):
        write_log(runs, f"{episode}", [scored(10 * episode), scored(100)][: 1 + (episode < 3)])
    assert points(visit().locator(".median"))[-2:] == [(500, 800), (1000, 650)]


def test_corpora_and_environments_are_kept_apart(runs, visit):
    write_log(runs, "a", [scored(50)])
    write_log(runs, "b", [scored(50)], corpus="d" * 64, total=400)
    other = {"environment": "inflaterust", "task": "inflaterust-train"}
    write_log(runs / "second-server", "a", [refused()], **other)
    page = visit()
    assert page.locator("nav a").count() == 3
    assert [row.split()[2] for row in rows(page, ".episodes tbody tr")] == ["0%", "25%", "12.5%"]
    assert "No build was scored" in page.inner_text("#cohort-1")


@pytest.mark.parametrize("padding", [0, 2 << 20], ids=["plain", "packed"])
def test_text_stays_text(runs, visit, padding):
    markup = """"'></pre></title></svg></script><i class="loose">{{ 7 * 7 }}&amp;<!--"""
    evidence = {
        "message": f"{markup}\x00\x1b[31m\u202e é",
        "fault": markup,
        "violations": [{"rule": markup, "detail": markup}],
        "integrity_violations": [markup],
        "seconds": {markup: 1, "total": 1},
    }
    builds = [refused(markup, **evidence), {"groups": [group(markup, 9, 1)]}]
    builds += [refused(message="a" + " " * padding)]
    names = ("environment", "task", "split", "corpus", "time", "source_hash")
    path = write_log(runs, "a", builds, **dict.fromkeys(names, markup))
    path.write_text(path.read_text().replace('"episode": "a"', f'"episode": {json.dumps(markup)}'))
    page = visit()
    assert page.locator("[data-packed]").count() == bool(padding)
    page.click(".episodes .chip")
    assert page.locator("pre").nth(2).inner_text() == rf"{markup}\x00\x1b[31m\u202e é"
    assert page.inner_text("h2") == page.inner_text(".heat tbody th") == markup
    assert page.locator("i, .loose").count() == 0


def test_the_policy_stops_what_escaping_might_miss(three_episodes, visit):
    page = visit(watched=False)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        blocked = page.evaluate(
            """url => new Promise(resolve => {
                const seen = new Set();
                addEventListener("securitypolicyviolation", event => {
                    if (seen.add(event.effectiveDirective).size == 3) resolve([...seen].sort());
                });
                setTimeout(() => resolve([...seen]), 20000);
                document.body.innerHTML = `<img src="${url}" onerror="window.ran = true">`;
                fetch(url).catch(() => {});
            })""",
            f"http://127.0.0.1:{listener.getsockname()[1]}/",
        )
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert blocked == ["connect-src", "img-src", "script-src-attr"]
    assert page.evaluate("window.ran") is None


LOWEST_CONTRAST = """() => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = colour => {
        pen.fillStyle = colour;
        pen.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data]
            .map(c => c / 255).map(c => c <= .04045 ? c / 12.92 : ((c + .055) / 1.055) ** 2.4);
        return .2126 * r + .7152 * g + .0722 * b;
    };
    const ground = node => {
        const colour = getComputedStyle(node).backgroundColor;
        return colour == "rgba(0, 0, 0, 0)" ? ground(node.parentElement) : colour;
    };
    const hasText = node => [...node.childNodes].some(n => n.nodeType == 3 && n.data.trim());
    const ratios = [...document.querySelectorAll("body *")].filter(hasText).map(node => {
        const pair = [getComputedStyle(node).color, ground(node)].map(c => luminance(c) + .05);
        return Math.max(...pair) / Math.min(...pair);
    });
    return [Math.min(...ratios), luminance(ground(document.body))];
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_reads_well_on_a_phone(three_episodes, runs, visit, scheme):
    statuses = ("timed_out", "infra_error", "integrity_violation")
    for number in range(5):
        builds = [refused(status, message="x" * 500) for status in statuses]
        write_log(runs, f"{'long' * 20}{number}", [*builds, {"groups": [group("y" * 90, 5, 1)]}])
    page = visit(color_scheme=scheme, viewport={"width": 320, "height": 700})
    page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    contrast, lightness = page.evaluate(LOWEST_CONTRAST)
    assert contrast >= 4.5
    assert (lightness > 0.5) == (scheme == "light")


def test_a_large_log_loads_little_and_loses_nothing(runs, visit):
    for episode in range(30):
        builds = [
            refused(message=f"error {episode}.{n}") if n % 4 else scored(50) for n in range(1000)
        ]
        builds[500], builds[501] = scored(0), scored(50)
        write_log(runs, f"{episode:02}", builds)
    page = visit()
    assert page.locator("[data-packed]").count() > 25
    assert page.locator("*").count() < 50_000
    overview = points(page.locator("#line-30"))
    assert len(overview) < 130
    assert (501, 1000) in overview
    page.click(".episodes a[href='#episode-30']")
    assert page.locator("#episode-30 .incident pre").last.text_content() == "error 29.999"
    assert page.locator("#episode-30 .incident").count() == 749
    assert page.locator("#episode-30 .builds tbody tr").count() == 1000


def test_a_torn_line_loses_only_itself(runs, report, caplog):
    path = write_log(runs, "a", [scored(10), scored(20), scored(30), scored(40)])
    first, second, third, fourth = path.read_text().splitlines(keepends=True)
    path.write_text(f"{first}{second[:50]}\n{third}{fourth[:-20]}")
    page = report().read_text()
    assert "<b>30</b> of 200" in page
    assert "The log lacks 1 build " in page
    assert "a.jsonl:4" in caplog.text


def test_copies_order_and_line_ends_change_nothing(three_episodes, runs, report):
    clean = report().read_bytes()
    for path in list(runs.iterdir()):
        lines = path.read_text().splitlines()[::-1]
        path.write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())
    shutil.copytree(runs, runs / "backup")
    assert report().read_bytes() == clean


def test_only_all_is_100_percent_and_only_nothing_is_0(runs, report):
    for name, passed in (("a", 1), ("b", 99_999)):
        write_log(runs, name, [{"groups": [group("g", passed, total=100_000)]}], total=100_000)
    assert re.findall(r"<b>([\d.]+%)</b>", report().read_text()) == ["0.1%", "99.9%"]


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "not a folder"), ("", "no builds"), ("{", "no builds"), ('{"format": 2}', "upgrade")],
)
def test_a_mistake_keeps_the_old_page(runs, tmp_path, content, words):
    if content is not None:
        write_log(runs, "a", []).write_text(content)
    out = tmp_path / "report.html"
    out.write_text("the old page")
    with pytest.raises(RunLogError, match=words):
        write_report(runs, out)
    assert out.read_text() == "the old page"


def test_a_log_is_never_overwritten(runs):
    log = write_log(runs, "a", [scored(1)])
    with pytest.raises(RunLogError, match="named like a run log"):
        write_report(runs, log)
    assert json.loads(log.read_text())["credited"] == 1


def test_the_command_writes_utf8_in_any_locale(runs, tmp_path):
    write_log(runs, "a", [refused(message="naïve")])
    out = tmp_path / "new/folder/page.html"
    command = [sys.executable, "-X", "utf8=0", "-m", "envserver", "report", runs, "--out", out]
    subprocess.run(command, check=True, env=os.environ | {"LC_ALL": "C"})
    assert "naïve" in out.read_text(encoding="utf-8")
