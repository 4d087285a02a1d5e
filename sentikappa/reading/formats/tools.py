"""Other tools' exports. Each adapter knows its tool by a signature, and else gives None.

To add a tool, write a function from its table to a plain one, and list it in `_LABELLING_TOOLS`.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from sentikappa.core.labels import is_number
from sentikappa.core.values import value_key
from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput
from sentikappa.formulas import unescape_formula
from sentikappa.reading.options import FileOptions
from sentikappa.reading.tables.names import header_at
from sentikappa.reading.tables.table import (
    TEXT_AND_LABEL,
    Row,
    Table,
    cell_text,
    check_shape,
    parse_cell,
)
from sentikappa.reading.upload import TextFile

_Answers: TypeAlias = Iterator[tuple[object, dict[str, object]]]
"""For each labeller of a row: who it is, and the answer to each question."""

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)[ \t]*")
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError)


class SurveyHeader(NamedTuple):
    tool: str
    height: int
    names: Sequence[str]
    other_names: Sequence[str]
    """The second row, which has the questions in full, or the parts of one."""


def survey_header(top: Sequence[Sequence[str]]) -> SurveyHeader | None:
    """Survey tools write two or three rows of headers."""
    if len(top) < 2:
        return None
    first, second = ([cell.replace(" ", "").lower() for cell in cells] for cells in top[:2])
    imports = [at for at, cells in enumerate(top) if re.match(r"\{.ImportId", "".join(cells))]
    if imports or ("responseid" in second and {"responseid", "v1"} & set(first)):
        return SurveyHeader("Qualtrics", max([1, *imports]) + 1, top[0], top[1])
    if first[0] in ("respondentid", "respondent_id") and not second[0]:
        below = [*top[1], *[""] * len(top[0])]
        names = [upper or lower for upper, lower in zip(top[0], below, strict=False)]
        return SurveyHeader("SurveyMonkey", 2, names, top[1])
    return None


def fasttext_table(file: TextFile) -> Table | None:
    """Lines such as `__label__positive Lovely staff`."""
    if not file.open().read(1_000).lstrip().startswith("__label__"):
        return None

    def rows() -> Iterator[Row]:
        for number, line in enumerate(file.lines(), 1):
            yield number, [_FASTTEXT_LABEL.sub("", line), " ".join(_FASTTEXT_LABEL.findall(line))]

    read_as = ReadAs(format="lines", tool="fastText", encoding=file.encoding)
    return Table(read_as, ["text", "label"], rows, TEXT_AND_LABEL)


def is_own_export(table: Table) -> bool:
    return table.columns[:3] == ["index", "id", "text"]


def without_apostrophes(table: Table) -> Table:
    """Our own CSV files have one before each cell that could be a formula."""
    if table.read_as.delimiter is None or not is_own_export(table):
        return table
    return replace(
        table,
        columns=list(map(unescape_formula, table.columns)),
        rows=lambda: ((line, list(map(unescape_formula, cells))) for line, cells in table.rows()),
    )


def plain_labels(table: Table, options: FileOptions) -> Table:
    """A labelling tool's export, with one line for each label that counts."""
    for tool, adapter in _LABELLING_TOOLS.items():
        if plain := adapter(table, options):
            return replace(plain, read_as=table.read_as.model_copy(update={"tool": tool}))
    return table


def _label_studio(table: Table, options: FileOptions) -> Table | None:
    if {"annotation_id", "annotator"} <= set(table.columns):  # Its CSV and JSON-MIN.
        return replace(table, roles={"labeller_column": ["annotator"]})
    column = next((name for name in ("annotations", "completions") if name in table.columns), "")
    if not column or not any(name.startswith("data.") for name in table.columns):
        return None

    def answers(row: dict[str, Any]) -> _Answers:
        for annotation in parse_cell(row[column]):
            if not annotation.get("was_cancelled"):
                who = annotation.get("completed_by")
                yield (
                    who.get("email") or who.get("id") if isinstance(who, dict) else who,
                    {
                        result["from_name"]: result["value"][kind]
                        for result in annotation["result"]
                        if (kind := result.get("type")) in ("choices", "rating", "number")
                    },
                )

    texts = [name for name in table.columns if name.startswith("data.")]
    return _line_for_each(table, options, answers, [column], text_column=texts)


def _argilla(table: Table, options: FileOptions) -> Table | None:
    """A question's responses: flat as `q.responses` and `q.responses.users`, or nested."""
    flat = [name.removesuffix(".users") for name in table.columns if name.endswith("nses.users")]
    nested = [name for name in table.columns if name.startswith("responses.")]
    if not flat and not (nested and "_server_id" in table.columns):
        return None

    def answers(row: dict[str, Any]) -> _Answers:
        for name in flat:
            values, users = parse_cell(row[name]), parse_cell(row[f"{name}.users"])
            states = parse_cell(row.get(f"{name}.status", "")) or ["submitted"] * len(users)
            for value, user, state in zip(values, users, states, strict=True):
                if state == "submitted":
                    yield user, {name.removesuffix(".responses"): value}
        for name in nested:
            for response in parse_cell(row[name]):
                yield response["user_id"], {name.removeprefix("responses."): response["value"]}

    return _line_for_each(
        table, options, answers, [name for name in table.columns if "responses" in name]
    )


def _prodigy(table: Table, options: FileOptions) -> Table | None:
    """A rejected or ignored row says only what its label is not."""
    if (
        "answer" not in table.columns
        or {"label", "accept"}.isdisjoint(table.columns)
        or not (
            "_input_hash" in table.columns
            or {cells[table.columns.index("answer")] for cells in table.sample} <= _PRODIGY_ANSWERS
        )
    ):
        return None

    def answers(row: dict[str, Any]) -> _Answers:
        if row["answer"] == "accept":
            who = row.get("_annotator_id") or row.get("_session_id")
            yield who, {"label": row.get("accept") or row.get("label")}

    return _line_for_each(table, options, answers, ["label", "accept", "answer"])


def _mturk(table: Table, options: FileOptions) -> Table | None:
    questions = [name for name in table.columns if name.startswith("Answer.")]
    texts = [name for name in table.columns if name.startswith("Input.")]
    if not (questions and texts):
        return None

    def answers(row: dict[str, Any]) -> _Answers:
        if row.get("AssignmentStatus") != "Rejected":
            yield row.get("WorkerId"), {name: row[name] for name in questions}

    ids = ["HITId"] if "HITId" in table.columns else []
    return _line_for_each(table, options, answers, questions, text_column=texts, id_column=ids)


def _hugging_face(table: Table, options: FileOptions) -> Table | None:
    """A `ClassLabel` column holds places in a list of names, and −1 for no label."""
    classes: dict[int, dict[str, str]] = {}
    by_number = any(map(is_number, options.named_labels()))
    with suppress(*_MALFORMED):
        for name, feature in json.loads(table.metadata[b"huggingface"])["info"]["features"].items():
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
                names = {str(at): cell_text(label) for at, label in enumerate(feature["names"])}
                classes[table.columns.index(name)] = {"-1": ""} | ({} if by_number else names)

    def rows() -> Iterator[Row]:
        for line, cells in table.rows():
            yield line, [classes.get(at, {}).get(cell, cell) for at, cell in enumerate(cells)]

    return replace(table, rows=rows) if classes else None


_PRODIGY_ANSWERS = {"accept", "reject", "ignore"}
_LABELLING_TOOLS = {
    "Label Studio": _label_studio,
    "Argilla": _argilla,
    "Prodigy": _prodigy,
    "Mechanical Turk": _mturk,
    "Hugging Face": _hugging_face,
}


def _line_for_each(
    table: Table,
    options: FileOptions,
    answers: Callable[[dict[str, Any]], _Answers],
    replaced: Sequence[str],
    **roles: Sequence[str],
) -> Table:
    """Puts a column for each question, and `labeller`, in the place of the `replaced` columns.

    One that holds a question's answers can still be named, and stands for that question. Any other
    stays if the request names it.
    """

    def given(line: int, cells: Sequence[str]) -> list[tuple[object, dict[str, object]]]:
        try:
            return list(answers(dict(zip(table.columns, cells, strict=True))))
        except _MALFORMED as error:
            cause = f"The labels on line {line:,} are not as their tool writes them."
            raise InvalidInput(cause, field="file", line=line) from error

    questions: dict[str, object] = {}
    has_labellers = False
    for row in table.rows():
        for who, labels in given(*row):
            questions |= labels
            has_labellers |= bool(cell_text(who))
            check_shape(len(questions))
    other_names = _question_of_each(replaced, [*questions], has_labellers)
    named = {value_key(header_at(name, table.columns)) for name in options.columns_in_use()}
    kept = [
        at
        for at, name in enumerate(table.columns)
        if name not in replaced or (value_key(name) in named and name not in other_names)
    ]

    def rows() -> Iterator[Row]:
        for line, cells in table.rows():
            for who, labels in given(line, cells) or [("", {})]:
                added = [*map(labels.get, questions)]
                if has_labellers:
                    added.append(who)
                yield line, [*(cells[at] for at in kept), *map(cell_text, added)]

    names = [*map(cell_text, questions)]
    if has_labellers:
        names.append("labeller")
    roles |= {"label_column": names[: len(questions)], "labeller_column": names[len(questions) :]}
    others = [f"source_{name}" if name in names else name for name in table.columns]
    by_position = [
        x if x in other_names else other for x, other in zip(table.columns, others, strict=True)
    ]
    columns = [*(others[at] for at in kept), *names]
    return replace(
        table,
        columns=columns,
        rows=rows,
        roles=roles,
        other_names=other_names,
        file_columns=by_position,
    )


def _question_of_each(
    replaced: Sequence[str], questions: Sequence[str], has_labellers: bool
) -> dict[str, str]:
    """For the tool's own columns, the plain ones that now hold what they held."""
    plain = {name: name for name in questions}
    for name in questions:
        plain |= {f"{name}.responses": name, f"responses.{name}": name}
        if has_labellers:
            plain[f"{name}.responses.users"] = "labeller"
    if len(questions) == 1:
        plain |= dict.fromkeys(["annotations", "completions", "accept"], questions[0])
    return {name: plain[name] for name in replaced if name in plain}
