"""`sentikappa compare`. Most tests call it in this process, which spares each the imports."""

import csv
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from typer.testing import CliRunner

import sentikappa
from sentikappa.pipelines.experiments.options import ExperimentOptions
from sentikappa.reading import ReadOptions
from sentikappa_service.cli import commands
from sentikappa_service.examples import EXAMPLE
from tests.support.calls import experiment, numbers, upload
from tests.support.corpora import jargon
from tests.support.reports import cells, parse
from tests.support.service import COMMAND, environment
from tests.support.stand_ins import WatsonStandIn

QUICK = ("--systems", "vader")


@pytest.fixture
def compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def compare(*arguments, code=0, **settings):
        variables = dict.fromkeys(os.environ) | environment(tmp_path, **settings)
        done = CliRunner().invoke(
            commands, ["compare", *map(str, arguments)], env=variables, catch_exceptions=False
        )
        assert done.exit_code == code, done.output
        return done

    return compare


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


def test_it_gives_the_numbers_of_python_and_of_the_server_while_the_server_is_up(service):
    """The installed command, on the server's database, with a terminal for stderr."""
    fields = {"systems": ["linear", "vader"], "repeats": 3, "seed": 5, "strip": ["urls"]}
    served = experiment(service.client, upload(service.client), **fields)
    in_python = sentikappa.compare(EXAMPLE, **fields).model_dump(mode="json")
    options = ["--systems=linear,vader", "--repeats=3", "--seed=5", "--strip=urls", "--json"]
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [COMMAND, "compare", EXAMPLE, *options],
        env=service.environment | {"TERM": "xterm"},
        cwd=service.folder,
        stdout=subprocess.PIPE,
        stderr=terminal,
    ) as process:
        os.close(terminal)
        drawn = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as reader:
            while more := reader.read(4096):
                drawn += more
        printed = process.stdout.read()
    assert process.returncode == 0
    assert numbers(json.loads(printed)) == numbers(served) == numbers(in_python)
    assert "%" in drawn.decode() and "training linear" in drawn.decode()


def test_json_report_and_table_show_the_same_numbers(compare, tmp_path):
    options = EXAMPLE, "--systems", "linear,vader", "--repeats", 3
    results = json.loads(compare(*options, "--json", "--report", "out.html").stdout)
    printed = compare(*options).stdout
    page = parse((tmp_path / "out.html").read_text(encoding="utf-8"))
    reported = {row[0]: row[2] for row in cells(page.one("table-kappas"))}
    assert results["verdict"]["summary"] in printed
    for system, title in zip(results["systems"], ["linear", "VADER"], strict=True):
        value, low, high = (f"{system['weighted_kappa'][x]:.3f}" for x in ("value", "low", "high"))
        assert reported[title] == f"{value} {low} to {high}"
        line = f"{title} {system['kind']} {value} ({low} to {high})"
        assert line in " ".join(printed.split())


def test_every_field_of_both_requests_is_an_option(compare):
    listed = compare("--help").stdout
    # Nothing is stored, so every column is kept.
    for field in {*ReadOptions.model_fields, *ExperimentOptions.model_fields} - {"keep_columns"}:
        assert f"  --{field.replace('_', '-')} " in listed


def test_it_fails_under_a_floor(compare):
    score = json.loads(compare(EXAMPLE, *QUICK, "--json").stdout)["systems"][0]["weighted_kappa"]
    compare(EXAMPLE, *QUICK, "--fail-under", score["value"])
    done = compare(EXAMPLE, *QUICK, "--json", "--fail-under", score["value"] + 0.001, code=3)
    assert json.loads(done.stdout)["verdict"]["best"] == ["vader"] and "under" in done.stderr


def test_systems_may_be_names_or_json(compare):
    specs = "vader,textblob", '{"name": "vader", "as": "a, b"}', '[{"name": "vader", "as": "c"}]'
    results = json.loads(compare(EXAMPLE, "--json", *(f"--systems={x}" for x in specs)).stdout)
    assert [system["name"] for system in results["systems"]] == ["vader", "textblob", "a, b", "c"]


def test_texts_and_labels_in_separate_files(compare, tmp_path):
    files = {"bad": "awful\nvile\n", "good": "great\nlovely\n", "labels": "-1\n-1\n1\n1\n"}
    for name, content in (files | {"all": files["bad"] + files["good"]}).items():
        (tmp_path / name).write_text(content)
    for source in (["bad", "good", "--file-labels", "-1,1"], ["all", "--labels-file", "labels"]):
        results = json.loads(compare(*source, *QUICK, "--json").stdout)
        assert results["systems"][0]["confusion_matrix"] == [[2, 0], [0, 2]]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["missing.csv"], "'missing.csv' cannot be read"),
        ([EXAMPLE, "--text-column", "none"], "--text-column"),
        ([EXAMPLE, "--repeats", "0"], "--repeats"),
        ([EXAMPLE, "--test-size", "nan"], "--test-size"),
        ([EXAMPLE, "--strip", "vowels"], "--strip"),
        ([EXAMPLE, "--analyses", "none"], "--analyses"),
        ([EXAMPLE, "--systems", "none"], "--systems"),
        ([EXAMPLE, "--systems", "linear,{"], "--systems"),
        ([EXAMPLE, "--systems", '{"name": "random_forest", "trees": 0}'], "--systems at random_"),
        ([EXAMPLE, "--systems", "uploaded:mine"], "server"),
        ([EXAMPLE, "--label-map", "["], "--label-map"),
        ([EXAMPLE, EXAMPLE], "--file-labels"),
        ([EXAMPLE, "--report", "no/folder.html"], "--report"),
        ([EXAMPLE, "--report", "."], "--report"),
    ],
)
def test_a_refusal_names_the_option(compare, arguments, named):
    done = compare(*arguments, "--json", code=2)
    assert named in done.stderr and not done.stdout


def test_a_refused_run_leaves_files_as_they_were(compare, tmp_path):
    corpus = write_csv(tmp_path / "corpus.csv", jargon(20))
    before = corpus.read_bytes()
    assert "overwrite" in compare(corpus, "--report", "corpus.csv", code=2).stderr
    compare(EXAMPLE, "--systems", "none", "--report", corpus, code=2)
    compare(EXAMPLE, "--systems", "none", "--report", "new.html", code=2)
    assert corpus.read_bytes() == before and not (tmp_path / "new.html").exists()


def test_a_file_past_the_limit_is_refused(compare):
    assert "100 bytes" in compare(EXAMPLE, code=2, SENTIKAPPA_MAX_REQUEST_BYTES=100).stderr


def test_paid_calls_come_after_every_check_and_are_paid_once(compare, tmp_path):
    options = write_csv(tmp_path / "corpus.csv", jargon(12)), "--systems", "watson"
    with WatsonStandIn() as watson:
        compare(*options, "--report", "no/folder.html", code=2, **watson.environment)
        capped = compare(*options, "--max-calls", 11, code=2, **watson.environment)
        assert "--max-calls" in capped.stderr and not watson.calls
        assert "12 new calls" in compare(*options, **watson.environment).stderr
        compare(*options, "--max-calls", 0, **watson.environment)
        assert len(watson.calls) == 12


def test_a_failing_system_exits_with_1(compare, tmp_path):
    options = write_csv(tmp_path / "corpus.csv", jargon(12)), "--systems", "watson", "--json"
    with WatsonStandIn() as watson:
        settings = watson.environment | {"NATURAL_LANGUAGE_UNDERSTANDING_APIKEY": "wrong"}
        done = compare(*options, code=1, **settings)
    assert "Error: " in done.stderr and not done.stdout


def test_users_text_cannot_drive_the_terminal(compare, tmp_path):
    labels = ["\x1b[2jlow", "[/bold]\x9b\u202e:smile:high"]
    rows = [(text, labels[label]) for text, label in jargon(12, 2)]
    corpus = write_csv(tmp_path / "\x1b]0;title\x07.csv", rows)
    scale = "--labels", ",".join(labels)
    table, document = compare(corpus, *QUICK, *scale), compare(corpus, *QUICK, *scale, "--json")
    for done in (table, document, compare(corpus, *QUICK, code=2)):
        assert "low" in done.output and not set(done.output) & set("\x1b\x07\x9b\u202e")
    assert r"\x1b[2jlow < [/bold]\x9b\u202e:smile:high" in table.stdout
    assert json.loads(document.stdout)["labels"] == labels


@pytest.mark.parametrize(
    ("arguments", "needed", "spared"),
    [
        (["--help"], "typer", {"numpy", "pydantic", "rich", "jinja2"}),
        (
            ["compare", EXAMPLE, "--preset", "quick", "--repeats", "2"],
            "vaderSentiment",
            {"nltk", "sklearn", "dbos", "sqlalchemy", "fastapi", "onnxruntime"},
        ),
    ],
)
def test_a_command_imports_nothing_heavy_that_it_does_not_use(tmp_path, arguments, needed, spared):
    command = [sys.executable, "-X", "importtime", COMMAND, *arguments]
    done = subprocess.run(command, env=environment(tmp_path), capture_output=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert needed in imported and not imported & spared
