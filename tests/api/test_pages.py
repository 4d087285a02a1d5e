"""The web page over plain HTTP. tests/browser covers what needs its script."""

import re
from html import unescape
from uuid import uuid4

import httpx
import pytest
from markupsafe import escape

from sentikappa_service.examples import EXAMPLE, example_rows
from tests.support import awkward, calls
from tests.support.calls import finish, ok
from tests.support.stand_ins import WatsonStandIn, label_of

KEY = "open sesame"


def html(response, status=200):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "text/html; charset=utf-8"
    return response.text


def words(page):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", page)).split())


def went_to(response):
    assert response.status_code == 303, words(response.text)
    return response.headers["location"]


def new_id(response):
    return went_to(response).rpartition("/")[2]


def ticked(page):
    return re.findall(r'name="systems" value="([^"]+)"\s+checked', page)


def label_list(labels):
    """What the upload form sends once its labels stand in this order."""
    return {"label": labels, "renamed": [""] * len(labels), "order_chosen": "true"}


def agreement(page):
    """What the button under a bill sends."""
    return dict(re.findall(r'name="(\w+)" value="([^"]+)">Agree and start', page))


@pytest.fixture(scope="module")
def dataset(client):
    return calls.upload(client)


@pytest.fixture(scope="module")
def watson():
    with WatsonStandIn() as running:
        yield running


@pytest.fixture(scope="module")
def keyed(watson, start_module_service):
    """A server with a key, Watson, a small size limit, and a database of its own."""
    return start_module_service(
        **watson.environment, SENTIKAPPA_API_KEY=KEY, SENTIKAPPA_MAX_REQUEST_BYTES=100_000
    )


@pytest.fixture
def visitor(keyed):
    """Sends the key as a browser does, and leaves the database empty."""
    with httpx.Client(base_url=keyed.url, auth=("anyone", KEY), timeout=None) as visitor:
        yield visitor
        for dataset in ok(visitor.get("/datasets"))["items"]:
            visitor.delete(f"/datasets/{dataset['id']}")


def test_pages_stay_out_of_the_api_document(client):
    paths = ok(client.get("/openapi.json"))["paths"]
    assert not [path for path in paths if path == "/" or path.startswith("/ui")]


def test_a_preview_stores_nothing(visitor):
    files = {"file": ("mine.csv", EXAMPLE.read_bytes())}
    page = html(visitor.post("/ui/datasets", files=files, data={"dry_run": "true"}))
    assert "220 rows · English (detected)" in words(page)
    assert ok(visitor.get("/datasets"))["total"] == 0


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("text_column", "absent"),
        ("label_column", "absent"),
        ("target_column", "absent"),
        ("id_column", "absent"),
        ("language", "English"),
        ("where", "absent"),
        ("limit", "few"),
        ("encoding", "absent"),
        ("header_row", "-1"),
        ("name", "x" * 201),
    ],
)
def test_an_uploads_refusal_is_beside_its_field(client, field, value):
    files = {"file": ("mine.csv", EXAMPLE.read_bytes())}
    page = html(
        client.post("/ui/datasets", files=files, data={"where_column": "label", field: value}), 422
    )
    beside = re.search(f'id="upload-{field}-field".*?</div>', page, re.DOTALL)[0]
    assert 'aria-invalid="true"' in beside
    assert not re.search(r"pattern|[Ss]end |`|\$", words(beside))
    assert beside.count('class="refusal"') == page.count('class="refusal"') == 1
    assert "<details" not in page.partition(beside)[0].rpartition(" open>")[2]


@pytest.mark.parametrize("sent", [{}, {"data": {"file": "x"}}, {"files": {"labels": ("a", b"b")}}])
def test_an_upload_without_a_file_is_refused(client, sent):
    assert html(client.post("/ui/datasets", **sent), 422).count('class="refusal"') == 1


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        (
            {"offered": ["random_forest", "linear", "hybrid", "vader", "textblob", "zero_shot"]},
            "Tick at least one system.",
        ),
        ({"systems": "vader", "test_size": "2"}, "“Share of rows to test on”"),
        ({"systems": "vader", "repeats": "few"}, "“Splits” must be a whole number."),
        ({"systems": "vader", "repeats": "999999"}, "“Splits” can be at most"),
        ({"systems": "vader", "analyses": "absent"}, "There is no study 'absent'"),
        ({"systems": "vader", "test_column": "absent"}, "Choose the value"),
    ],
)
def test_a_refused_experiment_keeps_its_form(client, dataset, fields, said):
    sent = client.post(f"/ui/datasets/{dataset['id']}/experiments", data=fields | {"seed": "7"})
    page = html(sent, 422)
    assert said in words(page)
    assert ticked(page) == (["vader"] if fields.get("systems") == "vader" else [])
    assert re.search(r'name="seed"[^>]*value="7"', page)


def test_doubtful_labels_come_in_order_and_their_doubt_stays(client):
    labels = [0] * 5 + [2] * 4 + [-1] * 3 + [1] * 2 + ["junk", "spam"]
    rows = "".join(f"this is text {n},{label}\n" for n, label in enumerate(labels))
    files = {"file": ("mine.csv", "text,label\n" + rows)}
    page = html(client.post("/ui/datasets", files=files), 422)
    assert re.findall(r'name="label" value="(.*?)"', page) == ["-1", "0", "1", "2", "junk", "spam"]
    assert "leave out any that" in page

    fields = label_list(["-1", "0", "1", "2", "junk", "spam"]) | {"left_out": ["junk", "spam"]}
    page = html(client.post("/ui/datasets", files=files, data=fields | {"dry_run": "true"}))
    doubt = "'2' may be a code such as 'mixed'"
    assert doubt in words(page)
    assert "“Leave out”" in page

    dataset = {"id": new_id(client.post("/ui/datasets", files=files, data=fields))}
    id = calls.experiment(client, dataset, systems=["vader"])["experiment_id"]
    paths = (
        f"/ui/datasets/{dataset['id']}/about",
        f"/ui/experiments/{id}",
        f"/experiments/{id}/report",
    )
    for shown in (words(client.get(path).text) for path in paths):
        assert doubt in shown
        assert not re.search("drop_labels|label_map|“Leave out”", shown)


def test_a_question_about_columns_shows_their_values(client):
    rows = "".join(f"it was late {n},we are so sorry {'x' * 50},{n % 2}\n" for n in range(5))
    sent = client.post("/ui/datasets", files={"file": ("mine.csv", f"said,answered,label\n{rows}")})
    assert (
        "Choose one. said it was late 0 · it was late 1 · it was late 2 "
        f"answered we are so sorry {'x' * 24}…"
    ) in words(html(sent, 422))


def test_a_model_links_to_its_experiment_only_while_that_exists(client, dataset):
    id = calls.experiment(client, dataset, systems=["vader"])["experiment_id"]
    path = f"/ui/models/{calls.model(client, experiment_id=id, system='vader')['id']}"
    assert id in html(client.get(path))
    client.delete(f"/experiments/{id}")
    page = html(client.get(path))
    assert id not in page and "since deleted, measured" in words(page)


def test_the_form_starts_what_the_api_would(client, dataset):
    fields = {"systems": ["vader"], "repeats": 3, "seed": 5, "strip": ["urls"], "metric": "kappa"}
    id = new_id(client.post(f"/ui/datasets/{dataset['id']}/experiments", data=fields))
    results = calls.metrics(client, id)
    assert calls.numbers(results) == calls.numbers(calls.experiment(client, dataset, **fields))
    shown = words(html(client.get(f"/ui/experiments/{id}")))
    assert (
        "VADER {value:.2f} {low:.2f} to {high:.2f}".format(**results["systems"][0]["kappa"])
        in shown
    )


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/ui/absent", 404),
        ("GET", "/ui/datasets/absent", 404),
        ("GET", "/ui/experiments/%00", 404),
        ("GET", "/ui/static/absent.js", 404),
        ("GET", "/ui/datasets?page=0", 422),
        ("GET", "/ui/comparison?experiments=a&experiments=b", 404),
        ("POST", "/ui/models/absent/try", 404),
        ("POST", "/ui/scorings/absent/retry", 404),
        ("POST", "/", 405),
    ],
)
def test_an_error_is_a_page(client, method, path, status):
    assert "Go to the first page" in html(client.request(method, path), status)


def test_the_guards_answer_with_pages_too(keyed, visitor):
    stranger = httpx.get(keyed.url)
    assert "as the password" in html(stranger, 401)
    assert stranger.headers["www-authenticate"].startswith("Basic")
    assert "larger than 100,000" in html(visitor.post("/ui/datasets", content=b"x" * 100_001), 413)
    html(visitor.post("/ui/examples/compare", headers={"Sec-Fetch-Site": "cross-site"}), 403)
    calls.refused(visitor.get("/datasets/absent"), 404)


def test_the_example_offers_the_default_and_never_ticks_a_paid_system(visitor):
    page = html(visitor.get(went_to(visitor.post("/ui/examples/compare"))))
    assert "model-labelled" in page
    assert 'value="watson"' in page
    assert ticked(page) == ["random_forest", "linear", "hybrid", "vader", "textblob", "zero_shot"]


def test_the_default_ticks_start_the_default_with_its_fallback(visitor):
    home = went_to(visitor.post("/ui/examples/compare"))
    sent = {"systems": ticked(html(visitor.get(home))), "repeats": 1}
    started = ok(
        visitor.get(f"/experiments/{new_id(visitor.post(f'{home}/experiments', data=sent))}")
    )
    assert started["optional_systems"] == ["hybrid", "zero_shot"]


def test_a_missing_report_is_a_page_for_a_browser_only(client):
    browser = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
    assert "nothing here" in html(client.get("/experiments/absent/report", headers=browser), 404)
    calls.refused(client.get("/experiments/absent/report"), 404)


def test_a_column_that_is_not_to_be_kept_stays_out_when_others_change(client):
    rows = "".join(f"it was late {n},we are sorry {n},{n % 2},u{n % 3},x\n" for n in range(6))
    files = {"file": ("mine.csv", f"text,reply,label,author,site\n{rows}")}
    sent = {"other_columns": ["reply", "author", "site"], "keep_columns": ["reply", "site"]}
    id = new_id(client.post("/ui/datasets", files=files, data=sent | {"text_column": "reply"}))
    assert "author" not in ok(client.get(f"/datasets/{id}"))["columns"]


def test_a_stored_model_and_another_dataset_can_be_chosen(client, dataset):
    model = calls.model(client, dataset_id=dataset["id"], system="vader")
    other = calls.upload(client, [(f"{x['text']} Really.", x["label"]) for x in example_rows()])
    home = f"/ui/datasets/{other['id']}"
    page = html(client.get(home))
    assert f'value="model:{model["id"]}"' in page and f'<option value="{dataset["id"]}"' in page
    sent = {"systems": ["linear", f"model:{model['id']}"], "test_dataset_id": dataset["id"]}
    started = ok(
        client.get(f"/experiments/{new_id(client.post(f'{home}/experiments', data=sent))}")
    )
    assert [x["system"] for x in started["systems"]] == sent["systems"]
    assert started["protocol"]["test_dataset_id"] == dataset["id"]


def test_no_page_speaks_in_code(client, dataset):
    files = {"file": ("answers.txt", "positive\n" * 220)}
    home = f"/ui/datasets/{dataset['id']}"
    went_to(client.post(f"{home}/answers", files=files, data={"name": "vendor"}))
    asked = {"systems": ["random_forest", "zero_shot", "uploaded:vendor"], "repeats": 2}
    ids = [calls.experiment(client, dataset, **asked, seed=n)["experiment_id"] for n in (0, 1)]
    side_by_side = httpx.URL("/ui/comparison", params={"experiments": ids})
    for path in (home, f"{home}/about", f"/ui/experiments/{ids[0]}", side_by_side):
        shown = words(re.sub(r"(?s)<style>.*?</style>", "", html(client.get(path))))
        assert not re.findall(r"uploaded:|`|\b[a-z]+_[a-z]+\b|(?:GET|POST) /", shown), path


def test_lists_are_paged(visitor):
    rows = [("good", "positive"), ("bad", "negative")]
    for number in range(21):
        calls.upload(visitor, rows, name=f"corpus {number}.")
    first, second = (html(visitor.get("/ui/datasets", params={"page": n})) for n in (1, 2))
    assert re.findall(r"corpus (\d+)\.", first + second) == [str(n) for n in range(20, -1, -1)]
    assert 'href="?page=2"' in first
    assert "Next" not in second


def test_ticks_travel_between_pages_of_experiments(client, dataset):
    calls.start(client, dataset, systems=["vader"])
    page = html(client.get("/ui/experiments", params={"experiments": "earlier", "page": 1000}))
    assert '<input type="hidden" name="experiments" value="earlier">' in page
    assert "Tick two or more finished" in html(client.get("/ui/comparison"))


def test_nothing_is_spent_before_its_bill_is_agreed(visitor, watson):
    def pay(path, bill, **request):
        before = len(watson.calls)
        page = html(visitor.post(path, headers={"X-In-Place": "1"}, **request))
        assert bill in words(page)
        assert len(watson.calls) == before
        return visitor.post(path, **request | {"data": request.get("data", {}) | agreement(page)})

    watson.reset()
    texts = [f"{('good', 'bad')[n % 2]} #tag {uuid4().hex}" for n in range(30)]
    dataset = calls.upload(visitor, [(text, label_of(text)) for text in texts])
    start, chosen = f"/ui/datasets/{dataset['id']}/experiments", {"systems": "watson"}
    assert agreement(html(visitor.post(start, data=chosen | {"fingerprint": "0" * 32 + "-30"})))
    id = new_id(pay(start, "Watson needs 30 new calls: $0.09", data=chosen))
    assert finish(visitor, id)["status"] == "succeeded"
    assert len(watson.calls) == 30

    went_to(pay(f"/ui/experiments/{id}/studies", "30 new calls", data={"analyses": "ablation"}))
    finish(visitor, ok(visitor.get("/study-jobs"))["items"][0]["id"], "study-jobs")
    assert len(watson.calls) == 60

    model = new_id(visitor.post(f"/ui/experiments/{id}/models", data={"system": "watson"}))
    finish(visitor, model, "models")
    assert "About $0.003 a try" in html(visitor.get(f"/ui/models/{model}"))
    files = {"file": ("new.csv", b"text\nthis one is good\nthis one is bad\n")}
    scoring = new_id(pay(f"/ui/models/{model}/scorings", "2 new calls", files=files))
    assert finish(visitor, scoring, "scorings")["status"] == "succeeded"
    assert len(watson.calls) == 62


def test_markup_is_text_on_every_page(client):
    mark = awkward.MARKUP
    files = {"file": (f"file{mark}.csv", awkward.marked_up_csv())}
    fields = {
        "name": mark,
        "group": mark,
        "target": mark,
    } | label_list(awkward.LABELS)
    pages = [
        html(client.post("/ui/datasets", files=files), 422),
        html(client.post("/ui/datasets", files=files, data={"text_column": f"`{mark}`"}), 422),
        html(client.post("/ui/datasets", files=files, data=fields | {"dry_run": "true"})),
    ]
    home = went_to(client.post("/ui/datasets", files=files, data=fields))
    dataset, tool = {"id": home.rpartition("/")[2]}, {"name": mark.replace("</i>", "")}
    went_to(client.post(f"{home}/answers", files=files, data=tool))
    systems = [{"name": "linear", "as": mark}, f"uploaded:{tool['name']}"]
    ids = [calls.start(client, dataset, systems=systems, repeats=2) for _ in range(2)]
    pages.append(html(client.get(f"/ui/experiments/{ids[1]}")))
    assert [finish(client, id)["status"] for id in ids] == ["succeeded"] * 2
    model = new_id(client.post(f"/ui/experiments/{ids[0]}/models", data={"system": mark}))
    finish(client, model, "models")
    pages.append(html(client.post(f"/ui/models/{model}/try", data={"texts": mark})))
    scoring = went_to(client.post(f"/ui/models/{model}/scorings", files=files))
    finish(client, scoring.rpartition("/")[2], "scorings")
    things = [home, f"/ui/experiments/{ids[0]}", f"/ui/models/{model}", scoring]
    paths = [
        *things,
        *(f"{thing}/delete" for thing in things),
        *("/", "/ui/datasets", "/ui/experiments", "/ui/models", f"{home}/rows"),
        *(f"{home}/about", httpx.URL(f"{home}/rows", params={"search": mark})),
        httpx.URL(f"{home}/answers/delete", params=tool),
        httpx.URL("/ui/comparison", params={"experiments": ids}),
    ]
    for page in pages + [html(client.get(path)) for path in paths]:
        assert str(escape("<i>x")) in page
        assert "<i>" not in page
        assert "'\"&" not in page

    confirmation = words(html(client.get(f"{home}/delete")))
    for going in ("40 rows", "2 experiments", "1 model", "1 file of another tool's answers"):
        assert going in confirmation
    for thing in reversed(things):
        html(client.get(went_to(client.post(f"{thing}/delete"))))
        html(client.get(thing), 404)
