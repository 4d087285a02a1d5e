"""Has an installed release store one of everything, for later versions' tests to open.

python -m tests.store.record_stored_data VERSION ENVIRONMENT
python -m tests.support.postgres python -m tests.store.record_stored_data VERSION ENVIRONMENT

ENVIRONMENT is a virtual environment with that release and the extra `transformers`.
"""

import base64
import gzip
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from sentikappa_service.examples import EXAMPLE, SHARES_EXAMPLE, example_rows
from tests.conftest import POSTGRES
from tests.support import labelling
from tests.support.calls import experiment, finish, model, ok, start, upload
from tests.support.service import Service, environment
from tests.support.stored_data import FOLDER, ask, providers
from tests.support.tiny_encoder import tiny_deberta, tiny_encoder
from tests.support.tiny_models import tiny_model

MODELS = {
    "SENTIKAPPA_ENTAILMENT_MODEL": "./deberta",
    "SENTIKAPPA_ZERO_SHOT_MODELS": "./deberta,./entailment",
}
WATSON, LLM = ({"name": name, "max_calls": 200} for name in ("watson", "llm"))
FREE = ["random_forest", "linear", "hybrid", "calibrated", "vader", "textblob"]
TEXTS = {"texts": ["The bus is bad and late again.", "Thanks, a good bus!", "A good bus, bad fare"]}
WITH_TARGETS = {
    "texts": ["Acme is good, and Zenith is awful.", "Acme is good, and Zenith is awful.", "Fine."],
    "targets": ["acme", "zenith", "acme"],
}

LIBRARY = """
import json, sys, sentikappa
rows, systems, texts, prefix = json.load(sys.stdin)
answers, reading = {}, {"target_column": "target"} if "targets" in texts else {}
for system in systems:
    model, name = sentikappa.fit(rows, system=system, **reading), f"{prefix}-{system}.sentikappa"
    model.save(name)
    answers[name] = [texts, [x.model_dump() for x in model.predict(**texts)]]
    if system in ("watson", "llm"):
        sentikappa.compare(rows, systems=[system], repeats=2)
json.dump(answers, sys.stdout)
"""


def comments(client):
    rows = [{**row, "id": f"r{place}"} for place, row in enumerate(example_rows()[:60])]
    dataset = upload(client, rows, target="bus", group="transit")
    other = {"file": ("other.txt", "\n".join(row["label"] for row in reversed(rows)))}
    ok(client.post(f"/datasets/{dataset['id']}/predictions", files=other, data={"name": "other"}))
    return dataset


def star_rows(count, start=0):
    words = ["bad awful", "bad", "fine", "good", "good great"]
    return [
        {
            "text": f"{words[n % 5]} {['Acme', 'Zenith'][n % 2]} number {n} of {n * 7919 % 997}",
            "label": n % 5 + 1,
            "target": ["acme", "zenith"][n % 2],
            "fields": {"Shop": ["North", "north ", "South"][n % 3], "vendor": n % 4 + 1},
        }
        for n in range(start, start + count)
    ]


def emotions(client):
    words = {"anger": "awful and horrible", "joy": "lovely and great", "fear": "not the window"}
    rows = [(f"{words[x]} number {n} of {n * 7919 % 997}", x) for n in range(15) for x in words]
    return upload(client, rows, labels=list(words), ordered=False)


def serve_all(client, dataset, systems, texts=TEXTS, **fields):
    """Runs an experiment and serves each system. Gives the requests that read them back."""
    results = experiment(client, dataset, systems=systems, repeats=3, **fields)
    id = results["experiment_id"]
    parts = ["", "/metrics", "/analyses", "/predictions", "/predictions?split=0"]
    requests = [(f"/experiments/{id}{part}", None) for part in parts]
    for name in [system["name"] for system in results["systems"] if ":" not in system["name"]]:
        served = f"/models/{model(client, experiment_id=id, system=name)['id']}"
        requests += [(served, None), (f"{served}/predict", texts)]
    return requests


def measure(client, path, **fields):
    id = ok(client.post("/shares", json={"dataset_id": path.split("/")[2], **fields}))["id"]
    assert finish(client, id, "shares")["status"] == "succeeded"
    return [(f"/shares/{id}{part}", None) for part in ["", "/estimates", "/estimates?format=csv"]]


def answer(client, path, batch, labeller, count, wrong=lambda index: False):
    """Labels a batch's next rows, and gives the first that is left."""
    waiting = labelling.indices(client, batch, labeller=labeller)
    labels = {index: labelling.truth(index + wrong(index)) for index in waiting[:count]}
    labelling.give(client, path, labeller, labels)
    return waiting[count:][:1]


def team_work(client):
    """A dataset that two people labelled, which then grew, with a batch that is still open."""
    path = labelling.new_dataset(client, 300, labelled=lambda index: index < 10)
    first = labelling.draw(client, path, size=80, by="route", labellers=["a", "b"], overlap=0.25)
    answer(client, path, first, "a", 100)
    (left,) = answer(client, path, first, "b", 40, wrong=lambda index: index % 4 == 0)
    skip = {"labeller": "b", "labels": [{"index": left, "skip": True}]}
    ok(client.post(f"{path}/labels", json=skip))
    requests = measure(client, path, system="linear", by=["route"])
    disputes = labelling.draw(client, path, kind="disputes", size=10)
    answer(client, path, disputes, "final", 1)
    ok(client.post(f"{path}/rows", json={"rows": labelling.comments(120, start=280)}))
    sheet = {"file": ("sheet.csv", "id,label\nc390,negative\nc391,neutral")}
    ok(client.post(f"{path}/labels", files=sheet, data={"labeller": "c"}))
    second = labelling.draw(client, path, size=50)
    answer(client, path, second, "a", 30)
    requests += measure(client, path, system="hybrid", population="wider")
    parts = ["", "/rows?limit=400", "/rows?version=2", "/rows?rows=disputed", "/agreement"]
    requests += [(f"{path}{part}", None) for part in [*parts, "/batches"]]
    parts = ["", "/rows", "/rows?rows=all"]
    return requests + [(f"{x}{part}", None) for x in (first, disputes, second) for part in parts]


def score(client, served):
    file = {"file": ("new.csv", "id,text,shop\na,Late again and bad.,x\nb,=Great!,y\nc,,z")}
    scoring = ok(client.post(f"{served}/scorings", files=file))["id"]
    finish(client, scoring, "scorings")
    return [(f"/scorings/{scoring}{part}", None) for part in ["", "/predictions"]]


def fill(client):
    small, few = comments(client), upload(client, star_rows(60))
    many, unordered = upload(client, star_rows(2_100, start=100)), emotions(client)
    requests = [
        (f"/datasets/{dataset['id']}{part}", None)
        for dataset in (small, few, many, unordered)
        for part in ["", "/rows", "/rows?offset=995&limit=10", "/rows?offset=2090", "/predictions"]
    ]
    pytorch = {"name": "zero_shot", "model": "./entailment", "as": "on PyTorch"}
    three_way = {**pytorch, "recipe": "three_way", "as": "three ways"}
    own = {"name": "zero_shot", "hypothesis": "The {target} is {label}.", "as": "own"}
    requests += serve_all(
        client, small, [WATSON, LLM, "transformer", "zero_shot", pytorch, three_way, own]
    )
    learners = [
        {"name": "calibrated", "system": WATSON, "as": "cut watson"},
        {"name": "calibrated", "system": "zero_shot", "as": "cut zero_shot"},
        {"name": "hybrid", "informed_by": [LLM, "zero_shot"], "as": "informed"},
        {"name": "hybrid", "recipe": "embedding", "as": "embedding"},
    ]
    requests += serve_all(client, small, learners)
    polarity = {**LLM, "scale": "polarity", "as": "polarity"}
    on_targets = ["linear", "hybrid", "zero_shot", "column:vendor", WATSON, LLM, polarity]
    requests += serve_all(client, few, on_targets, WITH_TARGETS)
    requests += serve_all(client, few, ["linear"], WITH_TARGETS, scale="polarity", strip=["urls"])
    stored = "model:" + requests[-2][0].split("/")[2]
    tested = {"test_dataset_id": many["id"], "scale": "polarity"}
    requests += serve_all(client, few, ["linear", stored], WITH_TARGETS, **tested)
    requests += serve_all(client, few, ["vader"], WITH_TARGETS, test_where="Shop=South")
    requests += serve_all(client, unordered, ["hybrid", "zero_shot", "linear"])
    requests += serve_all(client, small, ["uploaded:other", *FREE], analyses=["all"])
    requests += score(client, requests[-10][0]) + score(client, requests[-2][0])
    grocery = upload(client, SHARES_EXAMPLE, labelled_at_random=True)
    grouped = {"by": ["depot"], "period": {"unit": "month"}}
    requests += measure(client, f"/datasets/{grocery['id']}", system="linear", **grouped)
    return small, requests + team_work(client)


def export_all(client, answers, folder):
    """Each model as a file, with the request that it was asked and its predictions."""
    exported = {}
    for path, body, answer in answers:
        if path.endswith("/predict"):
            name = f"exported-{len(exported)}.sentikappa"
            response = client.get(path.replace("/predict", "/export")).raise_for_status()
            (folder / name).write_bytes(response.content)
            exported[name] = [body, answer.get("predictions")]
    return {name: asked for name, asked in exported.items() if asked[1]}


def fit_in_python(release, folder, variables, *request):
    """Saved models, as `export_all` gives them. Paid systems leave answers in `answers.db`."""
    command = [release / "bin" / "python", "-c", LIBRARY]
    given = json.dumps(request)
    return json.loads(
        subprocess.check_output(command, input=given, text=True, cwd=folder, env=variables)
    )


def dump(folder):
    if not POSTGRES:
        with closing(sqlite3.connect(folder / "data" / "sentikappa.db")) as database:
            return "\n".join(database.iterdump())
    command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", POSTGRES]
    sql = subprocess.check_output(command, text=True)
    # Only psql knows the first, and only PostgreSQL 17 the second.
    return re.sub(r"(?m)^(\\(un)?restrict |SET transaction_timeout).*", "", sql)


def contents(folder, *patterns):
    paths = [path for pattern in patterns for path in folder.glob(pattern) if path.is_file()]
    return {str(x.relative_to(folder)): base64.b64encode(x.read_bytes()).decode() for x in paths}


def write(name, recording):
    (FOLDER / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(recording).encode()))


def record(version, release):
    with tempfile.TemporaryDirectory() as temporary, providers(MODELS) as (settings, _):
        folder, command = Path(temporary), release / "bin" / "sentikappa"
        tiny_encoder(folder / "encoder")
        tiny_deberta(folder / "deberta")
        tiny_model(folder / "classifier", ["negative", "neutral", "positive"])
        tiny_model(folder / "entailment", ["entailment", "neutral", "contradiction"])
        files = contents(folder, "**/*")
        settings |= {"SENTIKAPPA_DATABASE_URL": POSTGRES} if POSTGRES else {}
        service = Service(folder, command=command, **settings).start()
        try:
            dataset, requests = fill(service.client)
            answers = [(path, body, ask(service.client, path, body)) for path, body in requests]
            exported = export_all(service.client, answers, folder)
            service.stop()
            service = Service(folder, "--no-worker", command=command, **settings).start()
            systems = ["linear", "watson", "llm", "hybrid", "zero_shot"]
            waiting = start(service.client, dataset, systems=systems, seed=1)
        finally:
            service.stop()
        stored = {"sql": dump(folder), "files": files, "answers": answers, "waiting": waiting}
        write(f"{version}-{'postgres' if POSTGRES else 'sqlite'}", stored | {"settings": MODELS})
        if not POSTGRES:
            rows, systems = example_rows()[60:100], ["linear", "hybrid", "watson", "llm"]
            variables = environment(folder, **settings)
            exported |= fit_in_python(release, folder, variables, rows, systems, TEXTS, "saved")
            files |= contents(folder, "*.sentikappa", "data/answers.db")
            saved = {"files": files, "models": exported, "paid_rows": rows, "settings": MODELS}
            write(f"{version}-files", saved)


def record_with_real_models(version, release):
    """Files that rest on the built-in language models, as users' files do."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, systems = Path(temporary), ["hybrid", "zero_shot"]
        models = fit_in_python(release, folder, None, str(EXAMPLE), systems, TEXTS, "plain")
        rows = [{name: row[name] for name in ("text", "label", "target")} for row in star_rows(60)]
        models |= fit_in_python(release, folder, None, rows, systems, WITH_TARGETS, "targets")
        write(f"{version}-real-models", {"files": contents(folder, "*"), "models": models})


if __name__ == "__main__":
    version, release = sys.argv[1], Path(sys.argv[2]).absolute()
    record(version, release)
    if not POSTGRES:
        record_with_real_models(version, release)
