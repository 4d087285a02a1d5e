"""The web page, as a person uses it."""

import csv
import io
from pathlib import Path

from openpyxl import Workbook
from playwright.sync_api import expect

from app.examples import EXAMPLE, example_rows
from tests.support import awkward, calls
from tests.support.calls import ok
from tests.support.stand_ins import WatsonStandIn

PHONE = {"width": 360, "height": 740}


def choose(page, data, name="mine.csv", label="Drop a file here"):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def stored(page, client, collection):
    """What the page is about, from the API."""
    page.wait_for_url(f"**/ui/{collection}/*")
    return ok(client.get(f"/{collection}/{page.url.rpartition('/')[2]}"))


def shown_labels(page):
    return page.locator("#scale li > :first-child")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_a_file_to_its_report_and_a_model(page, client):
    page.goto("/")
    page.get_by_label("Drop a file here").set_input_files(EXAMPLE)
    expect(shown_labels(page)).to_have_text(["negative", "neutral", "positive"])
    press(page, "Continue")
    assert stored(page, client, "datasets")["name"] == EXAMPLE.name
    page.get_by_role("button", name="Compare").dblclick()
    experiment = stored(page, client, "experiments")
    verdict = calls.metrics(client, experiment["id"])["verdict"]
    expect(page.locator("#summary")).to_have_text(verdict["summary"])
    started = client.get("/experiments", params={"dataset_id": experiment["dataset_id"]})
    assert ok(started)["total"] == 1

    page.get_by_text("Ask more").click()
    page.get_by_label("What are the texts like?").check()
    press(page, "Add to the report")
    expect(page.get_by_role("link", name="What are the texts like?")).to_be_visible()
    page.get_by_role("link", name="Read the full report").click()
    expect(page.get_by_role("heading", name="What are the texts like?")).to_be_visible()
    expect(page.get_by_text(verdict["summary"])).to_be_visible()
    page.go_back()

    page.get_by_role("button", name="the leader").click()
    model, sentence = stored(page, client, "models"), "Late again, and filthy."
    assert model["name"] == verdict["best"][0]
    press(page, "Label it")
    expect(page.locator("#sentence .refusal")).to_have_text("Write a sentence first.")
    page.get_by_label("Your sentence").fill(sentence)
    press(page, "Label it")
    expect(page.locator(".answer")).to_have_text(
        calls.predict(client, model, [sentence])[0]["label"]
    )

    choose(
        page, b"comment,review\nthe bus was lovely,the driver was rude\n", label="A file of texts"
    )
    press(page, "Label the file")
    page.get_by_label("Text column").select_option("review")
    press(page, "Label the file")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the labels").click()
    assert "the driver was rude" in Path(download.value.path()).read_text()


def test_refusals_are_corrected_on_the_page_by_keyboard(page, client):
    table, grades = io.StringIO(), {"negative": "meh", "neutral": "fine", "positive": "wow"}
    rows = [
        (x["text"], f"Thanks for message {n}", grades[x["label"]])
        for n, x in enumerate(example_rows())
    ]
    csv.writer(table).writerows(
        [("said", "answered", "grade"), *rows, ("what is it", "no", "junk")]
    )
    data = table.getvalue().encode()
    calls.refused(client.post("/datasets", files={"file": ("mine.csv", data)}), 422)

    page.goto("/")
    choose(page, data)
    column = page.get_by_label("Text column")
    expect(column).to_be_focused()
    expect(page.locator("#upload-text_column-field .refusal")).to_contain_text("Several columns")
    expect(page.get_by_role("button", name="Continue")).to_be_disabled()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#scale .refusal")).to_contain_text("no evident order")
    expect(column).to_be_focused()

    page.get_by_label("Leave out junk").press("Enter")
    expect(shown_labels(page)).to_have_count(3)
    press(page, "Use this order")
    expect(page.get_by_role("heading", name="Is this right?")).to_be_visible()
    for label, way, end in (("meh", "up", 0), ("wow", "down", 2)):
        button = page.get_by_label(f"Move {label} {way}")
        while (place := shown_labels(page).all_inner_texts().index(label)) != end:
            button.press("Enter")
            expect(shown_labels(page).nth(place)).not_to_have_text(label)
            expect(button).to_be_focused()
    page.get_by_text("Name and target").press("Enter")
    page.get_by_label("Name", exact=True).fill("Graded")
    with page.expect_response("**/ui/datasets") as previewed:
        page.keyboard.press("Enter")
    assert previewed.value.status == 200
    page.get_by_role("button", name="Continue").press("Enter")

    dataset = stored(page, client, "datasets")
    assert (dataset["name"], dataset["labels"]) == ("Graded", ["meh", "fine", "wow"])
    assert (dataset["read_as"]["text_column"], dataset["row_count"]) == ("said", len(rows))
    page.get_by_role("button", name="Compare").press("Enter")
    page.get_by_role("link", name="Read the full report").press("Enter")
    expect(page.get_by_role("heading", name="Methods")).to_be_visible()


def test_another_file_starts_afresh(page):
    page.goto("/")
    choose(page, EXAMPLE.read_bytes())
    page.get_by_label("Move positive up").click()
    expect(shown_labels(page)).to_have_text(["negative", "positive", "neutral"])
    choose(page, b"review,stars\nnot good at all,1\nvery good indeed,2\n", label="mine.csv")
    expect(shown_labels(page)).to_have_text(["1", "2"])
    expect(page.locator(".refusal")).to_have_count(0)


def test_a_workbook_asks_for_its_sheet(page):
    book, saved = Workbook(), io.BytesIO()
    for name, labels in (("Stars", (1, 2)), ("Words", ("bad", "good"))):
        sheet = book.create_sheet(name)
        for row in [("text", "label"), *zip(("not for me", "just right"), labels, strict=True)]:
            sheet.append(row)
    book.save(saved)
    page.goto("/")
    choose(page, saved.getvalue(), "mine.xlsx")
    expect(page.get_by_label("Sheet")).to_be_focused()
    page.get_by_label("Sheet").select_option("Words")
    expect(shown_labels(page)).to_have_text(["bad", "good"])
    expect(page.get_by_label("Sheet")).to_be_focused()
    page.get_by_label("Sheet").select_option("Stars")
    expect(shown_labels(page)).to_have_text(["1", "2"])


def test_texts_and_labels_in_two_files(page, client):
    page.goto("/")
    choose(page, b"not for me\njust right\n", "texts.txt")
    page.get_by_text("How the file is read", exact=True).click()
    choose(page, b"negative\npositive\n", "labels.txt", "File of labels")
    expect(shown_labels(page)).to_have_text(["negative", "positive"])
    press(page, "Continue")
    assert stored(page, client, "datasets")["row_count"] == 2


def test_cancel_retry_and_delete(page, client):
    id = calls.start(client, calls.upload(client), systems=["random_forest"], repeats=10_000)
    page.goto(f"/ui/experiments/{id}")
    press(page, "Cancel")
    press(page, "Try again")
    expect(page.get_by_role("progressbar")).to_be_visible()
    press(page, "Cancel")
    page.get_by_role("link", name="Delete…").click()
    expect(page.get_by_text("This cannot be undone.")).to_be_visible()
    assert ok(client.get(f"/experiments/{id}"))["status"] == "cancelled"
    press(page, "Delete")
    page.wait_for_url("**/ui/experiments")
    calls.refused(client.get(f"/experiments/{id}"), 404)


def test_markup_and_long_names_on_a_phone(open_page, service, client):
    page, name = open_page(service, viewport=PHONE), awkward.MARKUP + "W" * 150 + ".csv"
    page.goto("/")
    choose(page, awkward.marked_up_csv(), name)
    page.get_by_label(f"Move {awkward.LABELS[1]} up").click()
    expect(page.get_by_role("heading", name="Is this right?")).to_be_visible()
    expect(shown_labels(page)).to_have_text(awkward.LABELS[::-1])
    assert fits(page)
    assert not page.locator("main i").count()
    press(page, "Continue")
    dataset = stored(page, client, "datasets")
    assert dataset["labels"] == awkward.LABELS[::-1]
    assert fits(page)

    systems = [{"name": "linear", "as": name}, "vader"]
    ids = [calls.start(client, dataset, systems=systems, repeats=2) for _ in range(2)]
    assert [calls.finish(client, id)["status"] for id in ids] == ["succeeded"] * 2
    for path in ("/", f"/ui/experiments/{ids[0]}", "/ui/experiments"):
        page.goto(path)
        assert fits(page), path
    for id in ids:
        page.locator(f'input[value="{id}"]').check()
    press(page, "Show side by side")
    expect(page.get_by_role("rowheader", name=name)).to_be_visible()
    assert page.locator(".across").bounding_box()["width"] < PHONE["width"]
    assert fits(page)


def test_a_first_visit_with_a_key_and_a_paid_system(open_page, start_service):
    settings = {"SENTIKAPPA_API_KEY": "open sesame", "SENTIKAPPA_MAX_REQUEST_BYTES": 50_000}
    with WatsonStandIn() as watson:
        keyed = start_service("--no-worker", **settings, **watson.environment)
        page = open_page(keyed, http_credentials={"username": "any", "password": "open sesame"})
        page.goto("/")
        choose(page, b"x" * 50_001)
        expect(page.get_by_role("alert")).to_contain_text("larger than this service takes")
        press(page, "Try the example")
        expect(page.get_by_role("heading", level=1)).to_contain_text("model-labelled")

        page.get_by_label("Paid; sends your texts to IBM").check()
        press(page, "Compare")
        bill = page.get_by_role("group", name="Before anything is spent")
        expect(bill).to_be_focused()
        expect(bill).to_contain_text("220 new calls: $0.66")
        assert ok(keyed.client.get("/experiments"))["total"] == 0
        press(page, "Agree and start")
        assert stored(page, keyed.client, "experiments")["systems"][-1]["name"] == "watson"
