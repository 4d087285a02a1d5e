"""Workbooks as people open them."""

import io
from datetime import date, datetime

import openpyxl
import pytest

import sentikappa
from tests.support.calls import finish, model, ok, upload

HEADER = ["comment", "paid", "nights", "day", "at", "member", "room", "note"]
ROWS = [
    ["Lovely stay", 120.5, 3, date(2024, 5, 1), datetime(2024, 5, 1, 9, 30), True, "12", "=1+1"],
    ["2024", -0.25, "n/a", None, datetime(2024, 5, 2, 18, 0), False, "007", "so so"],
]


@pytest.fixture(scope="module")
def linear(client):
    return model(client, dataset_id=upload(client)["id"], system="linear")


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    book.active["H2"].data_type = "s"
    book.save(file)
    return file.getvalue()


def scored(client, model, name, content):
    files, fields = {"file": (name, content)}, {"text_column": "comment"}
    job = ok(client.post(f"/models/{model['id']}/scorings", files=files, data=fields))
    assert finish(client, job["id"], "scorings")["status"] == "succeeded"
    return client.get(f"/scorings/{job['id']}/predictions", params={"format": "xlsx"}).content


def values(content, width):
    return [row[-width:] for row in openpyxl.load_workbook(io.BytesIO(content)).active.values]


def test_a_scored_workbook_has_the_types_that_the_user_s_had(client, linear, tmp_path):
    given = values(workbook(), len(HEADER))
    assert values(scored(client, linear, "a.xlsx", workbook()), len(HEADER)) == given
    (tmp_path / "model").write_bytes(client.get(f"/models/{linear['id']}/export").content)
    (tmp_path / "a.xlsx").write_bytes(workbook())
    loaded, output = sentikappa.load(tmp_path / "model"), tmp_path / "b.xlsx"
    loaded.predict_table(tmp_path / "a.xlsx", output, text_column="comment")
    assert values(output.read_bytes(), len(HEADER)) == given


def test_from_a_csv_file_codes_and_long_ids_stay_text(client, linear):
    content = (
        "comment,paid,zip,tweet,day\n"
        "Lovely stay,1.50,12345,570306133677760513,2024-05-01\nAwful,20,01234,5,05/01/2024\n"
    )
    assert values(scored(client, linear, "a.csv", content), 4)[1:] == [
        (1.5, "12345", "570306133677760513", datetime(2024, 5, 1)),
        (20, "01234", "5", "05/01/2024"),
    ]


@pytest.mark.parametrize("labels", [["bad", "fine, but slow", "good"], ["-1", "0", "1"]])
def test_a_batch_s_sheet_is_laid_out_offers_the_labels_and_comes_back(client, labels):
    rows = [{"text": f"ride {n} " + "was rather long " * 20} for n in range(6)]
    path = f"/datasets/{upload(client, rows, labels=labels)['id']}"
    batch = ok(client.post(f"{path}/batches", json={"size": 4}))
    content = client.get(f"/batches/{batch['id']}/rows", params={"format": "xlsx"}).content
    book = openpyxl.load_workbook(io.BytesIO(content))
    sheet, [rule] = book.active, book.active.data_validations.dataValidation
    assert (sheet.column_dimensions["C"].width > 60, sheet["C2"].alignment.wrap_text) == (
        True,
        True,
    )
    assert [name for name, column in sheet.column_dimensions.items() if column.hidden] == ["B", "D"]
    assert sheet.row_dimensions[2].height >= 4 * 15
    assert (str(rule.sqref), rule.formula1) == ("E2:E5", "Choices!$A$1:$C$1")
    offered = [cell.value for cell in book["Choices"][1]]
    assert [*map(str, offered)] == labels

    for line in range(2, 6):
        sheet[f"E{line}"] = offered[line % 3]
    book.save(filled := io.BytesIO())
    files = {"file": ("a.xlsx", filled.getvalue())}
    ok(client.post(f"{path}/labels", files=files, data={"labeller": "a"}))
    assert list(ok(client.get(path))["label_counts"].values()) == [1, 1, 2]


def test_a_column_of_targets_is_shown_if_even_the_last_row_has_one(client):
    rows = [{"text": f"ride {n}", "id": f"r{n}"} for n in range(300)]
    rows[-1]["target"] = "bus"
    path = f"/datasets/{upload(client, rows, labels=['bad', 'good'])['id']}/rows"
    content = client.get(path, params={"format": "xlsx", "rows": "all"}).content
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    assert sheet["E301"].value == "bus"
    assert not any(column.hidden for column in sheet.column_dimensions.values())
