"""Real files and small hard cases, uploaded as a user would."""

import json

import pytest

from tests.support.shared import DATA, needs_corpora

OBAMA = "training-Obama-Romney-tweets.xlsx"
ROWS = [("Great, I love it", "1"), ("¡qué mal! an awful day", "0"), ("Fine, and on time", "1")]


def upload(client, content, fields="", name="a.csv", **more):
    data = content.encode() if isinstance(content, str) else content
    form = dict(field.split("=", 1) for field in fields.split())
    return client.post("/datasets", files={"file": (name, data), **more}, data=form)


def rows_of(client, answer):
    assert answer.status_code == 201, answer.text
    return client.get(f"/datasets/{answer.json()['id']}/rows").json()["items"]


def table(delimiter, header="text{}label\n"):
    return header.format(delimiter) + "".join(delimiter.join(row) + "\n" for row in ROWS)


@needs_corpora
@pytest.mark.parametrize(
    ("name", "fields", "counts"),
    [
        ("Tweets.csv", "", [9178, 3099, 2363]),
        ("Tweets.csv", "where=airline=Delta", [955, 723, 544]),
        ("twitter-2016train-CE.tsv", "target_column=2", [87, 668, 1654, 3154, 437]),
        ("imdb_labelled.txt", "", [500, 500]),
        ("Sentences_AllAgree.txt", "delimiter=@", [303, 1391, 570]),
        ("All_Beauty_5.json", "", [115, 64, 109, 332, 4644]),
        ("sst2-train.tsv", "", [29780, 37569]),
        (
            OBAMA,
            "sheet=Obama header_row=2 text_column=4 label_column=5 labels=-1,0,1 "
            "drop_labels=2,irrevelant,irrelevant",
            [1968, 1977, 1679],
        ),
        (
            "debate08_sentiment_tweets.tsv",
            "text_column=content label_column=rating.1 labels=1,2 drop_labels=3,4",
            [1306, 902],
        ),
    ],
)
def test_real_files(client, name, fields, counts):
    dataset = upload(client, (DATA / "real" / name).read_bytes(), fields, name).json()
    assert [dataset["label_counts"][label] for label in dataset["labels"]] == counts
    if name == "All_Beauty_5.json":
        assert dataset["skipped"]["count"] == 5


@needs_corpora
def test_two_sheets_are_listed(client):
    answer = upload(client, (DATA / "real" / OBAMA).read_bytes(), name=OBAMA)
    assert (answer.status_code, answer.json()["sheets"]) == (422, ["Obama", "Romney"])


@needs_corpora
def test_spanish_texts_with_a_labels_file(client):
    texts, labels = (DATA / "real" / f"spanish_train_{part}.txt" for part in ("text", "labels"))
    labels_file = ("labels.txt", labels.read_bytes())
    dataset = upload(client, texts.read_bytes(), "language=es", labels_file=labels_file).json()
    assert dataset["label_counts"] == {"0": 613, "1": 613, "2": 613}
    named = client.post("/experiments", json={"dataset_id": dataset["id"], "systems": ["vader"]})
    assert named.status_code == 422


@pytest.mark.parametrize(
    "content",
    [
        table(";"),
        table("|"),
        table("; "),
        table(";", ""),
        "sep=;\n" + table(";"),
        table(";").encode("utf-8-sig"),
        table("\t").encode("utf-16"),
        table(";").encode("cp1252"),
        table(";", " Text {}SENTIMENT\n"),
        *(table("\t", name + "{}real\n") for name in ("review", "tweet", "texto", "Avis")),
        "My survey\n\n" + table(";") + "\n;;;\n",
        table(";") + "Total;2\n",
        table(";").replace("\n", "\r"),
    ],
)
def test_ordinary_files_give_the_same_rows(client, content):
    assert [(row["text"], row["label"]) for row in rows_of(client, upload(client, content))] == ROWS


@pytest.mark.parametrize(
    "texts",
    [
        ["null", "NA", "None", "nan", "0012"],
        ['"never closed', "the next row"],
        ['"opens here', "a row between", 'closes here"'],
        ["#fail again today", "# a second one"],
        ["long " * 40_000, "😀", "=HYPERLINK(1)", "<script>", "a\0b"],
    ],
    ids=lambda texts: texts[0][:8],
)
@pytest.mark.parametrize("header", ["text\tlabel\n", ""])
def test_texts_stay_as_written(client, texts, header):
    content = header + "".join(f"{text}\t{at % 2}\n" for at, text in enumerate(texts))
    assert [row["text"] for row in rows_of(client, upload(client, content))] == texts


@pytest.mark.parametrize(
    "content",
    [
        "id,text,label\n570306133677760513,good,1\n2,bad,0",
        '[{"id":570306133677760513,"text":"good","label":1},{"id":2,"text":"bad","label":0}]',
    ],
)
def test_long_ids_keep_their_digits(client, content):
    assert rows_of(client, upload(client, content))[0]["id"] == "570306133677760513"


@pytest.mark.parametrize(
    ("content", "fields", "words"),
    [
        ('text,label\ngood,1\n"never closed,0\nbad,0\n', "", ["line 3"]),
        ('text,label\ngood,1\n"opens,0\ncloses",0\n', "", ["line 3"]),
        ("label,text\n1,good\n0,bad, very bad\n", "", ["Line 3"]),
        ("label,text,note\n1,good,\n0,bad, slow too,\n", "", ["Line 3"]),
        ("text,rating,sentiment\ngood,5,1\nbad,1,0\n", "", ["rating", "sentiment", "label_column"]),
        ("text,label\ngood,1\nbad,0\nodd,7\n", "labels=0,1", ["Line 4", "'7'"]),
        ("id,text,label,date\n1,,1,2024-03-11\n2,,0,2024-03-12\n", "", ["no text"]),
        ("text,label\ngood,1\nfine,1\n", "", ["one label"]),
        ("text,label\n", "", ["no rows"]),
        ("%PDF-1.7\n", "", ["PDF"]),
    ],
)
def test_refusals_name_the_cause(client, content, fields, words):
    answer = upload(client, content, fields)
    assert answer.status_code == 422
    assert all(word in answer.json()["detail"] for word in words), answer.text


def test_skipped_rows_and_the_audit(client):
    content = "text,label\ngood,1\nGood,0\n,1\nno label,\n@acme http://a.b,0\n"
    dataset = upload(client, content, "target=@acme").json()
    skipped = {entry["reason"]: entry["lines"] for entry in dataset["skipped"]["reasons"]}
    assert skipped == {"no text": [4]}
    assert (dataset["row_count"], dataset["unlabelled_count"]) == (3, 1)
    assert {finding["kind"]: finding["count"] for finding in dataset["audit"]["findings"]} == {
        "many_skipped": 1,
        "rare_labels": 3,
        "duplicates": 1,
        "conflicting_labels": 2,
        "no_words": 1,
        "target_not_mentioned": 2,
    }


def test_codes_out_of_order_are_noticed(client):
    content = "text,label\n" + "it is a box,0\nI love it,1\nI hate it,2\n" * 12
    assert "suggest 2,0,1" in " ".join(upload(client, content).json()["audit"]["warnings"])


def test_one_file_per_label_with_a_map_and_a_limit(client):
    files = [("file", ("p.txt", b"good, yes\nfine\n")), ("file", ("n.txt", b"bad\nworse\n"))]
    fields = {"file_labels": "a,b", "label_map": '{"a": 1, "b": 0}', "limit": "3"}
    rows = rows_of(client, client.post("/datasets", files=files, data=fields))
    assert [(r["text"], r["label"]) for r in rows] == [
        ("good, yes", "1"),
        ("fine", "1"),
        ("bad", "0"),
    ]


@pytest.mark.parametrize("inner", [";", "|", "\t"])
def test_a_character_inside_every_quoted_cell_is_no_delimiter(client, inner):
    content = f'"text{inner}","label"\n"so good{inner}","1"\n"so bad{inner}","0"\n'
    rows = rows_of(client, upload(client, content))
    assert [row["text"] for row in rows] == [f"so good{inner}", f"so bad{inner}"]


def test_a_refusal_gives_long_labels_whole(client):
    labels = [f"{word} {'in every possible way ' * 3}".strip() for word in ("pleased", "upset")]
    content = f"text,label\nfine day,{labels[0]}\nbad day,{labels[1]}\n"
    answer = upload(client, content, "text_column=text")
    assert list(answer.json()["label_counts"]) == labels


def test_a_list_is_a_repeated_field_a_json_array_or_separated_by_commas(client):
    files = {"file": ("a.csv", 'text,label\nfine day,"fine, but slow"\nbad day,bad\n')}
    scale = ["bad", "fine, but slow"]
    for labels in (scale, json.dumps(scale)):
        assert (
            client.post("/datasets", files=files, data={"labels": labels}).json()["labels"] == scale
        )
    twice = client.post("/datasets", files=files, data={"sheet": ["a", "b"]}).json()
    assert (twice["field"], "twice" in twice["detail"]) == ("sheet", True)


def test_a_preview_stores_nothing(client):
    before = client.get("/datasets").json()["total"]
    answer = upload(client, table(";") + table(";", ""), "dry_run=true")
    preview = answer.json()
    assert (answer.status_code, preview["columns"]) == (200, ["text", "label"])
    assert [(row["text"], row["label"]) for row in preview["rows"]] == ROWS * 2
    assert preview["audit"]["duplicate_rows"] == 3
    assert client.get("/datasets").json()["total"] == before


def test_a_misspelt_label_to_drop_or_rename_is_pointed_out(client):
    fields = 'drop_labels=nuetral,2 label_map={"postive":"1","0":"-1"}'
    warnings = upload(client, table(";") + "Mixed day;2\n", fields).json()["audit"]["warnings"]
    assert any("no row has: 'nuetral', 'postive'." in warning for warning in warnings)


@pytest.mark.parametrize(
    ("ending", "texts", "lines"),
    [
        ("Average,4", [], [5]),
        ("Average rating:,4.33", [], [5]),
        ("Grand Total,13\nPromedio,4.3\nCount,3\nStd. dev.,0.58", [], [5, 6, 7, 8]),
        ("Average,3", ["Average"], []),
        ("Mean,1\nTotal,14", ["Mean"], [6]),
        ("Average at best,4", ["Average at best"], []),
        ("Average,4\nTotal junk,1", ["Average", "Total junk"], []),
    ],
)
def test_closing_summaries_are_skipped_and_reviews_like_them_kept(client, ending, texts, lines):
    rows = "text,label\na fine day,4\na good day,4\nthe best day,5\n"
    answer = upload(client, rows + ending, "labels=1,2,3,4,5")
    assert [row["text"] for row in rows_of(client, answer)[3:]] == texts
    skipped = {entry["reason"]: entry["lines"] for entry in answer.json()["skipped"]["reasons"]}
    assert skipped == ({"summary row": lines} if lines else {})


@pytest.mark.parametrize(
    ("ending", "fields", "rows"),
    [
        ("Total,20,60", "", 20),
        ("Count,20,20", "", 20),
        (",Total (n=20),60", "", 20),
        (",Average of all,3.04", "", 20),
        (",Average,3", 'label_map={"2":"1","3":"neutral"}', 20),
        (",Average,3", "drop_labels=1,2 labels=4,5", 10),
        ("x,Total waste,1", "", 21),
        ("x,Average at best,3", "", 21),
        ("x,10,3", "", 21),
    ],
)
def test_a_summary_is_known_by_the_labels_as_the_file_has_them(client, ending, fields, rows):
    body = "".join(f"r{n},ride number {n},{(1, 2, 4, 5)[n % 4]}\n" for n in range(20))
    assert upload(client, f"id,text,label\n{body}{ending}", fields).json()["row_count"] == rows


@pytest.mark.parametrize(
    ("wanted", "matched"),
    [("1.10", ["1.10"]), ("007", ["007"]), ("7", ["7", "7.0"]), ("beta", ["Beta"])],
)
def test_where_keeps_only_the_value_asked_for(client, wanted, matched):
    versions = ["1.1", "1.10", "007", "7", "7.0", "Beta"]
    body = "".join(f"on {x},{label},{x}\n" for label in "01" for x in versions)
    answer = upload(client, f"text,label,version\n{body}", f"where=version={wanted}")
    assert [row["text"] for row in rows_of(client, answer)] == [f"on {x}" for x in matched] * 2


def test_a_typo_in_where_is_shown_the_nearest_value_of_the_whole_file(client):
    others = "".join(f"a fine day,1,line {n % 50}\n" for n in range(1500))
    problem = upload(client, f"text,label,firm\n{others}bad,0,Delta\n", "where=firm=delat").json()
    assert problem["candidates"] == ["Delta", *(f"line {n}" for n in range(19))]
    assert "has: Delta, line 0" in problem["detail"]
