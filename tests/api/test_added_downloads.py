"""One of the service's own downloads, sent as a dataset's further rows."""

from tests.support.calls import finish, model, ok, refused
from tests.support.changes import add, counts, download, send, stored
from tests.support.labelling import SCALE, give, rows, truth

LABELS = ",".join(SCALE)


def export(numbers, *label_columns):
    header = ["tweet_id", "comment", *label_columns]
    lines = (
        [f"t{n}", f"Ride {n} was {truth(n)}", *[truth(n)] * len(label_columns)] for n in numbers
    )
    return [header, *lines]


def scored(client, path, lines):
    served = model(client, dataset_id=path.split("/")[-1], system="linear")
    id = ok(send(client, f"/models/{served['id']}/scorings", lines))["id"]
    finish(client, id, "scorings")
    return f"/scorings/{id}"


def test_the_labels_that_checked_a_scored_file_can_be_added_to_the_models_dataset(client):
    path = stored(client, export(range(60), "mood"), label_column="mood")
    batch = ok(client.post(f"{scored(client, path, export(range(60, 90)))}/batches", json={}))
    checked = f"/datasets/{batch['dataset_id']}"
    for labeller in "ab":
        give(client, checked, labeller, {n: truth(n) for n in range(20)})
    change = add(client, path, download(client, checked))
    assert counts(change, "new_labels", "new_columns", "missing_columns") == (20, [], [])
    assert [(x["id"], x["label"]) for x in rows(client, path)] == [
        (f"t{n}", truth(n)) for n in range(80)
    ]
    later = add(client, path, export(range(70, 100), "label"))
    assert counts(later, "known_rows", "new_labels", "new_columns") == (10, 0, ["label"])


def test_a_models_labels_never_become_true_ones_unasked(client):
    path = stored(client, export(range(60), "label"))
    guesses = client.get(f"{scored(client, path, export(range(60, 90)))}/predictions").text
    assert counts(add(client, path, guesses), "added_rows", "new_labels", "new_columns") == (
        30,
        0,
        [],
    )
    assert ok(client.get(path))["columns"] == []
    assert add(client, path, guesses, label_column="label")["new_labels"] == 30


def test_a_download_of_the_same_dataset_saves_only_what_was_changed(client):
    path = stored(client, export(range(30), "label"), label_column="none", labels=LABELS)
    give(client, path, "a", {n: truth(n + 1) for n in range(20)})
    lines = download(client, path, rows="all")
    refused(send(client, f"{path}/rows", lines), 409)
    lines[-1][3] = "neutral"
    change = add(client, path, lines)
    assert counts(change, "new_labels", "unsaved_labels", "new_columns") == (1, 20, [])
    assert ok(client.get(f"{path}/agreement"))["row_count"] == 0


def test_a_scale_that_was_turned_round_is_not_turned_again(client):
    turned = '{"negative": "positive", "positive": "negative"}'
    path = stored(client, export(range(9), "label"), label_map=turned)
    add(client, path, download(client, stored(client, export(range(9, 18), "label"))))
    assert [x["label"] for x in rows(client, path)[9:]] == [truth(n) for n in range(9, 18)]
