"""The commands under "Leaving Watson" are taken from the docs and run, on invented replies."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.service import COMMAND, environment
from tests.test_walk_throughs import blocks

PAGE = (Path(__file__).parents[1] / "docs" / "providers.md").read_text(encoding="utf-8")
SECTION = PAGE.partition("\n## Leaving Watson\n")[2]
WORDS = {"negative": "rude", "neutral": "there", "positive": "kind"}


def rows(numbers):
    """Each text, its label, and the label of a tool that is wrong about every fourth."""
    for number in numbers:
        label, other = ([*WORDS][(number + shift) % 3] for shift in (0, 1))
        text = f"a{number} b{number} the driver was {WORDS[label]} c{number} d{number} e{number}"
        yield text, label, label if number % 4 else other


def write_csv(path, header, lines):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *lines])


@pytest.mark.skipif(not all(map(shutil.which, ["curl", "jq"])), reason="It needs curl and jq.")
def test_comparing_checking_and_switching_work_as_written(service, tmp_path):
    write_csv(tmp_path / "labelled.csv", ["text", "label"], (x[:2] for x in rows(range(150))))
    write_csv(tmp_path / "recent.csv", ["text", "label", "watson"], rows(range(150, 300)))
    with (tmp_path / "replies.jsonl").open("w") as file:
        for text, _, label in rows(range(150)):
            verdict = {"label": label, "score": ([*WORDS].index(label) - 1) / 2}
            reply = {"language": "en", "analyzed_text": text, "sentiment": {"document": verdict}}
            print(json.dumps(reply), file=file)
    [client] = blocks(SECTION, "python")
    (tmp_path / "client.py").write_text(client)
    script = "echo\n".join(blocks(SECTION, "sh")) + f"echo; '{sys.executable}' client.py"
    script = script.replace("localhost:8000", service.url.removeprefix("http://"))
    ended = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=tmp_path,
        env=environment(tmp_path, PATH=f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"),
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
    *earlier, by_curl, by_sdk = ended.stdout.splitlines()
    assert {'["hybrid",true]', "succeeded"} <= set(earlier)
    assert json.loads(by_curl)["sentiment"]["document"]["label"] == by_sdk == "negative"
