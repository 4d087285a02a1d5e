"""Options as earlier releases stored them. `tests/store` opens whole databases and files."""

import pytest

from sentikappa.systems.choosing import ChosenSystem
from sentikappa.systems.language_models import catalogue
from sentikappa.systems.registry import SYSTEMS
from sentikappa.systems.upgrades import upgrade_document
from tests.support.systems import context_for


def upgraded(system, /, **options):
    """The options of the system, then those of the systems that it asks."""
    plan = {"systems": [{"name": "mine", "system": system, "options": options}]}
    [chosen] = upgrade_document(plan)["systems"]
    return [options for _, options in ChosenSystem(**chosen).involved]


@pytest.mark.parametrize(
    ("stored", "hypotheses", "model"),
    [
        ({}, 3, catalogue.BASE_DEBERTA),
        ({"recipe": "three_way"}, 3, catalogue.BASE_DEBERTA),
        ({"recipe": "default"}, 2, catalogue.SMALL_DEBERTA),
    ],
)
def test_zero_shot_keeps_its_hypotheses_and_model_wherever_it_stands(stored, hypotheses, model):
    inside = {"name": "zero_shot", **stored}
    for *_, options in [
        upgraded("zero_shot", **stored),
        upgraded("calibrated", system=inside),
        upgraded("hybrid", recipe="default", informed_by=["column:x", inside]),
    ]:
        assert len(options.architecture.hypotheses) == hypotheses
        assert not options.architecture.shared_pass
        assert not options.architecture.follows_mention
        assert SYSTEMS["zero_shot"].model(options, context_for()) == model


def test_a_missing_option_means_what_the_first_release_did():
    assert upgraded("hybrid")[0].recipe == "embedding"
    assert upgraded("hybrid", recipe="default")[0].recipe == "default"
    assert upgraded("llm")[0].scale == "polarity"
    assert upgraded("llm", scale="native")[0].scale == "native"


def test_an_old_plan_trains_the_system_that_it_was_scored_with():
    [linear], [hybrid] = upgraded("linear"), upgraded("hybrid", recipe="default")
    assert linear.architecture.window == linear.architecture.clause == 0
    assert hybrid.architecture.parts == ["text", "hypothesis", "hypothesis"]
    assert not hybrid.architecture.follows_mention


@pytest.mark.parametrize("name", SYSTEMS)
def test_todays_options_stay_as_they_are(name):
    chosen = {"system": name, "options": SYSTEMS[name].options().model_dump(mode="json")}
    assert upgrade_document(chosen) == chosen


@pytest.mark.parametrize("name", ["linear", "hybrid", "zero_shot"])
def test_the_architecture_is_recorded_and_not_offered(name):
    options = SYSTEMS[name].options
    assert options().model_dump()["architecture"]
    assert "architecture" not in options.model_json_schema()["properties"]
