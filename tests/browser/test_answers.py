"""Saying what another tool's answers mean."""

from playwright.sync_api import expect

from tests.support import calls
from tests.support.browsing import choose, press, table, unfold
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
