"""From files, a frame or JSON rows to a dataset, with an account of how they were read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Labels
from sentikappa.core.corpus import Texts
from sentikappa.core.labels import (
    LabelOutsideScale,
    commonest,
    encode,
    refuse_doubtful_numbers,
    stated_order,
)
from sentikappa.core.scale import Scale
from sentikappa.core.snapshot import FILE_LABELLER, LabelRecords, Snapshot
from sentikappa.datasets.audit import audit
from sentikappa.datasets.language import detect_language
from sentikappa.datasets.read_as import ReadAs
from sentikappa.datasets.reading import Origin, Reading
from sentikappa.errors import InvalidInput
from sentikappa.reading.contents.each_target import NO_TARGET, given_with_one_target
from sentikappa.reading.contents.gathering import Gathered
from sentikappa.reading.contents.one_label_each import one_label_tables
from sentikappa.reading.contents.own_downloads import refuse_model_labels
from sentikappa.reading.formats.lines import paired_table
from sentikappa.reading.formats.opening import Source, is_file, open_table
from sentikappa.reading.formats.tools import plain_labels
from sentikappa.reading.options import DatasetOptions, JsonRows, ReadOptions, split_list
from sentikappa.reading.tables.names import (
    LONGEST_NAME,
    NO_VALUE,
    is_known_name,
    label_of,
    unique_names,
)
from sentikappa.reading.tables.table import Row, Table, cell_text, check_shape
from sentikappa.reading.upload import Upload, as_upload
from sentikappa.settings import Settings

_SHOWN_COLUMNS = 10


class OpenedFiles(NamedTuple):
    """Tables whose columns have no roles yet."""

    tables: list[Table]
    name: str | None = None
    """The first file's."""


def read_source(
    source: Source,
    options: ReadOptions,
    settings: Settings,
    *,
    labels_file: Source | None = None,
) -> Reading:
    """Reads a dataset.

    Args:
        source: A path, an upload, a frame or a list of dicts; with `file_labels`, a list of files.
        options: What the user says about it. The rest is inferred.
        settings: The limits.
        labels_file: One label a line, for a file of one text a line.

    Raises:
        InvalidInput: If the source can be read in more than one way, or in none.
    """
    reading = read_opened(open_files(source, options, settings, labels_file), options, settings)
    if options.label_column is None:
        refuse_model_labels(reading.columns, reading.read_as.label_column)
    return reading


def open_files(
    source: Source, options: ReadOptions, settings: Settings, labels_file: Source | None = None
) -> OpenedFiles:
    """The first step of `read_source`, which settles the format and the header."""
    listed = isinstance(source, list | tuple) and not is_file(source)
    sources = source if listed and source and all(map(is_file, source)) else [source]
    files = [as_upload(file, settings) for file in sources if is_file(file)]
    if len(files) > 1 or labels_file is not None or options.file_labels is not None:
        _check_file_labels(files, options, has_labels_file=labels_file is not None)
        if labels_file is None:
            tables = one_label_tables(files, options, settings)
        else:
            tables = [paired_table(files[0], as_upload(labels_file, settings), options, settings)]
    else:
        table = open_table(files[0] if files else source, options, settings, min_columns=2)
        tables = [plain_labels(table, options)]
    return OpenedFiles(tables, files[0].name if files else None)


def _check_file_labels(
    files: Sequence[Upload], options: ReadOptions, *, has_labels_file: bool
) -> None:
    count = len(split_list(options.file_labels))
    if len(files) != (count or 1) or bool(count) == has_labels_file:
        raise InvalidInput(
            f"There are {len(files)} files of texts, and {count} labels for them.",
            "Give $file_labels one label for each file, in order; or one file and a $labels_file. "
            "Join frames, or tables that have labels of their own, into one first.",
            code="file_labels",
            field="labels_file" if has_labels_file else "file_labels",
            files=[file.name for file in files],
        )


def read_opened(
    opened: OpenedFiles, options: ReadOptions, settings: Settings, scale: Scale | None = None
) -> Reading:
    """The second step. Rows for a dataset that has a `scale` already may all have one label."""
    first = opened.tables[0]
    try:
        reading = _read(opened.tables, options, settings, scale)
    except InvalidInput as error:
        error.facts |= {"sheets": first.sheets} if first.sheets else {}
        if first.read_as.format == "rows" and error.field not in {*JsonRows.model_fields, "where"}:
            error.field, error.advice = "rows", ""  # Its advice is about files.
        raise
    return replace(reading, sheets=first.sheets, name=opened.name)


def read_files(
    files: Sequence[Upload], labels_file: Upload | None, options: ReadOptions, settings: Settings
) -> Reading:
    """As `read_source`, for a form's files."""
    return read_source(list(files), options, settings, labels_file=labels_file)


def read_rows(body: JsonRows, settings: Settings, *, scale: Scale | None = None) -> Reading:
    """As `read_source`, for the rows of a JSON request."""
    return read_opened(*open_rows(body), settings, scale)


def open_rows(body: JsonRows) -> tuple[OpenedFiles, ReadOptions]:
    """A JSON request's rows as a table, and what it says about them."""
    own = ["text", "label"]
    own += [key for key in ("target", "id") if any(row.get(key) is not None for row in body.rows)]
    keys: dict[str, object] = {}
    cell_count = 0
    for count, row in enumerate(body.rows, 1):
        keys.update(fields := row.get("fields") or {})
        cell_count += len(fields)
        check_shape(len(keys), count, 10 * count + 5 * cell_count)

    def rows() -> Iterator[Row]:
        for number, row in enumerate(body.rows, 1):
            cells = [*map(row.get, own), *map((row.get("fields") or {}).get, keys)]
            yield number, list(map(cell_text, cells))

    roles = {
        f"{key}_column": [key] if key in own else [] for key in ("text", "label", "target", "id")
    }
    table = Table(ReadAs(format="rows"), unique_names([*own, *keys]), rows, roles)
    options = ReadOptions(**{name: getattr(body, name) for name in DatasetOptions.model_fields})
    return OpenedFiles([table]), options


def _read(
    tables: list[Table], options: ReadOptions, settings: Settings, scale: Scale | None
) -> Reading:
    if options.label_columns and (options.label_column or options.labeller_column):
        advice = "Use $label_columns without $label_column and $labeller_column."
        raise InvalidInput("The labels are named in two ways.", advice, field="label_columns")
    if options.each_target and split_list(options.target):
        raise given_with_one_target()
    if scale is not None:
        options = options.model_copy(update={"labels": [*scale.labels], "ordered": scale.ordered})
    rows = Gathered(options, settings)
    for table in tables:
        try:
            read_as = rows.add(table).read_as()
        except InvalidInput as error:
            error.facts.setdefault("columns", table.columns)
            raise
    # A label to leave out that no row has may be the new name of one.
    unmet = rows.dropped - set(rows.found)
    if old_names := {old for old, new in rows.renames.items() if new in unmet} - rows.dropped:
        options = options.model_copy(update={"drop_labels": [*rows.dropped, *old_names]})
        return _read(tables, options, settings, scale)
    read_as = read_as.model_copy(
        update=options.model_dump(include={"each_target", "where", "date_order", "limit"})
        | {"label_map": rows.renames, "drop_labels": sorted(rows.dropped)}
        | {"language_detected": options.language is None}
        | {"header_guessed": options.header_row is None and _has_unusual_header(read_as)}
    )
    found, columns = commonest(rows.found), tables[0].columns
    try:
        if options.labels is None and options.ordered:
            options = options.model_copy(update={"labels": _typed_scale(tables[0], read_as, rows)})
        scale, labels = _encode(rows, options, settings, read_as, adding=scale is not None)
    except InvalidInput as error:
        if "label_counts" in error.facts and error.field == "labels" and read_as.format != "rows":
            error.advice += " $drop_labels leaves rows out, and $label_map merges labels."
        error.facts |= {"columns": columns, "read_as": read_as.model_dump(), "found_labels": found}
        raise
    language = options.language or detect_language(rows.texts)
    targets = rows.targets if any(rows.targets) else None
    labellers = tuple(rows.labellers) or (FILE_LABELLER,)
    snapshot = Snapshot(
        Texts(rows.texts, targets, split_list(options.target), language, options.each_target),
        scale,
        LabelRecords(labellers, np.asarray(rows.label_rows), np.asarray(rows.given_by), labels),
        rows.ids if any(rows.ids) else None,
        rows.columns,
    )
    unmet = (unmet - set(rows.renames.values())) | (set(rows.renames) - set(rows.found))
    # An answer about a whole text must not be matched to the rows of its targets by position.
    count = None if options.each_target else rows.file_row_count
    return Reading(
        snapshot,
        read_as,
        rows.skipped,
        audit(snapshot, read_as, rows.skipped, unmet),
        columns,
        found,
        lines=rows.lines,
        unmatched_count=rows.unmatched_count,
        labelled_at_random=options.labelled_at_random,
        origin=Origin(count, np.asarray(rows.places)) if count and count > len(snapshot) else None,
    )


def _typed_scale(table: Table, read_as: ReadAs, rows: Gathered) -> list[str] | None:
    """The scale that the type of the label column gives, as an ordered Categorical's does."""
    columns = read_as.label_columns or [read_as.label_column or ""]
    listed = max((table.categories.get(name, ()) for name in columns), key=len)
    keys = map(label_of, listed)
    kept = [rows.renames.get(key, key) for key in keys if key not in NO_VALUE | rows.dropped]
    return stated_order(list(dict.fromkeys(kept))) or None


def _has_unusual_header(read_as: ReadAs) -> bool:
    headers = read_as.text_column or "", read_as.label_column or ""
    return bool(read_as.header_row) and not read_as.tool and not any(map(is_known_name, headers))


def _encode(
    rows: Gathered, options: ReadOptions, settings: Settings, read_as: ReadAs, *, adding: bool
) -> tuple[Scale, Labels]:
    listed = split_list(options.labels) or None
    if not rows.texts and any(entry.reason == NO_TARGET for entry in rows.skipped.reasons):
        advice = "Check the words of $each_target, and the $text_column."
        raise InvalidInput("No text mentions any of the targets.", advice, field="each_target")
    if not rows.texts:
        why = "".join(f" Skipped, {x.reason}: {x.count:,}." for x in rows.skipped.reasons)
        raise InvalidInput(f"There are no rows with a text.{why}", field="file")
    if not rows.labels and listed is None:
        raise _no_labels(read_as, rows.passed_over)
    try:
        scale, labels = encode(
            rows.labels,
            listed,
            max_labels=settings.max_labels,
            dropped=rows.dropped | set(rows.renames),
            ordered=options.ordered,
        )
    except LabelOutsideScale as error:
        line = error.facts["line"] = rows.label_lines[error.position]
        error.cause = f"Line {line:,}: {error.cause}"
        raise
    except InvalidInput as error:
        if error.code == "no_order":
            column = read_as.label_column
            error.advice += " If the labels have no order, set $ordered to false."
            if not options.label_column and column and not is_known_name(column):
                error.cause += f" They are from '{column[:60]}', so the file may have no labels."
                error.advice += (
                    " If these are no labels, give the scale on which to label the texts."
                )
        raise
    stays_one = len(set(rows.labels)) < 2 and len(set(rows.label_rows)) == len(rows.texts)
    if len(scale) < 2 or (stays_one and not adding):
        raise InvalidInput(
            f"There is only one label, '{(rows.labels or scale.labels)[0]}'; a comparison needs "
            "two or more.",
            "Check $label_column, and any $where, $limit or $drop_labels. If rows are still to be "
            "labelled, give the whole scale in $labels.",
            code="one_label",
            field="label_column",
            label_counts={label: len(rows.labels) for label in rows.labels[:1]},
        )
    if listed is None and options.ordered:
        refuse_doubtful_numbers(rows.labels)
    return scale, labels


def _no_labels(read_as: ReadAs, passed_over: list[str]) -> InvalidInput:
    advice = "To label the texts here, give the scale in $labels."
    if read_as.format != "rows":
        advice += " If a column does hold labels, name it in $label_column."
    if read_as.format == "lines":
        advice += " Labels may also come in $labels_file or $file_labels."
    has_column = read_as.label_column or read_as.label_columns or read_as.format == "rows"
    cause = "No row has a label." if has_column else "The file seems to have no labels."
    if passed_over:
        listed = ", ".join(f"'{name[:LONGEST_NAME]}'" for name in passed_over[:_SHOWN_COLUMNS])
        cause += f" Columns with few values, but not named like labels: {listed}."
    return InvalidInput(cause, advice, code="no_labels", field="labels", candidates=passed_over)
