"""A later file of a dataset, in which each column keeps the role that it had before."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from sentikappa.core.values import value_key
from sentikappa.datasets.read_as import ReadAs
from sentikappa.datasets.reading import Reading
from sentikappa.errors import InvalidInput, advising
from sentikappa.reading.contents.dataset import OpenedFiles, open_files, open_rows, read_opened
from sentikappa.reading.contents.earlier_files import (
    DROPPED,
    KEPT,
    LABEL_ROLES,
    ONE_COLUMN_ROLES,
    EarlierFiles,
    Role,
    has_no_header,
)
from sentikappa.reading.contents.later_downloads import for_settled_labels, with_own_columns
from sentikappa.reading.contents.own_downloads import (
    OWN_TOOL,
    own_headers,
    refuse_model_labels,
)
from sentikappa.reading.options import NO_COLUMN, JsonRows, ReadOptions, split_list
from sentikappa.reading.tables import names
from sentikappa.reading.tables.columns import Column
from sentikappa.reading.tables.table import Table
from sentikappa.reading.upload import Upload
from sentikappa.settings import Settings

_SEND_AS_LABELS = (
    "If it has labels for rows that are here already, send it as a sheet of labels. Otherwise "
    "name the $text_column."
)


class LaterReading(NamedTuple):
    reading: Reading
    new_columns: list[str]
    missing_columns: list[str]
    dropped_columns: list[str]
    renamed_columns: dict[str, str]
    lacks_targets: bool = False
    """Whether the first file had a column of targets, and nothing says what this one is about."""


class _ExpectingColumns(ReadOptions):
    """The names of a dataset's columns show which line of a later file is its header."""

    expected_columns: list[str]

    def named_columns(self) -> list[str]:
        return [*super().named_columns(), *self.expected_columns]


def read_later_files(
    files: Sequence[Upload],
    labels_file: Upload | None,
    options: ReadOptions,
    earlier: EarlierFiles,
    settings: Settings,
) -> LaterReading:
    """Reads a file of further rows as the earlier ones were read, unless `options` says otherwise.

    Raises:
        InvalidInput: As for a first file; also if it holds labels and no texts, if it has a label
            outside the scale, or if it lacks the column that the dataset's `where` tests.
    """
    wants_no_targets = NO_COLUMN in (options.target_column, *(options.each_target or ()))
    options = _with_carried_options(options, earlier)
    opened = _open_by_known_header(files, labels_file, options, earlier, settings)
    advice = "The dataset keeps only some rows. Give another $where, or none to add them all."
    try:
        later = _read(opened, options, earlier, settings)
    except InvalidInput as error:
        if error.field == "where":
            error.advice = advice
        elif error.field == "text_column" and error.code == "unsure_column":
            error.advice = _SEND_AS_LABELS
        raise
    if options.text_column is None:
        _check_texts(later.reading, earlier)
    if options.label_column is None:
        refuse_model_labels(later.reading.columns, later.reading.read_as.label_column)
    inputs = later.reading.snapshot.inputs
    has_targets = bool(later.reading.read_as.target_column) or any(inputs.targets())
    had_targets = earlier.files[0].read_as.target_column is not None
    return later._replace(lacks_targets=had_targets and not has_targets and not wants_no_targets)


def read_later_rows(
    body: JsonRows, where: str | None, earlier: EarlierFiles, settings: Settings
) -> LaterReading:
    """As `read_later_files`, for the rows of a JSON request."""
    opened, options = open_rows(body)
    options = _with_carried_options(options.model_copy(update={"where": where}), earlier)
    try:
        return _read(opened, options, earlier, settings)
    except InvalidInput as error:
        # A program that sends no such field has chosen its rows itself.
        if (error.code, error.field, where) != ("no_such_column", "where", None):
            raise
    return _read(opened, options.model_copy(update={"where": None}), earlier, settings)


def _with_carried_options(options: ReadOptions, earlier: EarlierFiles) -> ReadOptions:
    own_renames = None if options.label_map is None else options.renames()
    renames, dropped = earlier.label_rules(own_renames, options.drop_labels)
    carried: dict[str, Any] = {"label_map": renames, "drop_labels": dropped}
    carried |= {"labels": list(earlier.scale.labels), "language": earlier.language}
    first = earlier.files[0].read_as
    if options.where is None and first.where is not None:
        carried |= {"where": first.where, "date_order": options.date_order or first.date_order}
    elif options.where == NO_COLUMN:
        carried["where"] = None
    if options.each_target is None and not split_list(options.target):
        carried["each_target"] = earlier.each_target
    elif list(options.each_target or ()) == [NO_COLUMN]:
        carried["each_target"] = None
    return options.model_copy(update=carried)


def _open_by_known_header(
    files: Sequence[Upload],
    labels_file: Upload | None,
    options: ReadOptions,
    earlier: EarlierFiles,
    settings: Settings,
) -> OpenedFiles:
    known = [role.column for role in earlier.roles if not role.is_made_up]
    if known and len(files) == 1 and labels_file is None and options.file_labels is None:
        expecting = _ExpectingColumns.model_construct(**dict(options), expected_columns=known)
        lists = [options.rows_from or earlier.files[0].read_as.rows_from, options.rows_from]
        for rows_from in dict.fromkeys(lists):
            expecting.rows_from = rows_from
            with suppress(InvalidInput):  # It may be no such table. The last try says why not.
                opened = open_files(list(files), expecting, settings)
                if any(map(earlier.role_of, opened.tables[0].columns)):
                    return opened
    return open_files(list(files), options, settings, labels_file)


def _read(
    opened: OpenedFiles, options: ReadOptions, earlier: EarlierFiles, settings: Settings
) -> LaterReading:
    first = opened.tables[0]
    if first.read_as.format == "lines":
        known: dict[str, Role] = {}
    else:
        known = _known_columns(first, options, earlier)
        # A dataset that has a column `index` has settled what such columns are.
        if own_headers(first.columns) and earlier.role_of("index") is None:
            known = with_own_columns(first, known, earlier)
            first = replace(first, read_as=first.read_as.model_copy(update={"tool": OWN_TOOL}))
            options = for_settled_labels(options, earlier)
        if first.read_as.format != "rows":  # Those say themselves which is the text or the label.
            table, options = _with_roles(first, options, known, earlier)
            opened = opened._replace(tables=[table])
    advice = "Rename it with $label_map, or leave its rows out with $drop_labels."
    with advising("label_outside_scale", advice, field="label_map"):
        reading = read_opened(opened, options, settings, earlier.scale)

    read_as, cells = reading.read_as, dict(reading.snapshot.columns)
    if options.keep_columns is None:
        # With no names to go by, any column could be one that was dropped.
        keeps_new = read_as.header_row != 0 or all(x.role != DROPPED for x in earlier.roles)
        cells = {
            x: cells[x] for x in cells if (known[x].role != DROPPED if x in known else keeps_new)
        }
    used = {*cells, *read_as.label_columns, *(getattr(read_as, x) for x in ONE_COLUMN_ROLES)}
    filled = used | set(reading.snapshot.columns)
    spelt = {known[name].column if name in known else name: cells[name] for name in cells}
    reading = replace(reading, snapshot=replace(reading.snapshot, columns=spelt))

    headers = [x for at, x in enumerate(reading.columns, 1) if x != str(at) or x in filled]
    own_names = set(cells) if has_no_header(read_as) else set(headers)
    known = _replacements(read_as, known, earlier) | known
    present = {role.column for role in known.values()}
    return LaterReading(
        reading,
        new_columns=[x for x in headers if x in own_names and x in used and x not in known],
        missing_columns=[
            role.column
            for role in earlier.roles
            if role.column not in present and role.role != DROPPED and not role.is_made_up
            if role.role == KEPT or not has_no_header(read_as)
        ],
        dropped_columns=[name for name in headers if name not in used],
        renamed_columns={
            header: known[header].column
            for header in headers
            if header in known and value_key(header) != value_key(known[header].column)
        },
    )


def _replacements(
    read_as: ReadAs, known: dict[str, Role], earlier: EarlierFiles
) -> dict[str, Role]:
    """New headers that have the role of a column that the file lacks, such as that of the texts."""
    if has_no_header(read_as):
        return {}
    absent = [x for x in earlier.roles if x not in known.values() and not x.is_made_up]
    return {
        header: role
        for role in reversed(absent)
        if role.role in ONE_COLUMN_ROLES and (header := getattr(read_as, role.role))
    }


def _known_columns(table: Table, options: ReadOptions, earlier: EarlierFiles) -> dict[str, Role]:
    """The table's headers that the dataset knows. Each of its columns goes to one header."""
    if table.read_as.header_row == 0:  # Positions stand for names only in a table just as wide.
        positions = [role for role in earlier.roles if role.is_made_up and role.column.isdigit()]
        if len(positions) != len(table.columns):
            return {}
    _check_column_map(table.columns, earlier)
    return earlier.match(table.columns, set(map(value_key, options.columns_in_use())))


def _check_column_map(headers: Sequence[str], earlier: EarlierFiles) -> None:
    """Each entry must lead from one of these headers to a column that no other of them is."""
    stated, present = set(map(value_key, earlier.column_map)), set(map(value_key, headers))
    taken = present - stated
    for header, column in earlier.column_map.items():
        role = earlier.role_of(column)
        key = value_key(role.column if role else column)
        if value_key(header) not in present:
            cause = f"The file has no column '{header[:60]}'."
        elif role is None and key != value_key(header):
            cause = f"The dataset has no column '{column[:60]}'."
        elif key in taken:
            cause = f"Two of the file's columns would be the dataset's '{column[:60]}'."
        else:
            taken.add(key)
            continue
        advice = "Pair each renamed column with one of the dataset's that the file lacks."
        raise InvalidInput(cause, advice, field="column_map", columns=headers)


def _with_roles(
    table: Table, options: ReadOptions, known: dict[str, Role], earlier: EarlierFiles
) -> tuple[Table, ReadOptions]:
    """Names the columns whose roles are known, and keeps others from being guessed for a role."""
    named = {value_key(name) for name in options.named_columns()}
    free = [
        header
        for at, header in enumerate(table.columns, 1)
        if header in known and value_key(header) not in named and str(at) not in named
    ]
    chosen: dict[str, Any] = {}
    never: dict[str, Sequence[str]] = {}
    for role in (*ONE_COLUMN_ROLES, "label_columns"):
        headers = [header for header in free if known[header].role == role]
        if getattr(options, role) == NO_COLUMN and NO_COLUMN not in table.columns:
            chosen[role], never[role] = None, ()
        elif headers and not any(getattr(options, x) for x in _rivals(role)):
            chosen[role] = headers if role == "label_columns" else headers[0]
    if chosen.get("label_columns"):
        chosen |= {"label_column": None, "labeller_column": None}

    had = {role.role for role in earlier.roles if not role.is_made_up}
    if table.read_as.header_row == 0 and not known:
        # With no names to go by, few values could also be a column that was passed over as labels.
        has_labels = any(role.role in LABEL_ROLES for role in earlier.roles)
        if had and not has_labels:
            never["label_column"] = ()
    else:
        if not had.isdisjoint(LABEL_ROLES):
            never["label_column"] = ()
        if "id_column" in had:
            never["id_column"] = ()
    kept = frozenset(header for header, role in known.items() if role.is_kept)
    table = replace(
        table,
        roles={**table.roles, **never},
        reserved=frozenset(known),
        kept=kept,
        other_names={**table.other_names, **{x.column: header for header, x in known.items()}},
    )
    return table, options.model_copy(update=chosen)


def _rivals(role: str) -> Sequence[str]:
    """The fields by which a request gives this role to another column."""
    if role == "label_columns":
        return LABEL_ROLES
    return (role, "label_columns") if role in LABEL_ROLES else (role,)


def _is_code(cell: str) -> bool:
    """Such as an id: one word that is mostly digits."""
    return " " not in cell and sum(map(str.isdigit, cell)) > sum(map(str.isalpha, cell))


def _check_texts(reading: Reading, earlier: EarlierFiles) -> None:
    """A file that lacks the dataset's text column may be one of labels."""
    header = reading.read_as.text_column or ""
    role = earlier.role_of(header)
    if role is not None and role.role == "text_column" and not has_no_header(reading.read_as):
        return
    labels = {*earlier.scale.labels, *reading.read_as.label_map, *reading.read_as.drop_labels}
    column = Column(0, header, list(reading.snapshot.inputs.texts[:1_000]), labels)
    is_named = not names.TEXT.isdisjoint(column.words) or reading.read_as.format == "lines"
    if column.share(lambda text: names.label_of(text) in labels) > 0.6:
        cause = "The file seems to hold labels, and no texts."
    elif column.share(_is_code) > 0.9 or not (is_named or column.is_prose or column.is_distinct):
        cause = f"The file lacks the dataset's text column, and '{header[:60]}' holds no texts."
    else:
        return
    raise InvalidInput(
        cause, _SEND_AS_LABELS, code="no_texts", field="text_column", columns=reading.columns
    )
