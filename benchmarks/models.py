"""How well served models are calibrated, and how often their test for drift is right.

python -m benchmarks.models [--systems linear,hybrid] [--labels 600] [--draws 3] [--trials 100]
"""

import argparse
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.timing import heading, row
from sentikappa.core.progress import Progress
from sentikappa.interface.cache import local_context
from sentikappa.pipelines.models.cross_validation import confidence
from sentikappa.pipelines.models.drift import measure_drift, word_profile
from sentikappa.pipelines.models.plans import ModelOptions, plan_from_options
from sentikappa.pipelines.models.predictor import Predictor
from sentikappa.pipelines.models.training import train
from tests.support.shared import DATA, THESIS_FILES, read_corpus

REAL = {
    "Tweets.csv": {"label_column": "airline_sentiment"},
    "twitter-2016train-CE.tsv": {},
    "Sentences_AllAgree.txt": {"delimiter": "@"},
    "sst2-train.tsv": {"limit": 8_000},
}
BINS = 10


def corpora():
    for path in THESIS_FILES:
        yield path.name, read_corpus(path)
    for name, options in REAL.items():
        yield name, read_corpus(DATA / "real" / name, **options)


def calibration_error(truth, labels, probabilities):
    """The expected calibration error of the given label's probability, over equal bins."""
    stated = confidence(labels, probabilities)
    bins = np.minimum((stated * BINS).astype(int), BINS - 1)
    return abs(np.bincount(bins, (labels == truth) - stated)).sum() / len(truth)


def one_draw(corpus, system, label_count, test_count, seed):
    """The errors of calibration, and those of the worst label's share."""
    order = np.random.default_rng(seed).permutation(len(corpus))
    known, rest = order[:label_count], order[label_count:]
    new = corpus.take(rest[~np.isin(corpus.groups[rest], corpus.groups[known])][:test_count])
    context = replace(local_context(), language=corpus.inputs.language)
    plan = plan_from_options(ModelOptions(system=system), corpus, context)
    predictor = Predictor(train(plan, corpus.take(known), context, Progress()), context)
    calibration, predictor.calibration = predictor.calibration, None
    targets = new.inputs.row_targets or [()] * len(new)
    labels, raw, _ = predictor.predict(new.inputs.texts, targets)
    truth, labels, raw = (x[labels >= 0] for x in (new.labels, labels, raw))
    calibrated, one_hot = calibration.apply(raw), np.eye(len(corpus.scale))
    # Labels drawn from the probabilities themselves show the error that chance alone gives.
    drawn = np.random.default_rng(seed).multinomial(1, calibrated).argmax(1)
    return (
        *(calibration_error(truth, labels, found) for found in (raw, calibrated)),
        calibration_error(drawn, labels, calibrated),
        *(abs((found - one_hot[truth]).mean(0)).max() for found in (one_hot[labels], calibrated)),
    )


def calibrate(named, arguments):
    errors = "Error before", "After", "By chance", "Share by count", "By probability"
    heading("System", "Corpus", *errors, "After, worst draw")
    for system, (name, corpus) in product(arguments.systems.split(","), named.items()):
        sizes = arguments.labels, arguments.test_rows
        errors = np.array([one_draw(corpus, system, *sizes, x) for x in range(arguments.draws)])
        figures = [*errors.mean(0), errors[:, 1].max()]
        row(system, name, *(f"{figure:.3f}" for figure in figures))


def alarms(known, new, sizes, trials):
    """The share of trials with an alarm. Texts from one corpus are drawn without overlap."""
    random, found = np.random.default_rng(0), []
    for _ in range(trials):
        order = random.permutation(len(known))
        others = order[sizes[0] :] if new is known else random.permutation(len(new))
        profile = word_profile([known[place] for place in order[: sizes[0]]])
        found.append(measure_drift(profile, [new[x] for x in others[: sizes[1]]]).detected)
    return f"{np.mean([bool(alarm) for alarm in found]):.0%}"


def detect_drift(named, trials):
    texts = {name: list(corpus.inputs.texts) for name, corpus in named.items()}
    sizes = [(50, 30), (600, 30), (50, 400), (600, 400)]
    heading("Trained on", "Scoring", *(f"{old} and {new} texts" for old, new in sizes))
    pairs = [*zip(texts, texts, strict=True), ("Tweets.csv", "twitter-2016train-CE.tsv")]
    for old, new in [*pairs, ("aerolinea-delta.csv", "twitter-2016train-CE.tsv")]:
        rates = (alarms(texts[old], texts[new], size, trials) for size in sizes)
        row(old, "its other rows" if old == new else new, *rates)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", default="linear,random_forest,calibrated,hybrid")
    parser.add_argument("--corpora", default="", help="some of the files' names, with commas")
    parser.add_argument("--labels", type=int, default=600, help="rows to train on")
    parser.add_argument("--test-rows", type=int, default=3_000, help="at most")
    parser.add_argument("--draws", type=int, default=3, help="0 skips calibration")
    parser.add_argument("--trials", type=int, default=100, help="for each cell; 0 skips drift")
    arguments = parser.parse_args()
    named = dict(corpora())
    if arguments.draws:
        chosen = arguments.corpora.split(",") if arguments.corpora else named
        calibrate({name: named[name] for name in chosen}, arguments)
    if arguments.trials:
        detect_drift(named, arguments.trials)


if __name__ == "__main__":
    main()
