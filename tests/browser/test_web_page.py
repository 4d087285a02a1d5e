"""From a dataset to a verdict and a model, as a person does it."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from sentikappa_service.examples import EXAMPLE, example_rows
from tests.support import awkward, calls
from tests.support.browsing import PHONE, choose, fits, press, settle, stored, table, unfold
from tests.support.calls import ok
from tests.support.stand_ins import ChatStandIn, WatsonStandIn


def system(page, key):
    return page.locator(f'[name="systems"][value="{key}"]')


def quick(page):
    page.get_by_role("radio", name="Quick").check()
    expect(system(page, "hybrid")).not_to_be_checked()


def with_columns(client):
    rows = [
        row | {"fields": {"part": ("train", "test")[n % 4 == 0], "vendor": row["label"]}}
        for n, row in enumerate(example_rows())
    ]
    return calls.upload(client, rows)


def test_from_a_file_to_its_report_and_a_model(page, client):
    page.goto("/")
    page.get_by_label("Drop a file here").set_input_files(EXAMPLE)
    press(page, "Continue to compare systems")
    assert stored(page, client, "datasets")["name"] == EXAMPLE.name
    expect(system(page, "hybrid")).to_be_checked()
    quick(page)
    page.get_by_role("button", name="Compare").dblclick()
    experiment = stored(page, client, "experiments")
    assert experiment["protocol"]["preset"] == "quick"
    expect(page.locator("#summary")).to_be_visible()
    started = client.get("/experiments", params={"dataset_id": experiment["dataset_id"]})
    assert ok(started)["total"] == 1

    summary = page.locator("#summary").inner_text()
    unfold(page, "Ask more")
    page.get_by_label("What are the texts like?").check()
    press(page, "Add to the report")
    expect(page.get_by_role("link", name="What are the texts like?")).to_be_visible()
    page.get_by_role("link", name="Read the full report").click()
    expect(page.get_by_role("heading", name="What are the texts like?")).to_be_visible()
    expect(page.locator("#summary")).to_have_text(summary)
    page.go_back()

    page.get_by_role("button", name="the leader").click()
    model, sentence = stored(page, client, "models"), "Late again, and filthy."
    assert model["name"] == calls.metrics(client, experiment["id"])["verdict"]["best"][0]
    press(page, "Label it")
    expect(page.locator("#sentence .refusal")).to_have_text("Write a sentence first.")
    page.get_by_label("Your sentence").fill(sentence)
    press(page, "Label it")
    [answer] = calls.predict(client, model, [sentence])
    expect(page.locator(".answer")).to_have_text(answer["label"])

    choose(page, b"comment,review\nthe bus was lovely,the driver was rude\n", field="#scoring-file")
    press(page, "Label the file")
    page.get_by_label("Text column").select_option("review")
    press(page, "Label the file")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the labels (CSV)").click()
    assert "the driver was rude" in Path(download.value.path()).read_text()


def test_adding_answers_keeps_the_other_choices(page, client):
    page.goto(f"/ui/datasets/{calls.upload(client)['id']}")
    quick(page)
    system(page, "random_forest").uncheck()
    unfold(page, "Ask further questions")
    page.get_by_label("What are the texts like?").check()
    unfold(page, "Change the method")
    page.get_by_label("Seed").fill("7")
    unfold(page, "Add another tool's answers")
    page.get_by_label("The tool's name").fill("vendor")
    codes = {"negative": "x", "neutral": "y", "positive": "z"}
    answers = table(["label"], *([codes[row["label"]]] for row in example_rows()))
    choose(page, answers, field="#answers-file")
    press(page, "Add the answers")
    for label, code in codes.items():
        page.get_by_label(code, exact=True).select_option(label)
    press(page, "Add the answers")
    expect(system(page, "uploaded:vendor")).to_be_checked()
    expect(page.get_by_label("The tool's name")).to_have_value("")

    press(page, "Compare")
    started = stored(page, client, "experiments")
    assert [x["name"] for x in started["systems"]] == [
        "linear",
        "vader",
        "textblob",
        "uploaded:vendor",
    ]
    assert (started["protocol"]["seed"], "text_profile" in started["analyses"]) == (7, True)
    expect(page.locator("#summary")).to_contain_text("vendor")
    assert "uploaded:" not in page.locator("main").inner_text()


def test_a_test_set_a_column_of_answers_and_using_both(page, client):
    page.goto(f"/ui/datasets/{with_columns(client)['id']}")
    for key in ("random_forest", "textblob", "zero_shot"):
        system(page, key).uncheck()
    unfold(page, "More systems")
    page.locator("#experiment-answer_columns-field").get_by_label("vendor").check()
    page.locator("#experiment-informed_by-field").get_by_label("VADER").check()
    unfold(page, "Choose the rows to test on")
    page.get_by_label("Test only on rows where").select_option("part")
    page.locator("select#experiment-test_where").select_option("test")
    expect(page.locator("#estimate")).to_contain_text("It takes")
    press(page, "Compare")
    started = stored(page, client, "experiments")
    assert started["protocol"]["test_where"] == "part=test"
    *plain, informed = started["systems"]
    assert [x["system"] for x in plain] == ["linear", "hybrid", "vader", "column:vendor"]
    assert [x["name"] for x in informed["options"]["informed_by"]] == ["vader"]


def test_rows_are_searched_and_added_and_an_old_result_says_so(page, client):
    dataset = calls.upload(client)
    id = calls.experiment(client, dataset, systems=["vader"], strip=["urls"])["experiment_id"]
    page.goto(f"/ui/datasets/{dataset['id']}/about")
    page.get_by_label("Name").fill("Buses, spring")
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("Buses, spring")
    page.get_by_role("link", name="Rows").click()
    page.get_by_role("link", name="Add rows").click()
    choose(page, table(("text", "label"), ("A Zeppelin is quicker", "negative")))
    press(page, "Add the rows")
    expect(page.locator("#done")).to_contain_text("1 row added")
    page.get_by_role("link", name="Rows", exact=True).click()
    page.get_by_label("Search the texts").fill("zeppelin")
    page.keyboard.press("Enter")
    expect(page.locator(".rows tbody tr")).to_have_count(1)

    page.goto(f"/ui/experiments/{id}")
    expect(page.locator("#moved-on")).to_be_visible()
    press(page, "Run it again on the current labels")
    page.wait_for_url(lambda url: id not in url)
    again = stored(page, client, "experiments")
    assert (again["dataset_version"], again["protocol"]["strip"]) == (2, ["urls"])
    expect(page.locator("#summary")).to_be_visible()
    expect(page.locator("#moved-on")).to_have_count(0)


def test_markup_long_names_and_runs_that_differ_on_a_phone(open_page, service, client):
    page, name = open_page(service, viewport=PHONE), awkward.MARKUP + "W" * 150 + ".csv"
    page.goto("/")
    choose(page, awkward.marked_up_csv(), name)
    page.get_by_label(f"Move {awkward.LABELS[1]} up").click()
    expect(page.get_by_role("heading", name="Is this right?")).to_be_visible()
    shown = page.locator("#scale .label b").all_inner_texts()
    assert fits(page)
    assert not page.locator("main i").count()
    press(page, "Continue to compare systems")
    dataset = stored(page, client, "datasets")
    assert dataset["labels"] == shown
    assert fits(page)

    asked = {"systems": [{"name": "linear", "as": name}, "vader"], "repeats": 2}
    ids = [calls.start(client, dataset, **asked, strip=strip) for strip in ([], ["hashtags"])]
    assert [calls.finish(client, id)["status"] for id in ids] == ["succeeded"] * 2
    home = f"/ui/datasets/{dataset['id']}"
    for path in (
        "/",
        f"{home}/rows",
        f"{home}/about",
        f"/ui/experiments/{ids[0]}",
        "/ui/experiments",
    ):
        page.goto(path)
        assert fits(page), path
    expect(page.locator(f"#experiment-{ids[1]}")).to_contain_text("hashtags")
    expect(page.locator(f"#experiment-{ids[0]}")).not_to_contain_text("hashtags")
    for id in ids:
        page.locator(f'input[value="{id}"]').check()
    press(page, "Show side by side")
    expect(page.locator(".dots")).to_contain_text("hashtags")
    assert page.locator(".across").bounding_box()["width"] < PHONE["width"]
    assert fits(page)
    for words in (
        page.get_by_role("rowheader", name="VADER"),
        page.locator(".across .status").first,
    ):
        assert words.evaluate(_LINES) == 1


def test_addresses_that_lead_nowhere(browser, service, client):
    page = browser.new_page(base_url=service.url)  # A browser logs a 404, which `page` forbids.
    page.goto("/experiments/absent/report")
    expect(page.get_by_role("heading", name="There is nothing here")).to_be_visible()
    page.goto(f"/ui/datasets/{calls.upload(client)['id']}/rows?page=6")
    page.get_by_role("link", name="Go to the last").click()
    expect(page.get_by_text("Page 5 of 5")).to_be_visible()
    page.close()


_LINES = """element => {
    const range = new Range();
    range.selectNodeContents(element);
    return range.getClientRects().length;
}"""


@pytest.fixture(scope="module")
def watson():
    with WatsonStandIn() as running:
        yield running


@pytest.fixture(scope="module")
def keyed(watson, start_module_service):
    """A server with a key, a sub-path, a small size limit and paid systems."""
    with ChatStandIn() as chat:
        yield start_module_service(
            **watson.environment,
            **chat.environment,
            SENTIKAPPA_API_KEY="open sesame",
            SENTIKAPPA_MAX_REQUEST_BYTES=50_000,
            SENTIKAPPA_ROOT_PATH="/kappa",
            SENTIKAPPA_LLM_MODELS="small,large",
        )


@pytest.fixture
def visitor(open_page, keyed):
    return open_page(keyed, http_credentials={"username": "any", "password": "open sesame"})


def test_cancelled_work_is_retried_replaced_or_deleted(visitor, keyed, watson):
    page, client = visitor, keyed.client
    rows = [(f"{word} #tag {n}", word) for n in range(10) for word in ("bad", "good")]
    dataset = calls.upload(client, rows)
    done = calls.experiment(client, dataset, systems=["watson"])["experiment_id"]
    watson.script = watson.hang
    id = calls.start(client, dataset, systems=["watson"], strip=["hashtags"])
    page.goto(f"/kappa/ui/experiments/{id}")
    press(page, "Cancel")
    expect(page.get_by_text("new calls")).to_be_visible()
    press(page, "Agree and try again")
    expect(page.get_by_role("progressbar")).to_be_visible()
    press(page, "Cancel")
    page.get_by_role("link", name="Delete…").click()
    expect(page.get_by_text("This cannot be undone.")).to_be_visible()
    assert ok(client.get(f"/experiments/{id}"))["status"] == "cancelled"
    press(page, "Delete")
    page.wait_for_url("**/ui/experiments")
    calls.refused(client.get(f"/experiments/{id}"), 404)

    def ask():
        unfold(page, "Ask more")
        page.get_by_label("Do hashtags, mentions and links matter?").check()
        press(page, "Add to the report")
        press(page, "Agree and start")
        expect(page.get_by_role("progressbar")).to_be_visible()

    page.goto(f"/kappa/ui/experiments/{done}")
    ask()
    press(page, "Cancel")
    expect(page.get_by_text("Cancelled")).to_be_visible()
    ask()
    watson.reset()
    expect(page.locator("#answer-ablation")).to_contain_text("hashtag")
    expect(page.get_by_text("Cancelled")).to_have_count(0)


def test_a_price_is_agreed_for_the_form_as_it_is(visitor, keyed):
    page, before = visitor, ok(keyed.client.get("/experiments"))["total"]
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/kappa/")
    choose(page, b"x" * 50_001)
    expect(page.get_by_role("alert")).to_contain_text("larger than this service takes")
    page.locator("#example-compare button").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("model-labelled")

    system(page, "watson").check()
    expect(page.locator("#estimate")).to_contain_text("you see the price first")
    press(page, "Compare")
    bill = page.get_by_role("group", name="Before anything is spent")
    expect(bill).to_be_focused()
    expect(bill).to_contain_text("220 new calls: $0.66")
    for model in ("small", "large"):
        system(page, f"llm {model}").check()
    expect(bill).to_have_count(0)
    settle(page)
    press(page, "Compare")
    expect(bill).to_contain_text("large needs 220 new calls")
    assert ok(keyed.client.get("/experiments"))["total"] == before
    press(page, "Agree and start")
    paid = stored(page, keyed.client, "experiments")["systems"][-3:]
    assert {x["options"].get("model") for x in paid} == {None, "small", "large"}
    links = page.locator("[href^='/'], [action]").evaluate_all(
        "all => all.map(x => x.href ?? x.action)"
    )
    assert all(url.startswith(f"{keyed.url}/kappa/") for url in asked + links)
