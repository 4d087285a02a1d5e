from dataclasses import replace

import numpy as np
import pytest
from cachetools import LRUCache
from pydantic import ValidationError

import sentikappa
from sentikappa.core.corpus import Texts
from sentikappa.core.systems import Answer, count_cut, no_progress
from sentikappa.errors import Conflict, InvalidInput, UpstreamFailure
from sentikappa.interface import cache
from sentikappa.systems import asking
from sentikappa.systems.hybrid import encoders
from sentikappa.systems.language_models import catalogue
from sentikappa.systems.language_models.deberta import Deberta
from sentikappa.systems.language_models.sentence_encoder import SentenceEncoder
from sentikappa.systems.registry import SYSTEMS
from tests.support.stand_ins import ChatStandIn, WatsonStandIn
from tests.support.systems import ask, build, charged, context_for, numbered, questions
from tests.support.tiny_encoder import tiny_deberta, tiny_encoder, tiny_environment
from tests.support.tiny_models import needs_real_models

HYBRID = SYSTEMS["hybrid"]
ENTAILMENT, EMBEDDING = "SENTIKAPPA_ENTAILMENT_MODEL", "SENTIKAPPA_EMBEDDING_MODEL"


@pytest.fixture(scope="module")
def embedder(tmp_path_factory):
    return str(tiny_encoder(tmp_path_factory.mktemp("encoder")))


def fitted(system, texts, labels):
    """On the first rows."""
    rows = np.arange(len(labels))
    return system.prepare(Texts(texts)).fit(rows, np.array(labels, np.int8), 3, 0)


def calls_to(owner, method, monkeypatch):
    calls, original = [], getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda *given: calls.append(given) or original(*given))
    return calls


def test_after_zero_shot_it_reads_nothing_and_has_the_same_features(monkeypatch):
    inputs = Texts([f"{text} of acme" for text in numbered(20)] * 2, target=("acme",))
    alone = build("hybrid", tiny_environment()).prepare(inputs)
    passes, context = calls_to(Deberta, "run", monkeypatch), context_for(tiny_environment())
    ask(build("zero_shot", context=context), inputs.texts[:20], "acme")
    assert len(passes) == 20
    after = build("hybrid", context=context).prepare(inputs)
    assert len(passes) == 20
    for ours, expected in zip(after.blocks, alone.blocks, strict=True):
        assert np.array_equal(ours.vectors, expected.vectors)


def test_python_remembers_the_newest_vectors_from_call_to_call(monkeypatch):
    for name, value in tiny_environment().items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(cache._RecentVectors, "_recent", LRUCache(40 + 30))  # Log-odds, states.
    passes = calls_to(Deberta, "run", monkeypatch)
    rows = [{"text": f"{text} again", "label": n % 2} for n, text in enumerate(numbered(40))]
    sentikappa.compare(rows, systems=["hybrid", "zero_shot"], repeats=2, language="en")
    assert len(passes) == 40
    sentikappa.fit(rows, "hybrid", language="en")
    assert len(passes) == 40 + 10


def test_a_stopped_run_keeps_its_finished_steps(embedder, monkeypatch):
    context = context_for({EMBEDDING: embedder})
    system, steps = build("hybrid", context=context), []

    def stop_late(count):
        steps.append(count)
        if sum(steps) > 500:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        system.prepare(Texts(numbered(1000)), stop_late)
    kept, batches = len(context.vectors.stored), calls_to(SentenceEncoder, "_run", monkeypatch)
    resumed = system.prepare(Texts(numbered(1000))).blocks[0].vectors
    assert 0 < sum(len(batch) for _, batch in batches) == 1000 - kept < 1000
    afresh = build("hybrid", {EMBEDDING: embedder}).prepare(Texts(numbered(1000)))
    assert np.array_equal(resumed, afresh.blocks[0].vectors)


@pytest.mark.parametrize(
    ("setting", "make"), [(ENTAILMENT, tiny_deberta), (EMBEDDING, tiny_encoder)]
)
def test_an_encoder_is_known_by_its_contents(setting, make, tmp_path):
    vectors, texts = context_for().vectors, ["good", "bad"]
    first, moved, other = (
        build(
            "hybrid", context=context_for({setting: str(make(tmp_path / x, seed))}, vectors=vectors)
        )
        for x, seed in [("first", 0), ("moved", 0), ("other", 1)]
    )
    fit = fitted(first, texts, [1, 0])
    served = moved.load(fit.export()).predict(Texts(texts))
    assert np.array_equal(served.probabilities, fit.predict(np.arange(2)).probabilities)
    other.prepare(Texts(texts))
    assert len(vectors.stored) == 4
    with pytest.raises(Conflict, match=setting):
        other.load(fit.export())


@pytest.mark.parametrize(
    ("name", "opened"),
    [(catalogue.SMALL_DEBERTA, catalogue.SMALL_DEBERTA), ("any/other", catalogue.BASE_DEBERTA)],
)
def test_a_stored_model_can_fetch_a_built_in_encoder_only(name, opened):
    context = context_for({ENTAILMENT: catalogue.BASE_DEBERTA})
    assert encoders.stored_source("entailment", name, context).entry == opened


@pytest.mark.parametrize(
    ("environment", "language", "models"),
    [
        ({}, "en", [catalogue.SMALL_DEBERTA, catalogue.MINILM]),
        ({}, "es", [catalogue.MULTILINGUAL_DEBERTA]),
        ({ENTAILMENT: catalogue.BASE_DEBERTA}, "en", [catalogue.BASE_DEBERTA, catalogue.MINILM]),
        ({ENTAILMENT: "/models/nli"}, "en", ["nli"]),
        ({EMBEDDING: "/models/mini"}, "en", ["mini"]),
        ({ENTAILMENT: "/models/nli", EMBEDDING: "/models/mini"}, "en", ["nli", "mini"]),
    ],
)
def test_nothing_is_fetched_beside_an_operators_own_model(environment, language, models):
    context = context_for(environment, language=language)
    assert HYBRID.model(HYBRID.options(), context).split(" + ") == models


def test_the_lexicons_speak_in_english_only():
    english, spanish = (
        build("hybrid", tiny_environment(), language=x).prepare(Texts(["good", "bad"])).blocks[-1]
        for x in ("en", "es")
    )
    assert (english.vectors > 0).tolist() == [[1, 1, 0, 0], [0, 0, 1, 1]]
    assert not spanish.vectors.any()


def test_a_folder_without_the_files_names_the_setting(tmp_path):
    setting = "SENTIKAPPA_MULTILINGUAL_EMBEDDING_MODEL"
    with pytest.raises(UpstreamFailure, match=f"no tokenizer.json.*{setting}"):
        build("hybrid", {setting: str(tmp_path)}, language="es").prepare(Texts(["hola"]))


def test_it_and_calibrated_count_the_texts_that_their_models_cut(embedder):
    inputs = Texts(["good", "good " * 300, "good " * 300])
    with WatsonStandIn() as watson:
        systems = [
            build("hybrid", {EMBEDDING: embedder}),
            build("hybrid", tiny_environment() | watson.environment, informed_by=["watson"]),
            build("calibrated", tiny_environment(), system="zero_shot"),
        ]
        assert [count_cut(system, inputs) for system in systems] == [2, 2, 2]


class TestInformedBy:
    @pytest.mark.parametrize("answer", [lambda x: Answer(x - 1), lambda x: Answer(0, label=x)])
    def test_it_learns_from_a_files_answers_and_cannot_be_served(self, answer):
        """The labels are random, and the tool is right in nine rows of ten, or has no answer."""
        random = np.random.default_rng(0)
        labels = random.integers(3, size=300)
        said = np.where(random.random(300) < 0.9, labels, (labels + 1) % 3).tolist()
        given = {"column:tool": [Answer(None, reason="blank")] * 10 + [*map(answer, said[10:])]}
        context = context_for(tiny_environment(), given_answers=given.get)
        plain, informed = (build("hybrid", context=context, informed_by=x) for x in ([], [*given]))
        test = np.arange(200, 300)
        fits = [fitted(system, numbered(300), labels[:200]) for system in (plain, informed)]
        alone, helped = ((fit.predict(test).labels == labels[test]).mean() for fit in fits)
        assert alone < 0.5
        assert helped >= (said == labels)[test].mean() - 0.02

        for refused in (
            lambda: informed.load(fits[1].export()).predict(Texts(numbered(300))),
            lambda: build(
                "hybrid", context=replace(context, given_answers=None), informed_by=[*given]
            ),
        ):
            with pytest.raises(InvalidInput, match="column:tool") as refusal:
                refused()
            assert refusal.value.code == "needs_given_answers"

    def test_paid_systems_are_quoted_capped_and_asked_once(self):
        with WatsonStandIn() as watson, ChatStandIn() as chat:
            environment = tiny_environment() | watson.environment | chat.environment
            asked = [{"name": "watson", "max_calls": 3}, "llm", "vader"]
            compared = charged("hybrid", context_for(environment), informed_by=asked)
            system = compared.runner
            with pytest.raises(InvalidInput, match="needs 4 new calls"):
                compared.charge(questions(numbered(4)), set())
            assert compared.charge(questions(numbered(3)), set()).new_calls == 6
            assert not watson.calls + chat.calls
            fit = fitted(system, numbered(3) * 2, [0, 1, 2])
            served = system.load(fit.export()).predict(Texts(numbered(3)))
            assert np.array_equal(served.probabilities, fit.predict(np.arange(3)).probabilities)
            assert len(watson.calls) == len(chat.calls) == 3

            changed = environment | {"SENTIKAPPA_LLM_MODEL": "another"}
            with pytest.raises(Conflict, match="another"):
                build("hybrid", changed, informed_by=asked).load(fit.export())
        assert not charged("hybrid", context_for(), informed_by=["vader"]).is_remote

    def test_the_systems_that_it_asks_are_listed_with_every_option(self):
        options = HYBRID.options(informed_by=["watson", "uploaded:x"]).model_dump(mode="json")
        assert options["informed_by"][0]["max_calls"] == 5000
        assert [x.name for x, _ in asking.involved_systems(HYBRID, options)] == ["hybrid", "watson"]
        assert [*map(str, asking.given_systems(HYBRID, options))] == ["uploaded:x"]

    @pytest.mark.parametrize("system", ["linear", "hybrid", "model:1", {"name": "vader", "x": 1}])
    def test_only_pretrained_systems_inform(self, system):
        with pytest.raises(ValidationError, match=r"pretrained systems|vader's option"):
            HYBRID.options(informed_by=[system])

    def test_an_asked_system_must_read_the_language(self):
        with pytest.raises(InvalidInput, match="vader, which cannot read the language 'es'"):
            build("hybrid", language="es", informed_by=["vader"])


@needs_real_models
class TestTheRealModels:
    def test_in_eight_bits_a_sentences_vector_is_nearly_the_same(self):
        source, asked = catalogue.ModelSource(catalogue.MINILM, EMBEDDING), questions(numbered(9))
        exact, rounded = (
            SentenceEncoder(source, quantised).features(asked, None, no_progress).astype(float)
            for quantised in (False, True)
        )
        assert not np.array_equal(exact, rounded)
        assert (exact * rounded).sum(axis=1).min() > 0.97

    @pytest.mark.parametrize("quantised", [False, True])
    def test_a_sentences_vector_is_the_same_in_any_batch(self, quantised):
        encoder = SentenceEncoder(catalogue.ModelSource(catalogue.MINILM, EMBEDDING), quantised)
        asked = questions([*numbered(20), "", "a much longer text " * 100])
        alone = np.concatenate([encoder.features([one], None, no_progress) for one in asked])
        assert np.array_equal(encoder.features(asked, None, no_progress), alone)

    def test_four_labels_teach_it_words_and_turns_that_they_do_not_hold(self):
        known = ["It broke at once.", "Rude staff.", "Works like a charm.", "Lovely people."]
        unseen = ["I will never fly with them again", "Not bad at all, I'd buy it again"]
        fit = fitted(build("hybrid"), known + unseen, [0, 0, 2, 2])
        assert fit.predict(np.arange(4, 6)).labels.tolist() == [0, 2]
