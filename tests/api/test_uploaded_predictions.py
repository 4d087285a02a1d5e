import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from tests.support.calls import by_name, experiment, ok, refused, upload

COUNT = 80
RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(1, 6, COUNT)
SAID = np.clip(TRUTH + RANDOM.integers(-2, 3, COUNT), 1, 5)
WORDS = np.array(["Negative", "neutral", "positive"])[np.sign(SAID - 3) + 1]
ONLY_STOP_WORDS = np.arange(COUNT) % 10 == 3
WEIGHTS = {"kappa": None, "weighted_kappa": "linear", "quadratic_kappa": "quadratic"}


@pytest.fixture(scope="module")
def stars(client):
    texts = np.where(ONLY_STOP_WORDS, "the and of", [f"text {n}" for n in range(COUNT)])
    rows = [{"id": f"r{n}", "text": texts[n], "label": int(TRUTH[n])} for n in range(COUNT)]
    return upload(client, rows)


def send(client, dataset, name, lines, file="answers.csv", **fields):
    files = {"file": (file, "".join(f"{line}\n" for line in lines))}
    url = f"/datasets/{dataset['id']}/predictions"
    return client.post(url, data={"name": name, **fields}, files=files)


def with_ids(answers, order=range(COUNT)):
    return ["id,prediction", *(f"r{n},{answers[n]}" for n in order)]


def scored(client, dataset, *names, **fields):
    systems = [f"uploaded:{name}" for name in names]
    return experiment(client, dataset, systems=systems, repeats=2, **fields)["systems"]


def assert_kappas(system, truth, said, labels=range(1, 6)):
    for name, weights in WEIGHTS.items():
        expected = cohen_kappa_score(truth, said, labels=labels, weights=weights)
        assert system[name]["value"] == pytest.approx(expected)


@pytest.fixture(scope="module")
def sent(client, stars):
    shuffled = np.random.default_rng(1).permutation(COUNT)
    gappy = np.where(np.arange(COUNT) % 4 == 3, "", SAID.astype(str))
    return {
        "ids": ok(send(client, stars, "ids", with_ids(SAID, shuffled))),
        "lines": ok(send(client, stars, "lines", SAID, "answers.txt")),
        "words": ok(send(client, stars, "words", WORDS, "answers.txt")),
        "gaps": ok(send(client, stars, "gaps", gappy, "answers.txt")),
        "gaps by id": ok(send(client, stars, "gaps by id", with_ids(gappy, shuffled))),
    }


def test_answers_are_matched_by_id_or_by_position(client, stars, sent):
    assert [sent[name]["matched_by"] for name in ("ids", "lines")] == ["id", "position"]
    for system in scored(client, stars, "ids", "lines"):
        assert (system["kind"], system["mapping"]) == ("pretrained", "labels")
        assert_kappas(system, TRUTH, SAID)


def test_polarity_words_land_on_the_ends_and_the_middle_of_five_stars(client, stars, sent):
    (system,) = scored(client, stars, "words")
    assert sent["words"]["as_polarity"]
    assert system["mapping"] == "polarity"
    assert_kappas(system, TRUTH, 3 + 2 * np.sign(SAID - 3))


def test_the_polarity_scale_collapses_labels_and_answers_alike(client, stars, sent):
    for system in scored(client, stars, "ids", "words", scale="polarity"):
        assert_kappas(system, np.sign(TRUTH - 3), np.sign(SAID - 3), [-1, 0, 1])


def test_rows_that_the_thesis_drops_take_their_answers_with_them(client, stars, sent):
    (system,) = scored(client, stars, "lines", preset="thesis")
    assert_kappas(system, TRUTH[~ONLY_STOP_WORDS], SAID[~ONLY_STOP_WORDS])


def test_blanks_are_unanswered(client, stars, sent):
    given = np.arange(COUNT) % 4 != 3
    for system in scored(client, stars, "gaps", "gaps by id"):
        assert (system["coverage"], sum(system["unanswered"].values())) == (0.75, 20)
        assert_kappas(system, TRUTH[given], SAID[given])
    (system,) = scored(client, stars, "gaps", unanswered="neutral")
    assert_kappas(system, TRUTH, np.where(given, SAID, 3))
    (system,) = scored(client, stars, "gaps", scale="polarity")
    assert_kappas(system, np.sign(TRUTH - 3)[given], np.sign(SAID - 3)[given], [-1, 0, 1])


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (SAID[:-1], "79 answers"),
        ([*SAID, 3], "81 answers"),
        (with_ids(SAID)[:-1], "'r79'"),
        ([*with_ids(SAID)[:-1], "r99,3"], "'r99' on line 81 is unknown"),
        ([*with_ids(SAID)[:-1], "r0,3"], "'r0' on line 81 is repeated"),
        ([*SAID[:-1], 6], "Line 80 has the answer '6'"),
        ([*SAID[:-1], "positive"], "Line 80"),
    ],
)
def test_answers_that_do_not_fit_the_rows_are_refused(client, stars, lines, words):
    assert words in refused(send(client, stars, "bad", lines))["detail"]
    refused(client.get(f"/datasets/{stars['id']}/predictions/bad"), 404)


def test_a_name_keeps_its_answers_until_it_is_deleted(client, stars):
    url = send(client, stars, "v2 ✓", SAID).headers["Location"]
    ok(send(client, stars, "v2 ✓", SAID))
    refused(send(client, stars, "v2 ✓", TRUTH), 409)
    assert ok(client.get(url))["system"] == "uploaded:v2 ✓"
    assert client.delete(url).status_code == 204
    body = {"dataset_id": stars["id"], "systems": ["uploaded:v2 ✓"]}
    assert refused(client.post("/experiments", json=body))["field"] == "systems"


def test_one_system_can_appear_twice_under_names_of_the_users_own(client, stars, sent):
    forests = [{"name": "random_forest", "trees": n, "as": f"{n} trees"} for n in (1, 30)]
    systems = [*forests, {"name": "uploaded:ids", "as": "theirs"}]
    found = by_name(experiment(client, stars, systems=systems, repeats=3))
    assert list(found) == ["1 trees", "30 trees", "theirs"]
    assert_kappas(found["theirs"], TRUTH, SAID)
    alone = experiment(client, stars, systems=[{"name": "random_forest", "trees": 30}], repeats=3)
    assert found["30 trees"]["confusion_matrix"] == alone["systems"][0]["confusion_matrix"]
    assert found["30 trees"]["confusion_matrix"] != found["1 trees"]["confusion_matrix"]
    body = {"dataset_id": stars["id"], "systems": ["linear", "linear"]}
    assert '"as"' in refused(client.post("/experiments", json=body))["detail"]


def test_results_say_which_answers_only_their_position_matched(client, stars):
    ok(send(client, stars, "in order", SAID))
    ok(send(client, stars, "named", with_ids(SAID)))
    results = experiment(client, stars, systems=["uploaded:in order", "uploaded:named"], repeats=2)
    [caveat] = [x for x in results["verdict"]["caveats"] if "by position" in x]
    assert "in order" in caveat


def test_a_word_that_the_dataset_renames_is_renamed_in_the_answers(client):
    lines = ["text,label", *(f"text {n},{word}" for n, word in enumerate(WORDS))]
    fields, files = {"label_map": '{"neutral": "positive"}'}, {"file": ("a.csv", "\n".join(lines))}
    dataset = ok(client.post("/datasets", data=fields, files=files))
    ok(send(client, dataset, "same", lines))
    assert scored(client, dataset, "same")[0]["kappa"]["value"] == 1
