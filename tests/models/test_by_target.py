"""A scored file's shares for each target, against sums over the rows that come back."""

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import sentikappa
from tests.support.calls import finish, model, ok
from tests.support.targets import WORDS, labelled_rows

TEXTS = [
    *["The pizza was lovely, but the waiter was awful."] * 3_000,
    "We went on a Friday.",
    *["The soup was awful."] * 500,
]


@pytest.fixture(scope="module")
def fitted():
    return sentikappa.fit(labelled_rows(), "linear", target_column="target", language="en")


def test_each_target_has_the_shares_and_counts_of_its_own_rows(fitted, tmp_path):
    summary = fitted.predict_table(TEXTS, tmp_path / "out.csv", each_target=WORDS)
    rows = pd.read_csv(tmp_path / "out.csv")
    assert [(x.target, x.row_count) for x in summary.by_target] == [("food", 3500), ("staff", 3000)]
    for found in summary.by_target:
        own = rows[rows.target == found.target]
        wanted = own.probability_negative.mean()
        assert found.shares["negative"].value == pytest.approx(wanted, abs=1e-6)
        assert found.label_counts["negative"] == (own.label == "negative").sum()


@pytest.mark.parametrize(
    ("targets", "wanted"),
    [
        (["Soup", "soup ", "Soup", "host"], [("Soup", 3), ("host", 1)]),
        (["soup", "soup"], []),
        ([f"dish{number}" for number in range(101)], []),
    ],
)
def test_spellings_are_one_target_and_one_or_very_many_get_no_list(
    fitted, tmp_path, targets, wanted
):
    rows = [{"text": "The soup was awful.", "about": target} for target in targets]
    summary = fitted.predict_table(rows, tmp_path / "out.csv", target_column="about")
    assert [(x.target, x.row_count) for x in summary.by_target or ()] == wanted


def test_the_service_and_its_page_give_them(client):
    dataset = ok(client.post("/datasets", json={"rows": labelled_rows(), "language": "en"}))
    served = model(client, dataset_id=dataset["id"], system="linear")
    file = {"file": ("new.txt", "\n".join(TEXTS[2_998:3_004]))}
    sent = client.post(
        f"/models/{served['id']}/scorings", files=file, data={"each_target": "soup,waiter"}
    )
    scoring = finish(client, ok(sent)["id"], "scorings")
    soup, waiter = scoring["by_target"]
    assert (soup["row_count"], waiter["row_count"]) == (3, 2)
    page = BeautifulSoup(client.get(f"/ui/scorings/{scoring['id']}").text, "html.parser")
    shown = [
        cell.get_text(strip=True) for cell in page.select("#by-target tbody tr")[0].select("th, td")
    ]
    assert shown[:3] == ["soup", "3", f"{soup['shares']['negative']['value']:.0%}"]
