"""The walk-throughs' commands are taken from their page and run, and must print what it shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sentikappa_service.examples import EXAMPLE
from tests.support.service import COMMAND, environment

PAGE = (Path(__file__).parents[1] / "docs" / "walk-throughs.md").read_text(encoding="utf-8")
SECTIONS = {text.partition(":")[0]: text for text in PAGE.split("\n## ")[1:]}


def blocks(section, language):
    return re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)


@pytest.mark.parametrize(
    ("reader", "files"),
    [
        ("A researcher", ["report.html"]),
        ("An analyst", ["shares.html", "shares.csv"]),
        ("An engineer", ["bus.sentikappa"]),
    ],
)
def test_a_walk_through_does_what_it_says(reader, files, tmp_path, request):
    section = SECTIONS[reader]
    shutil.copytree(
        EXAMPLE.parent, tmp_path / "app" / "examples", ignore=shutil.ignore_patterns("*.py*")
    )
    if python := "".join(blocks(section, "python")):
        command = [sys.executable, "-c", python]
    else:
        script = "".join(blocks(section, "sh"))
        if "localhost:8000" in script:
            if not (shutil.which("curl") and shutil.which("jq")):
                pytest.skip("It needs `curl` and `jq` on PATH.")
            script = script.replace("localhost:8000", request.getfixturevalue("service").url)
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
    path = f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"
    settings = environment(tmp_path, PATH=path, SENTIKAPPA_ENTAILMENT_MODEL="/no/such/folder")
    ended = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr

    printed = iter(ended.stdout.splitlines())
    shown = "".join(blocks(section, "text")).splitlines()
    assert shown
    for line in shown:
        pattern = ".*".join(map(re.escape, line.split("…")))
        assert any(re.fullmatch(pattern, x) for x in printed), f"{line}\n{ended.stdout}"
    assert all((tmp_path / name).stat().st_size for name in files)
