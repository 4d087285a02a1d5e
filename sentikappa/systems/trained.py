"""The definitions of the systems that learn from a corpus.

Their code is imported when one is built, since numba and scikit-learn are slow to load.
"""

from importlib.util import find_spec
from typing import Literal

import numpy as np
from pydantic import Field

from sentikappa.core.corpus import Texts
from sentikappa.core.systems import TrainedSystem
from sentikappa.settings import Settings
from sentikappa.systems.definition import Definition, Options, SystemContext
from sentikappa.systems.language_models.fetching import public_name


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


def _forest(options: ForestOptions) -> TrainedSystem:
    from sentikappa.systems.forest.estimator import CountForestClassifier
    from sentikappa.systems.forest.system import Forest

    if options.engine == "native":
        return Forest(options.trees, CountForestClassifier, options.recipe)
    from sklearn.ensemble import RandomForestClassifier

    return Forest(options.trees, RandomForestClassifier, options.recipe)


def _linear(balanced: bool = True) -> TrainedSystem:
    from sentikappa.systems.linear.system import Linear

    return Linear(balanced)


def _hybrid(context: SystemContext) -> TrainedSystem:
    from sentikappa.systems.hybrid.system import Hybrid

    return Hybrid(*_encoder(context), context.language == "en", context.vectors)


def _encoder(context: SystemContext) -> tuple[str, str]:
    """Its name or folder, and the setting that holds that."""
    setting = "embedding_model" if context.language == "en" else "multilingual_embedding_model"
    return getattr(context.settings, setting), f"SENTIKAPPA_{setting.upper()}"


def _lacks_embeddings(settings: Settings) -> str | None:
    if all(map(find_spec, ["huggingface_hub", "onnxruntime", "tokenizers"])):
        return None
    return "In the checkout, with the service's own pip, run: pip install '.[embeddings]'."


def _rehearse(system: TrainedSystem) -> None:
    """Runs every compiled function once."""
    inputs, rows = Texts(["good day", "bad day", "good", "bad"]), np.arange(4)
    fit = system.prepare(inputs).fit(rows, np.array([1, 0, 1, 0], np.int8), 2, 0)
    fit.predict(rows)
    system.load(fit.export()).predict(inputs)


RANDOM_FOREST = Definition(
    name="random_forest",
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
    description="Class-balanced logistic regression on TF-IDF of word and character n-grams.",
    options=Options,
    build=lambda options, context: _linear(context.balanced),
    summary="Weighs words and parts of words. Quick, and needs no download.",
    seconds_per_1000_words=0.01,
    warm_up=lambda: _rehearse(_linear()),
)

HYBRID = Definition(
    name="hybrid",
    kind="trained",
    description="`linear` plus a sentence embedding and, in English, VADER's and TextBlob's "
    "scores. Fetches its encoder from Hugging Face on first use.",
    options=Options,
    build=lambda options, context: _hybrid(context),
    model=lambda options, context: public_name(_encoder(context)[0]),
    unavailable_reason=_lacks_embeddings,
    warm_up=LINEAR.warm_up,
)
