"""From the controls of the upload form to the reader's options, and back."""

import json
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import PurePath
from typing import Any, NamedTuple

from starlette.datastructures import FormData

from sentikappa.core.labels import is_number, label_key, word_rank
from sentikappa.core.scale import POLARITY_WORDS
from sentikappa.errors import InvalidInput
from sentikappa.reading import Reading, Upload
from sentikappa.schemas import validated
from sentikappa_service.api.routes.datasets import DatasetForm
from sentikappa_service.web.forms import condition, filled, texts_of

_AS_TYPED = (
    *("target", "labelled_at_random", "date_order", "limit", "dry_run"),
    *("text_column", "label_column", "labeller_column", "target_column", "id_column"),
    *("sheet", "encoding", "delimiter", "header_row", "rows_from", "each_target"),
)
MOST_LABELS_SHOWN = 60
_SAMPLED_BYTES = 100_000


class Files(NamedTuple):
    """The dropped files, and what each is for."""

    texts: list[Upload]
    labels: Upload | None = None
    label_of_each: Sequence[str] = ()


class LabelChoice(NamedTuple):
    """One line of the list of labels."""

    label: str
    """As the file has it."""
    renamed: str = ""
    left_out: bool = False

    @property
    def name(self) -> str:
        return label_key(self.renamed) or self.label


def assign(uploads: list[Upload], form: FormData) -> Files:
    """Several files are texts beside their labels, or one file of texts for each label."""
    if len(uploads) == 1:
        return Files(uploads)
    place = form.get("labels_file") or _likely_labels_file(uploads)
    if len(uploads) == 2 and place in ("1", "2"):
        labels, texts = uploads if place == "1" else uploads[::-1]
        return Files([texts], labels)
    typed = [form.get(f"file_label_{place}") for place in range(len(uploads))]
    named = [str(x or PurePath(file.name).stem) for x, file in zip(typed, uploads, strict=True)]
    return Files(uploads, None, named)


def reading_options(form: FormData, files: Files) -> dict[str, Any]:
    """What the controls say that a first file and an added one share."""
    return filled(form, *_AS_TYPED) | {
        "label_columns": texts_of(form, "label_columns") or None,
        "file_labels": list(files.label_of_each) or None,
        "where": condition(form, "where_column", "where"),
    }


def options(form: FormData, files: Files) -> DatasetForm:
    """The list of labels gives their order, their new names, and those to leave out."""
    choices = sent_labels(form)
    kept = [choice for choice in choices if not choice.left_out]
    dropped = [choice.label for choice in choices if choice.left_out]
    if clash := {choice.name for choice in kept} & set(dropped):
        raise InvalidInput(
            f"“{min(clash)}” is left out, so no other label can take that name.",
            field="label_map",
        )
    fields = reading_options(form, files) | filled(form, "name", "group", "language")
    fields |= {
        "ordered": not form.get("unordered"),
        "label_map": {x.label: x.name for x in kept if x.name != x.label} or None,
        "drop_labels": dropped or None,
    }
    if form.get("order_chosen") and kept:
        fields["labels"] = list(dict.fromkeys(choice.name for choice in kept))
    if offered := texts_of(form, "other_columns"):
        wanted = texts_of(form, "keep_columns")
        fields["keep_columns"] = None if wanted == offered else wanted
    return validated(DatasetForm, fields)


def label_choices(
    form: FormData, found: Mapping[str, int], scale: Sequence[str] | None
) -> list[LabelChoice]:
    """The list to show. Where the file was read, its order is that of the `scale` to be stored."""
    if len(found) > MOST_LABELS_SHOWN:
        return []
    choices = sent_labels(form)
    known = {choice.label for choice in choices}
    choices += [LabelChoice(x) for x in sorted(found, key=likely_place) if x not in known]
    if scale is None:
        return choices
    names = {choice.name for choice in choices}
    choices += [LabelChoice(label) for label in scale if label not in names]
    if form.get("order_chosen"):
        return choices
    places = {label: place for place, label in enumerate(scale)}
    return sorted(choices, key=lambda choice: places.get(choice.name, len(scale)))


def suggested_labels() -> list[LabelChoice]:
    """For a file that has none."""
    return [LabelChoice(word) for word in POLARITY_WORDS]


def preview_digest(uploads: list[Upload], fields: DatasetForm, reading: Reading) -> str:
    """Of all that decides which rows and labels a preview shows."""
    describing = {"name", "group", "target", "language", "labelled_at_random", "keep_columns"}
    settled = fields.model_dump(exclude=describing | {"dry_run", "labels"})
    digest = sha256(json.dumps([settled, reading.snapshot.scale.labels]).encode())
    for upload in uploads:
        digest.update(upload.data)
    return digest.hexdigest()


def sent_labels(form: FormData) -> list[LabelChoice]:
    """The list of labels as the form has it."""
    left_out, unused = set(texts_of(form, "left_out")), set(texts_of(form, "unused"))
    choices: dict[str, LabelChoice] = {}
    for label, renamed in zip(texts_of(form, "label"), texts_of(form, "renamed"), strict=False):
        choice = LabelChoice(label, renamed, label in left_out)
        if label in unused:  # No row has it, so there is nothing to map.
            choice = LabelChoice(choice.name)
        choices.setdefault(choice.label, choice)
    if added := label_key(str(form.get("new_label", ""))):
        choices.setdefault(added, LabelChoice(added))
    return list(choices.values())


def _likely_labels_file(uploads: list[Upload]) -> str | None:
    """The place, from 1, of the smaller file, if its lines repeat or are well-known labels."""
    place = int(len(uploads[1].data) < len(uploads[0].data))
    lines = uploads[place].data[:_SAMPLED_BYTES].decode(errors="replace").strip().splitlines()
    distinct = set(map(label_key, lines[1:]))  # The first may be a header.
    known = all(is_number(label) or word_rank(label) is not None for label in distinct)
    few = len(distinct) <= min(MOST_LABELS_SHOWN, len(lines) / 3)
    return str(place + 1) if distinct and (known or few) else None


def likely_place(label: str) -> tuple[int, float]:
    """Numbers in their order, then well-known words in theirs, then the rest."""
    if is_number(label):
        return 0, float(label)
    rank = word_rank(label)
    return (2, 0) if rank is None else (1, rank)
