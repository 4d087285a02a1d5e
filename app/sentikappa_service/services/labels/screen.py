"""One step of the labelling screen: save an answer, and hand out the next rows."""

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import Rows
from sentikappa.core.word_lists import mention_spans
from sentikappa.schemas import Name
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.rows import as_rows
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.labels import labels
from sentikappa_service.services.labels.batch_requests import MOST_ROWS
from sentikappa_service.services.labels.batches import BatchRow
from sentikappa_service.services.labels.labels import NewLabels
from sentikappa_service.services.labels.progress import BatchProgress, Counts
from sentikappa_service.store import batches
from sentikappa_service.store.blocks import WITHDRAWN

_ROWS_AHEAD = 5
_EARLIER_ANSWERS = 100
_MOST_MENTIONS = 200


class Step(NewLabels):
    screen: Name = Field(description="Tells this screen from others that are open.")
    passed: list[int] = Field([], max_length=MOST_ROWS, description="Rows not to offer again.")
    with_answers: bool = Field(False, description="For a screen that has just been opened.")


class ScreenRow(BatchRow):
    mentions: list[tuple[int, int]] = Field(
        description="Where the text names its target: each start and end, in code points."
    )


class Answer(ScreenRow):
    label: str | None = Field(description="Null for a skip.")


class Next(Counts):
    rows: list[ScreenRow]
    skipped: list[int] = Field(description="Those of `rows` that are offered for a second time.")
    answers: list[Answer] = Field(description="The labeller's own last few, the newest last.")


def step(context: AppContext, batch_id: str, sent: Step) -> Next:
    """Rows that are on another screen come last, so that two people do not label the same ones."""
    with context.database.write() as session:
        batch = batches.get(session, batch_id)
        opened = Version.to_change(session, batch.dataset_id)
        labels.save(opened, labels.resolve(opened, sent))
        progress = BatchProgress.open(session, batch_id)
        share = progress.share(sent.labeller)
        left = share.left[~np.isin(share.left, sent.passed)]
        if not progress.labellers:
            taken = batches.claimed_by_others(session, batch_id, sent.screen)
            left = left[np.argsort(np.isin(left, taken), kind="stable")]
            batches.claim(session, batch_id, sent.screen, left[:_ROWS_AHEAD])
        rows = left[:_ROWS_AHEAD]
        skipped = np.intersect1d(rows, share.rows[share.skipped]).tolist()
        return Next(
            **dict(share.counts),
            rows=_screen_rows(opened, rows),
            skipped=skipped,
            answers=_answers(progress, sent.labeller) if sent.with_answers else [],
        )


def _screen_rows(opened: Version, rows: Rows) -> list[ScreenRow]:
    part = opened.corpus(rows)
    return [
        ScreenRow(**dict(row), mentions=mention_spans(*question)[:_MOST_MENTIONS])
        for row, question in zip(as_rows(part, rows), part.inputs.questions(), strict=True)
    ]


def _answers(progress: BatchProgress, labeller: str) -> list[Answer]:
    opened, records = progress.opened, progress.answers_of(labeller)
    records = records[records["label"] != WITHDRAWN]
    last = records[np.argsort(records["version"], kind="stable")][-_EARLIER_ANSWERS:]
    rows = _screen_rows(opened, last["row"].astype(np.intp))
    return [
        Answer(**dict(row), label=opened.dataset.labels[label] if label >= 0 else None)
        for row, label in zip(rows, last["label"].tolist(), strict=True)
    ]
