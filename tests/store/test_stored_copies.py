"""A large dataset's groups of copies are found once for each version of its rows."""

import numpy as np
import pytest

from sentikappa.core.copies import find_copies, group_copies
from sentikappa.datasets.description import Naming
from sentikappa.reading import JsonRows, read_rows
from sentikappa_service.services.datasets import copies, datasets
from tests.support.corpora import jargon


@pytest.fixture
def searches(monkeypatch):
    """The number of texts in each search that a job makes."""
    sizes = []

    def counted(texts):
        sizes.append(len(texts))
        return find_copies(texts)

    monkeypatch.setattr(copies, "find_copies", counted)
    monkeypatch.setattr(copies, "_FEWEST_TEXTS", 50)
    return sizes


def test_each_selection_of_rows_is_searched_once_and_the_upload_counts(context, searches):
    rows = [{"text": text, "label": label} for text, label in jargon(80)]
    rows += [{"text": f"RT {row['text']}", "label": None} for row in rows[:20]]
    id = datasets.create(context, read_rows(JsonRows(rows=rows), context.settings), Naming()).id
    every_row = datasets.all_rows(context, id)
    for _ in range(2):
        labelled, whole = datasets.corpus(context, id), datasets.corpus(context, id, every_row)
        for corpus in (labelled, labelled.as_polarities(), whole, whole.take(every_row[::-1])):
            assert np.array_equal(corpus.groups, group_copies(corpus.inputs.texts))
    assert searches == [100, 100]


def test_texts_that_join_to_the_same_string_are_told_apart():
    assert copies._key(["ab", "c"]) != copies._key(["a", "bc"])
