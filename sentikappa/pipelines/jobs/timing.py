"""How long a job will compute, roughly. Quotes show it, and it chooses the job's queue."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from joblib import cpu_count

from sentikappa.systems.asking import Configured

_TREES_A_FIT, _ROWS_A_FIT = 10, 1_000
"""What the fit of a system without trees, and a fit on few rows, cost at the least."""
_WORK_A_SECOND = 6e6
"""In the units of `fitting_work`, on one core, for texts of `_USUAL_WORDS`."""
_USUAL_WORDS = 20


class Workload(NamedTuple):
    """How much a job gives each of its systems to do."""

    text_count: int
    sample: Sequence[str]
    """Some of those texts, by which their length is judged."""
    fits: float = 0
    """How many times a trained system is fitted."""


def fitting_work(systems: Iterable[Configured], row_count: int, fits: float) -> float:
    """In rows × fits × trees."""
    trained = [options for definition, options in systems if definition.kind == "trained"]
    trees = sum(max(_TREES_A_FIT, getattr(options, "trees", 0)) for options in trained)
    return max(row_count, _ROWS_A_FIT) * fits * trees


def rough_seconds(systems: Sequence[Configured], workload: Workload) -> float:
    """On this machine's cores, without downloads and remote calls, and with nothing cached."""
    text_count, sample, fits = workload
    words_a_text = sum(text.count(" ") + 1 for text in sample) / max(len(sample), 1)
    # The slowest stands for all: the language models that run by default share their passes.
    pace = max((system.definition.seconds_per_1000_words for system in systems), default=0)
    reading = pace * words_a_text * text_count / 1_000
    fitting = fitting_work(systems, text_count, fits) / _WORK_A_SECOND
    fitting *= words_a_text / _USUAL_WORDS
    return round(max(1, (reading + fitting) / int(cpu_count())))
