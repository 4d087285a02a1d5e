"""What changes cost to store, and the rules for them on datasets that 0.2.0 stored."""

import pytest
import sqlalchemy as sa

from sentikappa.datasets.description import Naming
from sentikappa.errors import Conflict
from sentikappa.reading import JsonRows, read_rows
from sentikappa.reading.contents.later_files import read_later_rows
from sentikappa.reading.matching.keys import text_key
from sentikappa_service.services.changes import added_rows, changes, taking_back
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets, rows
from sentikappa_service.services.labels import labels
from sentikappa_service.services.schemas import Window
from sentikappa_service.store import tables
from tests.support.labelling import SCALE, comments
from tests.support.stored_data import DATABASES, restore, unpack


def give(context, dataset_id, labeller, **row):
    sent = labels.NewLabels(labeller=labeller, labels=[row | {"label": "neutral"}])
    return labels.add(context, dataset_id, sent)


def add(context, id, sent, **options):
    earlier = changes.earlier_files(context, id)
    later = read_later_rows(JsonRows(rows=sent), None, earlier, context.settings)
    return added_rows.add(context, id, later, added_rows.AddingOptions(**options)).change


def size_of_version(context, id, number):
    entry = tables.DatasetVersion
    size = sa.func.length(sa.cast(entry.description, sa.Text)) + sa.func.length(entry.records)
    with context.database.read() as session:
        return session.scalar(sa.select(size).filter_by(dataset_id=id, version=number))


def test_a_label_costs_the_same_however_many_columns_and_labellers(context):
    sizes = []
    for count in (1, 300):
        fields = {f"A long question, number {n}": "x" for n in range(count)}
        body = JsonRows(rows=comments(3), labels=SCALE)
        id = datasets.create(context, read_rows(body, context.settings), Naming()).id
        add(context, id, [{"text": "Wide", "fields": fields}])
        for n in range(1 + count // 50):
            give(context, id, f"labeller {n}", index=0)
        sizes.append(size_of_version(context, id, give(context, id, "one more", index=1).version))
        assert len(datasets.get(context, id).columns) == 1 + count
    assert sizes[1] <= sizes[0] + 1 < 300  # The version's number has one more digit.


def test_the_keys_of_texts_are_those_that_stored_indexes_hold():
    """Changing one needs a migration that builds the table `text_buckets` again."""
    keys = {
        "Late, AGAIN!\r\nhttps://a.example/b": "lateagain",
        "¡Qué ﬁn… Straße! 😀\ufe0f": "quéfinstrasse😀",
        ": )": ":)",
        "www.a.example": "wwwaexample",
    }
    assert {text: text_key(text) for text in keys} == keys


@pytest.fixture
def released(settings, database_url, tmp_path):
    """The recorded database, migrated; and its dataset that two people labelled, which grew."""
    [recording] = [file for file in DATABASES if file.name.startswith("0.2.0")]
    restore(unpack(recording, tmp_path), database_url)
    context = AppContext.migrated(settings)
    [grown] = [x for x in datasets.newest(context, Window()).items if "c" in x.labellers]
    yield context, grown
    context.database.engine.dispose()


def test_a_stored_dataset_gets_the_rules_for_changes(released):
    context, dataset = released
    id, [old_file] = dataset.id, changes.newest(context, dataset.id, Window()).items
    assert dataset.labellers == ["file", "a", "b", "final", "c"]
    assert datasets.get(context, id, 2).labellers == ["file", "a"]
    assert (old_file.kind, old_file.added_rows, old_file.known_rows) == ("rows", 100, 20)
    assert size_of_version(context, id, dataset.version) < 300 + 16 * 30

    assert give(context, id, "d", id="c399").saved_count == 1
    sent = [row | {"fields": {"ROUTE": "main"}} for row in comments(10, start=395)]
    later = add(context, id, sent)
    assert (later.added_rows, later.known_rows, later.new_columns) == (5, 5, [])

    taking_back.take_back(context, id, old_file.id)
    left = rows.page(context, id, rows.RowSelection(rows="all", limit=500)).items
    assert [row.index for row in left] == [*range(300), *range(395, 405)]
    assert left[304].labels["d"] == "neutral" and "c" not in datasets.get(context, id).labellers


def test_a_stored_datasets_texts_are_found_without_their_ids(released):
    context, dataset = released
    stored = rows.page(context, dataset.id, rows.RowSelection(rows="all", limit=500)).items
    sent = [{"text": row.text.upper()} for row in stored[::40]] + [{"text": "Quite new"}]
    change = add(context, dataset.id, sent, known_rows="skip")
    assert (change.added_rows, change.known_rows) == (1, 10)


def test_a_file_is_not_taken_back_from_under_one_whose_overlap_is_unknown(released):
    context, dataset = released
    [old_file] = changes.newest(context, dataset.id, Window()).items
    later = add(context, dataset.id, comments(10, start=395))
    with context.database.write() as session:
        of_dataset = sa.select(tables.Change).filter_by(dataset_id=dataset.id)
        migrated, stored = session.scalars(of_dataset.order_by(tables.Change.version))
        stored.known_rows = migrated.known_rows  # As if 0.2.0 had added this one too.
    with pytest.raises(Conflict, match="may have had"):
        taking_back.take_back(context, dataset.id, old_file.id)
    for change in (later, old_file):
        taking_back.take_back(context, dataset.id, change.id)
    assert datasets.get(context, dataset.id).total_count == 300
