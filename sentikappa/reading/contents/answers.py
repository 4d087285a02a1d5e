"""Another tool's answers, matched to a dataset's rows and put on its scale."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Labels
from sentikappa.core.labels import label_key, label_number, word_rank
from sentikappa.core.mapping import as_three_way
from sentikappa.core.scale import Scale
from sentikappa.core.snapshot import Snapshot
from sentikappa.datasets.reading import Origin
from sentikappa.errors import InvalidInput
from sentikappa.reading.formats.opening import Source, open_table
from sentikappa.reading.matching.answer_lines import AnswerLines, MatchedBy
from sentikappa.reading.matching.listed_answers import listed_target_column, match_listed
from sentikappa.reading.options import PredictionOptions
from sentikappa.reading.tables import names
from sentikappa.reading.tables.columns import Columns
from sentikappa.reading.tables.packed import Packer
from sentikappa.reading.upload import check_row_count
from sentikappa.settings import Settings


class MatchedAnswers(NamedTuple):
    labels: Labels
    """One for each row of the dataset, `UNANSWERED` where there is none."""
    as_polarity: bool
    """If so, 0, 1 and 2 are negative, neutral and positive; else places on the dataset's scale."""
    matched_by: MatchedBy
    column: str


def read_answers(
    source: Source,
    snapshot: Snapshot,
    options: PredictionOptions,
    settings: Settings,
    origin: Origin | None = None,
) -> MatchedAnswers:
    """Matches answers to rows by id, else by text, else by position.

    Every labelled row must be in the file, if only with a blank answer. Rows that the dataset did
    not keep may be there too.

    Raises:
        InvalidInput: If a labelled row is missing, if something shows that the file is in another
            order and nothing gives the right one, or if an answer is no label.
    """
    table = open_table(source, options, settings, min_columns=1)
    columns = Columns(table, options, snapshot.scale.labels)
    lines, packer = array("q"), Packer(range(len(table.columns)))
    for line, row in table.rows():
        check_row_count(len(lines) // 2, settings)  # Up to half may be blank lines.
        lines.append(line)
        packer.extend([row])
    cells = packer.finish()
    target = listed_target_column(snapshot, columns)
    if target is None:
        file = AnswerLines(snapshot, columns, cells, lines, origin)
        label = _answer_column(columns)
        places, matched_by = file.match(cells[label])
    else:
        label = _answer_column(columns)
        places, matched_by = match_listed(snapshot, columns, cells, lines, origin, target)
    written = [*cells[label], ""]
    labels, as_polarity = encode_answers(
        [written[place] for place in places.tolist()],
        snapshot.scale,
        options.renames(),
        lambda row: f"Line {lines[places[row]]:,}",
    )
    return MatchedAnswers(labels, as_polarity, matched_by, table.columns[label])


def _answer_column(columns: Columns) -> int:
    label = columns.label(predicted=True)
    if label is None:
        raise columns.refusal("No column looks like the answers", "label_column")
    return label


def _coded(cells: Sequence[str], keys: Mapping[str, str], meanings: Mapping[str, int]) -> Labels:
    codes = {cell: meanings.get(key, UNANSWERED) for cell, key in keys.items()}
    return np.fromiter(map(codes.__getitem__, cells), np.int8, len(cells))


def encode_answers(
    cells: Sequence[str],
    scale: Scale,
    renames: Mapping[str, str] | None = None,
    place: Callable[[int], str] = lambda row: f"Row {row + 1:,}",
) -> tuple[Labels, bool]:
    """Answers as places on the scale or, where the second value is true, as polarities 0, 1, 2.

    A tool that says only negative, neutral and positive, or −1, 0 and 1, gives polarities on any
    longer scale, even one that has those very labels.
    """
    keys = {cell: names.label_of(cell) for cell in set(cells)}
    keys = {cell: (renames or {}).get(key, key) for cell, key in keys.items()}
    places = {label_key(label): at for at, label in enumerate(scale.labels)}
    places = {label_number(label) or label: at for label, at in places.items()} | places
    answers = set(keys.values()) - ({*names.NO_VALUE, "none"} - set(places))
    if not answers:
        raise InvalidInput("Every answer is blank.", "Check $label_column.", field="label_column")
    if answers <= places.keys():
        labels = _coded(cells, keys, places)
        three_way = as_three_way(labels, scale)
        return (labels, False) if three_way is None else (three_way, True)
    ranks = {key: rank for key in answers if (rank := word_rank(key)) is not None}
    # Beside the labels 0 and 1, a −1 may as well mean no answer.
    if "-1" in answers and (len(scale) > 3 or "1" not in places):
        ranks |= {key: int(key) for key in answers & {"-1", "0", "1"}}
    polarities = {key: int(np.sign(rank)) + 1 for key, rank in ranks.items() if scale.ordered}
    if answers <= polarities.keys():
        return _coded(cells, keys, polarities), True
    strays = answers - set(places) - set(polarities) or answers - set(places)
    row, stray = next((at, keys[cell]) for at, cell in enumerate(cells) if keys[cell] in strays)
    raise InvalidInput(
        f"{place(row)} has the answer '{stray[:60]}'. Answers must all be the dataset's labels "
        f"({', '.join(scale.labels)}){', or all be polarities such as negative' * scale.ordered}.",
        "$label_map renames them.",
        code="unknown_answer",
        field="label_map",
        unknown_answers=sorted(strays)[:30],
    )
