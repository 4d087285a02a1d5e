"""What a person does on the pages, for the browser tests."""

import csv
import io

from playwright.sync_api import expect

from tests.support.calls import ok

PHONE = {"width": 360, "height": 740}


def table(*rows):
    written = io.StringIO()
    csv.writer(written).writerows(rows)
    return written.getvalue().encode()


def choose(page, data, name="mine.csv", field="#upload-file"):
    page.locator(field).set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})


def drop(page, *paths, field="#upload-file"):
    """A real drop of files on the disk. Unlike `choose`, it leaves the events to the browser."""
    page.locator(field).scroll_into_view_if_needed()
    box, browser = page.locator(field).bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        at = {"x": box["x"] + 20, "y": box["y"] + 10}
        browser.send("Input.dispatchDragEvent", {"type": step, "data": data, **at})


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def unfold(page, summary):
    page.locator("summary", has_text=summary).click()


def settle(page):
    """Waits until the server has answered the last change."""
    expect(page.locator("[aria-busy]")).to_have_count(0)


def stored(page, client, collection):
    """What the page is about, from the API."""
    page.wait_for_url(f"**/ui/{collection}/*")
    return ok(client.get(f"/{collection}/{page.url.rpartition('/')[2]}"))


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
