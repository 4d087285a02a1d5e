"""Another tool's answers for a dataset's rows."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Labels
from sentikappa.core.corpus import Corpus, duplicate_key
from sentikappa.core.labels import is_number, label_key, word_rank
from sentikappa.errors import InvalidInput
from sentikappa.reading.columns import Columns
from sentikappa.reading.formats import open_table
from sentikappa.reading.names import NO_VALUE, plain_id
from sentikappa.reading.options import PredictionOptions
from sentikappa.reading.table import Row, Table
from sentikappa.reading.upload import Upload
from sentikappa.settings import Settings


class Predicted(NamedTuple):
    labels: Labels
    """One for each row of the dataset, `UNANSWERED` where the answer was blank."""
    as_polarity: bool
    """If so, 0, 1 and 2 are negative, neutral and positive; else places on the dataset's scale."""
    matched_by: Literal["id", "position"]
    column: str


def read_predictions(
    file: Upload, corpus: Corpus, options: PredictionOptions, settings: Settings
) -> Predicted:
    renames = options.renames()
    table = open_table(file, options, settings, min_columns=1)
    columns = Columns(table, {*corpus.scale.labels, *renames})
    label = columns.claim(options.label_column, "label_column")
    ids = columns.claim(options.id_column, "id_column")
    if ids is not None and corpus.ids is None:
        raise InvalidInput("The dataset has no ids. Leave out `id_column`.", field="id_column")
    if ids is None and corpus.ids is not None and len(table.columns) > 1:
        ids = columns.infer_id(known=corpus.ids)
    label = columns.infer_label(predicted=True) if label is None else label

    rows = list(islice(table.read([label] if ids is None else [label, ids]), settings.max_rows + 1))
    while len(rows) > len(corpus) and not "".join(rows[-1][1]).strip():
        rows.pop()
    if ids is not None and corpus.ids is not None:
        rows = _in_dataset_order(rows, corpus.ids)
    elif len(rows) != len(corpus):
        raise _wrong_length(len(rows), len(corpus))
    elif len(table.columns) > 1:
        _refuse_other_order(table, columns, corpus.inputs.texts)
    labels, as_polarity = _encode(rows, corpus.scale.labels, renames)
    return Predicted(labels, as_polarity, "position" if ids is None else "id", table.columns[label])


def _refuse_other_order(table: Table, columns: Columns, texts: Sequence[str]) -> None:
    """Where the file has the texts too, they show whether its rows were sorted or shuffled."""
    try:
        column = columns.infer_text()
    except InvalidInput:
        return
    known = set(map(duplicate_key, texts))
    given = [duplicate_key(cells[column]) for cells in table.sample]
    moved = [
        place
        for place, (key, text) in enumerate(zip(given, texts, strict=False))
        if key in known and key != duplicate_key(text)
    ]
    # A few may only look moved, where the tool's cleaning made one text into another.
    if len(moved) > len(given) / 50:
        raise InvalidInput(
            f"The file's texts are in another order than the dataset's, from answer "
            f"{moved[0] + 1:,} on. Put them in the dataset's order, or give both files ids.",
            field="file",
        )


def _wrong_length(found: int, expected: int, more: str = "") -> InvalidInput:
    return InvalidInput(
        f"The file has {found:,} answers, but the dataset has {expected:,} rows.{more} Give one "
        "for each row that the dataset kept, blank where there is none.",
        field="file",
    )


def _spelt_as(ids: Sequence[str | None], given: list[str]) -> list[str]:
    """`1.0` is the dataset's `1`, and the reverse, unless the dataset tells such ids apart."""
    known = set(filter(None, ids))
    if known.issuperset(given):
        return given
    spellings = {plain_id(id): id for id in known}
    if len(spellings) < len(known):
        return given
    return [spellings.get(plain_id(id), id) for id in given]


def _in_dataset_order(rows: list[Row], ids: Sequence[str | None]) -> list[Row]:
    given = _spelt_as(ids, [cells[1].strip() for _, cells in rows])
    if [key or None for key in given] == list(ids):
        return (
            rows  # Also where the dataset itself repeats an id, as with one text and two targets.
        )
    known = Counter(ids)
    if None in known or len(known) < len(ids):
        raise InvalidInput(
            "The dataset's ids are not unique, so the answers must come in its order.",
            field="id_column",
        )
    by_id: dict[str | None, Row] = {}
    for key, (line, cells) in zip(given, rows, strict=True):
        if key not in known or key in by_id:
            fault = "is repeated" if key in by_id else "is unknown: the dataset has no such row"
            raise InvalidInput(
                f"The id '{key[:60]}' on line {line:,} {fault}.", field="id_column", line=line
            )
        by_id[key] = line, cells
    if len(by_id) < len(ids):
        missing = next(key for key in ids if key not in by_id)
        raise _wrong_length(len(by_id), len(ids), f" The first id missing is '{missing}'.")
    return [by_id[key] for key in ids]


def _encode(rows: list[Row], scale: Sequence[str], renames: dict[str, str]) -> tuple[Labels, bool]:
    @lru_cache(maxsize=1024)
    def key_of(cell: str) -> str:
        key = label_key(cell)
        return renames.get(key, key)

    keys = [key_of(cells[0]) for _, cells in rows]
    blank = dict.fromkeys({*NO_VALUE, "none"} - set(scale), UNANSWERED)
    answers = [key for key in dict.fromkeys(keys) if key not in blank]
    if not answers:
        raise InvalidInput("Every answer is blank. Check `label_column`.", field="label_column")
    places = {label: place for place, label in enumerate(scale)}
    polarities = {
        key: int(np.sign(rank)) + 1
        for key in answers[:1000]
        if not is_number(key) and (rank := word_rank(key)) is not None
    }
    for meanings in (places, polarities):
        if all(key in meanings for key in answers):
            codes = meanings | blank
            return np.array([codes[key] for key in keys], np.int8), meanings is polarities
    strays = [key for key in answers if key not in places]
    stray = next((key for key in strays if key not in polarities), strays[0])
    line = rows[keys.index(stray)][0]
    raise InvalidInput(
        f"Line {line:,} has the answer '{stray[:60]}'. Answers must all be the dataset's labels "
        f"({', '.join(scale)}), or all be negative, neutral or positive. `label_map` renames them.",
        field="label_map",
        line=line,
    )
