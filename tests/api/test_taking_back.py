"""Taking back an added file or a returned sheet."""

from tests.support.calls import by_name, experiment, metrics, ok, refused
from tests.support.changes import add, counts, download, return_sheet, send, stored, take_back
from tests.support.labelling import comments, draw, give, indices, new_dataset, rows, truth


def month(start, count, **columns):
    lines = [[x["id"], x["text"], x["label"]] for x in comments(count, start, lambda n: True)]
    return [["id", "text", "label", *columns], *([*line, *columns.values()] for line in lines)]


def state(client, path):
    dataset = ok(client.get(path))
    described = counts(dataset, "row_count", "unlabelled_count", "label_counts", "labellers")
    return described, dataset["columns"], dataset["audit"], download(client, path, rows="all")


def test_changes_are_listed_until_they_are_taken_back(client):
    path = new_dataset(client, 20, lambda n: n < 10)
    before = state(client, path)
    june = add(client, path, month(5, 30, town="Ely"))
    sheet = return_sheet(client, path, [["index", "label"], [0, "positive"]], labeller="tpyo")
    assert ok(client.get(f"{path}/changes")) == {"items": [sheet, june], "total": 2}
    assert ok(client.get(f"{path}/changes/{june['id']}")) == june
    assert (june["name"], june["kind"], sheet["kind"]) == ("more.csv", "rows", "labels")

    take_back(client, path, june)
    take_back(client, path, sheet)
    assert state(client, path) == before
    assert ok(client.get(f"{path}/changes"))["items"] == []
    assert ok(client.get(path))["version"] == 5
    refused(client.delete(f"{path}/changes/{june['id']}"), 404)
    assert rows(client, path, version=3)[-1]["fields"]["town"] == "Ely"


def test_other_work_stays_and_no_index_shifts(client):
    path = new_dataset(client, 10)
    june, july = add(client, path, month(10, 10)), add(client, path, month(17, 8, town="Rye"))
    sheet = [["index", "label"], *([n, "neutral"] for n in range(3))]
    first = return_sheet(client, path, sheet, labeller="a")
    give(client, path, "a", {1: "positive", 11: "positive"})
    return_sheet(client, path, [sheet[0], sheet[3], [3, "neutral"]], labeller="a")
    take_back(client, path, first)
    take_back(client, path, june)
    assert {x["index"]: x["labels"] for x in rows(client, path)} == {
        1: {"a": "positive"},
        2: {"a": "neutral"},
        3: {"a": "neutral"},
    } | {n: {"file": truth(n)} for n in range(17, 25)}
    for entry in ({"index": 11}, {"id": "c11"}):
        body = {"labeller": "a", "labels": [entry | {"label": "neutral"}]}
        refused(client.post(f"{path}/labels", json=body))

    assert add(client, path, month(10, 10))["added_rows"] == 7
    take_back(client, path, july)
    assert indices(client, path, rows="all") == [*range(10), 17, 18, 19, *range(25, 32)]
    assert counts(ok(client.get(path)), "row_count", "unlabelled_count") == (13, 7)


def test_taken_back_rows_leave_batches_jobs_and_agreement_but_earlier_results_stay(client):
    path = new_dataset(client, 90, lambda n: n < 60)
    wrong = [["id", "text"], *([f"w{n}", f"A wrong file's line {n}"] for n in range(40))]
    june = add(client, path, wrong)
    add(client, path, month(200, 30))
    batch = draw(client, path, size=70)
    for labeller in "ab":
        give(client, path, labeller, dict.fromkeys(range(90, 100), "neutral"))
    dataset = ok(client.get(path))
    old = experiment(client, dataset, systems=["vader"], repeats=2)

    take_back(client, path, june)
    assert sorted(indices(client, batch, rows="all")) == list(range(60, 90))
    assert ok(client.get(f"{path}/agreement"))["row_count"] == 0
    assert metrics(client, old["experiment_id"]) == old and old["row_count"] == 100
    assert sorted(indices(client, draw(client, path, size=70, by="route"))) == list(range(60, 90))

    answers = [["prediction"], *([x["label"]] for x in rows(client, path))]
    ok(send(client, f"{path}/predictions", answers, name="tool"))
    new = experiment(client, dataset, systems=["vader", "uploaded:tool"], repeats=2)
    assert (new["row_count"], by_name(new)["uploaded:tool"]["accuracy"]["value"]) == (90, 1)

    give(client, path, "a", {n: truth(n) for n in range(60, 90)})
    started = ok(client.post("/shares", json={"dataset_id": dataset["id"], "by": ["route"]}))
    found = ok(client.get(f"/shares/{started['id']}/estimates?wait=300"))
    assert found["overall"]["row_count"] == 120
    assert client.get(f"/ui{path}/shares").is_success


def test_a_batchs_sheet_names_its_rows_that_were_taken_back(client):
    path = new_dataset(client, 5)
    june = add(client, path, [line[:2] for line in month(5, 5)])
    header, *lines = download(client, draw(client, path, size=10))
    take_back(client, path, june)
    sheet = [header, *([*line[:-1], "neutral"] for line in lines)]
    problem = refused(send(client, f"{path}/labels", sheet, labeller="a"))
    assert [x["code"] for x in problem["errors"]] == ["taken_back_row"] * 5
    sheet = [header, *([*x[:-1], "neutral" if int(x[0]) < 5 else ""] for x in lines)]
    assert return_sheet(client, path, sheet, labeller="a")["new_labels"] == 5


def test_a_files_own_word_list_leaves_with_it(client):
    lines = [["id", "text"], [1, "The bags were late"], [2, "The crew was kind"]]
    path = stored(client, lines, each_target="bags", labels="bad,good")
    june = add(client, path, lines, each_target='{"staff": ["crew"]}')
    assert list(ok(client.get(path))["each_target"]) == ["bags", "staff"]
    take_back(client, path, june)
    assert list(ok(client.get(path))["each_target"]) == ["bags"]


def test_rows_that_outlast_their_file_have_the_cells_of_the_next_that_had_them(client):
    def towns(**query):
        return [row["fields"]["town"] for row in rows(client, path, **query)]

    path = stored(client, month(0, 3, town="Ely"))
    wrong = add(client, path, month(3, 4, town="Typo"))
    right = add(client, path, month(0, 8, town="Hull", county="Yorks"))
    add(client, path, month(5, 4, town="Typo"))
    assert towns() == [*["Ely"] * 3, *["Typo"] * 4, "Hull", "Typo"]
    take_back(client, path, wrong)
    assert towns() == [*["Ely"] * 3, *["Hull"] * 5, "Typo"]
    assert [row["fields"].get("county") for row in rows(client, path)][3:8] == ["Yorks"] * 5
    assert towns(version=4) == [*["Ely"] * 3, *["Typo"] * 4, "Hull", "Typo"]
    take_back(client, path, right)
    assert towns() == [*["Ely"] * 3, *["Typo"] * 4]


def test_such_rows_lose_the_cells_of_columns_that_the_next_file_lacked(client):
    path = stored(client, month(0, 3, town="Ely"))
    wrong = add(client, path, month(3, 2, town="Typo"))
    add(client, path, month(3, 3))
    take_back(client, path, wrong)
    assert [row["fields"].get("town", "") for row in rows(client, path)] == [
        *["Ely"] * 3,
        *[""] * 3,
    ]
