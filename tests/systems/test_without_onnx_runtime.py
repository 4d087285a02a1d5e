"""An install on a Python for which ONNX Runtime has no build."""

import sys

import pytest

import sentikappa
from sentikappa_service.examples import EXAMPLE, SHARES_EXAMPLE
from tests.support.tiny_encoder import tiny_environment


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


def test_shares_fall_back_to_linear_and_say_why():
    results = sentikappa.shares(SHARES_EXAMPLE, labelled_at_random=True)
    assert results.system.system == "linear"
    assert any("ONNX Runtime" in note for note in results.notes)


def test_a_student_that_rechecks_nothing_still_labels(monkeypatch, tmp_path):
    with monkeypatch.context() as installed:
        installed.delitem(sys.modules, "onnxruntime")
        for setting in tiny_environment().items():
            installed.setenv(*setting)
        for recheck in (0, 0.25):
            model = sentikappa.fit(EXAMPLE, {"name": "distilled", "recheck": recheck})
            model.save(tmp_path / str(recheck))
    assert sentikappa.load(tmp_path / "0").predict(["Late again."])[0].label
    with pytest.raises(sentikappa.InvalidInput, match="ONNX Runtime"):
        sentikappa.load(tmp_path / "0.25")
