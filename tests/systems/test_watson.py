import pytest

from sentikappa.core.corpus import Question
from sentikappa.core.systems import Answer, no_progress
from sentikappa.errors import InvalidInput, UpstreamFailure
from sentikappa.systems.mentions import find_mentions
from tests.support.stand_ins import RESET, Reply, WatsonStandIn, error, watson_reply
from tests.support.systems import MemoryAnswers, ask, build, key_of, numbered, questions

KEY = "NATURAL_LANGUAGE_UNDERSTANDING_APIKEY"
URL = "NATURAL_LANGUAGE_UNDERSTANDING_URL"


@pytest.fixture
def server():
    with WatsonStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def watson(server):
    return build("watson", server.environment)


def test_a_targeted_call(server):
    watson = build("watson", server.environment, language="es")
    answers = ask(watson, ["@JoeBiden is good , says @cnn"], "@joebiden", "potus")
    assert answers == [Answer(1, 0.8)]
    [call] = server.calls
    assert call.body == {
        "text": "JoeBiden is good , says @cnn",
        "language": "es",
        "features": {"sentiment": {"targets": ["JoeBiden"], "document": False}},
    }
    assert call.headers["X-Watson-Learning-Opt-Out"] == "true"


@pytest.mark.parametrize(
    ("text", "aliases", "found"),
    [
        ("TRUMP and #Trump's trumpet", ["trump"], ["TRUMP", "Trump"]),
        ("a trumpet", ["trump", "", "@"], []),
        ("@realDonaldTrump", ["trump"], []),
        ("Donald\nTrump", ["donald trump", "trump"], ["Donald\nTrump", "Trump"]),
        ("I like C++, not a.b", ["c++", "a.c", "(", "\\1"], ["C++"]),
        ("añade Peña", ["ade", "PEÑA"], ["Peña"]),
        ("私はソニーとSonyが好き", ["ソニー", "sony"], ["ソニー", "Sony"]),
    ],
)
def test_aliases_are_whole_words_spelt_as_in_the_text(text, aliases, found):
    assert find_mentions(text, aliases)[1] == found


def test_a_mention_loses_its_at_sign_and_an_address_keeps_it():
    text, _ = find_mentions("@Acme, me@acme.example and @acmehelp. @acme!", ["acme"])
    assert text == "Acme, me@acme.example and @acmehelp. acme!"


def test_a_text_without_the_target_costs_no_call_unless_it_falls_back(server, watson):
    assert ask(watson, ["bad"], "acme") == [Answer(None, None, "the text does not name the target")]
    assert not server.calls
    falling_back = build("watson", server.environment, fallback="document")
    assert ask(falling_back, ["bad"], "acme") == [Answer(-1, -0.8)]
    assert server.calls[0].body["features"] == {"sentiment": {"document": True}}


def test_the_strongest_of_the_asked_targets_stands(server, watson):
    targets = [
        {"text": "other", "score": 0.99, "label": "positive"},
        {"text": "Zenith", "score": 0, "label": "neutral", "mixed": 1},
        {"text": "acme", "score": -0.7, "label": "negative", "mixed": "1"},
        {"text": "Acme", "score": 0.5, "label": "positive"},
    ]
    server.script = lambda call: watson_reply({"targets": targets})
    assert ask(watson, ["Acme acme Zenith"], "zenith", "acme") == [Answer(-1, -0.7)]


def test_watsons_own_label_beats_the_sign(server, watson):
    server.script = lambda call: watson_reply({"document": {"score": 0.1, "label": "neutral"}})
    assert ask(watson, ["fine"]) == [Answer(0, 0.1)]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (error(400, "target(s) not found"), "did not find the target"),
        (watson_reply({"targets": []}), "did not find the target"),
        (Reply(body={"usage": {}, "language": "en"}), "did not find the target"),
        (error(400, "invalid request: content is empty"), "too short"),
        (error(422, "not enough text for language id"), "too short"),
    ],
)
def test_a_fault_of_the_row_is_a_cached_non_answer(server, watson, reply, reason):
    server.script = lambda call: reply
    for _ in range(2):
        [answer] = ask(watson, ["acme"], "acme")
        assert answer.polarity is None
        assert reason in answer.reason
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (error(400, "unsupported text language: en"), "`language`"),
        (Reply(body={"usage": {}, "warnings": ["unsupported text language"]}), "`language`"),
        (error(401, "Unauthorized"), KEY),
        (error(403, "Forbidden"), "quota"),
        (error(400, "something new"), "something new"),
        (watson_reply({"targets": [{"text": "text", "score": 1, "label": "odd"}]}), "not a Watson"),
    ],
)
def test_a_fault_of_the_run_fails_at_once(server, watson, reply, named):
    server.script = lambda call: reply
    with pytest.raises(UpstreamFailure, match=named):
        ask(watson, numbered(10), "text")
    assert len(server.calls) == 1


@pytest.mark.parametrize("key", ["wrong-key", '"quoted-key"'])
def test_a_wrong_key_fails_each_time_without_the_sdks_pause(server, key):
    for _ in range(2):
        with pytest.raises(UpstreamFailure, match=KEY) as failure:
            ask(build("watson", server.environment | {KEY: key}), numbered(10))
        assert key not in failure.value.detail
    assert not server.calls


def test_one_token_serves_every_call_after_passing_faults(server, watson):
    server.token_script = {0: error(503, "down"), 1: RESET}.get
    ask(watson, numbered(10))
    ask(build("watson", server.environment), numbered(10))
    assert (server.token_requests, len(server.calls)) == (3, 20)


def test_a_token_is_renewed_when_it_runs_out_or_is_refused(server, watson):
    server.token_seconds = 5  # The SDK renews ten seconds early.
    server.token_script = lambda number: setattr(server, "token_seconds", 3600 if number else 5)
    server.script = lambda call: error(401, "Unauthorized") if call.number == 1 else None
    ask(watson, ["good"])
    with pytest.raises(UpstreamFailure):
        ask(watson, ["bad"])
    assert ask(watson, ["bad"]) == [Answer(-1, -0.8)]
    assert server.token_requests == 3


def test_cached_answers_need_no_credentials(server):
    cache = MemoryAnswers()
    paid = ask(build("watson", server.environment, answers=cache), numbered(3))
    bare = build("watson", answers=cache)
    assert ask(bare, numbered(3)) == paid
    with pytest.raises(InvalidInput, match=f"1 new call,.*{KEY} and NATURAL_LANGUAGE_.*_URL"):
        bare.check(questions(numbered(4)))


def test_the_key_of_an_answer_covers_all_that_is_sent(server):
    def key(text, *aliases, language="en"):
        return key_of(build("watson", server.environment, language=language), text, *aliases)

    keys = [key("a b"), key("a  b"), key("a b", "a"), key("a b", "b"), key("a b", language="es")]
    assert len(set(keys)) == len(keys)
    assert key("a b", "a", "b") == key("a b", "B", "absent", "A")


def test_the_cost_counts_long_texts_as_ibm_does(server):
    texts = [*numbered(993), "x" * 10_001, "y" * 900_000]
    with pytest.raises(InvalidInput, match=r"995 new calls \(about \$3\.00 "):
        build("watson", server.environment, max_calls=0).check(questions(texts))


def test_a_stray_credentials_file_changes_nothing(server, tmp_path, monkeypatch):
    stray = f"NATURAL_LANGUAGE_UNDERSTANDING_URL={server.url}/elsewhere\n"
    stray += "NATURAL_LANGUAGE_UNDERSTANDING_ENABLE_GZIP=true\n"
    (tmp_path / "ibm-credentials.env").write_text(stray)
    monkeypatch.chdir(tmp_path)
    assert ask(build("watson", server.environment), ["good"]) == [Answer(1, 0.8)]


def test_a_target_without_a_label_goes_by_its_score(server, watson):
    server.script = lambda call: watson_reply({"targets": [{"text": "acme", "score": -0.4}]})
    assert ask(watson, ["acme"], "acme") == [Answer(-1, -0.4)]


def test_an_unknown_warning_is_no_answer(server):
    watson = build("watson", server.environment | {"SENTIKAPPA_REMOTE_ATTEMPTS": "1"})
    server.script = lambda call: Reply(body={"usage": {}, "warnings": ["sentiment: overloaded"]})
    with pytest.raises(UpstreamFailure, match="overloaded"):
        ask(watson, ["good acme"], "acme")
    server.reset()
    assert ask(watson, ["good acme"], "acme") == [Answer(1, 0.8)]


SCORES = {"Acme": 0.9, "Zenith": -0.7, "Orbit": 0.0}


def judge_each_target(call):
    """A script that knows only the names in `SCORES`, and finds the whole text a little sad."""
    asked = call.body["features"]["sentiment"]
    found = [{"text": x, "score": SCORES[x]} for x in asked.get("targets", []) if x in SCORES]
    if "targets" in asked and not found:
        return error(400, "target(s) not found")
    whole = {"document": {"score": -0.2}} if asked["document"] else {}
    return watson_reply({"targets": found[::-1], **whole})


def about(text, *names):
    return [Question(text, (name,) if name else ()) for name in names]


def test_one_call_answers_all_of_a_texts_targets(server, watson):
    server.script = judge_each_target
    asked = about("@Acme beats @Zenith and Nova", "@acme", "zenith", "nova", "absent", None)
    charge = watson.check(asked)
    assert (charge.new_calls, charge.cost) == (1, 0.003)
    done = []
    answers = watson.answer(asked, done.append)
    assert [answer.score for answer in answers] == [0.9, -0.7, None, None, -0.2]
    assert sum(done) == len(asked)
    [call] = server.calls
    assert call.body["text"] == "Acme beats Zenith and Nova"
    assert call.body["features"]["sentiment"]["targets"] == ["Acme", "Nova", "Zenith"]


def test_answers_are_shared_between_single_and_combined_calls(server):
    server.script, cache = judge_each_target, MemoryAnswers()

    def scores(*names):
        watson = build("watson", server.environment, answers=cache, max_calls=1)
        return [x.score for x in watson.answer(about("Acme Zenith Orbit", *names), no_progress)]

    assert scores("acme") == [0.9]
    assert scores("orbit", "acme", "zenith") == [0, 0.9, -0.7]
    assert scores("zenith") == [-0.7]
    sent = [call.body["features"]["sentiment"]["targets"] for call in server.calls]
    assert sent == [["Acme"], ["Orbit", "Zenith"]]


def test_answers_bought_one_target_at_a_time_keep_their_keys():
    released = "99aee1f2b806af94e92fa4dc2e243ae9132d68e93d0ba6ce502c2dbb71474063"
    assert key_of(build("watson", {KEY: "k", URL: "u"}), "@Acme beats Zenith", "@acme") == released


def test_a_run_that_asks_in_parts_makes_the_calls_that_were_quoted(server, watson):
    server.script = judge_each_target
    texts = [f"Acme and Zenith, {text}" for text in numbered(30)]
    parts = [questions(texts, "acme"), questions(texts, "zenith")]
    assert watson.check(parts[0] + parts[1]).new_calls == 30
    scores = [{answer.score for answer in watson.answer(part, no_progress)} for part in parts]
    assert (scores, len(server.calls)) == ([{0.9}, {-0.7}], 30)


def test_a_refused_target_does_not_cost_the_whole_text_its_answer(server, watson):
    server.script = judge_each_target
    nova, whole = watson.answer(about("Nova again", "nova", None), no_progress)
    assert ("did not find the target" in nova.reason, whole.score) == (True, -0.2)
