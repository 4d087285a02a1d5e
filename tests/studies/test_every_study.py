"""What holds for every study in the registry."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.scale import Scale
from sentikappa.studies.registry import STUDIES
from tests.support.planted import THREE, compared, make, noise, run_on, study, unplanted, uploaded

ELEVEN = Scale(tuple(map(str, range(11))))
TWO = Scale(("no", "yes"))


def tiny(texts, labels):
    return Corpus(Texts(texts), np.array(labels, np.int8), THREE)


def odd_runs():
    usual = make(noise, 130, targets=5)
    patchy = np.where(np.arange(130) % 3, usual.labels, -1).astype(np.int8)
    silent = np.full(130, -1, np.int8)
    forest = compared("random_forest", trees=3)
    cells = {"a": ["x", "y"] * 65, "blank": [""] * 130, "n": [*map(str, range(129)), "inf"]}
    columns = replace(usual, columns=cells)
    return {
        "only trained": (usual, [forest], {}),
        "only pretrained": (usual, ["vader", "textblob"], {}),
        "one split": (usual, [forest, "vader"], {"repeats": 1}),
        "a patchy upload": (usual, [forest, uploaded(patchy)], {"unanswered": "neutral"}),
        "no answers": (usual, [forest, uploaded(silent)], {}),
        "no score at all": (usual, [uploaded(silent)], {}),
        "two labels": (make(noise, 90, scale=TWO), [forest, "vader"], {"metric": "accuracy"}),
        "eleven labels": (make(noise, 90, scale=ELEVEN), [forest, "vader"], {}),
        "one label": (replace(usual, labels=silent + 1), [forest, "vader"], {}),
        "two rows": (tiny(["good #a", "bad"], [0, 0]), ["linear", "vader"], {}),
        "three rows": (tiny(["good", "bad", "fine @b"], [2, 0, 2]), ["linear", forest], {}),
        "no words": (tiny(["#a", "@b", "!!", "😀", "http://c", "?"], [0, 2] * 3), ["linear"], {}),
        "copies": (tiny(["a"] * 90 + ["b", "c"], [0, 1] * 46), [forest, "vader"], {}),
        "nearly all tested": (usual, [forest, "vader"], {"test_size": 0.99}),
        "a fixed test set": (usual, [forest, "vader"], {"test_rows": np.arange(130) >= 60}),
        "one test row": (usual, [forest, "vader"], {"test_rows": np.arange(130) == 0}),
        "a fixed test set, pretrained": (usual, ["vader"], {"test_rows": np.arange(130) >= 60}),
        "split by a column": (columns, [forest, "vader"], {"split_by": "a", "slice_by": ["a"]}),
        "odd columns": (columns, [forest], {"slice_by": ["blank", "n"], "date_column": "blank"}),
        "no order": (
            replace(usual, scale=Scale(("anger", "fear", "joy"), ordered=False)),
            [forest, uploaded(patchy)],
            {"metric": "kappa"},
        ),
        "a tiny thesis": (
            tiny(["good x", "bad y", "fine z", "poor"], [2, 0, 2, 0]),
            [forest, "vader"],
            {"preset": "thesis", "splitting": "random", "metric": "penalized_kappa"},
        ),
    }


def blanks(node):
    if isinstance(node, dict):
        if {"value", "low", "high"} <= node.keys() and None in (node["value"], node["low"]):
            yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from blanks(child)


ODD = odd_runs()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", ODD)
def test_an_odd_run_gives_nulls_with_reasons_and_never_fails(case):
    corpus, systems, protocol = ODD[case]
    run = run_on(corpus, systems, **{"repeats": 3, **protocol})
    for name in STUDIES:
        found = study(name, run)
        assert found.name == name
        assert found.findings
        STUDIES[name].blocks(found)
        assert not any("None" in sentence or "nan" in sentence for sentence in found.findings)
        assert all(blank["reason"] for blank in blanks(found.model_dump()))


def test_with_nothing_planted_little_is_claimed():
    """The short form of `benchmarks.studies`. At a true 5%, 4 of 15 has odds of 1 in 180."""
    claims, forest = Counter(), compared("random_forest", trees=5)
    for seed in range(15):
        run = run_on(unplanted(seed, rows=200), [forest, "vader"], seed=seed, repeats=6)
        for name in STUDIES:
            found = study(name, run)
            claims[name] += found.evidence
            if not found.evidence and name == "robustness":
                assert "did not hold" not in found.findings[0]
            elif not found.evidence and not STUDIES[name].descriptive:
                assert "No evidence" in found.findings[0]
    assert max(claims.values()) <= 3
    assert claims.total() <= 7
