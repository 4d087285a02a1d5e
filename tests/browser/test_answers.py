"""Saying what another tool's answers mean."""

from playwright.sync_api import expect

from tests.support import calls
from tests.support.browsing import choose, press, settle, stored, table, unfold
from tests.support.calls import by_name

LABELS = ["negative", "neutral", "positive"]


def rows(**columns):
    """Each column is given as its cell for each of the three labels."""
    return [
        {"text": f"ride {'x' * n} to stop {n}", "label": LABELS[n % 3]}
        | {"fields": {name: cells[n % 3] for name, cells in columns.items()}}
        for n in range(36)
    ]


def test_scores_are_cut_where_the_user_says(page, client):
    dataset = calls.upload(client, rows())
    page.goto(f"/ui/datasets/{dataset['id']}")
    unfold(page, "Add another tool's answers")
    page.get_by_label("The tool's name").fill("vendor")
    scores = [[round((n % 3 - 1) * 0.6 + n / 200, 3)] for n in range(36)]
    choose(page, table(["score"], *scores), field="#answers-file")
    press(page, "Add the answers")
    expect(page.get_by_label("Cut the scores at")).to_have_value("-0.05, 0.05")
    expect(page.locator("#answers-meanings select")).to_have_count(0)
    page.get_by_label("Cut the scores at").fill("-0.25, 0.25")
    press(page, "Add the answers")
    expect(page.locator("#given-answers")).to_contain_text("cut at -0.25, 0.25")
    results = calls.experiment(client, dataset, systems=["uploaded:vendor"], repeats=2)
    assert by_name(results)["uploaded:vendor"]["accuracy"]["value"] == 1


def test_columns_of_codes_and_of_scores_compete_once_they_are_explained(page, client):
    columns = {"bert": ["LABEL_2", "LABEL_0", "LABEL_1"], "mood": ["-0.7", "0.01", "0.4"]}
    given = rows(**columns)
    given[0]["fields"]["mood"] = "-0.6"
    page.goto(f"/ui/datasets/{calls.upload(client, given)['id']}")
    page.get_by_role("radio", name="Quick").check()
    unfold(page, "More systems")
    page.get_by_label("bert", exact=True).first.check()
    for answer, label in zip(columns["bert"], LABELS, strict=True):
        page.get_by_label(answer.lower(), exact=True).select_option(label)
        settle(page)
    page.get_by_label("mood", exact=True).first.check()
    expect(page.get_by_label("Cut the scores in “mood” at")).to_have_value("-0.05, 0.05")
    press(page, "Compare")
    systems = by_name(calls.metrics(client, stored(page, client, "experiments")["id"]))
    assert [systems[f"column:{name}"]["accuracy"]["value"] for name in columns] == [1, 1]
