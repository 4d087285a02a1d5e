"""How long a job will compute, roughly. Quotes show it, and it chooses the job's queue."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

from joblib import cpu_count

from sentikappa.systems.asking import Configured
from sentikappa.systems.trained import LINEAR

_TREES_A_FIT, _ROWS_A_FIT = 10, 1_000
"""What the fit of a system without trees, and a fit on few rows, cost at the least."""
_WORK_A_SECOND = 6e6
"""In the units of `fitting_work`, on one core, for texts of `_USUAL_WORDS`."""
_USUAL_WORDS = 20
_LANGUAGE_MODELS_PACE = 0.1
_WORDS_A_WINDOW = 400
"""A language model reads no more of a text."""


class Workload(NamedTuple):
    """How much a job gives each of its systems to do."""

    text_count: int
    sample: Sequence[str]
    """Some of those texts, by which their length is judged."""
    fits: float = 0
    """How many times a trained system is fitted."""
    new_count: int = 0
    """How many of the texts a trained system only labels, and never learns from."""
    unlabelled_count: int = 0
    """How many rows are there for a system that also learns without labels."""


def fitting_work(systems: Iterable[Configured], row_count: int, fits: float) -> float:
    """In rows × fits × trees."""
    trained = [options for definition, options in systems if definition.kind == "trained"]
    trees = sum(max(_TREES_A_FIT, getattr(options, "trees", 0)) for options in trained)
    return max(row_count, _ROWS_A_FIT) * fits * trees


def rough_seconds(systems: Sequence[Configured], workload: Workload) -> float:
    """On this machine's cores, without downloads and remote calls, and with nothing cached."""
    # The slowest stands for all: the language models that run by default share their passes.
    reading = max((_reading_seconds(system, workload) for system in systems), default=0)
    row_count = workload.text_count + max((_unlabelled(x, workload) for x in systems), default=0)
    fitting = fitting_work(systems, row_count, workload.fits) / _WORK_A_SECOND / _USUAL_WORDS
    return round(max(1, (reading + fitting * _mean_words(workload.sample)) / int(cpu_count())))


def has_language_model(system: Configured) -> bool:
    """Nothing else is as slow."""
    return system.definition.seconds_per_1000_words >= _LANGUAGE_MODELS_PACE


def _mean_words(sample: Sequence[str], most: float = inf) -> float:
    return sum(min(text.count(" ") + 1, most) for text in sample) / max(len(sample), 1)


def _reading_seconds(system: Configured, workload: Workload) -> float:
    definition, options = system
    passed_over = workload.new_count * (1 - definition.share_read(options))
    read = workload.text_count - passed_over + _unlabelled(system, workload)
    window = _WORDS_A_WINDOW if has_language_model(system) else inf
    seconds = read * _mean_words(workload.sample, window) * definition.seconds_per_1000_words
    seconds += passed_over * _mean_words(workload.sample) * LINEAR.seconds_per_1000_words
    return seconds / 1_000


def _unlabelled(system: Configured, workload: Workload) -> int:
    return min(system.definition.unlabelled_rows(system.options), workload.unlabelled_count)


def rough_time(seconds: float) -> str:
    """A time in plain words, no more exact than the estimate is."""
    if seconds < 15:
        return "a few seconds"
    if seconds < 50:
        return "under a minute"
    if seconds < 90:
        return "about a minute"
    if seconds < 5400:
        return f"about {round(seconds / 60)} minutes"
    return f"about {round(seconds / 3600):,} hours"
