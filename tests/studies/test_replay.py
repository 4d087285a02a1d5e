import csv
import re
import subprocess

import pytest

from tests.support.planted import hashtag, make
from tests.support.service import COMMAND, environment
from tests.support.stand_ins import WatsonStandIn

FILES = {
    "trump-2020": "@realdonaldtrump",
    "biden-2020": "@joebiden",
    "trump-2016": "@realdonaldtrump",
    "aerolinea-delta": "@jetblue",
    "aerolinea-american": "@americanair",
    "amazon-4000": "app",
}


def replay(folder, *arguments, **settings):
    command = [COMMAND, "replay", folder, "--repeats", "2", *arguments]
    env = environment(folder, **settings)
    return subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    for seed, (name, target) in enumerate(FILES.items()):
        corpus = make(hashtag, 20 if seed == 5 else 10, seed)
        with (tmp_path / f"{name}.csv").open("w", newline="") as file:
            rows = ((f"{target} {x}", row % 3 - 1) for row, x in enumerate(corpus.inputs.texts))
            csv.writer(file).writerows([("texto", "real"), *rows])
    return tmp_path


def test_the_replay_checks_every_cap_before_it_asks_watson_and_then_prints_every_table(folder):
    with WatsonStandIn() as watson:
        refused = replay(folder, "--max-calls", "50", **watson.environment)
        assert (refused.returncode, watson.calls) == (1, [])
        assert "amazon-4000.csv" in refused.stderr
        assert "--max-calls" in refused.stderr
        done = replay(folder, **watson.environment)
        assert done.returncode == 0, done.stderr
        assert f"up to {len(watson.calls)} new calls" in done.stderr
    assert all(re.search(rf"\| {name} +\| watson ", done.stdout) for name in FILES)
    assert done.stdout.count("| 0.80 ") >= 6
    assert all(f"## {name}" in done.stdout for name in FILES)
    assert "not configured" not in done.stdout


def test_a_missing_file_is_named(folder):
    (folder / "biden-2020.csv").unlink()
    done = replay(folder)
    assert (done.returncode, "lacks biden-2020.csv" in done.stderr) == (1, True)
