"""The definitions of the systems that learn from a corpus's words alone.

Their code is imported when one is built, since numba and scikit-learn are slow to load.
"""

from typing import Literal

import numpy as np
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from sentikappa.core.corpus import Texts
from sentikappa.core.systems import TrainedSystem
from sentikappa.systems.definition import Definition, Options, architecture_field


class ForestOptions(Options):
    trees: int = Field(100, ge=1, le=1000, description="How many trees vote.")
    engine: Literal["native", "sklearn"] = Field(
        "native",
        description="`sklearn` runs scikit-learn's own forest: the same algorithm, much slower.",
    )
    recipe: Literal["default", "thesis"] = Field(
        "default",
        description="`thesis` reads texts and counts votes as the thesis did, flaws included.",
    )


class LinearArchitecture(Options):
    """How many words are read on each side of a mention, where rows have their own targets."""

    window: int = Field(4, ge=0, le=50)
    clause: int = Field(12, ge=0, le=50)
    """These end at punctuation."""


class LinearOptions(Options):
    architecture: SkipJsonSchema[LinearArchitecture] = architecture_field(LinearArchitecture())


def _forest(options: ForestOptions) -> TrainedSystem:
    from sentikappa.systems.forest.estimator import CountForestClassifier
    from sentikappa.systems.forest.system import Forest

    if options.engine == "native":
        return Forest(options.trees, CountForestClassifier, options.recipe)
    from sklearn.ensemble import RandomForestClassifier

    return Forest(options.trees, RandomForestClassifier, options.recipe)


def _linear(architecture: LinearArchitecture, balanced: bool = True) -> TrainedSystem:
    from sentikappa.systems.linear.system import Linear

    return Linear(architecture.window, architecture.clause, balanced)


def _rehearse(system: TrainedSystem) -> None:
    """Runs every compiled function once."""
    inputs, rows = Texts(["good day", "bad day", "good", "bad"]), np.arange(4)
    fit = system.prepare(inputs).fit(rows, np.array([1, 0, 1, 0], np.int8), 2, 0)
    fit.predict(rows)
    system.load(fit.export()).predict(inputs)


RANDOM_FOREST = Definition(
    name="random_forest",
    title="random forest",
    kind="trained",
    description="A random forest on counts of words, hashtags, mentions and emoji.",
    options=ForestOptions,
    build=lambda options, context: _forest(options),
    summary="Decision trees that vote on the words of a text.",
    seconds_per_1000_words=0.02,
    warm_up=lambda: _rehearse(_forest(ForestOptions())),
)

LINEAR = Definition(
    name="linear",
    kind="trained",
    description="Class-balanced logistic regression on TF-IDF of word and character n-grams. "
    "Where rows have their own targets, it also reads the words around each mention.",
    options=LinearOptions,
    build=lambda options, context: _linear(options.architecture, context.balanced),
    summary="Weighs words and parts of words. Quick, and needs no download.",
    seconds_per_1000_words=0.01,
    warm_up=lambda: _rehearse(_linear(LinearArchitecture())),
)
