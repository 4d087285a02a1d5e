"""Adding another file's rows to a dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import Mask
from sentikappa.core.results import Document
from sentikappa.core.snapshot import Snapshot
from sentikappa.datasets.description import default_name, rows_hash
from sentikappa.errors import Conflict, InvalidInput, TooLarge
from sentikappa.reading import ReadAs, Reading, ReadOptions, Skipped, Upload, read_source
from sentikappa.settings import Settings
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.next_version import Entries, NextVersion
from sentikappa_service.services.datasets.rows import in_parts
from sentikappa_service.services.datasets.versions import Dataset, Version
from sentikappa_service.services.schemas import key_reused, new_id
from sentikappa_service.store import changes, tables

_LABEL_COLUMNS = ("label_column", "label_columns", "labeller_column")


class AddedFile(Document):
    name: str
    first_index: int
    row_count: int = Field(description="The rows that were added, with a label or not.")
    known_count: int = Field(
        description="Rows left out, since the dataset has one with that id, text and target."
    )
    labelled_at_random: bool
    skipped: Skipped
    read_as: ReadAs
    sha256: str


class GrownDataset(Dataset):
    added: AddedFile


def read(
    dataset: Dataset,
    files: Sequence[Upload],
    options: ReadOptions,
    settings: Settings,
    labels_file: Upload | None = None,
) -> Reading:
    """On the dataset's scale, and with the first file's choices where `options` makes none.

    Those are its renamed and dropped labels, and its columns as far as this file has them.
    """
    first = dataset.read_as.model_dump()
    inherited = ["label_map", "drop_labels"]
    if not (labels_file or options.file_labels) and first["header_row"] != 0:
        labelled = any(getattr(options, name) for name in _LABEL_COLUMNS)
        inherited += ["text_column", "target_column", "id_column"]
        inherited += [] if labelled else _LABEL_COLUMNS
    same = {
        name: first[name] for name in inherited if first.get(name) and not getattr(options, name)
    }
    while True:
        chosen = options.model_copy(update=same)
        try:
            return read_source(
                list(files), chosen, settings, labels_file=labels_file, scale=dataset.scale
            )
        except InvalidInput as error:
            if error.code != "no_such_column" or same.pop(error.field or "", None) is None:
                raise


def add(context: AppContext, id: str, reading: Reading, key: str | None = None) -> GrownDataset:
    """`reading` must be on the dataset's scale. A key that was used adds nothing again."""
    key, digest = new_id("rows", key), rows_hash(reading.snapshot)
    with context.database.write() as session:
        opened = Version.to_change(session, id)
        old = opened.dataset
        if earlier := changes.find(session, id, key):
            if (earlier.file or {})["sha256"] != digest:
                raise key_reused()
            return GrownDataset(**dict(old), added=AddedFile(**earlier.file or {}))
        rows = _with_own_target(reading.snapshot, old)
        known = _already_there(opened, rows)
        if known.all():
            raise Conflict("The dataset has all these rows already.", code="no_new_rows")
        rows = rows.take(np.flatnonzero(~known)) if known.any() else rows
        if old.total_count + len(rows) > context.settings.max_rows:
            raise TooLarge(
                f"The dataset would have {old.total_count + len(rows):,} rows. The limit is "
                f"{context.settings.max_rows:,}.",
                field="file",
            )
        nothing = np.empty(0, np.intp)
        next_version = NextVersion(opened, Entries(nothing, [], nothing), rows, digest)
        next_version.store()
        new = next_version.dataset
        added = AddedFile(
            name=default_name(reading),
            first_index=old.next_index,
            row_count=len(rows),
            known_count=int(known.sum()),
            labelled_at_random=reading.labelled_at_random,
            skipped=reading.skipped,
            read_as=reading.read_as,
            sha256=digest,
        )
        about = added.model_dump(mode="json")
        session.add(
            tables.Change(
                dataset_id=id,
                version=new.version,
                id=key,
                kind="rows",
                description={
                    "name": added.name,
                    "added_rows": added.row_count,
                    "known_rows": added.known_count,
                },
                file=about | {"columns": list(rows.columns)},
                known_rows=None if known.any() else b"",
            )
        )
    return GrownDataset(**dict(new), added=added)


def _with_own_target(rows: Snapshot, dataset: Dataset) -> Snapshot:
    """A target that the file's rows share, and the dataset's do not, goes into each row."""
    inputs, shared = rows.inputs, tuple(dataset.target)
    if inputs.target not in ((), shared):
        inputs = replace(inputs, row_targets=[aliases for _, aliases in inputs.questions()])
    return replace(rows, inputs=replace(inputs, target=shared))


def _already_there(opened: Version, rows: Snapshot) -> Mask:
    """A newer export often begins with the rows of the last. Only ids tell them from repeats."""
    if rows.ids is None:
        return np.zeros(len(rows), np.bool_)
    wanted, found = set(filter(None, rows.ids)), set()
    for some in in_parts(opened.all_rows):
        inputs, ids = opened.texts(some)
        if ids and not wanted.isdisjoint(ids):
            found |= {x for x in zip(ids, inputs.questions(), strict=True) if x[0] in wanted}
    return np.array([x in found for x in zip(rows.ids, rows.inputs.questions(), strict=True)])
