"""A run's splits and predictions as artifacts, and back."""

import json

import numpy as np

from app.services.context import AppContext
from app.services.jobs import jobs
from app.store.artifacts import pack_arrays, unpack_arrays
from sentikappa.core.arrays import Labels, Rows
from sentikappa.core.results import Results
from sentikappa.core.splits import Splits
from sentikappa.evaluation.contenders import Outcome
from sentikappa.evaluation.run import Run


def pack(run: Run) -> dict[str, bytes]:
    # The splits are kept, not drawn again: a later NumPy may draw other numbers from the seed.
    splits = {"test": np.packbits(run.splits.test, axis=1)}
    packed = {"rows": pack_arrays({"rows": run.rows, "labels": run.corpus.labels})}
    packed["splits"] = pack_arrays(splits)
    for name, outcome in run.outcomes.items():
        arrays = {
            "predicted": outcome.predicted,
            "reasons": np.array(json.dumps(list(outcome.reasons))),
            **{f"reason_{place}": rows for place, rows in enumerate(outcome.reasons.values())},
            **({} if outcome.scores is None else {"scores": outcome.scores}),
        }
        packed[f"predictions/{name}"] = pack_arrays(arrays)
    return packed


def rows(context: AppContext, experiment_id: str) -> tuple[Rows, Labels]:
    """The positions in the dataset of the rows that were used, and their labels as scored."""
    arrays = unpack_arrays(jobs.artifact(context, experiment_id, "rows"))
    return arrays["rows"], arrays["labels"]


def splits(context: AppContext, experiment_id: str, results: Results) -> Splits:
    bits = unpack_arrays(jobs.artifact(context, experiment_id, "splits"))["test"]
    test = np.unpackbits(bits, axis=1, count=results.row_count).view(np.bool_)
    return Splits(~test, test, results.protocol.seed)


def outcome(context: AppContext, experiment_id: str, name: str) -> Outcome:
    arrays = unpack_arrays(jobs.artifact(context, experiment_id, f"predictions/{name}"))
    reasons = json.loads(arrays["reasons"].item())
    return Outcome(
        arrays["predicted"],
        scores=arrays.get("scores"),
        reasons={reason: arrays[f"reason_{place}"] for place, reason in enumerate(reasons)},
    )
