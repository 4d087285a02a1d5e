"""What shares make of a file does not depend on whether it came first."""

import numpy as np
import pytest

from tests.support.calls import ok
from tests.support.changes import add, stored, take_back
from tests.support.labelling import SCALE, comments, truth


def export(start, count, label=truth, text=lambda row: row["text"], **columns):
    numbered = enumerate(comments(count, start), start)
    lines = ([x["id"], text(x), label(n), *(f(n) for f in columns.values())] for n, x in numbered)
    return [["id", "text", "label", *columns], *lines]


def measure(client, path, **asked):
    asked |= {"dataset_id": path.split("/")[-1], "system": "linear"}
    job = ok(client.post("/shares", json=asked))
    return ok(client.get(f"/shares/{job['id']}/estimates?wait=200"))


def notes(client, path):
    return " ".join(measure(client, path)["notes"])


def test_rows_without_a_text_are_named_with_their_file(client):
    path = stored(client, export(0, 30))
    june = add(client, path, export(30, 30, text=lambda row: row["text"] * ("late" in row["text"])))
    assert "leave out 20 rows of more.csv without a text" in notes(client, path)
    take_back(client, path, june)
    assert not notes(client, path)


def test_no_model_guesses_at_rows_of_a_kind_that_an_added_file_dropped(client):
    path = stored(client, export(0, 30))
    assert "No model is used" not in notes(client, path)
    lines = export(30, 120, lambda n: "" if n % 2 else "spam" if n % 8 == 0 else truth(n))
    add(client, path, lines, drop_labels="spam", labelled_at_random=True)
    found = measure(client, path)
    assert found["system"] is None and "No model is used" in " ".join(found["notes"])


def test_a_file_that_was_selected_by_another_rule_is_named(client):
    def shops(start):
        return export(start, 30, shop=lambda n: "ab"[n % 2])

    path = stored(client, shops(0), where="shop=a")
    add(client, path, shops(30))
    assert not notes(client, path)
    add(client, path, shops(60), where="none")
    assert "The condition on rows changed with more.csv" in notes(client, path)


@pytest.mark.parametrize("is_added", [False, True])
@pytest.mark.parametrize(
    "values", [["2024-01-15", "2024-02-15"], ["2024-01-15", "2024-01-16"], ["Acme", "Zenith"]]
)
def test_a_part_with_no_labels_is_not_measured_even_if_no_groups_are_asked_for(
    client, values, is_added
):
    draws = np.random.default_rng(0).random((2, 600))
    parts = (draws[0] < 0.5).astype(int)
    lines = export(
        0,
        600,
        lambda n: truth(n) if draws[1, n] < 0.3 and not parts[n] else "",
        part=lambda n: values[parts[n]],
    )
    fields = {"labels": ",".join(SCALE), "labelled_at_random": True}
    if is_added:
        path = stored(client, export(600, 9))
        add(client, path, lines, labelled_at_random=True)
    else:
        path = stored(client, lines, **fields)
    found = measure(client, path)
    assert found["labelling"]["weighted_by"] == ["part"]
    assert found["labelling"]["unreached_count"] == parts.sum()
    assert not found["overall"]["measured"]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("in sample", lambda n, label: "yes" if label or n % 90 == 0 else "no"),
        ("reason", lambda n, label: "late" if label == "negative" else "none"),
        ("follow up", lambda n, label: "yes" if label == "negative" or n % 7 == 0 else "no"),
        ("coded on", lambda n, label: "2024-03-01" if label else ""),
        ("updated_at", lambda n, label: "2024-03-01" if label else "2024-01-01"),
    ],
)
def test_a_column_that_the_labelling_changed_does_not_weigh_the_labels(client, header, cell):
    drawn = np.random.default_rng(0).random(900) < 0.55
    labels = [truth(n) if drawn[n] and (n % 3 == 0 or n % 7) else "" for n in range(900)]
    lines = export(0, 900, labels.__getitem__, **{header: lambda n: cell(n, labels[n])})
    found = measure(client, stored(client, lines, labelled_at_random=True, label_column="label"))
    assert found["overall"]["measured"] and not found["labelling"]["weighted_by"]


def test_equally_many_labels_for_each_brand_are_weighed_though_one_brand_has_no_others(client):
    random = np.random.default_rng(0)
    brands = random.permutation(np.repeat(["large", "small", "tiny"], [900, 150, 20]))
    drawn = random.random(len(brands)) < 60 / (brands[:, None] == brands).sum(1)
    lines = export(0, len(brands), lambda n: truth(n) if drawn[n] else "", brand=brands.__getitem__)
    found = measure(client, stored(client, lines, labelled_at_random=True))
    assert found["labelling"]["weighted_by"] == ["brand"]


def test_labels_that_are_declared_random_for_known_rows_are_said_to_be_no_sample(client):
    path = stored(client, export(0, 60, lambda n: ""), labels=",".join(SCALE))
    add(client, path, export(0, 60, lambda n: truth(n) if n % 2 else ""), labelled_at_random=True)
    found = measure(client, path)
    assert not found["overall"]["measured"]
    assert "more.csv were declared random, but that holds for new rows" in " ".join(found["notes"])
