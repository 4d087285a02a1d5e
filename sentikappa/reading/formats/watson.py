"""Replies of IBM Watson's `/v1/analyze`, as a program that called it has stored them."""

import re
from dataclasses import replace

from sentikappa.errors import InvalidInput
from sentikappa.reading.formats.failed_calls import with_texts_in_one_column, without_retried_calls
from sentikappa.reading.options import FileOptions, PredictionOptions, ReadOptions
from sentikappa.reading.tables.names import TEXT, name_words
from sentikappa.reading.tables.table import Table

# A program may have put the reply under a key of its own, such as `result`.
_SIGNATURE = re.compile(r"(.*\.)?(?:usage\.text_units|sentiment\.(?:document|targets)\.score)")
_FEATURES = "sentiment|emotion|keywords|entities|categories|classifications|concepts"


def targets_column(table: Table) -> str | None:
    """The column that lists each reply's targets, if these are Watson's replies about some."""
    reply = _reply_prefix(table)
    name = f"{reply}sentiment.targets"
    return name if reply is not None and name in table.columns else None


def with_watson_roles(table: Table, options: FileOptions) -> Table:
    """Says which columns are the label, the target and the text. Other tables stay as they are.

    A reply calls its target `text`, and has its own text only as `analyzed_text`.
    """
    if (reply := _reply_prefix(table)) is None:
        return table
    items, targets = table.read_as.rows_from, targets_column(table)
    holders = [items, f"{items}.sentiment"] if items else [f"{reply}sentiment.document"]
    labels = [name for holder in holders if (name := f"{holder}.label") in table.columns]
    if not labels and targets and not items and wants_a_label(options):
        raise InvalidInput(
            f"These are Watson's replies, with a label for each of '{targets}'.",
            "Name that column in $rows_from, to get a row for each target.",
            code="needs_rows_from",
            field="rows_from",
            candidates=[targets],
        )
    if not labels:
        return table
    parents = table.columns[: table.first_item_column]
    texts = [name for name in parents if not TEXT.isdisjoint(name_words(name)[-1:])]
    # Watson's own copy may have been cut short, or cleaned.
    texts = [name for name in texts if not name.endswith("analyzed_text")] or texts
    if len(texts) == 1 and (returned := f"{reply}analyzed_text") in parents:
        table = with_texts_in_one_column(table, texts[0], returned)
    roles = {
        "label_column": labels[:1],
        "text_column": texts,
        "target_column": [f"{items}.text"] if items else [],
    }
    read_as = table.read_as.model_copy(update={"tool": "Watson"})
    if isinstance(options, PredictionOptions):
        return replace(table, read_as=read_as, roles=roles)
    # The request, with its `features`, may have been stored too.
    of_call = re.compile(rf"{re.escape(reply)}(?:{_FEATURES})\.|(?:.*\.)?features\.")
    reply_columns = frozenset(filter(of_call.match, table.columns))
    table = replace(table, read_as=read_as, roles=roles, reply_columns=reply_columns)
    # With `rows_from`, a line that lists nothing is skipped anyway.
    if isinstance(options, ReadOptions) and len(texts) == 1 and not items:
        return without_retried_calls(table, texts[0], labels[0], options)
    return table


def wants_a_label(options: FileOptions) -> bool:
    """A file to score has no use for one, and a request may have named another."""
    return getattr(options, "label_column", "") is None


def _reply_prefix(table: Table) -> str | None:
    """What the names of a reply's columns start with. None if the table holds no replies."""
    for name in table.columns:
        if found := _SIGNATURE.fullmatch(name):
            return found[1] or ""
    return "" if {"sentiment.targets", "language"} <= set(table.columns) else None
