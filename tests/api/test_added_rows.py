"""A dataset's second file."""

import pytest

from tests.support.calls import ok, refused
from tests.support.changes import add, counts, send, stored, take_back
from tests.support.labelling import SCALE, as_csv, rows, truth

LABELS = ",".join(SCALE)


def ride(n):
    return f"Ride {n} took far longer than I had hoped"


def month(numbers, **columns):
    """A file's lines. Each further column is a function of the row's number."""
    columns = {"text": ride, **columns}
    return [list(columns), *([cell(n) for cell in columns.values()] for n in numbers)]


def everything(client, path):
    return rows(client, path, rows="all")


@pytest.mark.parametrize("header", ["sentiment", "SENTIMENT "])
def test_a_column_that_was_passed_over_never_becomes_the_labels(client, header):
    path = stored(client, month(range(20), sentiment=truth), label_column="none", labels=LABELS)
    change = add(client, path, month(range(20, 40), **{header: truth}))
    assert counts(change, "added_rows", "new_labels", "new_columns") == (20, 0, [])
    assert [x["fields"] for x in everything(client, path)] == [
        {"sentiment": truth(n)} for n in range(40)
    ]
    own = month(range(40, 50), **{header: truth}, label=lambda n: "negative")
    assert counts(add(client, path, own), "new_labels", "new_columns") == (10, ["label"])
    assert ok(client.get(path))["label_counts"] == {"negative": 10, "neutral": 0, "positive": 0}


def test_a_new_column_is_not_the_labels_where_the_dataset_had_some(client):
    path = stored(client, month(range(9), label=truth))
    change = add(client, path, month(range(9, 18), sentiment=truth))
    assert counts(change, "new_labels", "new_columns", "missing_columns") == (
        0,
        ["sentiment"],
        ["label"],
    )
    named = add(client, path, month(range(18, 27), sentiment=truth), label_column="sentiment")
    assert named["new_labels"] == 9


def test_the_first_files_choice_of_rows_and_columns_holds(client):
    def airline(n):
        return "United" if n % 4 else "Delta"

    def email(n):
        return f"p{n}@example.org"

    first = month(range(40), label=truth, airline=airline, email=email, seat=str)
    path = stored(client, first, where="airline=Delta", keep_columns="airline,seat", limit=9)
    june = month(range(40, 120), Label=truth, Airline=airline, EMAIL=email, gate=str)
    change = add(client, path, june)
    assert counts(change, "added_rows", "left_out_rows", "new_labels") == (20, 60, 20)
    assert counts(change, "new_columns", "missing_columns", "dropped_columns") == (
        ["gate"],
        ["seat"],
        ["EMAIL"],
    )
    assert ok(client.get(path))["columns"] == ["airline", "seat", "gate"]
    assert {x["fields"]["airline"] for x in everything(client, path)} == {"Delta"}

    others = month([201, 202], airline=airline, email=email)
    assert refused(send(client, f"{path}/rows", others))["field"] == "where"
    assert refused(send(client, f"{path}/rows", month([200])))["field"] == "where"
    assert add(client, path, others, where="none", keep_columns="email")["added_rows"] == 2
    assert everything(client, path)[-1]["fields"]["email"] == email(202)

    sent = [{"text": ride(n), "fields": {"AIRLINE": airline(n)}} for n in range(300, 308)]
    change = ok(client.post(f"{path}/rows", json={"rows": sent}))["change"]
    assert counts(change, "added_rows", "left_out_rows", "new_columns") == (2, 6, [])


@pytest.mark.parametrize("header", ["id", "Ticket number", "Nº", "Case No.", "Ticket ID"])
def test_an_overlap_is_known_by_its_ids_even_if_a_line_repeats(client, header):
    ids = {header: lambda n: 1000 + n}
    path = stored(client, month([*range(30), 29], label=truth, **ids))
    june = month([*range(20, 50), 21], label=truth, **ids)
    june[1][0] = "Edited since"
    june[3][0] = ride(22).upper().replace(" ", "\r\n")
    change = add(client, path, june)
    assert counts(change, "added_rows", "known_rows", "edited_rows") == (20, 11, 1)
    assert [x["text"] for x in everything(client, path)] == [
        ride(n) for n in [*range(30), *range(29, 50)]
    ]
    assert refused(send(client, f"{path}/rows", june), 409)["code"] == "no_new_rows"


def test_a_later_files_id_is_the_column_with_the_same_name_or_the_one_named(client):
    path = stored(client, month(range(10), label=truth, tweet_id=str))
    june = month(range(8, 12), id=lambda n: 5, Tweet_ID=lambda n: f"{n}.0")
    assert counts(add(client, path, june), "added_rows", "new_columns") == (2, ["id"])
    july = month(range(11, 14), ref=str)
    assert add(client, path, july, id_column="ref")["added_rows"] == 2


def test_one_of_the_other_columns_can_be_named_as_the_id(client):
    path = stored(client, month(range(10), label=truth, ref=lambda n: f"R{n}", likes=str))
    june = month(range(5, 12), ref=lambda n: f"R{n}", likes=lambda n: n + 1)
    assert counts(add(client, path, june, id_column="ref"), "added_rows", "known_rows") == (2, 5)
    assert everything(client, path)[-1]["fields"]["ref"] == "R11"


def test_a_known_id_with_another_target_is_a_new_row(client):
    first = month(range(6), label=truth, id=str, firm=lambda n: "Acme")
    path = stored(client, first, target_column="firm")
    june = month(range(4), label=truth, id=str, firm=lambda n: "acme" if n < 3 else "Bolt")
    assert counts(add(client, path, june), "added_rows", "known_rows") == (1, 3)


def test_numbering_that_starts_again_is_asked_about(client):
    path = stored(client, month(range(10), label=truth, id=str))
    june = month(range(100, 112), label=truth, id=lambda n: n - 100)
    assert refused(send(client, f"{path}/rows", june))["field"] == "known_rows"
    assert counts(add(client, path, june, known_rows="add"), "added_rows", "known_rows") == (12, 0)
    for fields in ({}, {"known_rows": "add"}, {"known_rows": "skip"}):
        refused(send(client, f"{path}/rows", june, **fields), 409)


def test_a_known_id_with_another_rows_text_is_refused_at_its_line(client):
    path = stored(client, month(range(10), label=truth, id=str))
    june = month(range(5, 15), id=str)
    june[2][0] = ride(0)
    assert refused(send(client, f"{path}/rows", june))["line"] == 3


def test_without_ids_an_overlap_is_asked_about(client):
    def day(n):
        return f"2024-05-{n % 28 + 1:02}"

    path = stored(client, month(range(100), label=truth, day=day))
    june = month(range(95, 195), label=truth, day=day)
    june.append([ride(0), "negative", "2024-06-30"])
    content = as_csv(june).replace("took far", "took\tfar")
    problem = refused(send(client, f"{path}/rows", content))
    assert (problem["field"], problem["known_rows"]) == ("known_rows", 5)
    change = add(client, path, content, known_rows="skip")
    assert counts(change, "added_rows", "known_rows", "changed_labels") == (96, 5, 0)
    refused(send(client, f"{path}/rows", content))
    refused(send(client, f"{path}/rows", content, known_rows="skip"), 409)


@pytest.mark.parametrize(("repeats", "is_asked"), [(4, False), (10, False), (11, True)])
def test_a_few_repeated_texts_are_added_and_counted(client, repeats, is_asked):
    path = stored(client, month(range(50), label=truth))
    june = month([*range(repeats), *range(100, 200 - repeats)], label=truth)
    if is_asked:
        assert refused(send(client, f"{path}/rows", june))["field"] == "known_rows"
    else:
        change = add(client, path, june)
        assert counts(change, "added_rows", "known_rows", "repeated_rows") == (100, *[repeats] * 2)


def test_a_tiny_file_without_ids_is_not_added_twice(client):
    path = stored(client, month(range(3), label=truth))
    refused(send(client, f"{path}/rows", month(range(3), label=truth)))
    add(client, path, month([7]))
    refused(send(client, f"{path}/rows", month([7])))


def test_copies_of_a_text_keep_their_own_labels_in_any_order(client):
    great = [["Great!", label] for label in SCALE * 2]
    path = stored(client, [["text", "label"], *great])
    again = [["text", "label"], *great[::-1]]
    refused(send(client, f"{path}/rows", again, known_rows="skip"), 409)
    change = add(client, path, [*again, great[0]], known_rows="skip")
    assert counts(change, "added_rows", "known_rows", "changed_labels") == (1, 6, 0)


@pytest.mark.parametrize(
    "content",
    [
        "id,label\n1,negative\n2,positive\n",
        "index,label,who\n" + "1,negative,ann\n2,positive,ann\n" * 3,
        "negative\npositive\nneutral\n",
        "verdict\nnegative\npositive\nneutral\n",
    ],
)
def test_a_file_of_labels_is_not_stored_as_texts(client, content):
    path = stored(client, month(range(9), label=truth, id=str))
    assert "sheet of labels" in refused(send(client, f"{path}/rows", content))["detail"]


def test_labels_on_known_rows_are_saved_as_the_files(client):
    path = stored(client, month(range(10), id=str, label=lambda n: truth(n) if n < 4 else ""))
    june = month(range(2, 12), id=str, label=lambda n: truth(n + (n == 2)))
    change = add(client, path, june)
    assert counts(change, "added_rows", "new_labels", "changed_labels") == (2, 8, 1)
    assert change["changed_by_labeller"] == {"file": 1}
    assert [x["labels"] for x in everything(client, path)] == [
        {"file": truth(n + (n == 2))} for n in range(12)
    ]
    only_labels = add(client, path, month([2], id=str, label=truth))
    assert counts(only_labels, "added_rows", "changed_labels") == (0, 1)


def test_an_unknown_label_is_renamed_or_left_out_on_top_of_the_first_files_rules(client):
    def stars(n):
        return [1, 5, "spam"][n % 3]

    rules = {"label_map": '{"1": "bad", "5": "good"}', "drop_labels": "spam", "labels": "bad,good"}
    path = stored(client, month(range(9), stars=stars), **rules)
    june = [*month(range(9, 15), stars=stars), [ride(15), "2"], [ride(16), "so-so"]]
    problem = refused(send(client, f"{path}/rows", june))
    assert problem["field"] == "label_map" and "`labels`" not in problem["detail"]
    add(client, path, june, label_map='{"2": "bad"}', drop_labels="so-so")
    assert [x["label"] for x in rows(client, path, offset=6)] == ["bad", "good"] * 2 + ["bad"]


def test_files_without_a_header_or_with_an_unusual_one_are_read_alike(client):
    path = stored(client, month(range(9), label=truth, town=lambda n: "Ely")[1:], label_column=2)
    change = add(client, path, month(range(9, 12), label=truth, town=lambda n: "Rye")[1:])
    assert counts(change, "new_labels", "new_columns", "missing_columns") == (3, [], [])
    path = stored(client, [["Q7", "label"], *month(range(9), label=truth)[1:]])
    add(client, path, [["q7"], [ride(20)], [ride(21)]])
    assert [x["text"] for x in everything(client, path)[9:]] == [ride(20), ride(21)]


def test_rows_without_targets_join_rows_with_them_only_when_told_to(client):
    columns = {"id": str, "label": truth}
    path = stored(client, month(range(9), **columns, firm=lambda n: "Acme"), target_column="firm")
    relabelled = month(range(3), id=str, label=lambda n: "neutral")
    assert add(client, path, relabelled)["added_rows"] == 0
    later = month(range(9, 12), id=str)
    assert refused(send(client, f"{path}/rows", later))["code"] == "added_rows_lack_targets"
    add(client, path, later, each_target="ride")
    add(client, path, month(range(12, 14), **columns), each_target="none")
    assert [x["target"] or "" for x in everything(client, path)[9:]] == ["ride"] * 3 + [""] * 2


def test_each_target_holds_for_a_later_file(client):
    def text(n):
        return f"On trip {n} the bags were late, but the crew was kind"

    lines = [["id", "text"], *([n, text(n)] for n in range(6))]
    path = stored(client, lines[:5], each_target="bags,crew", labels=LABELS)
    assert counts(add(client, path, lines), "added_rows", "known_rows") == (4, 8)
    assert [x["target"] for x in everything(client, path)] == ["bags", "crew"] * 6


def test_a_column_with_a_role_that_was_kept_too_stays_kept(client):
    columns = {"label": truth, "id": str, "firm": lambda n: "Acme"}
    path = stored(client, month(range(9), **columns), target_column="firm", keep_columns="firm,id")
    assert add(client, path, month(range(8, 10), **columns))["added_rows"] == 1
    last = everything(client, path)[-1]
    assert (last["target"], last["fields"]) == ("Acme", {"id": "9", "firm": "Acme"})


def test_ids_that_a_spreadsheet_rounded_name_no_row(client):
    rounded = {"id": lambda n: "5.70306E+17", "label": truth}
    path = stored(client, month(range(20), **rounded))
    june = month(range(25), **rounded)
    assert refused(send(client, f"{path}/rows", june))["code"] == "rows_look_known"
    assert counts(add(client, path, june, known_rows="skip"), "added_rows", "known_rows") == (5, 20)


@pytest.mark.parametrize("resaved", ["{day}/05/2024 09:30", "2024-05-{day}", "May {day}, 2024"])
def test_an_overlap_is_seen_when_its_dates_are_written_in_another_way(client, resaved):
    def dated(numbers, form, first_day=10):
        return month(numbers, label=truth, sent=lambda n: form.format(day=first_day + n % 10))

    path = stored(client, dated(range(20), "2024-05-{day}T09:30:41Z"))
    overlapping = dated(range(10, 30), resaved)
    assert refused(send(client, f"{path}/rows", overlapping))["known_rows"] == 10
    other_days = send(client, f"{path}/rows", dated(range(10, 30), resaved, 20), dry_run=True)
    assert counts(ok(other_days)["change"], "added_rows", "known_rows") == (20, 0)
    assert add(client, path, overlapping, known_rows="skip")["added_rows"] == 10


def test_a_file_with_no_header_stores_no_column_that_may_have_been_dropped(client):
    columns = {"label": truth, "email": "p{}@example.org".format}
    path = stored(client, month(range(20), **columns), keep_columns="[]")
    change = add(client, path, month(range(20, 40), **columns)[1:])
    assert counts(change, "added_rows", "new_columns", "dropped_columns") == (20, [], ["3"])
    assert not any(x["fields"] for x in everything(client, path))


@pytest.mark.parametrize("header", ["tweet", "ref"])
@pytest.mark.parametrize("code", ["5703061336777{}", "AB-10{}"])
def test_ids_beside_labels_are_not_stored_as_texts(client, header, code):
    path = stored(client, month(range(20), label=truth))
    labels = [[header, "label"], *([code.format(n), truth(n)] for n in range(20))]
    assert "sheet of labels" in refused(send(client, f"{path}/rows", labels))["detail"]


@pytest.mark.parametrize(("sent_early", "choice"), [(30, {}), (10, {"known_rows": "skip"})])
def test_where_numbering_starts_again_an_id_with_another_text_is_new(client, sent_early, choice):
    def numbered(start, count):
        return month(range(start, start + count), id=lambda n: n - start, label=truth)

    path = stored(client, numbered(0, 40))
    early = add(client, path, numbered(100, sent_early), known_rows="add")
    whole = add(client, path, numbered(100, 40), **choice)
    assert counts(whole, "added_rows", "changed_labels") == (40 - sent_early, 0)
    assert [(x["text"], x["label"]) for x in everything(client, path)] == [
        (ride(n), truth(n)) for n in [*range(40), *range(100, 140)]
    ]
    for change in (whole, early):
        take_back(client, path, change)
    edited = numbered(0, 40)
    edited[1][0] = "Reworded since"
    assert counts(
        add(client, path, edited + numbered(0, 41)[-1:]), "added_rows", "edited_rows"
    ) == (1, 1)


@pytest.mark.parametrize("june_count", [8, 20, 24])
def test_a_cumulative_export_whose_numbering_starts_again_adds_its_new_month(client, june_count):
    def numbered(numbers, label):
        return month(numbers, id=lambda n: n % 100, label=lambda n: label)

    may = numbered(range(20), "")
    path = stored(client, may, labels=LABELS)
    both = may + numbered(range(100, 100 + june_count), "negative")[1:]
    change = add(client, path, both)
    assert counts(change, "added_rows", "known_rows", "edited_rows") == (june_count, 20, 0)
    labels = [row["label"] for row in everything(client, path)]
    assert labels == [None] * 20 + ["negative"] * june_count
    assert refused(send(client, f"{path}/rows", both), 409)["code"] == "no_new_rows"


@pytest.mark.parametrize("kept", [8, 20])
def test_a_rolling_export_whose_numbering_starts_again_adds_each_new_month(client, kept):
    def numbered(*numbers):
        return month([n for some in numbers for n in some], id=lambda n: n % 100)

    path = stored(client, numbered(range(20)), labels=LABELS)
    for start in (100, 200):
        lines = numbered(range(start - 80 - kept, start - 80), range(start, start + 20))
        assert counts(add(client, path, lines), "added_rows", "known_rows") == (20, kept)


@pytest.mark.parametrize("name", ["BUS", "coach"])
def test_a_name_that_a_later_file_respells_or_renames_gives_one_row(client, name):
    def trips(numbers):
        return month(numbers, text=lambda n: f"The bus, on trip {n}", id=str)

    path = stored(client, trips(range(3)), labels=LABELS, each_target="bus")
    add(client, path, trips(range(3, 6)), each_target=f"{name}: bus, coach")
    assert add(client, path, trips(range(6, 9)))["added_rows"] == 3
    assert len(ok(client.get(path))["each_target"]) == (1 if name == "BUS" else 2)


def test_a_name_that_a_later_file_adds_to_the_word_list_carries_over(client):
    def trips(numbers):
        return month(numbers, text=lambda n: f"The bus or the tram, on trip {n}", id=str)

    path = stored(client, trips(range(3)), labels=LABELS, each_target="bus")
    june = add(client, path, trips(range(3, 6)), each_target="bus, tram")
    assert add(client, path, trips(range(6, 9)))["added_rows"] == june["added_rows"] == 6
