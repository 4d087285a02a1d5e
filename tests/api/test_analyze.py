"""Watson's protocol on models and local systems, asked through IBM's own SDK and curl."""

import json
import random
import shutil
import subprocess

import pytest
from ibm_cloud_sdk_core import ApiException
from ibm_cloud_sdk_core.authenticators import BearerTokenAuthenticator, NoAuthAuthenticator
from ibm_watson import NaturalLanguageUnderstandingV1
from ibm_watson.natural_language_understanding_v1 import (
    AnalysisResults,
    Features,
    KeywordsOptions,
    SentimentOptions,
)
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from tests.support.calls import model, ok, predict, upload

WHOLE = Features(sentiment=SentimentOptions())
STARS = {1: "dreadful", 2: "poor", 3: "ordinary", 4: "decent", 5: "superb"}
MOODS = {"negative": "dreadful", "neutral": "ordinary", "positive": "superb"}
NAMES = ["Acme", "Zenith", "Orbit", "Nova"]


def sdk(service, path, authenticator=None):
    watson = NaturalLanguageUnderstandingV1(
        "2022-08-10", authenticator or NoAuthAuthenticator(), service_name="sentikappa_test"
    )
    watson.set_service_url(service.url + path)
    return lambda features=WHOLE, **fields: watson.analyze(features, **fields).get_result()


def toward(*targets, **options):
    return Features(sentiment=SentimentOptions(targets=list(targets), **options))


def refusal(analyze, *arguments, status=400, **fields):
    with pytest.raises(ApiException) as raised:
        analyze(*arguments, **fields)
    assert raised.value.http_response.json() == {"error": raised.value.message, "code": status}
    assert raised.value.status_code == status
    return raised.value.message


def star_rows():
    return [(f"visit n{n} was {STARS[n % 5 + 1]}", n % 5 + 1) for n in range(100)]


def served(service, rows, system="linear", **fields):
    dataset = upload(service.client, rows, language="en", **fields)
    made = model(service.client, dataset_id=dataset["id"], system=system)
    return made, sdk(service, f"/models/{made['id']}")


@pytest.fixture(scope="module")
def stars(service):
    return served(service, star_rows())


@pytest.fixture(scope="module")
def rivals(service):
    """A model whose texts each judge two names."""
    chance, rows = random.Random(0), []
    for number in range(150):
        judged = {name: chance.choice(list(MOODS)) for name in chance.sample(NAMES, 2)}
        text = f", and then in week {number} we found that ".join(
            f"{name} is {MOODS[label]}" for name, label in judged.items()
        )
        rows += [{"text": text, "target": x, "label": label} for x, label in judged.items()]
    return served(service, rows)


@pytest.mark.parametrize(
    ("star", "label", "side"),
    [(1, "negative", "12"), (2, "negative", "12"), (3, "neutral", ""), (5, "positive", "45")],
)
def test_a_document_has_the_side_of_the_models_label(client, stars, star, label, side):
    made, analyze = stars
    text = f"the visit was {STARS[star]}"
    [prediction] = predict(client, made, [text])
    probability = sum(prediction["probabilities"][name] for name in side)
    score = pytest.approx(-probability if label == "negative" else probability, abs=1e-6)
    reply = analyze(text=text)
    assert reply == {
        "usage": {"text_units": 1, "text_characters": len(text), "features": 1},
        "language": "en",
        "sentiment": {"document": {"label": label, "score": score}},
    }
    assert AnalysisResults.from_dict(reply).sentiment.document.label == label


def test_each_mentioned_target_has_its_own_sentiment(rivals):
    _, analyze = rivals
    text = "Acme is superb, and then in week 3 we found that Zenith is dreadful"
    reply = analyze(toward("zenith", "Orbit", "Acme", "Acme"), text=text)
    found = [(x["text"], x["label"], x["score"] > 0) for x in reply["sentiment"]["targets"]]
    assert found == [("zenith", "negative", False), ("Acme", "positive", True)]
    assert "document" not in reply["sentiment"] and "needs a target" in reply["warnings"][0]
    assert "warnings" not in analyze(toward("Acme", document=False), text=text)
    assert refusal(analyze, toward("Orbit", "Ac"), text=text) == "target(s) not found"
    assert "needs a target" in refusal(analyze, text=text)


def test_a_target_has_one_sentiment_however_it_is_spelt(rivals):
    text = "Acme is superb, and then in week 3 we found that Zenith is dreadful"
    reply = rivals[1](toward("Acme", " acme", "@Acme"), text=text)["sentiment"]["targets"]
    assert [x["text"] for x in reply] == ["Acme", " acme", "@Acme"]
    assert {(x["label"], x["score"]) for x in reply} == {("positive", reply[0]["score"])}


def test_neutral_is_neutral_beside_a_label_of_unknown_meaning(service):
    labels = ["negative", "mixed", "neutral", "positive"]
    rows = [(f"visit n{n} was {STARS[n % 4 + 1]}", labels[n % 4]) for n in range(100)]
    reply = served(service, rows, labels=labels)[1](text=f"the visit was {STARS[3]}")
    assert reply["sentiment"]["document"] == {"label": "neutral", "score": 0}


def test_a_name_of_the_datasets_word_list_is_mentioned_by_any_of_its_words(service):
    rows = [{"text": f"Acme {text}"} for text, _ in star_rows()]
    words = {"Acme": ["acme", "roadrunner*"]}
    dataset = upload(service.client, rows, language="en", labels=[*MOODS], each_target=words)
    labels = [{"index": index, "label": [*MOODS][index % 3]} for index in range(30)]
    given = {"labeller": "first", "labels": labels}
    ok(service.client.post(f"/datasets/{dataset['id']}/labels", json=given))
    made = model(service.client, dataset_id=dataset["id"], system="linear")
    reply = sdk(service, f"/models/{made['id']}")(toward("acme"), text="Roadrunners are superb")
    assert [target["text"] for target in reply["sentiment"]["targets"]] == ["acme"]


def test_a_model_of_one_target_answers_about_that_one_alone(service):
    rows = [(f"Acme {text}", star) for text, star in star_rows()]
    _, analyze = served(service, rows, target="@acme")
    reply = analyze(toward("Acme"), text="Acme was superb")
    assert reply["sentiment"]["targets"][0]["label"] == "positive"
    assert "toward '@acme'" in reply["warnings"][0]
    assert "always about '@acme'" in refusal(analyze, toward("Zenith"), text="Zenith was superb")


def test_a_pretrained_system_gives_its_own_score_alone_or_as_a_model(service):
    two_labels = [(text, "yes" if star > 3 else "no") for text, star in star_rows()]
    _, as_model = served(service, two_labels, "vader", labels=["no", "yes"])
    for analyze in (sdk(service, "/systems/vader"), as_model):
        for text, label in [("Lovely!", "positive"), ("Awful.", "negative"), ("A bus", "neutral")]:
            score = SentimentIntensityAnalyzer().polarity_scores(text)["compound"]
            assert analyze(text=text)["sentiment"] == {"document": {"label": label, "score": score}}


def test_a_system_that_reads_no_target_says_so(service):
    reply = sdk(service, "/systems/vader")(toward("bus"), text="A lovely bus")
    assert reply["sentiment"]["targets"] == [{"text": "bus", **reply["sentiment"]["document"]}]
    assert "the whole text" in reply["warnings"][0]
    heeding = sdk(service, "/systems/zero_shot")(toward("bus", document=False), text="A lovely bus")
    assert [*heeding["sentiment"]] == ["targets"] and "warnings" not in heeding


def test_watsons_other_options_are_accepted(stars):
    _, analyze = stars
    options = {"language": "en-GB", "return_analyzed_text": True, "clean": False}
    reply = analyze(text="dreadful superb superb", limit_text_characters=8, **options)
    assert (reply["analyzed_text"], reply["usage"]["text_characters"]) == ("dreadful", 8)
    assert reply["sentiment"]["document"]["label"] == "negative"
    assert analyze(text="superb " * 10_000)["usage"]["text_units"] == 7


@pytest.mark.parametrize(
    ("features", "fields", "named"),
    [
        (Features(sentiment=SentimentOptions(), keywords=KeywordsOptions()), {}, "keywords"),
        (Features(), {}, "sentiment"),
        (WHOLE, {"text": None, "html": "<p>superb</p>"}, "`html`"),
        (WHOLE, {"url": "not fetched"}, "`url`"),
        (WHOLE, {"text": " "}, "content is empty"),
        (WHOLE, {"language": "es"}, "unsupported text language: es"),
        (WHOLE, {"language": "klingon"}, "unsupported text language: klingon"),
        (toward(document=False), {}, "Nothing is asked"),
    ],
)
def test_what_cannot_be_answered_is_a_400_that_names_it(service, stars, features, fields, named):
    for analyze in (stars[1], sdk(service, "/systems/vader")):
        assert named in refusal(analyze, features, **{"text": "superb", **fields})


def test_what_cannot_stand_in_says_why(service, stars):
    assert "takes no targets" in refusal(stars[1], toward("visit"), text="a superb visit")
    kinds = [(text, STARS[star]) for text, star in star_rows()]
    assert "no order" in refusal(served(service, kinds, ordered=False)[1], text="superb")
    assert "local" in refusal(sdk(service, "/systems/watson"), text="superb")
    assert "trained first" in refusal(sdk(service, "/systems/linear"), text="superb")
    for path in ("/systems/none", "/models/none"):
        refusal(sdk(service, path), text="superb", status=404)


@pytest.fixture(scope="module")
def guarded(start_module_service):
    limits = {"SENTIKAPPA_MAX_TEXT_CHARACTERS": 100, "SENTIKAPPA_MAX_REQUEST_BYTES": 10_000}
    settings = {"SENTIKAPPA_API_KEY": "open-sesame", "SENTIKAPPA_ROOT_PATH": "/kappa", **limits}
    return start_module_service("--no-worker", **settings)


def test_it_has_the_key_and_the_limits_of_predict(guarded):
    path = "/kappa/systems/vader"
    for wrong in (None, BearerTokenAuthenticator("guess")):
        assert "API key" in refusal(sdk(guarded, path, wrong), text="Lovely!", status=401)
    analyze = sdk(guarded, path, BearerTokenAuthenticator("open-sesame"))
    assert analyze(text="Lovely!")["sentiment"]["document"]["label"] == "positive"
    assert "MAX_TEXT_CHARACTERS" in refusal(analyze, text="a" * 101, status=413)
    assert "MAX_REQUEST_BYTES" in refusal(analyze, text="a" * 10_001, status=413)


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl_signs_in_as_it_does_with_watson(guarded):
    body = json.dumps({"text": "Awful.", "features": {"sentiment": {}}})
    command = ["curl", "-s", "-u", "apikey:open-sesame", "-H", "Content-Type: application/json"]
    address = f"{guarded.url}/systems/vader/v1/analyze?version=2019-07-12"
    reply = subprocess.run([*command, "-d", body, address], capture_output=True, check=True)
    assert json.loads(reply.stdout)["sentiment"]["document"]["label"] == "negative"
