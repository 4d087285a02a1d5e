"""Every piece of advice on a page leads to a control on that page, or to another page.

Each form is refused with each error of the modules that it calls, whether or not a user could
really bring that error about there.
"""

import re
from importlib import import_module
from string import Template
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from bs4 import BeautifulSoup
from fastapi.testclient import TestClient
from httpx import QueryParams

from sentikappa.errors import Conflict, InvalidInput
from sentikappa_service.api.application import create_app
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.jobs import jobs, runner
from sentikappa_service.services.schemas import Window
from sentikappa_service.web import advice
from tests.support.advice import ANY_FIELD, findings_of_the_audit, raised_in
from tests.support.calls import ok, start, upload
from tests.support.corpora import jargon
from tests.support.systems import settings_from

WEB, SERVICES = "sentikappa_service.web", "sentikappa_service.services"
CORE, PIPELINES, OF_SERVICE = (
    "sentikappa/core",
    "sentikappa/pipelines",
    "app/sentikappa_service/services",
)
FILE = {"file": ("rows.csv", "text,label,shop\nLate.,bad,a\nKind.,good,b\n")}
FACTS = {
    "columns": ["text", "label", "shop"],
    "sheets": ["one", "two"],
    "found_labels": {"bad": 1, "good": 1},
}
FOR_PROGRAMS = re.compile(
    r"\$[a-z]|\b(GET|POST|DELETE|JSON|curl|true|false)\b|[`{]|\b(?!shift_jis)[a-z]+_[a-z]|\w:[A-Z]"
)

TABLES = [
    "sentikappa/reading/upload.py",
    "sentikappa/reading/formats/*.py",
    "sentikappa/reading/tables/*.py",
]
CONDITIONS = [f"{CORE}/conditions.py", f"{CORE}/dates/*.py"]
ROWS = [
    f"sentikappa/reading/contents/{name}.py" for name in ("dataset", "gathering", "each_target")
]
SYSTEMS = ["sentikappa/systems/**/*.py"]
JOBS = [f"{PIPELINES}/jobs/*.py", f"{OF_SERVICE}/jobs/*.py"]


class Form(NamedTuple):
    path: str
    refused_by: str
    """The function that is made to raise."""
    modules: list[str]
    a_field: str
    """One of its fields, for errors whose caller names the field."""
    never_sends: str = ""
    """Fields that it has no control for, so that no error about their values can arise."""
    method: str = "POST"


FORMS = {
    "upload": Form(
        "/ui/datasets",
        f"{WEB}.upload.read_files",
        [*TABLES, *CONDITIONS, *ROWS, f"{CORE}/labels.py"],
        "text_column",
        "period file_labels labels_file",
    ),
    "added rows": Form(
        "/ui/datasets/{dataset}/add-rows",
        f"{WEB}.added_rows.read_later_files",
        [
            *TABLES,
            *CONDITIONS,
            "sentikappa/reading/contents/later_files.py",
            "sentikappa/reading/contents/gathering.py",
            f"{OF_SERVICE}/changes/known_rows.py",
            f"{OF_SERVICE}/changes/added_rows.py",
        ],
        "text_column",
        "period file_labels labels_file",
    ),
    "sheet": Form(
        "/ui/datasets/{dataset}/sheet",
        f"{SERVICES}.changes.sheets.read",
        [
            *TABLES,
            *(
                f"{OF_SERVICE}/changes/{name}.py"
                for name in ("sheets", "sheet_batches", "blanks", "downloads")
            ),
        ],
        "label_column",
        "file_labels labels_file target_column rows_from",
    ),
    "answers": Form(
        "/ui/datasets/{dataset}/answers",
        f"{SERVICES}.datasets.uploaded_predictions.create",
        [*TABLES, "sentikappa/reading/matching/*.py", "sentikappa/reading/contents/answers.py"],
        "label_column",
        "file_labels labels_file target_column",
    ),
    "batch": Form(
        "/ui/datasets/{dataset}/batches",
        f"{SERVICES}.labels.batches.draw",
        [f"{OF_SERVICE}/labels/*.py", f"{CORE}/sampling.py"],
        "size",
    ),
    "experiment": Form(
        "/ui/datasets/{dataset}/experiments",
        f"{SERVICES}.experiments.experiments.prepare",
        [
            *SYSTEMS,
            *JOBS,
            *CONDITIONS,
            f"{CORE}/splits.py",
            "sentikappa/evaluation/*.py",
            f"{PIPELINES}/sources/*.py",
            f"{PIPELINES}/models/as_system.py",
            f"{PIPELINES}/experiments/plans.py",
            f"{PIPELINES}/experiments/tested_rows.py",
            f"{OF_SERVICE}/experiments/experiments.py",
            f"{OF_SERVICE}/models/referenced.py",
            f"{OF_SERVICE}/datasets/uploaded_predictions.py",
        ],
        "split_by",
        "period fingerprint max_calls name",
    ),
    "studies": Form(
        "/ui/experiments/{experiment}/studies",
        f"{SERVICES}.experiments.studies.prepare",
        [
            *JOBS,
            f"{PIPELINES}/experiments/options.py",
            f"{PIPELINES}/sources/columns.py",
            f"{OF_SERVICE}/experiments/studies.py",
        ],
        "slice_by",
        "fingerprint",
    ),
    "model": Form(
        "/ui/experiments/{experiment}/models",
        f"{SERVICES}.models.models.prepare",
        [*SYSTEMS, *JOBS, f"{PIPELINES}/models/plans.py", f"{PIPELINES}/models/training.py"],
        "system",
        "fingerprint max_calls",
    ),
    "shares": Form(
        "/ui/datasets/{dataset}/shares",
        f"{SERVICES}.shares.shares.prepare",
        [
            *SYSTEMS,
            *JOBS,
            f"{CORE}/dates/*.py",
            f"{PIPELINES}/shares/*.py",
            f"{PIPELINES}/sources/columns.py",
        ],
        "by",
        "fingerprint max_calls scale",  # It offers `scale` only for labels that allow it.
    ),
    "sentence": Form(
        "/ui/models/{model}/try",
        f"{SERVICES}.models.serving.predict",
        [
            "sentikappa/systems/remote/*.py",
            f"{PIPELINES}/models/predictor.py",
            f"{OF_SERVICE}/prediction_pool.py",
        ],
        "target",
        "max_calls",
    ),
    "scoring": Form(
        "/ui/models/{model}/scorings",
        f"{SERVICES}.models.scorings.prepare",
        [
            *TABLES,
            *JOBS,
            "sentikappa/reading/contents/texts.py",
            f"{PIPELINES}/models/predictor.py",
            f"{PIPELINES}/models/scoring.py",
        ],
        "text_column",
        "fingerprint file_labels labels_file",
    ),
    "check": Form(
        "/ui/scorings/{scoring}/batches",
        f"{SERVICES}.models.checking_batches.draw",
        [f"{OF_SERVICE}/models/check*.py", f"{OF_SERVICE}/labels/batches.py", *JOBS],
        "size",
        "fingerprint max_calls",
    ),
    "take back": Form(
        "/ui/datasets/{dataset}/changes/{change}/take-back",
        f"{SERVICES}.changes.taking_back.take_back",
        [f"{OF_SERVICE}/changes/{name}.py" for name in ("taking_back", "changes")],
        "",
    ),
    "side by side": Form(
        "/ui/comparison?experiments={experiment}&experiments={experiment}",
        f"{SERVICES}.experiments.comparisons.compare",
        [f"{OF_SERVICE}/experiments/comparisons.py", f"{OF_SERVICE}/jobs/jobs.py"],
        "experiments",
        "tables",
        "GET",
    ),
}
AGAIN = {
    "experiment": "/ui/experiments/{experiment}/again",
    "shares": "/ui/shares/{shares}/again",
}
"""These have no controls, so a refusal leads back to the form that has."""
NEVER_MET = {"too_many_calls", "needs_server", "system_repeated", "already_a_model"}
"""A page agrees to calls in place of a cap, runs on a server, and names each system itself."""
ONLY_FROM_PROGRAMS = ("Join them first", "With $experiment_id")
"""Advice about a list of frames, and about options for an experiment's system."""
SENT = {
    "answers": {"name": "mine"},
    "batch": {"size": "10"},
    "sentence": {"texts": "Late.", "target": "Acme"},
    "model": {"system": "linear"},
    "studies": {"analyses": "slices"},
}
"""What a form needs to get as far as the function that refuses it."""
CONTROLS = ["input", "select", "textarea", "button", "a.button"]


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    settings = settings_from({})
    settings.data_dir = tmp_path_factory.mktemp("advice")
    context = AppContext.migrated(settings)
    _ = context.queue
    return context


@pytest.fixture(scope="module")
def client(context):
    return TestClient(create_app(context), "http://localhost", follow_redirects=False)


def work_on(context, id):
    lease = runner.take(context, id, jobs.get(context, None, id).workflow_id)
    runner.perform(AppContext(context.settings), lease)
    return id


@pytest.fixture(scope="module")
def ids(context, client):
    """A dataset with all that makes its forms offer every control, and what is made from it."""
    rows = [
        {
            "text": f"Acme: {text}",
            "label": label if row % 4 else None,
            "target": "Acme" if row % 2 else "them",
            "fields": {"shop": "ab"[row % 2], "day": f"2024-05-{row % 28 + 1:02}"},
        }
        for row, (text, label) in enumerate(jargon(120))
    ]
    _, dataset = (upload(client, rows, language="en") for _ in range(2))
    experiment = work_on(context, start(client, dataset, systems=["linear", "vader"], repeats=2))
    model = ok(client.post("/models", json={"dataset_id": dataset["id"], "system": "linear"}))
    work_on(context, model["id"])
    scoring = ok(
        client.post(f"/models/{model['id']}/scorings", files=FILE, data={"target": "Acme"})
    )
    asked = {"dataset_id": dataset["id"], "system": "linear", "by": "shop"}
    shares = work_on(context, ok(client.post("/shares", json=asked))["id"])
    # This also makes the results outdated, so that their pages offer to run them again.
    sheet = {"file": ("sheet.csv", f"index,label\n0,{dataset['labels'][0]}\n")}
    saved = client.post(f"/datasets/{dataset['id']}/labels", files=sheet, data={"labeller": "a"})
    return {
        "scoring": work_on(context, scoring["id"]),
        "shares": shares,
        "change": ok(saved)["change"]["id"],
        "dataset": dataset["id"],
        "experiment": experiment,
        "model": model["id"],
    }


def faults_of(client, page, shown):
    """What is wrong with the advice that this element of the page shows."""
    if FOR_PROGRAMS.search(shown.get_text()):
        yield "speaks to programs"
    for link in shown.select("a"):
        path, _, id = link["href"].partition("#")
        target = BeautifulSoup(client.get(path).text, "html.parser") if path else page
        place = target.find(id=id) if id else target
        if not place or not (place.name in CONTROLS or place.select(", ".join(CONTROLS))):
            yield f"leads nowhere: {link['href']}"


def entries_of(form):
    entered = form.select("[checked], [type=text], button[name]")
    chosen = {(x.parent["name"], x["value"]) for x in form.select("[selected]")}
    return chosen | {(x["name"], x.get("value")) for x in entered}


@pytest.mark.parametrize("name", FORMS)
def test_every_refusal_leads_to_a_control(client, ids, name, monkeypatch):
    form, faults, count = FORMS[name], [], 0
    for raised in raised_in(*form.modules):
        if raised.code in NEVER_MET or raised.field in form.never_sends.split():
            continue
        if raised.advice.startswith(ONLY_FROM_PROGRAMS):
            continue
        own = Template(raised.advice).safe_substitute({ANY_FIELD: f"${form.a_field}"})
        field = form.a_field if raised.field == ANY_FIELD else raised.field

        def refuse(*arguments, raised=raised, own=own, field=field, **keywords):
            kind = Conflict if raised.kind is Conflict else InvalidInput
            raise kind("Cause.", own, code=raised.code, field=field, **FACTS)

        monkeypatch.setattr(form.refused_by, refuse)
        answer = client.request(
            form.method, form.path.format(**ids), files=FILE, data=SENT.get(name)
        )
        page = BeautifulSoup(answer.text, "html.parser")
        [shown] = page.select(".refusal")
        assert shown.get_text().startswith("Cause.")
        found = list(faults_of(client, page, shown))
        is_silent_on_purpose = "" in advice.ON_PAGES.get(raised.code, [])
        if shown.get_text(strip=True) == "Cause." and not is_silent_on_purpose:
            found.append("names a control that is not there")
        faults += (f"{raised.file.name} {raised.code} ({own}) {fault}" for fault in found)
        count += 1
    assert count and not faults, "\n".join(faults)


@pytest.mark.parametrize("name", AGAIN)
def test_a_refused_rerun_leads_back_to_its_form(client, ids, name, monkeypatch):
    form, faults = FORMS[name], []
    for raised in raised_in(*form.modules):
        if raised.code in NEVER_MET or raised.advice.startswith(ONLY_FROM_PROGRAMS):
            continue

        def refuse(*arguments, raised=raised):
            raise InvalidInput("Cause.", raised.advice, code=raised.code, field=raised.field)

        monkeypatch.setattr(form.refused_by, refuse)
        page = BeautifulSoup(client.post(AGAIN[name].format(**ids)).text, "html.parser")
        [shown] = page.select("#again .refusal")
        faults += (f"{raised.code} {fault}" for fault in faults_of(client, page, shown))
    assert not faults, "\n".join(faults)
    monkeypatch.undo()
    back = page.find(id="again").find("a", string="Back to the form")["href"]
    page = BeautifulSoup(client.get(back).text, "html.parser")
    kept = {"experiment": ("repeats", "2"), "shares": ("system", "linear")}[name]
    assert kept in entries_of(page.find("form", action=form.path.format(**ids)))


def test_no_name_that_a_form_can_send_ends_on_an_error_page(client, ids):
    for collection in ("experiment", "model"):
        path = f"/{collection}s/{ids[collection]}"
        box = BeautifulSoup(client.get(f"/ui{path}").text, "html.parser").find(id="title-title")
        longest = "é" * int(box["maxlength"])
        for typed, stored in [(longest, longest), (" a \t b ", "a b"), (" ", None)]:
            assert client.post(f"/ui{path}/title", data={"title": typed}).status_code == 303
            assert ok(client.get(path))["title"] == stored

    answer = client.post(f"/ui/datasets/{ids['dataset']}/about", data={"name": " "})
    page = BeautifulSoup(answer.text, "html.parser")
    [shown] = page.select("#naming-name-field .refusal")
    assert not list(faults_of(client, page, shown))


def test_each_finding_of_the_audit_leads_to_a_control(client, monkeypatch):
    findings = findings_of_the_audit()
    preview = datasets.preview

    def with_every_finding(*arguments):
        shown = preview(*arguments)
        shown.audit.findings = [
            SimpleNamespace(kind=kind, cause="Cause.", advice=own, examples=[])
            for kind, own in findings
        ]
        return shown

    monkeypatch.setattr(datasets, "preview", with_every_finding)
    answer = client.post("/ui/datasets", files=FILE, data={"dry_run": "true"})
    page = BeautifulSoup(answer.text, "html.parser")
    shown = page.select("#audit li[id]")
    assert len(shown) == len(findings) > 5
    for item in shown:
        assert item.select("a") and not list(faults_of(client, page, item)), item


@pytest.mark.parametrize(
    ("path", "sent", "performer"),
    [
        (
            "/ui/datasets/{dataset}/experiments",
            {"systems": ["linear", "vader"], "seed": "7", "split_by": "day", "strip": "urls"},
            "experiments.experiments",
        ),
        (
            "/ui/datasets/{dataset}/shares",
            {"by": "shop", "system": "linear", "margin": "3"},
            "shares.shares",
        ),
        (
            "/ui/experiments/{experiment}/studies",
            {"analyses": "text_profile"},
            "experiments.studies",
        ),
        ("/ui/experiments/{experiment}/models", {"system": "linear"}, "models.models"),
        (
            "/ui/models/{model}/scorings",
            {"text_column": "text", "target": "Acme"},
            "models.scorings",
        ),
    ],
)
def test_a_failed_run_goes_back_to_its_form_as_it_was(
    context, client, ids, path, sent, performer, monkeypatch
):
    field = next(iter(sent))

    def fail(*arguments):
        raise InvalidInput("Cause.", f"Change ${field}.", field=field)

    monkeypatch.setattr(f"{SERVICES}.{performer}.perform", fail)
    started = client.post(path.format(**ids), data=sent, files=FILE)
    [job], _ = jobs.newest(context, import_module(f"{SERVICES}.{performer}").KIND, Window(limit=1))
    work_on(context, job.id)
    panel = BeautifulSoup(client.get(started.headers["location"]).text, "html.parser").find(
        id=f"job-{job.id}"
    )
    assert "Cause." in panel.get_text() and "Try again" not in panel.get_text()

    back = panel.find("a", string="Back to the form")["href"]
    page = BeautifulSoup(client.get(back).text, "html.parser")
    form = page.find("form", action=path.format(**ids))
    [shown] = form.select(".refusal")
    assert shown.select("a") and not list(faults_of(client, page, shown))
    assert entries_of(form) >= set(QueryParams(sent).multi_items())


@pytest.mark.parametrize(
    ("path", "asked", "performer", "form", "entered"),
    [
        (
            "/experiments",
            {
                "systems": [
                    {"name": "linear", "as": "mine"},
                    "vader",
                    {"name": "column:shop", "label_map": {"a": "negative", "b": "positive"}},
                ],
                "baseline": "mine",
                "margin": 0.1,
                "seed": 7,
                "strip": ["urls"],
                "test_where": "day>=2024-05-20",
                "slice_by": ["shop"],
                "preset": "quick",
            },
            "experiments.experiments",
            "experiment",
            "systems=linear&systems=vader&answer_columns=shop&means_0=negative&means_1=positive"
            "&baseline=linear&margin=0.1&seed=7&strip=urls&slice_by=shop&preset=quick"
            "&test_column=day&test_where_operator=>%3D&test_where=2024-05-20",
        ),
        (
            "/shares",
            {
                "period": "day",
                "system": "linear",
                "margin": 0.04,
                "population": "wider",
                "topics": {"firm": ["acme", "them"]},
            },
            "shares.shares",
            "shares",
            "period=day&period_column=day&system=linear&margin=4&population=wider"
            "&topic_name=firm&topic_words=acme, them",
        ),
        (
            "/experiments/{experiment}/analyses",
            {"analyses": ["text_profile"], "slice_by": ["shop"]},
            "experiments.studies",
            "more-studies",
            "analyses=text_profile&slice_by=shop",
        ),
        (
            "/models",
            {"system": "linear", "seed": 3},
            "models.models",
            "experiment",
            "systems=linear&seed=3",
        ),
        (
            "/models/{model}/scorings",
            {"text_column": "label", "target_column": "shop"},
            "models.scorings",
            "scoring",
            "text_column=label&target_column=shop",
        ),
    ],
)
def test_a_program_s_failed_run_goes_back_to_a_form_with_its_request(
    context, client, ids, path, asked, performer, form, entered, monkeypatch
):
    def fail(*arguments):
        raise InvalidInput("Cause.")

    monkeypatch.setattr(f"{SERVICES}.{performer}.perform", fail)
    of_dataset = {} if "{" in path else {"dataset_id": ids["dataset"]}
    body = {"files": FILE, "data": asked} if form == "scoring" else {"json": asked | of_dataset}
    id = work_on(context, ok(client.post(path.format(**ids), **body))["id"])
    collection = path.rpartition("/")[2]
    shown = f"experiments/{ids['experiment']}" if form == "more-studies" else f"{collection}/{id}"
    panel = BeautifulSoup(client.get(f"/ui/{shown}").text, "html.parser").find(id=f"job-{id}")
    back = client.get(panel.find("a", string="Back to the form")["href"])
    found = BeautifulSoup(back.text, "html.parser").find("form", id=form)
    assert "Cause." in found.select_one(".refusal").get_text()
    wanted = set(QueryParams(entered).multi_items())
    lists = {x for x in entries_of(found) if x[0] in ("systems", "by")}
    assert entries_of(found) >= wanted >= lists
