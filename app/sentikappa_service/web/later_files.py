"""What the forms for added rows and for a sheet of labels have in common."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

from starlette.datastructures import FormData

from sentikappa.reading import ReadAs, Upload
from sentikappa_service.services.changes.changes import Counts
from sentikappa_service.web import upload_form
from sentikappa_service.web.upload_form import LabelChoice


def label_rules(form: FormData) -> dict[str, Any]:
    """The `label_map` and `drop_labels` that the list of the file's labels gives."""
    choices = upload_form.sent_labels(form)
    return {
        "label_map": {x.label: x.name for x in choices if not x.left_out} or None,
        "drop_labels": [x.label for x in choices if x.left_out] or None,
    }


def label_choices(found: Mapping[str, int], read_as: Mapping[str, Any]) -> list[LabelChoice]:
    """The file's labels, each with what it was read as."""
    renames, dropped = read_as.get("label_map", {}), read_as.get("drop_labels", [])
    return [
        LabelChoice(label, renames.get(label, ""), label in dropped)
        for label in sorted(found, key=upload_form.likely_place)[: upload_form.MOST_LABELS_SHOWN]
    ]


def preview_digest(uploads: Sequence[Upload], read_as: ReadAs, counts: Counts) -> str:
    """Of the files, how they were read, and what they would change: all that a preview shows."""
    digest = sha256(read_as.model_dump_json().encode())
    digest.update(counts.model_dump_json(include=set(Counts.model_fields)).encode())
    for upload in uploads:
        digest.update(upload.data)
    return digest.hexdigest()
