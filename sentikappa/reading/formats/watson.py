"""Replies of IBM Watson's `/v1/analyze`, as a program that called it has stored them."""

import re
from dataclasses import replace

from sentikappa.errors import InvalidInput
from sentikappa.reading.options import FileOptions
from sentikappa.reading.tables.names import TEXT, name_words
from sentikappa.reading.tables.table import Table

# A program may have put the reply under a key of its own, such as `result`.
_SIGNATURE = re.compile(r"(.*\.)?(?:usage\.text_units|sentiment\.(?:document|targets)\.score)")


def with_watson_roles(table: Table, options: FileOptions) -> Table:
    """Says which columns are the label, the target and the text. Other tables stay as they are.

    A reply calls its target `text`, and has its own text only as `analyzed_text`.
    """
    found = next(filter(None, map(_SIGNATURE.fullmatch, table.columns)), None)
    reply = found[1] or "" if found else ""
    has_targets = f"{reply}sentiment.targets" in table.columns
    if found is None and not (has_targets and "language" in table.columns):
        return table
    items = table.read_as.rows_from
    holders = [items, f"{items}.sentiment"] if items else [f"{reply}sentiment.document"]
    labels = [name for holder in holders if (name := f"{holder}.label") in table.columns]
    if not labels and has_targets and not items and _wants_a_label(options):
        raise InvalidInput(
            f"These are Watson's replies, with a label for each of '{reply}sentiment.targets'.",
            "Name that column in $rows_from, to get a row for each target.",
            code="needs_rows_from",
            field="rows_from",
            candidates=[f"{reply}sentiment.targets"],
        )
    if not labels:
        return table
    parents = table.columns[: table.first_item_column]
    texts = [name for name in parents if not TEXT.isdisjoint(name_words(name)[-1:])]
    roles = {
        "label_column": labels[:1],
        # Watson's own copy may have been cut short, or cleaned.
        "text_column": [name for name in texts if not name.endswith("analyzed_text")] or texts,
        "target_column": [f"{items}.text"] if items else [],
    }
    return replace(table, read_as=table.read_as.model_copy(update={"tool": "Watson"}), roles=roles)


def _wants_a_label(options: FileOptions) -> bool:
    """A file to score has no use for one, and a request may have named another."""
    return getattr(options, "label_column", "") is None
