"""No output takes the place of a model file that the same call reads."""

import csv
import json

import pytest
from typer.testing import CliRunner

import sentikappa
from sentikappa.errors import InvalidInput
from sentikappa_service.cli import commands
from tests.cli.test_candidate import rows_of
from tests.support.service import environment

READING = {"label_column": "label", "language": "en"}


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "rows.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["text", "label"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows_of(5, 60))
    path = tmp_path / "m.sentikappa"
    sentikappa.fit(rows_of(0, 60), system="linear", **READING).save(path)
    whole = path.read_bytes()
    yield path
    assert path.read_bytes() == whole


@pytest.mark.parametrize(
    ("command", "option", "system", "output"),
    [
        ("compare", "--systems", "vader, model:m.sentikappa", "--report"),
        ("compare", "--systems", json.dumps({"name": "model:m.sentikappa", "as": "m"}), "--report"),
        ("shares", "--system", "model:m.sentikappa", "--report"),
        ("shares", "--system", "model:m.sentikappa", "--csv"),
        ("shares", "--system", json.dumps({"name": "model:./m.sentikappa"}), "--rows"),
    ],
)
def test_a_command_refuses(model, command, option, system, output):
    arguments = [command, "rows.csv", option, system, output, str(model)]
    done = CliRunner().invoke(commands, arguments, env=environment(model.parent))
    assert done.exit_code == 2
    assert f"would overwrite the input. Change {output}." in done.stderr


def test_python_refuses(model):
    compared = sentikappa.compare("rows.csv", systems=[f"model:{model}"], **READING)
    measured = sentikappa.shares("rows.csv", system=f"model:{model}", **READING)
    loaded = sentikappa.load(model)
    for write in (
        compared.save_report,
        measured.save_report,
        lambda path: loaded.predict_table("rows.csv", path),
    ):
        for path in ("m.sentikappa", "rows.csv"):
            with pytest.raises(InvalidInput, match="would overwrite"):
                write(path)
        write("other")
