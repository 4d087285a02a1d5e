"""Adding rows, returning a sheet and taking either back, on the pages."""

from playwright.sync_api import expect

from tests.support.browsing import PHONE, choose, fits, press, settle, table, unfold
from tests.support.calls import ok
from tests.support.changes import download, stored
from tests.support.labelling import draw, give, new_dataset, rows, truth


def flights(numbers, airline="airline", label=truth):
    lines = [
        (
            f"Flight {n} left long after its time",
            label(n),
            ["Delta", "United"][n % 2],
            f"p{n}@x.org",
        )
        for n in numbers
    ]
    return table(("text", "label", airline, "email"), *lines)


def fact(page, name):
    return page.locator(f"dt:text-is('{name}') + dd").first


def test_a_second_file_is_shown_corrected_added_and_taken_back(open_page, service, client):
    path = stored(client, flights(range(40)), where="airline=Delta", keep_columns="airline")
    page = open_page(service, viewport=PHONE)
    page.goto(f"/ui{path}/changes")
    page.get_by_role("link", name="Add rows from another file").click()
    choose(page, flights(range(20, 80), "Airline", lambda n: "mixed" if n == 78 else truth(n)))
    expect(page.locator("#upload-refusal")).to_contain_text("Choose what it counts as")
    page.get_by_label("What mixed counts as").select_option("neutral")
    expect(page.locator("#upload-refusal")).to_contain_text("10 of the file's 30 rows")
    page.get_by_label("They are here already").check()
    expect(fact(page, "New rows")).to_have_text("20")
    expect(fact(page, "Left out")).to_contain_text("30 rows")
    expect(fact(page, "Columns not kept")).to_have_text("email")
    assert fits(page) and ok(client.get(path))["version"] == 1

    unfold(page, "Keep only some rows")
    page.get_by_label("Keep only rows where").select_option("none")
    expect(fact(page, "New rows")).to_have_text("50")
    press(page, "Add the rows")
    expect(page.locator("#done")).to_contain_text("50 rows added")
    assert ok(client.get(path))["columns"] == ["airline"] and fits(page)
    assert rows(client, path)[-2]["label"] == "neutral"

    give(client, path, "a", {25: "neutral"})
    page.get_by_role("link", name="Take back mine.csv").click()
    expect(page.locator("#consequences")).to_contain_text("50 rows, and with them 1 label")
    press(page, "Take it back")
    expect(page.locator("#dataset-size")).to_contain_text("20 rows")


def test_a_renamed_column_is_joined_to_the_datasets(page, client):
    path = stored(client, flights(range(4)), where="airline=Delta", keep_columns="airline")
    page.goto(f"/ui{path}/add-rows")
    june = [(f"Flight {n} was on time for once", "positive", "Delta", "p@x.org") for n in range(3)]
    choose(page, table(("text", "label", "Carrier", "Guest e-mail"), *june))
    expect(page.locator("#upload-refusal")).to_contain_text("airline")
    expect(page.get_by_label("Guest e-mail is")).to_have_value("email")
    page.get_by_label("Carrier is").select_option("airline")
    expect(fact(page, "Renamed columns")).to_have_text("Carrier is airline, Guest e-mail is email")
    press(page, "Add the rows")
    expect(page.locator("#done")).to_contain_text("3 rows added")
    assert [row["fields"] for row in rows(client, path)] == [{"airline": "Delta"}] * 5


def test_an_added_files_dates_are_shown_and_their_order_can_be_corrected(page, client):
    def stays(*dates):
        return table(("text", "label", "sent"), *((f"A stay on {x}", *x.split()) for x in dates))

    path = stored(client, stays("bad 03/05/2024", "good 14/05/2024"))
    page.goto(f"/ui{path}/add-rows")
    choose(page, stays("bad 06/01/2024", "good 06/09/2024"))
    expect(fact(page, "Dates")).to_contain_text("6 Jan 2024 to 6 Sep 2024")
    page.locator("[name=date_order]").select_option("mdy")
    expect(fact(page, "Dates")).to_contain_text("1 Jun 2024 to 9 Jun 2024")
    press(page, "Add the rows")
    expect(page.locator("#done")).to_contain_text("2 rows added")
    assert rows(client, path)[-1]["fields"] == {"sent": "2024-06-09"}


def test_a_sheet_lists_its_errors_asks_about_blanks_and_says_whose_labels_it_replaces(page, client):
    path = new_dataset(client, 40)
    batch = draw(client, path, size=12)
    header, *lines = download(client, batch)

    def sheet(*labels):
        return table(header, *([*x[:-1], label] for x, label in zip(lines, labels, strict=False)))

    def name(labeller):
        page.get_by_label("Who gave these labels").fill(labeller)
        page.keyboard.press("Enter")
        settle(page)

    page.goto(f"/ui{path}/sheet")
    choose(page, sheet("neutral", "nuetral", "", "", "?!", "neutral"))
    name("ann")
    expect(page.locator("#errors li")).to_contain_text(["Row 3:", "Row 6:"])
    page.get_by_label("What nuetral counts as").select_option("neutral")
    page.get_by_label("Ignore ?!").check()
    page.get_by_label("They were not reached").check()
    expect(fact(page, "Still waiting")).to_have_text("3 blanks")
    press(page, "Save these labels")
    expect(page.locator("#done")).to_contain_text("Saved 3 labels")

    page.get_by_role("link", name="Send a sheet of labels").click()
    choose(page, sheet("negative", "neutral", "positive"))
    expect(page.get_by_label("Who gave these labels")).to_have_value("")
    name("ann")
    expect(page.locator("#replaces")).to_contain_text("1 label of ann")
    name("bo")
    expect(page.locator("#replaces")).to_have_count(0)

    give(client, path, "bo", {int(lines[0][0]): "positive"})  # After the preview was made.
    press(page, "Save these labels")
    expect(page.locator("#changed")).to_be_visible()
    press(page, "Save, and replace 1 label")
    expect(page.locator("#changes > li")).to_have_count(2)
    assert ok(client.get(f"{path}/agreement"))["row_count"] == 2


def test_a_few_blanks_are_skips_without_a_question(page, client):
    path = new_dataset(client, 80)
    header, *lines = download(client, draw(client, path, size=60))
    filled = [[*x[:-1], "" if n in (5, 30) else "neutral"] for n, x in enumerate(lines)]
    page.goto(f"/ui{path}/sheet")
    choose(page, table(header, *filled))
    page.get_by_label("Who gave these labels").fill("ann")
    page.keyboard.press("Enter")
    expect(fact(page, "Skipped")).to_have_text("2 blanks")
    expect(page.locator("#blanks")).to_have_count(0)
    press(page, "Save these labels")
    page.get_by_role("link", name="measure the shares").click()
    expect(page.locator("#shares")).to_be_visible()
