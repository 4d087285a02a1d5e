import json
import subprocess

from sentikappa_service.examples import SHARES_EXAMPLE
from tests.support.service import COMMAND, environment


def run(folder, *options):
    command = [COMMAND, "shares", SHARES_EXAMPLE, "--labelled-at-random", *options]
    return subprocess.run(
        command, cwd=folder, env=environment(folder), capture_output=True, text=True
    )


def test_the_readmes_example(tmp_path):
    done = run(
        tmp_path, "--by", "depot", "--period", "month", "--report", "r.html", "--csv", "s.csv"
    )
    assert done.returncode == 0, done.stderr
    for shown in (done.stdout, (tmp_path / "r.html").read_text(encoding="utf-8")):
        assert "From Mar 2025 to Apr 2025, negative rose" in shown
    assert (tmp_path / "s.csv").read_text().startswith("grouping,depot,date,label,share,low,high")


def test_json_is_all_that_is_printed(tmp_path):
    done = run(tmp_path, "--period", "date=year", "--system", '{"name": "linear"}', "--json")
    assert [x["group"] for x in json.loads(done.stdout)["groups"]] == [{"date": "2025"}]


def test_a_refusal_names_the_option(tmp_path):
    done = run(tmp_path, "--by", "region")
    assert done.returncode == 2 and "date, depot" in done.stderr and "--by" in done.stderr


def test_topics_and_the_rows_for_a_regression(tmp_path):
    topics = ["--topics", "the app: app, log in", "--topics", "fruit: banana*, apples"]
    done = run(tmp_path, "--period", "month", "--system", "linear", *topics, "--rows", "rows.csv")
    assert "mentions of “the app” rose" in " ".join(done.stdout.split()), done.stderr
    assert ",corrected_negative," in (tmp_path / "rows.csv").read_text(encoding="utf-8")
