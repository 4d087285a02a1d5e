"""Targets on the command line."""

import json
import subprocess

from tests.support.service import COMMAND, environment
from tests.support.targets import labelled_rows


def test_rows_from_a_list_are_compared_with_their_targets_words(tmp_path):
    records = {}
    for row in labelled_rows():
        record = records.setdefault(row["text"], {"text": row["text"], "about": []})
        record["about"].append({"name": row["target"], "label": row["label"]})
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records.values())))
    options = ["--rows-from", "about", "--target-column", "about.name", "--repeats", "2"]
    words = ["--each-target", "food: pizza, soup", "--each-target", "staff: waiter, host"]
    done = subprocess.run(
        [COMMAND, "compare", "a.jsonl", "--systems", "linear", "--json", *options, *words],
        cwd=tmp_path,
        env=environment(tmp_path),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["systems"][0]["accuracy"]["value"] > 0.9
