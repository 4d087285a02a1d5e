"""Giving, changing and withdrawing labels. Each is a new record, and nothing is overwritten."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from sentikappa.core.arrays import Rows
from sentikappa.core.labellers import NOTHING_SHARED, labeller_agreement
from sentikappa.core.labels import RawLabel, label_key
from sentikappa.core.results import Document, LabellerAgreement
from sentikappa.errors import InvalidInput
from sentikappa.reading.matching.rows import NO_ROW, RowNames, match_by_id
from sentikappa.schemas import Name, Request
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.next_version import Entries, NextVersion
from sentikappa_service.services.datasets.stored_rows import StoredRows
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.store.blocks import SKIPPED, WITHDRAWN

Labeller = Annotated[Name, BeforeValidator(lambda x: x.strip() if isinstance(x, str) else x)]
ABOUT_LABELLER = "Who gave the labels: any name. A label from `final` settles its row."


class NewLabel(Request):
    index: int | None = Field(None, ge=0, strict=True, description="The row; or send `id`.")
    id: str | int | None = None
    label: RawLabel | None = Field(None, description="Null withdraws this labeller's label.")
    skip: bool = Field(False, description="In place of `label`: pass over a row of a batch.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.index is None and self.id is None:
            raise ValueError("Send `index` or `id`")
        if self.label is not None if self.skip else "label" not in self.model_fields_set:
            raise ValueError("Send either `label`, which may be null, or `skip`")
        return self


class NewLabels(Request):
    labeller: Labeller = Field(description=ABOUT_LABELLER)
    labels: list[NewLabel]


class SavedLabels(Document):
    dataset_id: str
    version: int
    saved_count: int = Field(description="Labels and withdrawals. A repeat changes nothing.")
    skipped_count: int
    row_count: int = Field(description="The dataset's rows that now have a label.")
    unlabelled_count: int


def add(context: AppContext, dataset_id: str, request: NewLabels) -> SavedLabels:
    """Saves all or none. Of several for one row, the last counts."""
    with context.database.read() as session:
        entries = resolve(Version.open(session, dataset_id), request)
    with context.database.write() as session:
        return save(Version.to_change(session, dataset_id), entries)


def agreement(
    context: AppContext, dataset_id: str, version: int | None = None
) -> LabellerAgreement:
    """With null values where no row has labels from two labellers."""
    with context.database.read() as session:
        opened = Version.open(session, dataset_id, version)
        given = opened.labels_given()
    return labeller_agreement(given, opened.dataset.scale) or LabellerAgreement(
        labellers=[],
        row_count=0,
        disagreed_count=0,
        disputed_count=0,
        alpha=NOTHING_SHARED,
        nominal_alpha=NOTHING_SHARED,
        pairs=[],
    )


def resolve(opened: Version, request: NewLabels) -> Entries:
    """Finds each label's row and its place on the scale."""
    sent = request.labels
    labels = _positions(opened, [x.label for x in sent])
    labels[[x.skip for x in sent]] = SKIPPED
    return Entries(_rows(opened, sent), [request.labeller] * len(sent), labels)


def save(opened: Version, entries: Entries) -> SavedLabels:
    """Makes the next version, if anything changes. `opened` must come from `to_change`."""
    new = NextVersion(opened, entries)
    new.store()
    return saved_labels(new)


def saved_labels(new: NextVersion) -> SavedLabels:
    labels = new.sent["label"][new.is_news]
    skipped = int((labels == SKIPPED).sum())
    return SavedLabels(
        dataset_id=new.dataset.id,
        version=new.dataset.version,
        saved_count=len(labels) - skipped,
        skipped_count=skipped,
        row_count=new.dataset.row_count,
        unlabelled_count=new.dataset.unlabelled_count,
    )


def _positions(opened: Version, labels: Sequence[RawLabel | None]) -> Rows:
    scale, renames = opened.dataset.labels, opened.dataset.read_as.label_map
    places: dict[RawLabel | None, int] = {None: WITHDRAWN}
    for label in dict.fromkeys(labels):
        if label is not None:
            key = label_key(label)
            if (key := key if key in scale else renames.get(key, key)) not in scale:
                raise InvalidInput(
                    f"Label {labels.index(label) + 1:,}: '{str(label)[:60]}' is not on the "
                    f"dataset's scale ({', '.join(scale)}). Nothing was saved.",
                    code="unknown_label",
                    field="labels",
                )
            places[label] = scale.index(key)
    return np.array([places[label] for label in labels], np.intp)


def _rows(opened: Version, sent: Sequence[NewLabel]) -> Rows:
    """Each label's row: by its index, or else by its id. Where it has both, they must agree."""
    ids, blank = [None if x.id is None else str(x.id).strip() for x in sent], [""] * len(sent)
    by_id = match_by_id(RowNames(ids, blank, blank), StoredRows(opened))
    indices = np.array([NO_ROW if x.index is None else min(x.index, 2**31) for x in sent], np.intp)
    exists = opened.has_rows(indices)
    for place, (label, id) in enumerate(zip(sent, ids, strict=True)):
        with_id, named = by_id.rows_of(place), f"the id '{(id or '')[:60]}'"
        if label.index is None and len(with_id) != 1:
            cause = f"{'several rows have' if with_id else 'no row has'} {named}"
        elif label.index is not None and not exists[place]:
            cause = f"no row has the index {label.index}"
        elif label.index is not None and id and label.index not in with_id:
            cause = f"the row with the index {label.index} does not have {named}"
        else:
            continue
        raise InvalidInput(
            f"Label {place + 1:,}: {cause}. Nothing was saved.",
            "Name each row by its index, as the dataset's rows and batches give it.",
            code="unknown_row",
            field="labels",
        )
    return np.where(exists, indices, by_id.rows)
