"""From uploaded files or JSON rows to a corpus, with an account of how they were read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import islice

from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.labels import LabelOutsideScale, RawLabel, encode, folded
from sentikappa.core.scale import Scale
from sentikappa.core.snapshot import LabelRecords, Snapshot
from sentikappa.errors import InvalidInput
from sentikappa.reading.answers import Origin, Source, as_upload
from sentikappa.reading.audit import Audit, audit
from sentikappa.reading.columns import Columns
from sentikappa.reading.formats import open_table
from sentikappa.reading.lines import one_label_table, paired_table
from sentikappa.reading.names import plain_id
from sentikappa.reading.options import JsonRow, JsonRows, ReadOptions, split_list
from sentikappa.reading.rows import KeptRows, Record, Skipped, aliases, row_id
from sentikappa.reading.table import ReadAs, Table, cell_text
from sentikappa.reading.upload import TextFile, Upload, as_text, unpack
from sentikappa.settings import Settings

_MOST_VALUES = 10_000
_TABLE_FIELDS = (
    "text_column",
    "label_column",
    "target_column",
    "id_column",
    "delimiter",
    "sheet",
    "header_row",
    "where",
)


@dataclass(frozen=True)
class Reading:
    snapshot: Snapshot
    read_as: ReadAs
    skipped: Skipped
    audit: Audit
    columns: list[str]
    sheets: Sequence[str] = ()
    labelled_at_random: bool = False
    origin: Origin | None = None
    name: str | None = None

    @property
    def corpus(self) -> Corpus:
        return self.snapshot.corpus


def read_source(
    source: Source,
    options: ReadOptions,
    settings: Settings,
    *,
    labels_file: Source | None = None,
    scale: Scale | None = None,
) -> Reading:
    labels = None if labels_file is None else as_upload(labels_file)
    return read_files([as_upload(source)], labels, options, settings)


def _snapshot(corpus: Corpus) -> Snapshot:
    return Snapshot(corpus.inputs, corpus.scale, LabelRecords.of_one(corpus.labels), corpus.ids)


def read_files(
    files: Sequence[Upload], labels_file: Upload | None, options: ReadOptions, settings: Settings
) -> Reading:
    tables = _open(files, labels_file, options, settings)
    by_line = labels_file is not None or options.file_labels is not None
    try:
        return replace(_read(tables, by_line, options, settings), sheets=tables[0].sheets)
    except InvalidInput as error:
        if tables[0].sheets:
            error.facts["sheets"] = tables[0].sheets
        raise


def _read(tables: list[Table], by_line: bool, options: ReadOptions, settings: Settings) -> Reading:
    labels = split_list(options.labels)
    kept = KeptRows(
        settings,
        listed=labels,
        dropped=split_list(options.drop_labels),
        renames=options.renames(),
        limit=options.limit,
    )
    if by_line:
        for table in tables:
            records = ((line, text, label, (), None) for line, (text, label) in table.read((0, 1)))
            kept.extend(records, file=table.file_name)
        read_as = tables[0].read_as
    else:
        read_as = _read_table(tables[0], options, kept)
    selection = {"label_map": dict(kept.renames), "drop_labels": sorted(kept.dropped)}
    read_as = read_as.model_copy(update=selection | options.model_dump(include={"where", "limit"}))
    try:
        corpus = _corpus(kept, labels or None, options.target, options.language or "en", settings)
    except InvalidInput as error:
        if error.field == "labels" and "label_counts" in error.facts:
            error.advice += "$drop_labels leaves rows out, and $label_map merges labels."
        error.facts |= {"columns": tables[0].columns, "read_as": read_as.model_dump()}
        raise
    audited = audit(_snapshot(corpus), read_as, kept.skipped, kept.unmet)
    return Reading(_snapshot(corpus), read_as, kept.skipped, audited, tables[0].columns)


def read_rows(body: JsonRows, settings: Settings, *, scale: Scale | None = None) -> Reading:
    kept = KeptRows(settings, listed=split_list(body.labels))
    try:
        kept.extend(_json_record(number, row) for number, row in enumerate(body.rows, 1))
        corpus = _corpus(
            kept, split_list(body.labels) or None, body.target, body.language or "en", settings
        )
    except InvalidInput as error:
        if error.field not in JsonRows.model_fields:  # Then its advice is for files too.
            error.field, error.advice = "rows", ""
        raise
    read_as = ReadAs(
        format="rows",
        text_column="text",
        label_column="label",
        target_column=None if corpus.inputs.row_targets is None else "target",
        id_column=None if corpus.ids is None else "id",
    )
    columns = list(filter(None, ["text", "label", read_as.target_column, read_as.id_column]))
    return Reading(
        _snapshot(corpus),
        read_as,
        kept.skipped,
        audit(_snapshot(corpus), read_as, kept.skipped),
        columns,
    )


def _json_record(number: int, row: JsonRow) -> Record:
    text, label = cell_text(row.get("text")), cell_text(row.get("label"))
    target = aliases(cell_text(row.get("target")))
    return number, text, label, target, row_id(cell_text(row.get("id")), number)


def _open(
    files: Sequence[Upload], labels_file: Upload | None, options: ReadOptions, settings: Settings
) -> list[Table]:
    if not files:
        raise InvalidInput("Send the corpus as `file`.", field="file")
    if len(files) == 1 and labels_file is None and options.file_labels is None:
        return [open_table(files[0], options, settings, min_columns=2)]

    file_labels = split_list(options.file_labels)
    if labels_file is not None and (len(files) > 1 or file_labels):
        raise InvalidInput(
            "`labels_file` goes with one `file` and without `file_labels`.", field="labels_file"
        )
    if labels_file is None and len(file_labels) != len(files):
        raise InvalidInput(
            f"`file_labels` must give one label for each file, in order: it has {len(file_labels)} "
            f"for {len(files)}. Tables are sent one at a time.",
            field="file_labels",
            files=[file.name for file in files],
        )
    for field in _TABLE_FIELDS:
        if getattr(options, field) is not None:
            raise InvalidInput(
                f"`{field}` is for tables. With `labels_file` or `file_labels` a line is a text.",
                field=field,
            )
    texts: list[TextFile] = []
    for upload in [*files, *filter(None, [labels_file])]:
        file = unpack(upload, settings, taken=sum(len(text.data) for text in texts))
        texts.append(as_text(file, options.encoding, settings))
    if labels_file is not None:
        return [paired_table(*texts)]
    return list(map(one_label_table, texts, [file.name for file in files], file_labels))


def _read_table(table: Table, options: ReadOptions, kept: KeptRows) -> ReadAs:
    if not table.sample:
        raise InvalidInput(
            "The file has a header but no rows.", field="file", columns=table.columns
        )
    columns = Columns(table, options.named_labels())
    text = columns.claim(options.text_column, "text_column")
    label = columns.claim(options.label_column, "label_column")
    target = columns.claim(options.target_column, "target_column")
    ids = columns.claim(options.id_column, "id_column")
    text = columns.infer_text() if text is None else text
    label = columns.infer_label() if label is None else label
    ids = columns.infer_id() if ids is None else ids
    tested, wanted = _condition(options.where, columns)

    def records() -> Iterator[Record]:
        picks = [text if pick is None else pick for pick in (text, label, target, ids, tested)]
        matched = False
        others: dict[str, str] = {}
        for line, cells in table.read(picks):
            if tested is None or (key := _compared(cells[4])) == wanted:
                matched = True
                about = () if target is None else aliases(cells[2])
                yield (
                    line,
                    cells[0],
                    cells[1],
                    about,
                    None if ids is None else row_id(cells[3], line),
                )
            elif not matched and len(others) < _MOST_VALUES:
                others.setdefault(key[:40], cells[4][:40])
        if tested is not None and not matched:
            raise _no_match(wanted, others)

    for line in table.above_header:
        kept.skip("above the header", line)
    kept.extend(records(), (table.columns[text], table.columns[label]))
    kept.drop_summaries()
    return table.read_with(
        text_column=text, label_column=label, target_column=target, id_column=ids
    )


def _condition(where: str | None, columns: Columns) -> tuple[int | None, str]:
    if where is None:
        return None, ""
    name, equals, value = where.partition("=")
    if not equals:
        raise InvalidInput("`where` must read `column=value`.", field="where")
    return columns.find(name, "where"), _compared(value)


def _compared(value: str) -> str:
    """Case and spacing do not count, and `5.0` is `5`. But the version 1.10 is not 1.1."""
    return plain_id(folded(value))


def _no_match(wanted: str, values: dict[str, str]) -> InvalidInput:
    """`values` are the column's, as written, under the keys that they are compared by."""
    keys = dict.fromkeys([*get_close_matches(wanted[:40], values), *values])
    shown = [values[key] for key in islice(keys, 20)]
    return InvalidInput(
        f"No row matches `where`. That column has: {', '.join(shown)}"
        f"{', …' if len(values) > len(shown) else '.'}",
        field="where",
        candidates=shown,
    )


def _corpus(
    kept: KeptRows,
    labels: Sequence[RawLabel] | None,
    target: object,
    language: str,
    settings: Settings,
) -> Corpus:
    if not kept.texts:
        why = "".join(
            f" Skipped, {entry.reason}: {entry.count:,}." for entry in kept.skipped.reasons
        )
        raise InvalidInput(f"There are no rows with both a text and a label.{why}", field="file")
    try:
        gone = kept.dropped | set(kept.renames)
        scale, positions = encode(kept.labels, labels, max_labels=settings.max_labels, dropped=gone)
    except LabelOutsideScale as error:
        line = kept.lines[error.position]
        raise InvalidInput(
            f"Line {line:,}: {error.detail}", field=error.field, line=line, **error.facts
        ) from error
    if positions.min() == positions.max():
        raise InvalidInput(
            f"There is only one label, '{kept.labels[0]}'; a comparison needs two or more.",
            "Check $label_column, and any $where, $limit or $drop_labels.",
            field="label_column",
            label_counts={kept.labels[0]: len(positions)},
        )
    inputs = Texts(
        kept.texts, kept.targets if any(kept.targets) else None, split_list(target), language
    )
    return Corpus(inputs, positions, scale, kept.ids if any(kept.ids) else None)
