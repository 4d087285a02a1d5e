"""Labels that come back in a spreadsheet."""

import csv
import io
import random

import pytest

from tests.support.calls import finish, ok, refused
from tests.support.changes import add, counts, download, return_sheet, send, stored, take_back
from tests.support.labelling import SCALE, draw, give, indices, new_dataset, rows, truth


def filled(lines, which):
    """A batch's sheet with the lines at these places labelled."""
    header, *body = lines
    return [header] + [
        [*line[:-1], truth(int(line[0])) if place in which else ""]
        for place, line in enumerate(body)
    ]


def sorted_by(lines, column):
    return [lines[0], *sorted(lines[1:], key=lambda line: line[column])]


def progress(client, batch):
    return counts(ok(client.get(batch)), "labelled_count", "skipped_count", "waiting_count")


def test_a_few_blanks_are_skips_however_the_sheet_is_sorted(client):
    path = new_dataset(client, 400)
    batch = draw(client, path, size=200)
    sheet = filled(download(client, batch), set(range(200)) - {25, 60, 61, 150, 199})
    change = return_sheet(client, path, sorted_by(sheet, -1), labeller="a")
    assert counts(change, "new_labels", "skipped_blanks", "waiting_blanks") == (195, 4, 1)
    assert progress(client, batch) == (195, 4, 1)
    assert return_sheet(client, path, sheet, labeller="A")["id"] is None


def test_blanks_after_the_last_label_wait_however_the_sheet_is_sorted(client):
    path = new_dataset(client, 400)
    batch = draw(client, path, size=200)
    sheet = sorted_by(filled(download(client, batch), range(120)), 0)
    return_sheet(client, path, sheet, labeller="a")
    assert progress(client, batch) == (120, 0, 80)


@pytest.mark.parametrize(("blanks", "expected"), [("skip", (20, 19, 1)), ("wait", (20, 0, 20))])
def test_many_blanks_are_asked_about(client, blanks, expected):
    path = new_dataset(client, 100)
    batch = draw(client, path, size=40)
    sheet = filled(download(client, batch), range(0, 40, 2))
    assert refused(send(client, f"{path}/labels", sheet, labeller="a"))["field"] == "blanks"
    return_sheet(client, path, sheet, labeller="a", blanks=blanks)
    assert progress(client, batch) == expected


def test_blanks_are_judged_among_the_labellers_own_rows(client):
    path = new_dataset(client, 100)
    batch = draw(client, path, size=40, labellers=["a", "b"], overlap=0)
    own, whole = indices(client, batch, labeller="a"), download(client, batch)
    done = {place for place, line in enumerate(whole[1:]) if int(line[0]) in own[1:]}
    change = return_sheet(client, path, filled(whole, done), labeller="a")
    assert change["skipped_blanks"] == 1
    assert len(indices(client, batch, labeller="b")) == 20 == progress(client, batch)[2]


def russian(n):
    return f"Автобус {'абвгдежзик'[n % 10] * (1 + n // 10)} опять опоздал"


@pytest.fixture
def in_russian(client):
    """A dataset's path, and a right sheet for it."""
    first = [["id", "text"], *([f"r{n}", russian(n)] for n in range(60))]
    sheet = [["index", "id", "text", "label"]]
    sheet += [[n, f"r{n}", russian(n), truth(n)] for n in range(60)]
    return stored(client, first, labels=",".join(SCALE)), sheet


@pytest.mark.parametrize(("column", "cell"), [(0, 8), (1, "r8"), (1, "r99"), (2, russian(8))])
def test_one_line_that_names_two_rows_is_refused(client, in_russian, column, cell):
    path, sheet = in_russian
    sheet[8][column] = cell
    sheet = sheet if column != 1 or cell != "r99" else [[a, b, d] for a, b, _, d in sheet]
    problem = refused(send(client, f"{path}/labels", sheet, labeller="a"))
    assert [x["row"] for x in problem["errors"]] == [9] and not rows(client, path)


@pytest.mark.parametrize(("strange", "is_refused"), [(6, False), (7, True)])
def test_over_a_tenth_of_strange_texts_are_refused(client, in_russian, strange, is_refused):
    path, sheet = in_russian
    for line in sheet[1 : 1 + strange]:
        line[2] = f"Водитель {line[0]} был вежлив"
    response = send(client, f"{path}/labels", sheet, labeller="a")
    assert response.status_code == (422 if is_refused else 200)


def test_what_a_spreadsheet_does_to_texts_and_long_ids_is_forgiven(client):
    def text(n):
        return f"=El autobús {n} llegó tarde otra vez, qué pena"

    first = [["id", "text"], *([570306133677760500 + n, text(n)] for n in range(30))]
    path = stored(client, first, labels=",".join(SCALE))
    damages = [lambda x: x[:25], lambda x: x.encode().decode("cp1252"), lambda x: "#NAME?"]
    sheet = [[n, "5.70306E+17", damages[n % 3](text(n)), truth(n)] for n in range(30)]
    change = return_sheet(client, path, [["index", "id", "text", "label"], *sheet], labeller="a")
    assert change["new_labels"] == 30


@pytest.mark.parametrize("kept", [1, 2])
def test_a_sheet_may_name_its_rows_by_id_or_by_text_alone(client, in_russian, kept):
    path, sheet = in_russian
    body = random.Random(0).sample(sheet[1:], 60)
    return_sheet(client, path, [[x[kept], x[3]] for x in [sheet[0], *body]], labeller="a")
    assert [x["label"] for x in rows(client, path)] == [truth(n) for n in range(60)]


def test_all_errors_are_listed_at_once_by_spreadsheet_row(client):
    path = new_dataset(client, 20)
    sheet = [
        ["index", "label", "note"],
        [0, "negative", "two\nlines"],
        [1, "negativ", ""],
        [],
        [77, "neutral", ""],
        ["x", "neutral", ""],
        [0, "positive", ""],
    ]
    problem = refused(send(client, f"{path}/labels", sheet, labeller="a"))
    assert [(x["row"], x["code"]) for x in problem["errors"]] == [
        (3, "unknown_label"),
        (5, "unknown_row"),
        (6, "unknown_row"),
        (7, "two_labels"),
    ]
    assert all(f"Row {row}:" in problem["detail"] for row in (3, 5, 6, 7))
    mended = return_sheet(
        client, path, sheet[:3], labeller="a", label_map='{"negativ": "negative"}'
    )
    assert mended["new_labels"] == 2


def test_a_column_that_was_passed_over_is_not_a_sheets_labels(client):
    lines = [["id", "text", "sentiment"], *([n, russian(n), truth(n)] for n in range(9))]
    path = stored(client, lines, label_column="none", labels=",".join(SCALE))
    assert refused(send(client, f"{path}/labels", lines, labeller="a"))["field"] == "label_column"


def test_a_sheet_says_whose_labels_it_would_change(client):
    path = new_dataset(client, 30)
    give(client, path, "ann", {n: truth(n) for n in range(20)})
    second = [["index", "label"], *([n, truth(n + (n < 7))] for n in range(25))]
    shown = ok(send(client, f"{path}/labels", second, labeller="Ann", dry_run=True))["change"]
    assert counts(shown, "new_labels", "changed_labels") == (5, 7)
    assert shown["changed_by_labeller"] == {"ann": 7}
    assert return_sheet(client, path, second, labeller="bo")["changed_labels"] == 0


@pytest.mark.parametrize("width", [None, 4])
def test_a_download_that_comes_back_as_final_saves_only_its_corrections(client, width):
    path = new_dataset(client, 40)
    draw(client, path, size=40)
    give(client, path, "a", {n: truth(n) for n in range(40)})
    give(client, path, "b", {n: truth(n + (n < 10)) for n in range(40)})
    sheet = [line[:width] for line in download(client, path)]
    sheet[21][3] = truth(21)
    for labeller in "ab":  # These come after the download, which must not undo them.
        give(client, path, labeller, {n: truth(n + 1) for n in range(30, 35)})
    change = return_sheet(client, path, sheet, labeller="final")
    assert counts(change, "new_labels", "unsaved_labels") == (1, 39)
    assert [x["index"] for x in rows(client, path) if "final" in x["labels"]] == [20]
    assert indices(client, path, rows="disputed") == list(range(10))


def test_a_correction_can_be_corrected_again_through_a_new_download(client):
    path = new_dataset(client, 30, lambda n: True)
    for label in ("positive", truth(0)):
        sheet = download(client, path)
        sheet[1][3] = label
        return_sheet(client, path, sheet, labeller="final")
        assert rows(client, path)[0]["label"] == label


def test_a_label_that_is_typed_only_in_a_labellers_column_is_refused(client):
    path = new_dataset(client, 40)
    give(client, path, "a", {n: truth(n) for n in range(30)})
    give(client, path, "b", {n: truth(n + (n < 10)) for n in range(30)})
    sheet = download(client, path, rows="all")
    assert sheet[0][5:7] == ["label: a", "label: b"]
    give(client, path, "a", {15: truth(16)})  # The sheet's older label is no edit.
    sheet[21][3] = sheet[21][5] = truth(21)  # This one is saved through `label`.
    sheet[1][6], sheet[36][5] = truth(0), truth(35).upper()
    problem = refused(send(client, f"{path}/labels", sheet, labeller="final"))
    assert [(x["row"], x["code"]) for x in problem["errors"]] == [
        (2, "edited_labeller_column"),
        (37, "edited_labeller_column"),
    ]
    assert not any("final" in x["labels"] for x in rows(client, path))

    sheet[36][3] = truth(35)
    as_advised = [line[:5] + line[7:] for line in sheet]
    assert return_sheet(client, path, as_advised, labeller="final")["new_labels"] == 2


def test_a_sheet_of_disputes_settles_every_row_that_it_labels(client):
    path = new_dataset(client, 40)
    for labeller, shift in (("a", 0), ("b", 0), ("c", 1)):
        give(client, path, labeller, {n: truth(n + shift) for n in range(30)})
    download(client, path)
    sheet = filled(download(client, draw(client, path, size=30, kind="disputes")), range(30))
    assert return_sheet(client, path, sheet, labeller="final")["new_labels"] == 30
    assert not indices(client, path, rows="disputed")


def test_a_json_label_whose_index_and_id_disagree_is_refused(client):
    path = new_dataset(client, 5)
    body = {"labeller": "a", "labels": [{"index": 1, "id": "c2", "label": "neutral"}]}
    assert "'c2'" in refused(client.post(f"{path}/labels", json=body))["detail"]


@pytest.mark.parametrize("form", ["a further line", "deleted lines", "two batches"])
def test_a_few_blanks_are_skips_in_a_sheet_that_is_not_just_the_batch(client, form):
    path = new_dataset(client, 200)
    earlier = filled(download(client, draw(client, path, size=30)), range(30))
    return_sheet(client, path, earlier, labeller="a")
    batch = draw(client, path, size=50)
    sheet = filled(download(client, batch), set(range(50)) - {3, 20})
    other = min(set(range(200)) - {int(line[0]) for line in [*earlier[1:], *sheet[1:]]})
    sheet = {
        "a further line": [*sheet, [other, "", "", "", "neutral"]],
        "deleted lines": [line for line in sheet if line[-1]],
        "two batches": earlier + sheet[1:],
    }[form]
    assert return_sheet(client, path, sheet, labeller="a")["skipped_blanks"] == 2
    assert counts(ok(client.get(batch)), "counted_count", "status") == (48, "finished")
    assert return_sheet(client, path, sheet, labeller="a")["id"] is None


def test_a_part_of_a_sheet_skips_none_of_the_other_rows(client):
    path = new_dataset(client, 100)
    batch = draw(client, path, size=40)
    header, *body = filled(download(client, batch), range(40))
    return_sheet(client, path, [header, *body[20:]], labeller="a")
    assert progress(client, batch) == (20, 0, 20)


@pytest.mark.parametrize(("column", "header"), [(1, "tweet_id"), (2, "What they wrote")])
def test_ids_and_texts_under_other_headers_still_show_a_wrong_index(
    client, in_russian, column, header
):
    path, sheet = in_russian
    sheet = [[line[0], line[column], line[3]] for line in sheet]
    sheet[0][1] = header
    assert (
        ok(send(client, f"{path}/labels", sheet, labeller="a", dry_run=True))["saved_count"] == 60
    )
    sheet[1][0], sheet[2][0] = sheet[2][0], sheet[1][0]
    assert refused(send(client, f"{path}/labels", sheet, labeller="a"))["code"] == "other_texts"


@pytest.mark.parametrize("kind", ["second_opinion", "disputes"])
def test_a_second_look_does_not_replace_the_first_labels(client, kind):
    path = new_dataset(client, 60)
    give(client, path, "a", {n: truth(n + 1) for n in range(40)})
    give(client, path, "b", {n: truth(n) for n in range(40)})
    sheet = filled(download(client, draw(client, path, size=20, kind=kind)), range(20))
    assert refused(send(client, f"{path}/labels", sheet, labeller="A"))["field"] == "labeller"
    assert return_sheet(client, path, sheet[:3], labeller="a")["changed_labels"] == 2
    assert return_sheet(client, path, sheet, labeller="c")["new_labels"] == 20
    assert return_sheet(client, path, filled(sheet, [0]), labeller="final")["new_labels"] == 1


def test_a_samples_sheet_can_be_corrected_while_a_second_opinion_has_its_rows(client):
    path = new_dataset(client, 60)
    sheet = filled(download(client, draw(client, path, size=20)), range(20))
    return_sheet(client, path, sheet, labeller="a")
    draw(client, path, size=20, kind="second_opinion")
    sheet[1][-1] = truth(int(sheet[1][0]) + 1)
    assert return_sheet(client, path, sheet, labeller="a")["changed_labels"] == 1


def test_a_download_cut_to_two_columns_settles_only_its_many_corrections(client):
    path = new_dataset(client, 40)
    give(client, path, "a", {n: truth(n) for n in range(40)})
    give(client, path, "b", {n: truth(n + (n < 10)) for n in range(40)})
    sheet = [[line[1], line[3]] for line in download(client, path)]
    for n in range(30, 38):
        sheet[n + 1][1] = truth(n + 1)
    assert return_sheet(client, path, sheet, labeller="final")["new_labels"] == 8
    assert indices(client, path, rows="disputed") == list(range(10))


def test_an_older_download_does_not_undo_the_corrections_in_a_newer_one(client):
    path = new_dataset(client, 30, lambda n: True)
    for first in (0, 2):
        sheets = [download(client, path), download(client, path)]
        for n, sheet in enumerate(sheets, first):
            sheet[n + 1][3] = truth(n + 1)
            change = return_sheet(client, path, sheet, labeller="final")
            assert counts(change, "new_labels", "changed_labels") == (1, 0)
            download(client, path)
    assert [x["label"] for x in rows(client, path)] == [truth(n + (n < 4)) for n in range(30)]


@pytest.mark.parametrize(("kind", "table"), [("shares", "rows"), ("experiments", "predictions")])
def test_a_jobs_rows_that_come_back_as_final_settle_no_dispute_by_lot(client, kind, table):
    path = new_dataset(client, 60, lambda n: True)
    give(client, path, "b", {n: truth(n + 1) for n in range(10)})
    asked = {"system": "linear"} if kind == "shares" else {"systems": ["linear"]}
    id = ok(client.post(f"/{kind}", json={"dataset_id": path.split("/")[-1], **asked}))["id"]
    finish(client, id, kind)
    content = client.get(f"/{kind}/{id}/{table}", params={"format": "csv"}).text
    sheet = list(csv.reader(io.StringIO(content)))
    sheet[-1][sheet[0].index("label")] = truth(int(sheet[-1][0]) + 1)
    assert return_sheet(client, path, sheet, labeller="final")["new_labels"] == 1
    assert indices(client, path, rows="disputed") == list(range(10))


def test_a_passed_over_column_named_label_is_not_a_sheets_labels_unasked(client):
    def lines(shift):
        return [["id", "text", "label"], *([n, russian(n), truth(n + shift)] for n in range(30))]

    path = stored(client, lines(0), label_column="none", labels=",".join(SCALE))
    assert (
        refused(send(client, f"{path}/labels", lines(0), labeller="a"))["field"] == "label_column"
    )
    assert return_sheet(client, path, lines(0), labeller="a", label_column="label")["id"]
    assert return_sheet(client, path, lines(1), labeller="b")["new_labels"] == 30


@pytest.mark.parametrize("start", [0, 1], ids=["with ids", "without ids"])
def test_a_sheet_finds_rows_that_were_taken_back_and_added_again(client, start):
    def lines(numbers):
        return [x[start:] for x in (["id", "text"], *([f"r{n}", russian(n)] for n in numbers))]

    path = stored(client, lines(range(20)), labels=",".join(SCALE))
    added = add(client, path, lines(range(20, 40)))
    sheet = filled(download(client, draw(client, path, size=40)), range(40))
    take_back(client, path, added)
    assert refused(send(client, f"{path}/labels", sheet, labeller="a"))["error_count"] == 20
    add(client, path, lines(range(39, 19, -1)))
    return_sheet(client, path, sheet, labeller="a")
    assert {x["text"]: x["label"] for x in rows(client, path)} == {
        russian(n): truth(n) for n in range(40)
    }


@pytest.mark.parametrize("labellers", [[], ["ann", "bob"]])
def test_a_sheet_counts_though_a_newer_batch_was_drawn_before_it_came_back(client, labellers):
    path = new_dataset(client, 200)
    batch = draw(client, path, size=80, labellers=labellers, overlap=0)
    sheets = {x: download(client, batch, labeller=x) for x in labellers or ["ann"]}
    newer = indices(client, draw(client, path, size=10))
    give(client, path, "cy", {index: truth(index) for index in newer})
    for name, lines in sheets.items():
        return_sheet(client, path, filled(lines, range(80)), labeller=name)
    assert counts(ok(client.get(batch)), "counted_count", "held_up_count") == (80, 0)
    job = ok(client.post("/shares", json={"dataset_id": path.split("/")[-1], "system": "linear"}))
    estimates = ok(client.get(f"/shares/{job['id']}/estimates?wait=200"))
    assert estimates["overall"]["sampled_count"] == 80
