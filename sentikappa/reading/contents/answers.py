"""Another tool's answers, matched to a dataset's rows and put on its scale."""

from array import array
from typing import NamedTuple

from sentikappa.core.arrays import Labels
from sentikappa.core.snapshot import Snapshot
from sentikappa.datasets.read_as import ReadAs
from sentikappa.datasets.reading import Origin
from sentikappa.reading.contents.answer_values import encode_answers
from sentikappa.reading.formats.opening import Source, open_table
from sentikappa.reading.matching.answer_lines import AnswerLines, MatchedBy
from sentikappa.reading.matching.listed_answers import listed_target_column, match_listed
from sentikappa.reading.options import PredictionOptions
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
    read_as: ReadAs | None = None,
) -> MatchedAnswers:
    """Matches answers to rows by id, else by text, else by position.

    Every labelled row must be in the file, if only with a blank answer. Rows that the dataset did
    not keep may be there too. `origin` and `read_as` are the dataset's.

    Raises:
        InvalidInput: If a labelled row is missing, if something shows that the file is in another
            order and nothing gives the right one, or if an answer is no label.
    """
    about_targets = any(snapshot.inputs.targets())
    table = open_table(source, options, settings, min_columns=1, about_targets=about_targets)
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
        options.cuts,
        lambda row: f"Line {lines[places[row]]:,}",
        read_as,
    )
    return MatchedAnswers(labels, as_polarity, matched_by, table.columns[label])


def _answer_column(columns: Columns) -> int:
    label = columns.label(predicted=True)
    if label is None:
        raise columns.refusal("No column looks like the answers", "label_column")
    return label
