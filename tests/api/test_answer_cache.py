"""Python, the commands and the service share one cache of paid answers."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

import sentikappa
from sentikappa.billing.answer_file import AnswerFile
from sentikappa.core.systems import Answer
from sentikappa.datasets.description import Naming
from sentikappa.interface.cache import local_context
from sentikappa.reading import JsonRows, read_rows
from sentikappa_service.cli import commands
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.settings import Settings
from tests.conftest import POSTGRES
from tests.support.stand_ins import ChatStandIn, label_of
from tests.support.systems import numbered

ANSWERS = {"a": Answer(1, 0.5), "b": Answer(None, reason="filtered"), "c": Answer(-1, label=4)}


@pytest.fixture
def folder(tmp_path, monkeypatch, database_url):
    """An empty data folder. On SQLite the database has its usual place in it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SENTIKAPPA_DATA_DIR", str(tmp_path / "data"))
    if POSTGRES:
        monkeypatch.setenv("SENTIKAPPA_DATABASE_URL", database_url)
    return tmp_path / "data"


@pytest.fixture
def chat(folder, monkeypatch):
    with Path("rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *((x, label_of(x)) for x in numbered(30))])
    with ChatStandIn() as stand_in:
        for name, value in stand_in.environment.items():
            monkeypatch.setenv(name, value)
        yield stand_in


def in_python(**arguments):
    sentikappa.compare("rows.csv", systems=["llm"], language="en", **arguments)


def by_command():
    done = CliRunner().invoke(commands, "compare rows.csv --systems llm --language en")
    assert done.exit_code == 0, done.output


def service():
    return AppContext.migrated(Settings.from_environment())


@pytest.mark.parametrize("runs", [(in_python, by_command), (by_command, in_python)])
def test_no_interface_buys_what_another_has_bought(chat, runs):
    for run in runs * 2:
        run()
    assert len(chat.calls) == 30


def test_a_file_of_ones_own_stands_apart(chat, folder, tmp_path):
    for _ in range(2):
        in_python(cache=tmp_path / "own.db")
    assert (len(chat.calls), folder.exists()) == (30, False)
    in_python()
    assert len(chat.calls) == 60


def test_once_there_is_a_database_python_writes_to_it(folder):
    answers = service().for_systems("en").answers
    local_context().answers.put("llm", ANSWERS)
    local_context().answers.put("llm", ANSWERS)
    assert answers.get([*ANSWERS, "d"]) == local_context().answers.get([*ANSWERS, "d"]) == ANSWERS
    assert not (folder / "answers.db").exists()


def test_the_service_takes_over_the_files_answers_with_their_dates(folder):
    local_context().answers.put("llm", ANSWERS)
    with closing(sqlite3.connect(folder / "answers.db")) as file, file:
        file.execute("UPDATE answers SET answered_at = '2026-01-02 03:04:05'")
    context = service()
    assert local_context().answers.get(list(ANSWERS)) == ANSWERS
    assert context.for_systems("en").answers.known(list(ANSWERS)) == set(ANSWERS)
    (folder / "answers.db").unlink()
    assert local_context().answers.get(list(ANSWERS)) == ANSWERS
    with context.database.engine.connect() as database:
        dates = database.exec_driver_sql("SELECT answered_at FROM cached_answers").scalars()
        assert {str(date)[:19] for date in dates} == {"2026-01-02 03:04:05"}


def test_a_purge_reaches_the_file_too(folder):
    AnswerFile(folder / "answers.db").put("llm", ANSWERS)
    context = service()
    rows = JsonRows(rows=[{"text": text, "label": label_of(text)} for text in numbered(20)])
    dataset = datasets.create(context, read_rows(rows, context.settings), Naming())
    assert context.for_systems("en", dataset.id).answers.get(["a", "b"]).keys() == {"a", "b"}
    datasets.delete(context, dataset.id, purge_answers=True)
    for answers in (local_context().answers, context.for_systems("en").answers):
        assert answers.known(list(ANSWERS)) == {"c"}


def test_a_database_that_cannot_be_used_stops_python_before_it_pays(chat, tmp_path, monkeypatch):
    (tmp_path / "broken.db").write_text("This is no database. " * 20)
    for url in (f"sqlite:///{tmp_path}/broken.db", f"postgresql://me:secret@/x?host={tmp_path}"):
        monkeypatch.setenv("SENTIKAPPA_DATABASE_URL", url)
        with pytest.raises(sentikappa.InvalidInput, match=r"service's database.*`cache`") as error:
            in_python()
        assert "secret" not in str(error.value)
    assert not chat.calls
