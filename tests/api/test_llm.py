"""The chat model through a real server and the stand-in."""

import pytest

from sentikappa.errors import Conflict
from sentikappa.pipelines.models.plans import ModelPlan, build
from sentikappa.systems.definition import SystemContext
from tests.support.calls import by_name, experiment, model, ok, predict, refused, upload
from tests.support.stand_ins import ChatStandIn, chat_reply, data_in, label_of
from tests.support.systems import settings_from

PREDICT = "/systems/llm/predict"


@pytest.fixture(scope="module")
def stand_in():
    with ChatStandIn() as running:
        yield running


@pytest.fixture(scope="module")
def api(stand_in, start_module_service):
    return start_module_service(**stand_in.environment, SENTIKAPPA_LLM_MODELS="lazy").client


@pytest.fixture
def chat(stand_in):
    stand_in.reset()
    return stand_in


def test_it_is_asked_about_the_target_with_the_users_prompt(api, chat):
    request = {"texts": ["good"], "target": "acme", "options": {"prompt": "Judge as a pilot."}}
    predictions = ok(api.post(PREDICT, json=request))["predictions"]
    assert predictions == [{"label": "positive", "score": None, "reason": None}]
    [call] = chat.calls
    assert call.body["messages"][0]["content"].startswith("Judge as a pilot.")
    assert data_in(call) == {"target": ["acme"], "text": "good"}


def test_a_reply_that_is_no_label_lowers_coverage_and_is_asked_again_by_the_next_run(api, chat):
    chat.script = lambda call: chat_reply("It depends.") if "7" in data_in(call)["text"] else None
    texts = [f"comment {number}" for number in range(30)]
    dataset = upload(api, [(text, label_of(text)) for text in texts])
    results = experiment(api, dataset, systems=["llm"])
    llm = by_name(results)["llm"]
    assert (llm["coverage"], llm["accuracy"]["value"]) == (pytest.approx(0.9), 1)
    chat.reset()
    assert by_name(experiment(api, dataset, systems=["llm"]))["llm"]["coverage"] == 1
    assert len(chat.calls) == 3


def test_two_models_meet_on_the_datasets_own_scale(api, chat):
    chat.script = lambda call: chat_reply("3") if call.body["model"] == "lazy" else None
    dataset = upload(api, [(f"visit n{n} is worth {n % 5 + 1}", n % 5 + 1) for n in range(50)])
    lazy = {"name": "llm", "model": "lazy", "as": "lazy"}
    results = experiment(api, dataset, systems=["llm", lazy])
    found = {name: (x["model"], x["accuracy"]["value"]) for name, x in by_name(results).items()}
    assert found == {"llm": ("stand-in", 1), "lazy": ("lazy", pytest.approx(0.2))}
    report = api.get(f"/experiments/{results['experiment_id']}/report").text
    assert "Reply with the label alone" in report and chat.key not in report


def test_a_request_cannot_choose_the_endpoint(api, chat):
    request = {"texts": ["good"], "options": {"url": f"{chat.url}/other"}}
    assert "url" in refused(api.post(PREDICT, json=request))["detail"]
    assert not chat.calls


def test_without_settings_it_is_a_422_that_names_them(client):
    assert "SENTIKAPPA_LLM_URL" in refused(client.post(PREDICT, json={"texts": ["a"]}))["detail"]


def test_a_served_system_never_answers_with_another_model_than_was_evaluated(api, chat):
    dataset = upload(api, [(f"comment {number}", number % 3 - 1) for number in range(30)])
    results = experiment(api, dataset, systems=["llm"])
    assert results["systems"][0]["model"] == chat.environment["SENTIKAPPA_LLM_MODEL"]
    served = model(api, experiment_id=results["experiment_id"])
    assert predict(api, served, ["good"])[0]["label"] == "1"

    changed = settings_from(chat.environment | {"SENTIKAPPA_LLM_MODEL": "another"})
    with pytest.raises(Conflict, match="settings now give another"):
        build(ModelPlan(**served), SystemContext(changed, "en", answers=None, pacer=None))
