"""The report in a real browser: from the server, and as a saved file with scripts off."""

import pytest

from tests.support.reports import marked_up_experiment

_WIDEST = """() => Math.max(
    document.documentElement.scrollWidth,
    ...[...document.querySelectorAll("svg text")].map((x) => x.getBoundingClientRect().right),
)"""

_TALLEST_UNBROKEN = """() => Math.max(...[...document.querySelectorAll("main *")]
    .filter((x) => getComputedStyle(x).breakInside === "avoid")
    .map((x) => x.getBoundingClientRect().height))"""


@pytest.fixture
def route(client):
    return f"/experiments/{marked_up_experiment(client)}"


def saved_table(page):
    with page.expect_download() as download:
        page.locator("#table-kappas").get_by_role("link", name="CSV").click()
    assert download.value.suggested_filename == "kappas.csv"
    return download.value.path().read_bytes()


def test_it_fits_a_phone_and_works_under_the_servers_policy(page, client, route):
    page.goto(f"{route}/report")
    for width in (1280, 700, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(_WIDEST) <= width
    assert saved_table(page) == client.get(f"{route}/tables/kappas").content


def test_the_saved_file_needs_no_network_and_no_script(open_page, service, route, tmp_path):
    file = tmp_path / "report.html"
    file.write_bytes(service.client.get(f"{route}/report").content)
    page = open_page(service, offline=True, java_script_enabled=False)
    page.goto(file.as_uri())
    assert page.locator(".ranking .track circle").is_visible()
    assert saved_table(page) == service.client.get(f"{route}/tables/kappas").content


def test_print_keeps_nothing_whole_that_could_leave_a_page_half_empty(page, route):
    page.goto(f"{route}/report")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 673, "height": 1002})  # A4 within its margins.
    page.evaluate("document.querySelectorAll('details').forEach((x) => x.open = true)")
    assert 0 < page.evaluate(_TALLEST_UNBROKEN) < 1002 / 2
