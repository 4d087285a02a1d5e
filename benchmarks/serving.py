"""One-text predictions against scikit-learn behind FastAPI and against `/v1/analyze`, and the
memory of scoring a file.

python -m benchmarks.serving [--corpus FILE] [--texts N] [--postgres] [--ascii]
"""

import argparse
import csv
import http.client
import io
import json
import multiprocessing
import statistics
import string
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil
from joblib import Parallel, cpu_count, delayed

from benchmarks.service import running_service
from sentikappa.report.spreadsheet import csv_text
from sentikappa_service.examples import EXAMPLE
from tests.support.calls import finish, model, ok, predict, upload
from tests.support.postgres import Postgres
from tests.support.service import Service, free_port, wait_until

ROUNDS, REQUESTS_A_ROUND = 20, 40


def pipeline(system: str) -> Any:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline, make_union

    if system == "random_forest":
        return make_pipeline(CountVectorizer(min_df=2), RandomForestClassifier(100))
    words = TfidfVectorizer(ngram_range=(1, 2))
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5))
    return make_pipeline(make_union(words, letters), LogisticRegression(class_weight="balanced"))


def serve_pipeline(system: str, texts: list[str], labels: list[str], port: int) -> None:
    """As quick as FastAPI allows: no threads, middleware, log, database or response model."""
    import uvicorn
    from fastapi import FastAPI
    from fastapi.responses import JSONResponse
    from pydantic import BaseModel

    class Body(BaseModel):
        texts: list[str]

    fitted, app = pipeline(system).fit(texts, labels), FastAPI()
    names = fitted.classes_.tolist()

    @app.post("/predict")
    async def predict(body: Body) -> JSONResponse:
        shares = [dict(zip(names, x, strict=True)) for x in fitted.predict_proba(body.texts)]
        found = [{"label": max(x, key=x.__getitem__), "probabilities": x} for x in shares]
        return JSONResponse({"predictions": found})

    uvicorn.run(app, host="127.0.0.1", port=port, log_level="warning")


@contextmanager
def rival(system: str, texts: list[str], labels: list[str]) -> Iterator[tuple[int, int]]:
    """Its port and its process."""
    port = free_port()
    arguments = (system, texts, labels, port)
    process = multiprocessing.get_context("spawn").Process(target=serve_pipeline, args=arguments)
    process.start()

    def answers() -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/docs").is_success
        return False

    try:
        wait_until(answers)
        yield port, process.pid or 0
    finally:
        process.kill()


def predict_body(text: str) -> dict[str, Any]:
    return {"texts": [text]}


def analyze_body(text: str) -> dict[str, Any]:
    return {"text": text, "features": {"sentiment": {}}}


def timer(
    port: int, path: str, body_of: Callable[[str], dict[str, Any]] = predict_body
) -> Callable[[str], float]:
    """A client that costs little itself, on one connection that is kept alive."""
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def seconds(text: str) -> float:
        body, started = json.dumps(body_of(text)).encode(), time.perf_counter()
        connection.request("POST", path, body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        answer, taken = response.read(), time.perf_counter() - started
        assert response.status == 200 and b'"label":"' in answer, answer
        return taken

    return seconds


def analyze_against_predict(service: Service, name: str, path: str, texts: list[str]) -> None:
    """The two routes take turns, text by text."""
    port = httpx.URL(service.url).port or 80
    predict = timer(port, f"{path}/predict")
    analyze = timer(port, f"{path}/v1/analyze?version=2022-08-10", analyze_body)
    sample = list(islice(cycle(texts), ROUNDS * REQUESTS_A_ROUND))
    # Each route goes first on half of the texts, since the second finds the text's words cached.
    pairs = [(predict(text), analyze(text)) for text in sample[::2]]
    pairs += [(analyze(text), predict(text))[::-1] for text in sample[1::2]]
    own, watsons = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"{name}: predict {own:.2f} ms, /v1/analyze {watsons:.2f} ms, ratio {watsons / own:.2f}")


def race(service: Service, served: dict[str, Any], texts: list[str], labels: list[str]) -> None:
    with rival(served["system"], texts, labels) as (port, pid):
        ours = timer(httpx.URL(service.url).port or 80, f"/models/{served['id']}/predict")
        taken: dict[Any, list[float]] = {ours: [], timer(port, "/predict"): []}
        for seconds in taken:
            seconds(texts[0])  # Loads the model.
        waiting, pids = cycle(texts), (service.process.pid, pid)
        before = list(map(cpu_seconds, pids))
        for _ in range(ROUNDS):
            batch = list(islice(waiting, REQUESTS_A_ROUND))
            for seconds, times in taken.items():
                times += map(seconds, batch)
        used = [cpu_seconds(pid) - start for pid, start in zip(pids, before, strict=True)]
    my_cpu, their_cpu = (1000 * seconds / (ROUNDS * REQUESTS_A_ROUND) for seconds in used)
    mine, theirs = (1000 * statistics.median(times) for times in taken.values())
    print(
        f"{served['system']}: {mine:.2f} ms, scikit-learn {theirs:.2f} ms, {theirs / mine:.1f}x "
        f"(medians); CPU {my_cpu:.2f} ms and {their_cpu:.2f} ms, {their_cpu / my_cpu:.1f}x"
    )


def cpu_seconds(pid: int) -> float:
    """Of the thread that answers requests, without the worker's polling. Linux only."""
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def megabytes(pid: int) -> float:
    """Resident memory. Linux only."""
    with suppress(OSError):
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 1e6
    return 0


def children(pid: int) -> list[int]:
    with suppress(OSError):
        tasks = Path(f"/proc/{pid}/task").iterdir()
        return [int(child) for task in tasks for child in (task / "children").read_text().split()]
    return []


@contextmanager
def peaks(server: int) -> Iterator[dict[str, float]]:
    """Of the server, and of the job's process: a child of the one that jobs are forked from."""
    found, over = {"server": 0.0, "job": 0.0}, threading.Event()

    def watch() -> None:
        while not over.wait(0.01):
            jobs = [job for child in children(server) for job in children(child)]
            found["server"] = max(found["server"], megabytes(server))
            found["job"] = max([found["job"], *map(megabytes, jobs)])

    threading.Thread(target=watch, daemon=True).start()
    yield found
    over.set()


def file_to_score(texts: list[str], count: int) -> str:
    """A number makes each text, and one of its words, new."""
    numbered = enumerate(islice(cycle(texts), count))
    return csv_text([["id", "text"], *([number, f"{text} n{number}"] for number, text in numbered)])


def score_with_pipeline(texts: list[str], labels: list[str], count: int) -> None:
    """Reading and predicting alone, in processes that have already started."""
    fitted, file = pipeline("linear").fit(texts, labels), file_to_score(texts, count)
    with Parallel(-1) as parallel:
        parallel(delayed(fitted.predict)(texts) for _ in range(2 * cpu_count()))
        started = time.perf_counter()
        new = [row["text"] for row in csv.DictReader(io.StringIO(file))]
        parallel(delayed(fitted.predict_proba)(new[x : x + 5_000]) for x in range(0, count, 5_000))
    print(f"{count:,} texts by scikit-learn: {time.perf_counter() - started:.1f} s")


def score_file(service: Service, served: dict[str, Any], texts: list[str], count: int) -> None:
    client, pid = service.client, service.process.pid
    with tempfile.TemporaryFile() as file:
        size, before = file.write(file_to_score(texts, count).encode()) / 1e6, megabytes(pid)
        file.flush()
        started = time.perf_counter()
        with peaks(pid) as peak:
            files = {"file": ("texts.csv", file)}
            scoring = ok(client.post(f"/models/{served['id']}/scorings", files=files))
            uploaded, growth = time.perf_counter(), peak["server"] - before
            tally = finish(client, scoring["id"], "scorings")["label_counts"]
    scored, cpu = time.perf_counter(), sum(psutil.Process(pid).cpu_times()[:2])
    with client.stream("GET", f"/scorings/{scoring['id']}/predictions") as response:
        downloaded = sum(map(len, response.iter_bytes()))
    cpu = sum(psutil.Process(pid).cpu_times()[:2]) - cpu
    assert sum(tally.values()) == count
    print(
        f"{count:,} texts, {size:.0f} MB in and {downloaded / 1e6:.0f} MB out: upload "
        f"{uploaded - started:.1f} s, scoring {scored - uploaded:.1f} s, download "
        f"{time.perf_counter() - scored:.2f} s (CPU {cpu:.2f} s); the upload adds {growth:.0f} MB "
        f"to the server, {growth / size:.1f} times the file; job {peak['job']:.0f} MB at most"
    )


def predict_long_texts(service: Service, served: dict[str, Any], texts: list[str]) -> None:
    """Random letters, in which nearly every n-gram is new, are the worst case."""
    letters = np.random.default_rng(0).choice([*string.ascii_lowercase, " "], 1_000_000)
    prose = " ".join(islice(cycle(texts), 100_000))[:1_000_000]
    for kind, text in [("prose", prose), ("random letters", "".join(letters))]:
        before = megabytes(service.process.pid)
        with peaks(service.process.pid) as peak:
            predict(service.client, served, [text] * 4)
        print(f"4 texts of a million characters, {kind}: {peak['server'] - before:.0f} MB more")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=EXAMPLE, help="a labelled file")
    parser.add_argument("--texts", type=int, default=1_000_000, help="the largest file to score")
    parser.add_argument("--postgres", action="store_true", help="on a new Postgres, not SQLite")
    parser.add_argument("--ascii", action="store_true", help="score files that hold no emoji")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        settings = {}
        if arguments.postgres:
            settings["SENTIKAPPA_DATABASE_URL"] = stack.enter_context(Postgres()).url
        service = stack.enter_context(running_service(**settings))
        client = service.client
        dataset = upload(client, arguments.corpus)
        rows = ok(client.get(f"/datasets/{dataset['id']}/rows?limit=100000"))["items"]
        texts, labels = [row["text"] for row in rows], [row["label"] for row in rows]
        for system in ("random_forest", "linear"):
            served = model(client, dataset_id=dataset["id"], system=system)
            race(service, served, texts, labels)
            analyze_against_predict(service, system, f"/models/{served['id']}", texts)
        analyze_against_predict(service, "vader", "/systems/vader", texts)
        if arguments.ascii:
            texts = [text.encode("ascii", "replace").decode() for text in texts]
        for count in filter(None, (arguments.texts // 10, arguments.texts)):
            score_file(service, served, texts, count)
        predict_long_texts(service, served, texts)
        if arguments.texts:
            score_with_pipeline(texts, labels, arguments.texts // 10)


if __name__ == "__main__":
    main()
