"""Made-up corpora whose labels have a known cause, and runs on them outside the service."""

import numpy as np

from sentikappa.core.config import EvaluationConfig
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.progress import Progress
from sentikappa.core.results import Provenance, Results
from sentikappa.core.scale import Scale
from sentikappa.evaluation.compared_systems import ComparedSystem, GivenAnswers
from sentikappa.evaluation.run import execute, prepare_run
from sentikappa.evaluation.scores import score
from sentikappa.report.sentences import with_sentences
from sentikappa.studies.registry import STUDIES
from sentikappa.systems.registry import SYSTEMS
from tests.support.systems import build

_NOUNS = """
    table window river garden paper street bottle engine pencil market ladder carpet button candle
    basket mirror ticket pocket bridge forest kitchen letter machine morning number office picture
    station village weather afternoon telephone umbrella vegetable newspaper elevator calendar
    door road tree boat chair coat desk farm hill lamp milk roof shoe wall
"""
FILLER = _NOUNS.split()
EVERYDAY = (["awful", "terrible", "horrible"], [""], ["great", "wonderful", "excellent"])
"""By label, words that a lexicon reads rightly."""
HASHTAGS = ("#zorp", "#blick", "#fendle")
THREE = Scale(("-1", "0", "1"))


def make(cue, rows=400, seed=0, *, targets=0, shares=None, copies=1, scale=THREE, language="en"):
    """Texts of filler and `cue(random, label, row, target)`, with elements strewn in at random.

    Each text stands up to `copies` times, in a shuffled file.
    """
    random = np.random.default_rng(seed)
    labels = random.choice(len(scale), rows, p=shares).astype(np.int8)
    about = random.integers(max(targets, 1), size=rows)
    texts = []
    for row, (label, target) in enumerate(zip(labels.tolist(), about.tolist(), strict=True)):
        words = [FILLER[x] for x in random.integers(len(FILLER), size=random.integers(5, 12))]
        for mark in ("#tag", "@user", "http://t.example/", "qzx"):
            if random.random() < 0.3:
                words.append(f"{mark}{'abcdefgh'[random.integers(8)]}")
        texts.append(" ".join([*words, cue(random, label, row, target)]).strip())
    row_targets = [(f"topic{target}",) for target in about] if targets else None
    corpus = Corpus(Texts(texts, row_targets, language=language), labels, scale)
    if copies == 1:
        return corpus
    repeats = np.minimum(random.geometric(0.6, rows), copies)
    return corpus.take(random.permutation(np.repeat(np.arange(rows), repeats)))


def noise(random, label, row, target):
    """A sentiment word that has nothing to do with the label."""
    return random.choice(EVERYDAY[random.integers(3)])


def everyday(random, label, row, target):
    """A sentiment word that fits the label more often than not."""
    return random.choice(EVERYDAY[label if random.random() < 0.5 else random.integers(3)])


def hashtag(random, label, row, target):
    return f"{noise(random, label, row, target)} {HASHTAGS[label]}"


def jargon(random, label, row, target):
    """One of many words that give the label away, so that each must be met in training."""
    return f"{everyday(random, label, row, target)} {code(label, random.integers(40))}"


def code(*parts):
    """A made-up word for each combination, which shares no telling letters with the others."""
    letters = np.random.default_rng([*parts, 7]).choice(list("bcdfghjklmnpqrstvw"), 6)
    return "".join(letters)


def compared(name, **options):
    definition = SYSTEMS[name]
    runner = build(name, **options)
    return ComparedSystem(name, name, definition.kind, runner, lexicon=definition.lexicon)


def uploaded(labels, name="uploaded:theirs", as_polarity=False):
    answers = GivenAnswers(np.asarray(labels, np.int8), as_polarity)
    return ComparedSystem(name, name, "pretrained", answers)


def run_on(corpus, systems=("linear", "vader"), test_rows=None, **protocol):
    entered = [compared(x) if isinstance(x, str) else x for x in systems]
    config = EvaluationConfig(**{"repeats": 10, **protocol})
    return execute(prepare_run(corpus, config, entered, test_rows), Progress())


def results_of(run, **more):
    results = Results(
        experiment_id=None,
        dataset_id=None,
        labels=run.corpus.scale.labels,
        protocol=run.protocol,
        row_count=len(run.corpus),
        notes=[],
        provenance=Provenance(data_sha256="", versions={}),
        **dict(score(run)) | more,
    )
    return with_sentences(results)


def study(name, run):
    """The study's document, as it reads once stored."""
    found = STUDIES[name].run(run, Progress())
    return STUDIES[name].document.model_validate_json(found.model_dump_json())


def unplanted(seed, cue=noise, rows=300):
    """Uneven labels, duplicates and eight targets, none of which matters."""
    return make(cue, rows, seed, targets=8, shares=[0.6, 0.3, 0.1], copies=6)
