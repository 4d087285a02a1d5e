"""A dataset's rows as users see them: a page at a time, or as a spreadsheet."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.results import Document
from sentikappa.core.snapshot import LabelRecords
from sentikappa.core.values import search_key
from sentikappa.errors import StorageFull, Unavailable
from sentikappa.reading.contents.own_downloads import LABELLER_PREFIX, SOURCE_PREFIX
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.versions import Dataset, Version
from sentikappa_service.services.schemas import Page, Window
from sentikappa_service.store import datasets

_ROWS_AT_ONCE = 5_000
_MOST_LABELLER_COLUMNS = 100


class Row(Document):
    index: int = Field(description="The row's lasting position in the dataset, from 0.")
    id: str | None
    text: str
    label: str | None
    target: str | list[str] | None


class DatasetRow(Row):
    labels: dict[str, str] = Field(description="By labeller.")
    fields: dict[str, str] = Field(description="The other columns, as they were written.")


class RowSelection(Window):
    rows: Literal["labelled", "unlabelled", "disputed", "disagreed", "all"] = Field(
        "labelled",
        description="`disagreed`: labellers differ. `disputed`: they do, and `final` has given no "
        "label.",
    )
    search: str | None = Field(
        None,
        max_length=1_000,
        description="Only rows whose text or id has this. Case, spacing and accents do not count.",
    )
    version: int | None = Field(
        None, ge=1, lt=2**31, description="The dataset as it was. By default, as it is."
    )


def page(context: AppContext, id: str, selection: RowSelection) -> Page[DatasetRow]:
    with context.database.read() as session:
        opened = Version.open(session, id, selection.version)
        matches = _matching(opened, selection)
        rows = matches[selection.span]
        part = opened.corpus(rows, opened.dataset.columns)
        return Page(items=in_full(part, rows, opened.labels_given(rows)), total=len(matches))


def table(
    context: AppContext, id: str, selection: RowSelection
) -> tuple[Dataset, Iterator[Sequence[object]]]:
    """A header, then every matching row unless `limit` was given."""
    with context.database.read() as session:
        opened = Version.open(session, id, selection.version)
        matches, dataset = _matching(opened, selection)[selection.file_span], opened.dataset
        is_noted = dataset.version in datasets.downloaded_versions(session, id)
    if not is_noted and dataset.row_count:
        # If the sheet comes back, this tells its corrections from labels that have changed since.
        with suppress(StorageFull, Unavailable), context.database.write() as session:
            datasets.note_download(session, id, dataset.version)
    labellers = labellers_with_columns(dataset)
    header = ["index", "id", "text", "label", "target", *(LABELLER_PREFIX + x for x in labellers)]
    for name in dataset.columns:
        while name in header:
            name = SOURCE_PREFIX + name
        header.append(name)

    def lines() -> Iterator[Sequence[object]]:
        yield header
        for rows in in_parts(matches):
            with context.database.read() as session:
                opened = Version.open(session, id, dataset.version)
                part, given = opened.corpus(rows, dataset.columns), opened.labels_given(rows)
            words = np.array([*dataset.labels, None], object)
            by_labeller = np.full((len(labellers), len(rows)), None)
            if labellers:
                columns = np.searchsorted(np.flatnonzero(opened.labellers), given.given_by)
                by_labeller[columns, np.searchsorted(rows, given.rows)] = words[given.labels]
            yield from zip(
                rows.tolist(),
                part.ids or [None] * len(rows),
                part.inputs.texts,
                words[part.labels],
                written_targets(part),
                *by_labeller,
                *part.columns.values(),
                strict=True,
            )

    return dataset, lines()


def labellers_with_columns(dataset: Dataset) -> list[str]:
    """Those whose own labels a spreadsheet of the rows shows."""
    return dataset.labellers if 1 < len(dataset.labellers) <= _MOST_LABELLER_COLUMNS else []


def written_targets(part: Corpus) -> list[str]:
    return [",".join(aliases) for aliases in part.inputs.targets()]


def in_parts(rows: Rows) -> Iterator[Rows]:
    return (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))


def as_rows(part: Corpus, indices: Rows) -> list[Row]:
    """`part` holds the dataset's rows at `indices`."""
    ids, words = part.ids or [None] * len(part), [*part.scale.labels, None]
    columns = zip(
        indices.tolist(),
        ids,
        part.inputs.texts,
        part.inputs.targets(),
        part.labels.tolist(),
        strict=True,
    )
    return [
        Row(
            index=index,
            id=id,
            text=text,
            label=words[label],
            target=aliases[0] if len(aliases) == 1 else list(aliases) or None,
        )
        for index, id, text, aliases, label in columns
    ]


def in_full(part: Corpus, indices: Rows, given: LabelRecords) -> list[DatasetRow]:
    """The same, with each labeller's label and the other columns."""
    labels: dict[int, dict[str, str]] = {index: {} for index in indices.tolist()}
    given = given.take(np.isin(given.rows, indices))
    for index, labeller, label in zip(given.rows, given.given_by, given.labels, strict=True):
        labels[index][given.labellers[labeller]] = part.scale.labels[label]
    return [
        DatasetRow(
            **dict(row),
            labels=labels[row.index],
            fields={name: cells[place] for name, cells in part.columns.items()},
        )
        for place, row in enumerate(as_rows(part, indices))
    ]


def _matching(opened: Version, selection: RowSelection) -> Rows:
    if selection.rows == "all":
        rows = opened.all_rows
    elif selection.rows == "disputed":
        rows = opened.labels_given().disputed()
    elif selection.rows == "disagreed":
        rows = opened.labels_given().disagreed()
    elif selection.rows == "labelled":
        rows = opened.labelled_rows()
    else:
        rows = np.setdiff1d(opened.all_rows, opened.labelled_rows(), assume_unique=True)
    if not (wanted := search_key(selection.search or "")):
        return rows
    found: list[bool] = []
    for some in in_parts(rows):
        inputs, ids = opened.texts(some)
        pairs = zip(inputs.texts, ids or [None] * len(some), strict=True)
        found += [
            wanted in search_key(text) or wanted in search_key(id or "") for text, id in pairs
        ]
    return rows[np.array(found, np.bool_)]
