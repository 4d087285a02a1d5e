"""`transformer`, and `zero_shot` on PyTorch, against the library's own pipelines on tiny models."""

import json

import pytest

from sentikappa.core.corpus import Texts
from sentikappa.errors import InvalidInput, UpstreamFailure
from sentikappa.systems.language_models.transformer import label_positions
from tests.support.systems import ask, build
from tests.support.tiny_models import WINDOW, needs_transformers, tiny_model

TEXTS = ["good", "acme is bad . zenith is good", "fine fine 3", "this text is bad", "1 2 acme"]
SIDES = {"negative": -1, "neutral": 0, "positive": 1}


def on(folder, name="transformer", **options):
    return build(name, {f"SENTIKAPPA_{name.upper()}_MODELS": str(folder)}, **options)


@pytest.mark.parametrize(
    ("labels", "order", "positions"),
    [
        (["POSITIVE", "NEGATIVE"], None, [1, -1]),
        (["POS", "NEU", "NEG"], None, [1, 0, -1]),
        (["1 star", "2 stars", "3 stars", "4 stars", "5 stars"], None, [-1, -0.5, 0, 0.5, 1]),
        (["Very Negative", "Negative", "Positive", "very_positive"], None, [-1, -0.5, 0.5, 1]),
        (["LABEL_0", "LABEL_1", "LABEL_2"], ["LABEL_2", "LABEL_0", "LABEL_1"], [0, 1, -1]),
    ],
)
def test_labels_are_placed_by_name(labels, order, positions):
    assert label_positions(labels, order).tolist() == positions


@pytest.mark.parametrize(
    ("labels", "order"),
    [
        (["LABEL_0", "LABEL_1"], None),
        (["negative", "positive", "mixed"], None),
        (["neutral", "positive"], None),
        (["LABEL_0"], None),
        (["LABEL_0", "LABEL_1"], ["LABEL_0", "LABEL_0"]),
    ],
)
def test_labels_are_never_guessed(labels, order):
    with pytest.raises(InvalidInput, match=labels[0]) as refusal:
        label_positions(labels, order)
    assert refusal.value.field == "labels"


@pytest.mark.parametrize("name", ["transformer", "zero_shot"])
def test_only_the_operators_models_load(name, tmp_path):
    with pytest.raises(InvalidInput, match=f"SENTIKAPPA_{name.upper()}_MODELS"):
        build(name, model=str(tmp_path))
    listed = {f"SENTIKAPPA_{name.upper()}_MODELS": "one/first, two/second@v2"}
    assert build(name, listed).source.entry == "one/first"
    assert build(name, listed, model="two/second").source.entry == "two/second@v2"


def test_the_default_model_reads_the_language():
    allowed = ["distilbert/distilbert-base-uncased-finetuned-sst-2-english", "/models/mine"]
    listed = {"SENTIKAPPA_TRANSFORMER_MODELS": ",".join(allowed)}
    assert [build("transformer", listed, language=x).source.entry for x in ("en", "es")] == allowed
    with pytest.raises(InvalidInput, match="language 'ja'"):
        build("transformer", language="ja")


def test_it_counts_the_texts_that_it_cuts():
    assert build("transformer").count_cut(Texts(["a" * 10_000, "a" * 10_001])) == 1


@needs_transformers
class TestWithModels:
    def test_transformer_agrees_with_the_librarys_pipeline(self, tmp_path):
        from transformers import pipeline

        folder = tiny_model(tmp_path, ["positive", "negative", "neutral"])
        oracle = pipeline("text-classification", str(folder), top_k=None)
        answers = ask(on(folder), TEXTS)
        for answer, ranked in zip(answers, oracle(TEXTS), strict=True):
            assert answer.polarity == SIDES[ranked[0]["label"]]
            expected = sum(SIDES[each["label"]] * each["score"] for each in ranked)
            assert answer.score == pytest.approx(expected, abs=1e-4)
        assert len({answer.score for answer in answers}) == len(TEXTS)

    def test_the_likeliest_polarity_agrees_with_the_librarys_pipeline(self, tmp_path):
        from transformers import pipeline

        folder = tiny_model(tmp_path, ["not_entailment", "entailment"])
        oracle = pipeline("zero-shot-classification", str(folder))
        hypotheses = [f"The sentiment {{about}} is {side}." for side in SIDES]
        system = on(folder, "zero_shot", architecture={"hypotheses": hypotheses})
        template = "The sentiment toward acme is {}."
        for text, answer in zip(TEXTS, ask(system, TEXTS, "acme"), strict=True):
            found = oracle(text, list(SIDES), hypothesis_template=template, multi_label=True)
            share = dict(zip(found["labels"], found["scores"], strict=True))
            expected = (share["positive"] - share["negative"]) / sum(share.values())
            assert answer.score == pytest.approx(expected, abs=1e-4)
            assert answer.polarity == SIDES[found["labels"][0]]

    def test_zero_shot_runs_a_model_that_is_no_deberta(self, tmp_path):
        from transformers import pipeline

        folder = tiny_model(tmp_path, ["not_entailment", "entailment"])
        oracle, words = pipeline("zero-shot-classification", str(folder)), list(SIDES)
        system = on(folder, "zero_shot", hypothesis="this text is {label}")
        for text, answer in zip(TEXTS, ask(system, TEXTS), strict=True):
            found = oracle(text, words, hypothesis_template="this text is {}", multi_label=True)
            assert words[answer.label] == found["labels"][0]

    def test_a_long_text_is_the_mean_of_its_windows(self, tmp_path):
        parts = ["good " * (WINDOW - 2), "bad " * (WINDOW - 2), "fine " * 10]
        *each, whole = ask(on(tiny_model(tmp_path, list(SIDES))), [*parts, "".join(parts)])
        weighted = WINDOW * each[0].score + WINDOW * each[1].score + 12 * each[2].score
        assert whole.score == pytest.approx(weighted / (2 * WINDOW + 12), abs=2e-4)
        assert whole.score != pytest.approx(each[0].score, abs=1e-3)

    def test_a_control_token_in_a_text_stays_text(self, tmp_path):
        marked, spaced = ask(on(tiny_model(tmp_path, list(SIDES))), ["good [SEP]", "good [ SEP ]"])
        assert marked == spaced

    def test_zero_shot_refuses_another_kind_of_model(self, tmp_path):
        with pytest.raises(InvalidInput, match="no label 'entailment'"):
            ask(on(tiny_model(tmp_path, list(SIDES)), "zero_shot"), TEXTS)

    def test_a_model_without_a_head_is_refused(self, tmp_path):
        with pytest.raises(InvalidInput, match="would be random"):
            ask(on(tiny_model(tmp_path, list(SIDES), head=False)), TEXTS)

    def test_a_model_without_a_vocabulary_is_refused(self, tmp_path):
        (tiny_model(tmp_path, list(SIDES)) / "vocab.txt").unlink()
        with pytest.raises(InvalidInput, match=tmp_path.name):
            ask(on(tmp_path), TEXTS)

    def test_pickled_weights_are_refused(self, tmp_path):
        tiny_model(tmp_path, list(SIDES))
        (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
        with pytest.raises(UpstreamFailure, match=r"no \*.safetensors"):
            ask(on(tmp_path), TEXTS)

    def test_a_models_own_code_never_runs(self, tmp_path):
        config = tiny_model(tmp_path, list(SIDES)) / "config.json"
        own = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
        changed = json.loads(config.read_text()) | {"model_type": "own", "auto_map": own}
        config.write_text(json.dumps(changed))
        (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
        with pytest.raises(InvalidInput, match="code of its own"):
            ask(on(tmp_path), TEXTS)
        assert not (tmp_path / "ran").exists()
