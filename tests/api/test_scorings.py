import csv
import io
import subprocess
from collections import Counter
from uuid import uuid4

import openpyxl
import pytest

from sentikappa.core.progress import Progress
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.models import scorings
from tests.support.calls import finish, model, ok, predict, refused, upload
from tests.support.service import COMMAND, environment
from tests.support.systems import settings_from

TEXTS = ["A wonderful ride", 'Late, and "filthy"\nagain', "The 9 stops here 😀"]


@pytest.fixture(scope="module")
def linear(client):
    return model(client, dataset_id=upload(client)["id"], system="linear")


def as_csv(rows):
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


def post(client, model, content, name="texts.csv", headers=None, **fields):
    url, files = f"/models/{model['id']}/scorings", {"file": (name, content)}
    return client.post(url, files=files, data=fields, headers=headers)


def table(client, id):
    assert finish(client, id, "scorings")["status"] == "succeeded"
    response = client.get(f"/scorings/{id}/predictions")
    assert response.headers["content-type"].startswith("text/csv")
    return list(csv.DictReader(io.StringIO(response.text, newline="")))


def numbered_file(count):
    return as_csv([("id", "text"), *((f"r{n}", TEXTS[n % 3]) for n in range(count))])


def test_every_row_comes_back_in_order_as_predict_would_answer(client, linear):
    response = post(client, linear, numbered_file(10_001))
    id = ok(response)["id"]
    assert (response.status_code, response.headers["Location"]) == (202, f"/scorings/{id}")
    rows, expected = table(client, id), predict(client, linear, TEXTS)
    assert [(row["index"], row["id"], row["text"], row["label"]) for row in rows] == [
        (str(n), f"r{n}", TEXTS[n % 3], expected[n % 3]["label"]) for n in range(10_001)
    ]
    shares = {label: float(rows[-1][f"probability_{label}"]) for label in linear["labels"]}
    assert shares == pytest.approx(expected[1]["probabilities"], abs=1e-6)
    scoring = ok(client.get(f"/scorings/{id}"))
    assert (scoring["row_count"], scoring["part_count"], scoring["unanswered"]) == (10_001, 3, 0)
    read_as = {"format": "csv", "header_row": 1, "text_column": "text", "id_column": "id"}
    assert read_as.items() <= scoring["read_as"].items()
    assert "with the texts under “<bdi>text</bdi>”" in client.get(f"/ui/scorings/{id}").text
    assert Counter(scoring["label_counts"]) == Counter(row["label"] for row in rows)


def test_blank_rows_keep_their_place_and_cells_never_become_formulas(client):
    rows = [("awful", -1), ("fine", 0), ("great", 1)]
    vader = model(client, dataset_id=upload(client, rows)["id"], system="vader")
    content = as_csv([("id", "text"), ("=1+1", "@bus awful"), ("b", " "), ("c", "=great() great")])
    id = ok(post(client, vader, content))["id"]
    assert [list(row.values()) for row in table(client, id)] == [
        ["0", "'=1+1", "'@bus awful", "", "-1", "", "'=1+1", "'@bus awful"],
        ["1", "b", " ", "", "", "the text is empty", "b", " "],
        ["2", "c", "'=great() great", "", "1", "", "c", "'=great() great"],
    ]
    assert ok(client.get(f"/scorings/{id}"))["unanswered"] == 1


def test_targets_come_from_a_column_or_a_field(client, linear):
    rows = [
        {"text": f"cats beat dogs {n}", "target": target, "label": label}
        for n in range(10)
        for target, label in [("cats", "positive"), ("dogs", "negative")]
    ]
    served = model(client, dataset_id=upload(client, rows)["id"], system="linear")
    lines = [("cats beat dogs", target) for target in ("dogs", "cats")]
    content = as_csv([("text", "about"), *lines])

    def labels(content, **fields):
        scored = table(client, ok(post(client, served, content, **fields))["id"])
        return [row["label"] for row in scored]

    assert labels(content, target_column="about") == ["negative", "positive"]
    assert labels(content, target="dogs") == ["negative", "negative"]
    assert refused(post(client, served, content))["field"] == "target_column"
    assert refused(post(client, linear, content, target_column="about"))["field"] == "target_column"
    blank = post(client, served, content + "cats beat dogs,\r\n", target_column="about")
    assert "Row 3" in refused(blank)["detail"]


@pytest.mark.parametrize(
    ("content", "fields", "words"),
    [
        (b"%PDF-1.7", {}, "PDF"),
        ("\n\n", {}, "file"),
        ("id,text\n", {}, "no rows"),
        (numbered_file(3), {"text_column": "body"}, "body"),
        (numbered_file(3), {"colour": "red"}, "colour"),
        (numbered_file(6000) + 'last,"never closed\n', {}, "never closes"),
    ],
    ids=["pdf", "blank", "header", "column", "field", "late fault"],
)
def test_a_bad_file_is_refused_with_nothing_stored(client, linear, content, fields, words):
    before = ok(client.get("/scorings"))["total"]
    assert words in refused(post(client, linear, content, **fields))["detail"]
    assert ok(client.get("/scorings"))["total"] == before


def test_a_key_repeats_only_for_the_same_file_and_scorings_go_with_their_model(client, linear):
    served, key = model(client, dataset_id=linear["dataset_id"], system="vader"), uuid4().hex
    first, again, other = (
        post(client, served, content, "a.txt", {"Idempotency-Key": key})
        for content in ("good, so good\nbad\n", "good, so good\nbad\n", "bad\ngood, so good\n")
    )
    id = ok(first)["id"]
    assert ok(again)["id"] == id
    refused(other)
    assert [row["label"] for row in table(client, id)] == ["positive", "negative"]
    assert [x["id"] for x in ok(client.get(f"/models/{served['id']}/scorings"))["items"]] == [id]
    client.delete(f"/models/{served['id']}")
    refused(client.get(f"/scorings/{id}/predictions"), 404)


def test_runs_that_stop_or_overlap_leave_the_same_answers(service, client, linear):
    content = numbered_file(10_001)
    expected = table(client, ok(post(client, linear, content))["id"])
    id = ok(post(client, linear, content))["id"]
    client.post(f"/scorings/{id}/cancel")
    url = service.environment["SENTIKAPPA_DATABASE_URL"]
    context = AppContext(settings_from({"SENTIKAPPA_DATABASE_URL": url}))

    def let_the_worker_overtake(fraction, stage):
        if 0 < fraction < 0.5:
            client.post(f"/scorings/{id}/retry")
            assert table(client, id) == expected

    job = jobs.get(context, scorings.KIND, id)
    made = scorings.perform(context, job, Progress(let_the_worker_overtake))
    assert table(client, id) == expected
    assert made["tally"] == jobs.artifact(context, id, "tally")


def test_downloads_hold_every_column_and_are_named_after_the_file(client, linear):
    rows = [
        ["Ticket ID", "comment", "label"],
        ["007", "=Très bien, thanks", "'=x"],
        ["008", "", ""],
    ]
    started = post(client, linear, as_csv(rows), "May tickets.csv", text_column="comment")
    plain, url = table(client, ok(started)["id"]), f"/scorings/{ok(started)['id']}/predictions"
    assert list(plain[0])[-4:] == ["reason", "Ticket ID", "comment", "source_label"]
    marked, workbook = client.get(f"{url}?bom=true"), client.get(f"{url}?format=xlsx")
    assert marked.content == "\ufeff".encode() + client.get(url).content
    for response, ending in [(marked, "csv"), (workbook, "xlsx")]:
        assert f'"May-tickets-predictions.{ending}"' in response.headers["content-disposition"]
    found = list(openpyxl.load_workbook(io.BytesIO(workbook.content)).active.values)
    assert [[cell or "" for cell in row[-3:]] for row in found[1:]] == rows[1:]
    assert found[1][5] == float(plain[0]["probability_negative"])
    long = ok(post(client, linear, "late " * 40_000, "long.txt"))["id"]
    assert finish(client, long, "scorings")["status"] == "succeeded"
    assert refused(client.get(f"/scorings/{long}/predictions?format=xlsx"))["field"] == "format"


def test_a_scoring_gives_what_the_command_gives_with_the_exported_model(client, linear, tmp_path):
    (tmp_path / "model").write_bytes(client.get(f"/models/{linear['id']}/export").content)
    (tmp_path / "new.csv").write_text(content := numbered_file(40) + "r40,\r\n", newline="")
    id = ok(post(client, linear, content, min_confidence=0.7))["id"]
    assert {row["reason"][:14] for row in table(client, id)} == {
        "",
        "its confidence",
        "the text is em",
    }
    command = [COMMAND, "predict", "model", "new.csv", "--min-confidence", "0.7"]
    ended = subprocess.run(command, cwd=tmp_path, env=environment(tmp_path), capture_output=True)
    assert ended.stdout == client.get(f"/scorings/{id}/predictions").content, ended.stderr
    share = ok(client.get(f"/scorings/{id}"))["shares"]["negative"]["value"]
    assert f"negative {share:.1%}" in ended.stderr.decode()
    command[2] = "new.csv"
    ended = subprocess.run(command, cwd=tmp_path, env=environment(tmp_path), capture_output=True)
    assert (ended.returncode, b"not a sentikappa model" in ended.stderr) == (2, True)
