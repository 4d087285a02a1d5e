"""A run's splits and predictions as artifacts, and back."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Floats, Labels, Mask, Rows
from sentikappa.core.systems import Arrays
from sentikappa.errors import NotFound
from sentikappa.evaluation.compared_systems import Outcome
from sentikappa.evaluation.run import Run
from sentikappa.npz import pack_arrays, unpack_arrays
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs


def pack(run: Run) -> dict[str, bytes]:
    # The splits are kept, not drawn again: a later NumPy may draw other numbers from the seed.
    splits = {"test": np.packbits(run.splits.test, axis=1)}
    packed = {"rows": pack_arrays({"rows": run.rows, "labels": run.corpus.labels})}
    packed["splits"] = pack_arrays(splits)
    for name, outcome in run.outcomes.items():
        details = {
            "reasons": np.array(json.dumps(list(outcome.reasons))),
            **{f"reason_{place}": rows for place, rows in enumerate(outcome.reasons.values())},
            **({} if outcome.scores is None else {"scores": outcome.scores}),
        }
        packed[f"predictions/{name}"] = pack_arrays({"predicted": outcome.predicted, **details})
        if outcome.trained:
            votes = outcome.votes(len(run.corpus.scale)).astype(np.min_scalar_type(len(run.splits)))
            packed[f"votes/{name}"] = pack_arrays({"votes": votes, **details})
    return packed


def rows(context: AppContext, experiment_id: str) -> tuple[Rows, Labels]:
    """The indices of the rows that were used, and their labels as scored."""
    arrays = unpack_arrays(jobs.artifact(context, experiment_id, "rows"))
    return arrays["rows"], arrays["labels"]


def tests(context: AppContext, experiment_id: str, row_count: int) -> Mask:
    """By split, its test rows."""
    bits = unpack_arrays(jobs.artifact(context, experiment_id, "splits"))["test"]
    return np.unpackbits(bits, axis=1, count=row_count).view(np.bool_)


def outcome(context: AppContext, experiment_id: str, name: str) -> Outcome:
    arrays = unpack_arrays(jobs.artifact(context, experiment_id, f"predictions/{name}"))
    return Outcome(arrays["predicted"], scores=arrays.get("scores"), reasons=_reasons(arrays))


class Votes(NamedTuple):
    """One system's predictions over all splits."""

    counts: Rows
    """By row and label."""
    scores: Floats | None
    reasons: dict[str, Rows]


def votes(
    context: AppContext, experiment_id: str, name: str, label_count: int, split: int | None
) -> Votes:
    """Of all splits, or of one. Counts that were stored spare the reading of every split."""
    if split is None:
        with suppress(NotFound):
            arrays = unpack_arrays(jobs.artifact(context, experiment_id, f"votes/{name}"))
            return Votes(arrays["votes"], None, _reasons(arrays))
    found = outcome(context, experiment_id, name)
    if split is not None and found.trained:
        found = replace(found, predicted=found.predicted[split : split + 1])
    return Votes(found.votes(label_count), found.scores, found.reasons)


def _reasons(arrays: Arrays) -> dict[str, Rows]:
    reasons = json.loads(arrays["reasons"].item())
    return {reason: arrays[f"reason_{place}"] for place, reason in enumerate(reasons)}
