"""The examples in each package's README run."""

import re
import subprocess
import sys

import pytest

from playtest import ROOT


@pytest.mark.parametrize(
    "readme", sorted(ROOT.glob("libs/*/README.md")), ids=lambda path: path.parent.name
)
def test_example(readme, tmp_path):
    examples = re.findall(r"^```python\n(.*?)^```", readme.read_text(), re.MULTILINE | re.DOTALL)
    assert examples
    for example in examples:
        (tmp_path / "example.py").write_text(example)
        subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    "readme", sorted(ROOT.glob("libs/*/README.md")), ids=lambda path: path.parent.name
)
def test_every_public_name_is_documented(readme):
    words = set(re.findall(r"\w+", readme.read_text()))
    assert set(__import__(readme.parent.name).__all__) - words == set()


def test_links_between_the_docs_lead_somewhere():
    pages = [
        ROOT / "README.md",
        *ROOT.glob("docs/*.md"),
        *ROOT.glob("*/*/README.md"),
        *ROOT.glob("[!.]*/README.md"),
    ]
    broken = [
        (page.name, target)
        for page in pages
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert broken == []
