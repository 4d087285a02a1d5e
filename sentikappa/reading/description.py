"""A dataset as it is described to users, and its rows in the form that its hash is taken of."""

from hashlib import sha256

import numpy as np
from pydantic import Field
from pydantic_core import to_json

from sentikappa.core.corpus import Corpus
from sentikappa.core.results import Document
from sentikappa.reading.audit import Audit
from sentikappa.reading.dataset import Reading
from sentikappa.reading.rows import Skipped
from sentikappa.reading.table import ReadAs
from sentikappa.schemas import Name, Request

BLOCK_ROWS = 1_000
"""Part of the stored format."""


class Naming(Request):
    name: Name | None = Field(None, description="By default, the file's name.")
    group: Name | None = Field(
        None, description="A kind of corpus, such as `review`, for GET /comparisons to pool by."
    )


class Description(Document):
    name: str
    group: str | None
    row_count: int
    labels: list[str] = Field(description="The scale, lowest first.")
    label_counts: dict[str, int]
    target: list[str]
    language: str
    skipped: Skipped
    read_as: ReadAs
    audit: Audit
    sha256: str = Field(description="Of the rows as they were read, whatever the file's format.")


def describe(reading: Reading, naming: Naming, blocks: list[bytes] | None = None) -> Description:
    corpus, digest = reading.corpus, sha256()
    for block in blocks or pack(corpus):
        digest.update(block)
    counts = np.bincount(corpus.labels, minlength=len(corpus.scale)).tolist()
    return Description(
        name=naming.name or "rows",
        group=naming.group,
        row_count=len(corpus),
        labels=list(corpus.scale.labels),
        label_counts=dict(zip(corpus.scale.labels, counts, strict=True)),
        target=list(corpus.inputs.target),
        language=corpus.inputs.language,
        skipped=reading.skipped,
        read_as=reading.read_as,
        audit=reading.audit,
        sha256=digest.hexdigest(),
    )


def pack(corpus: Corpus) -> list[bytes]:
    """The rows as blocks. Done before the transaction, to keep that short."""
    texts, targets, ids = corpus.inputs.texts, corpus.inputs.row_targets, corpus.ids
    spans = (slice(start, start + BLOCK_ROWS) for start in range(0, len(corpus), BLOCK_ROWS))
    return [
        to_json(
            {
                "texts": texts[span],
                "labels": corpus.labels[span].tolist(),
                "ids": None if ids is None else ids[span],
                "targets": None if targets is None else targets[span],
            }
        )
        for span in spans
    ]
