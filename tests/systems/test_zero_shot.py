import numpy as np
import pytest
from pydantic import ValidationError

from sentikappa.core.corpus import Question, Texts
from sentikappa.core.scale import POLARITIES, Scale
from sentikappa.errors import InvalidInput
from sentikappa.systems.language_models import catalogue, classifier, entailment
from sentikappa.systems.registry import SYSTEMS
from tests.support.systems import ask, build, context_for, numbered
from tests.support.tiny_encoder import tiny_environment
from tests.support.tiny_models import needs_real_models

ZERO_SHOT = SYSTEMS["zero_shot"]
STARS = Scale(tuple("12345"))
EMOTIONS = Scale(("anger", "fear", "joy", "sadness"), ordered=False)


def on_scale(scale, environment=None, **options):
    environment = tiny_environment() if environment is None else environment
    return build("zero_shot", context=context_for(environment, scale=scale), **options)


def test_the_hypothesis_names_the_target_as_the_text_does():
    def last(text, *aliases, templates=entailment.SENTIMENTS):
        premise, *_, hypothesis = entailment.statements(Question(text, aliases), templates)
        return premise, hypothesis

    assert last("hi @ACME", "co", "@acme") == ("hi ACME", "The sentiment toward ACME is positive.")
    assert last("hi", "@acme") == ("hi", "The sentiment toward acme is positive.")
    assert last("hi https://t.co/a") == ("hi ", "The sentiment of this text is positive.")
    assert last("hi", "@acme", templates=["{0} likes {target}"]) == ("hi", "{0} likes acme")


@pytest.mark.parametrize(
    ("scale", "labels", "polarities"),
    [
        (Scale(("bad", "good")), [0, 0, 0, 1, 1], [-1, -1, -1, 1, 1]),
        (POLARITIES, [0, 0, 1, 2, 2], [-1, -1, 0, 1, 1]),
        (STARS, [0, 1, 2, 3, 4], [-1, -1, 0, 1, 1]),
    ],
)
def test_it_answers_on_the_datasets_scale(scale, labels, polarities, monkeypatch):
    odds = np.array([[5, -8], [0, -6], [-4, -4.5], [-6, 0], [-8, 5]])
    monkeypatch.setattr(entailment.EntailmentEncoder, "log_odds", lambda *_, **__: odds)
    answers = ask(on_scale(scale), numbered(5))
    assert [answer.label for answer in answers] == labels
    assert [answer.polarity for answer in answers] == polarities
    assert (np.diff([answer.score for answer in answers]) > 0).all()


def test_labels_with_no_order_are_asked_by_name():
    texts, backward = numbered(40), Scale(EMOTIONS.labels[::-1], ordered=False)
    answers, mirrored = (ask(on_scale(scale), texts) for scale in (EMOTIONS, backward))
    assert {(answer.polarity, answer.score) for answer in answers} == {(0, None)}
    assert [answer.label for answer in answers] == [3 - answer.label for answer in mirrored]
    method = ZERO_SHOT.method(ZERO_SHOT.options(), context_for(scale=EMOTIONS))
    assert "This text expresses fear." in method


def test_numbers_with_no_order_get_no_guess():
    [answer] = ask(on_scale(Scale(("0", "1", "2"), ordered=False)), ["good"])
    assert (answer.polarity, answer.label) == (None, None)
    assert "numbers" in answer.reason


def test_a_hypothesis_must_hold_the_label():
    with pytest.raises(ValidationError, match="label"):
        ZERO_SHOT.options(hypothesis="It is good.")


def test_it_counts_the_texts_that_it_cuts():
    assert on_scale(STARS).count_cut(Texts(["good", "good " * 100, "good " * 100])) == 2


@pytest.mark.parametrize(
    ("environment", "language", "model"),
    [
        ({}, "en", catalogue.SMALL_DEBERTA),
        ({}, "es", catalogue.MULTILINGUAL_DEBERTA),
        ({"SENTIKAPPA_ENTAILMENT_MODEL": catalogue.BASE_DEBERTA}, "en", catalogue.BASE_DEBERTA),
    ],
)
def test_by_default_it_has_the_model_of_hybrid(environment, language, model):
    context, hybrid = context_for(environment, language=language), SYSTEMS["hybrid"]
    assert ZERO_SHOT.model(ZERO_SHOT.options(), context) == model
    assert hybrid.model(hybrid.options(), context).startswith(model)


def test_only_other_models_and_three_hypotheses_need_pytorch(monkeypatch):
    monkeypatch.setattr(classifier, "find_spec", lambda name: None)
    assert ask(on_scale(STARS), ["good"])[0].label is not None
    for options in ({"model": catalogue.BART}, {"architecture": {"hypotheses": ["a", "b", "c"]}}):
        with pytest.raises(InvalidInput, match=r"\.\[transformers\]"):
            build("zero_shot", **options)


@needs_real_models
class TestTheRealModel:
    def test_it_reads_the_target(self):
        text = "Acme's staff were wonderful, but Zenith's were rude and useless."
        system = on_scale(POLARITIES, {})
        [praised], [blamed] = (ask(system, [text], name) for name in ("Acme", "Zenith"))
        assert praised.score > blamed.score
        assert blamed.polarity == -1
        assert ask(system, ["Acme's office is on the third floor."], "Acme")[0].polarity == 0

    def test_it_gives_stars(self):
        texts = ["Terrible. It broke at once and I hate it.", "Perfect, I love it! Best buy ever."]
        assert [answer.label for answer in ask(on_scale(STARS, {}), texts)] == [0, 4]

    def test_it_names_emotions(self):
        texts = [
            "I am furious!",
            "I'm scared of the dark.",
            "What a happy day!",
            "I cried; I miss her.",
        ]
        assert [answer.label for answer in ask(on_scale(EMOTIONS, {}), texts)] == [0, 1, 2, 3]
