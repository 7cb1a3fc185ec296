"""The docs' examples run, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("benchmarks/*.md"))]


def examples(page):
    """Blocks marked `sh` or `console` install things, take long or need outside data, and are not run."""
    block = r"^```(bash|python)\n((?:(?!^```).)*)^```\n(?:\n?```text\n(.*?)^```)?"
    return re.findall(block, page.read_text(), re.DOTALL | re.MULTILINE)


def assert_printed(shown, printed):
    """A `text` block after an example is the end of what it prints. Figures vary a little between CPUs."""
    number = r"([-+]?\d+\.\d+)"
    expected = re.split(number, " ".join(shown.split()))
    found = re.split(number, " ".join(re.sub("─+", "", printed).split()))[-len(expected) :]
    assert found[0].endswith(expected[0]) and found[2::2] == expected[2::2], printed
    assert list(map(float, found[1::2])) == pytest.approx(
        list(map(float, expected[1::2])), rel=0.04, abs=0.06
    )


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code, shown in examples(page):
        command = ["bash", "-eo", "pipefail"] if language == "bash" else [sys.executable]
        done = subprocess.run(
            [*command, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, code + done.stderr
        if shown:
            assert_printed(shown, done.stdout)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
