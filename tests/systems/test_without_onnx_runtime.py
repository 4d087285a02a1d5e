"""An install on a Python for which ONNX Runtime has no build."""

import sys

import pytest

import sentikappa
from sentikappa_service.examples import EXAMPLE


@pytest.fixture(autouse=True)
def _not_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)


def test_the_default_comparison_leaves_the_language_models_out_and_says_why():
    results = sentikappa.compare(EXAMPLE, repeats=2)
    assert {x.name for x in results.systems} == {"random_forest", "linear", "vader", "textblob"}
    assert sum("need ONNX Runtime" in note for note in results.notes) == 2


@pytest.mark.parametrize("system", ["hybrid", "distilled", "zero_shot"])
def test_naming_a_language_model_is_refused_with_the_remedy(system):
    with pytest.raises(sentikappa.InvalidInput, match=r"Python 3\.11 to 3\.14") as refusal:
        sentikappa.fit(EXAMPLE, system)
    assert refusal.value.code == "system_unavailable"
