"""`distilled` from upload to export, and which unlabelled rows it gets to see."""

from functools import partial

import numpy as np
import pytest

import sentikappa
from sentikappa.core.corpus import Texts
from sentikappa.core.systems import no_progress
from sentikappa.interface.sources import read_dataset
from sentikappa.pipelines.shares import plans
from sentikappa.pipelines.shares.labelled_only import prepare_labelled
from sentikappa.pipelines.sources.unlabelled import draw_from_all
from sentikappa.systems.distilled.system import DistilledFit
from sentikappa.systems.language_models.deberta import Deberta
from sentikappa.systems.stored import unpack_strings
from tests.support.calls import by_name, experiment, model, predict, upload
from tests.support.systems import build, context_for, settings_from
from tests.support.tiny_encoder import tiny_environment

MOODS = {"negative": "bad", "neutral": "table", "positive": "good"}
FEW = {"name": "distilled", "unlabelled_rows": 60}


def comments(count, start=0, labelled=True, **columns):
    """No two are copies, and each has a word of its own, such as `own17x`."""
    random = np.random.default_rng(start)
    labels = [list(MOODS)[number % 3] for number in range(count)]
    fillers = [" ".join(f"w{x}" for x in random.integers(500, size=5)) for _ in labels]
    return [
        {
            "text": f"{MOODS[label]} own{start + number}x {filler}",
            "label": label if labelled else "",
        }
        | {name: cell(number) for name, cell in columns.items()}
        for number, (label, filler) in enumerate(zip(labels, fillers, strict=True))
    ]


@pytest.fixture
def seen_by_split(monkeypatch):
    """Compares in this process, and gives for each fit its test rows' and its student's words."""
    for name, value in tiny_environment().items():
        monkeypatch.setenv(name, value)
    fits, original = [], DistilledFit.predict

    def spy(fit, rows):
        fits.append((rows, set(unpack_strings(fit.export()["words"]))))
        return original(fit, rows)

    monkeypatch.setattr(DistilledFit, "predict", spy)

    def compare(rows, **fields):
        sentikappa.compare(rows, systems=["distilled"], language="en", **fields)
        return fits

    return compare


def own_words(rows):
    return {row["text"].split()[1] for row in rows}


def test_no_student_sees_a_test_row_or_a_copy_of_one(seen_by_split):
    labelled, unlabelled = comments(60), comments(30, 100, labelled=False)
    copies = [{"text": f"RT @a {row['text']} copied", "label": ""} for row in labelled]
    fits = seen_by_split(labelled + copies + unlabelled, repeats=2)
    assert fits
    for test, seen in fits:
        assert own_words(unlabelled) <= seen
        assert not seen & {"copied", *own_words(labelled[row] for row in test)}


def test_unlabelled_rows_follow_their_authors_side(seen_by_split):
    labelled = comments(60, author=lambda n: f"A{n % 10}")
    unlabelled = comments(36, 100, False, author=lambda n: ["", f"a{n // 3}", f"A{n // 3} "][n % 3])
    fits = seen_by_split(labelled + unlabelled, split_by="author", repeats=3)
    assert fits
    for test, seen in fits:
        tested = {labelled[row]["author"] for row in test}
        allowed = [row for row in unlabelled if row["author"].strip().upper() not in tested]
        assert 0 < len(allowed) < len(unlabelled)
        assert seen & own_words(unlabelled) == own_words(allowed)


@pytest.mark.parametrize("fields", [{"strip": ["hashtags"]}, {"analyses": ["ablation"]}])
def test_unlabelled_rows_lose_the_elements_that_the_labelled_ones_lose(seen_by_split, fields):
    labelled, unlabelled = comments(60), comments(30, 100, labelled=False)
    for rows, tag in [(labelled, " #old"), (unlabelled, " #new")]:
        for row in rows:
            row["text"] += tag
    tags = [
        seen & {"#old", "#new"}
        for _, seen in seen_by_split(labelled + unlabelled, repeats=2, **fields)
    ]
    assert set() in tags and {"#new"} not in tags


def test_unlabelled_rows_of_the_test_period_are_left_out(seen_by_split):
    def day(number):
        return f"2024-0{4 + number % 2}-15"

    unlabelled = comments(30, 100, labelled=False, day=day)
    [(_, seen)] = seen_by_split(comments(80, day=day) + unlabelled, test_where="day>=2024-05-01")
    assert seen & own_words(unlabelled) == own_words(unlabelled[::2])


def test_it_is_compared_served_and_exported(client, tmp_path, monkeypatch):
    rows = comments(60) + comments(90, 100, labelled=False)
    dataset = upload(client, [{**row, "label": row["label"] or None} for row in rows])
    systems = [FEW, {**FEW, "recheck": 0, "as": "student"}]
    results = experiment(client, dataset, systems=systems, repeats=2)
    assert not results["notes"]
    assert all(system["accuracy"]["value"] > 0.9 for system in by_name(results).values())

    texts = [row["text"] for row in comments(12, 500)]
    for name, environment in [("distilled", tiny_environment()), ("student", {})]:
        served = model(client, experiment_id=results["experiment_id"], system=name)
        assert served["expected"] and not served["notes"]
        answers = predict(client, served, texts)
        (tmp_path / name).write_bytes(client.get(f"/models/{served['id']}/export").content)
        with monkeypatch.context() as patched:
            patched.setenv("SENTIKAPPA_ENTAILMENT_MODEL", str(tmp_path / "missing"))
            for setting in environment.items():
                patched.setenv(*setting)
            loaded = sentikappa.load(tmp_path / name).predict(texts)
            month = comments(30, 600) + comments(30, 700, labelled=False)
            found = sentikappa.shares(month, system=f"model:{tmp_path / name}", language="en")
        assert [x.probabilities for x in loaded] == [x["probabilities"] for x in answers]
        assert found.system.system.startswith("model:")


def test_with_no_unlabelled_rows_it_works_and_says_what_it_lacks(client):
    dataset = upload(client, comments(60))
    results = experiment(client, dataset, systems=["distilled"], repeats=2)
    assert by_name(results)["distilled"]["accuracy"]["value"] > 0.9
    served = model(client, dataset_id=dataset["id"], system="distilled")
    for [note] in (results["notes"], served["notes"]):
        assert note.startswith("distilled had no unlabelled rows")


class TestShares:
    @pytest.fixture(autouse=True)
    def few_are_many(self, monkeypatch):
        for name, value in tiny_environment().items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(plans, "MOST_TEXTS_FOR_LANGUAGE_MODELS", 4_100)

    def shares(self, labelled, unlabelled, **fields):
        rows = comments(labelled, 10_000) + comments(unlabelled, 20_000, labelled=False)
        shuffled = [rows[place] for place in np.random.default_rng(0).permutation(len(rows))]
        return sentikappa.shares(shuffled, labelled_at_random=True, language="en", **fields)

    def test_with_many_texts_the_default_is_the_student_alone(self):
        dataset = read_dataset(comments(60) + comments(4_100, 100, False), {}, settings_from({}))
        plan = plans.make_plan(plans.ShareOptions(), dataset)
        assert (plan.system.system, plan.system.options["recheck"]) == ("distilled", 0)
        assert "4,000 random texts" in plan.notes[0]

    def test_with_more_labels_than_it_may_read_the_default_is_linear(self):
        dataset = read_dataset(comments(150) + comments(4_100, 200, False), {}, settings_from({}))
        assert plans.make_plan(plans.ShareOptions(), dataset).system.system == "linear"

    def test_the_texts_that_are_read_do_not_grow_with_the_rows(self, monkeypatch):
        passes, run = [], Deberta.run
        monkeypatch.setattr(Deberta, "run", lambda *given: passes.append(1) or run(*given))
        found = self.shares(90, 1_500, system={**FEW, "recheck": 0})
        assert 90 < len(passes) <= 90 + FEW["unlabelled_rows"]
        assert found.overall.worth > 2
        for share in found.overall.shares.values():
            assert share.low <= 1 / 3 <= share.high

    def test_a_rows_probabilities_do_not_depend_on_whether_it_has_a_label(self):
        """Row 0 joins the sample. The model of its own fold must not change."""
        inputs = Texts([row["text"] for row in comments(200)])
        draw = partial(draw_from_all, inputs, np.arange(200), 0)
        context = context_for(tiny_environment(), draw_unlabelled=draw, balanced=False)
        system = build("distilled", context=context, unlabelled_rows=150)
        train, found = np.arange(30, 90), []
        for labelled in (train, np.array([0, *train])):
            features = prepare_labelled(system, inputs, labelled, no_progress)
            fit = features.fit(train, (train % 3).astype(np.int8), 3, 0)
            found.append(fit.predict(np.arange(30)).probabilities)
        assert np.array_equal(*found)
