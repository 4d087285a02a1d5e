"""A SQLite file's modes, log and backups, and a disk that is really full."""

import os
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Event, Timer

import pytest

from sentikappa.datasets import description
from sentikappa.errors import StorageFull
from sentikappa.reading import JsonRows, read_rows
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.settings import Settings
from sentikappa_service.store import caches
from sentikappa_service.store.database import Database
from tests.support.service import COMMAND, environment, wait_until


def opened(folder):
    return AppContext.migrated(Settings(_env_file=None, data_dir=folder, database_url=None))


def store(context, word, megabytes=0):
    padding = 25_000 * megabytes
    rows = [
        {"text": f"{word} {os.urandom(padding // 2).hex()} {n}", "label": n % 2} for n in range(40)
    ]
    reading = read_rows(JsonRows(rows=rows), context.settings)
    return datasets.create(context, reading, description.Naming()).id


def on_disk(folder, word):
    """Read by another process: closing a file here would drop SQLite's locks on it."""
    return subprocess.run(["grep", "-rq", word, folder]).returncode == 0


@pytest.mark.parametrize("exists", [False, True])
def test_only_its_owner_can_read_the_database(tmp_path, exists):
    if exists:
        (tmp_path / "sentikappa.db").touch(0o644)
    context = opened(tmp_path)
    store(context, "private")
    assert [stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()] == [0o600] * 3


def test_a_reader_neither_holds_up_a_delete_nor_keeps_its_texts(tmp_path):
    context = opened(tmp_path)
    id = store(context, "confidential")
    with closing(sqlite3.connect(tmp_path / "sentikappa.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM datasets").fetchall()
        datasets.delete(context, id, purge_answers=False)
        store(context, "another")
        assert on_disk(tmp_path, "confidential")
    wait_until(lambda: not on_disk(tmp_path, "confidential"), 30)


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", tmp_path]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.parametrize("first_release", [False, True])
@pytest.mark.parametrize("embeddings", [0, 3_000])
def test_a_delete_makes_room_on_a_full_disk(small_disk, first_release, embeddings):
    if first_release:  # Its files cannot shrink.
        with closing(sqlite3.connect(small_disk / "sentikappa.db")) as old:
            old.execute("PRAGMA journal_mode=WAL")
    context = opened(small_disk)
    kept, id = store(context, "kept"), store(context, "confidential", megabytes=8)
    vectors = {str(number): b"confidential" * 200 for number in range(embeddings)}
    caches.StoredVectors(context.database, id).put(vectors)
    context.database.file.empty_log()
    context.database.file.hold_reserve()
    with suppress(OSError), (small_disk / "other").open("wb") as other:
        other.write(bytes(40 * 2**20))
    with pytest.raises(StorageFull):
        store(context, "more", megabytes=1)

    datasets.delete(context, id, purge_answers=False)
    assert not on_disk(small_disk, "confidential")
    assert len(datasets.corpus(context, kept)) == 40
    assert store(context, "more", megabytes=1)
    with closing(sqlite3.connect(small_disk / "sentikappa.db")) as checked:
        assert checked.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_backup_ends_and_is_whole_while_others_write(tmp_path):
    context, done = opened(tmp_path / "data"), Event()
    id = store(context, "saved", megabytes=2)

    def keep_writing():
        while not done.wait(0.001):
            caches.StoredPacer(context.database).reserve("llm", 0)

    def back_up():
        command = [COMMAND, "backup", "copy/sentikappa.db"]
        return subprocess.run(
            command, env=environment(tmp_path), cwd=tmp_path, capture_output=True, text=True
        )

    assert "cannot be written" in back_up().stderr
    (tmp_path / "copy").mkdir()
    with ThreadPoolExecutor() as pool:
        writing, made = pool.submit(keep_writing), back_up()
        done.set()
        writing.result()
    assert made.returncode == 0, made.stderr
    [copy] = (tmp_path / "copy").iterdir()
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert "exists already" in back_up().stderr
    restored = datasets.corpus(opened(copy.parent), id)
    assert list(restored.inputs.texts) == list(datasets.corpus(context, id).inputs.texts)


def test_a_new_file_opens_while_another_process_is_setting_it_up(tmp_path):
    settings = Settings(_env_file=None, database_url=f"sqlite:///{tmp_path}/new.db")
    with closing(sqlite3.connect(tmp_path / "new.db", check_same_thread=False)) as other:
        other.execute("CREATE TABLE first (a)")
        other.execute("BEGIN IMMEDIATE")
        release = Timer(0.5, other.commit)
        release.start()
        try:
            with Database(settings).engine.connect() as connection:
                assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        finally:
            release.join()
