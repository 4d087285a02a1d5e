"""Long predictions are bounded in number, hold up nothing else, and end when nobody wants them."""

import http.client
import json
import select
from threading import Event

import psutil
import pytest

from sentikappa.errors import QueueFull
from sentikappa.systems.asking import involved_systems
from sentikappa.systems.registry import SYSTEMS
from sentikappa_service.services.prediction_pool import PredictionPool, PredictionTask
from tests.support.calls import model, ok, predict, upload
from tests.support.corpora import jargon
from tests.support.service import wait_until
from tests.support.systems import settings_from

# Even the tiny language model takes long over these.
LONG = [f"{number} " + "the bus was late and the driver was kind " * 60 for number in range(10_000)]


@pytest.fixture(scope="module")
def server(start_module_service):
    return start_module_service(SENTIKAPPA_PREDICTIONS_AT_ONCE=1)


@pytest.fixture(scope="module")
def dataset(server):
    return upload(server.client, jargon(60))


@pytest.fixture
def hybrid(server, dataset):
    return model(server.client, dataset_id=dataset["id"], system="hybrid")


@pytest.fixture
def occupy(server):
    """Sends a long request twice, and gives the connection of the one that is not refused."""
    connections = []

    def occupy(path):
        pair = [http.client.HTTPConnection(server.url.removeprefix("http://")) for _ in range(2)]
        connections.extend(pair)
        for connection in pair:
            body = json.dumps({"texts": LONG})
            connection.request("POST", path, body, {"Content-Type": "application/json"})
        [answered], _, _ = select.select([x.sock for x in pair], [], [], 120)
        running, refused = sorted(pair, key=lambda connection: connection.sock is answered)
        response = refused.getresponse()
        assert (response.status, response.getheader("Retry-After")) == (429, "5")
        return running

    yield occupy
    for connection in connections:
        connection.close()


def takes_long_work(server):
    body = {"texts": ["word " * 20_000]}
    return server.client.post("/systems/zero_shot/predict", json=body).status_code != 429


@pytest.mark.parametrize("path", ["/models/{id}/predict", "/systems/zero_shot/predict"])
def test_work_ends_when_its_client_leaves(server, dataset, hybrid, occupy, path):
    connection = occupy(path.format(id=hybrid["id"]))
    assert predict(server.client, hybrid, ["A short text does not wait."])[0]["label"]
    assert ok(server.client.get(f"/datasets/{dataset['id']}/rows"))["items"]
    assert not takes_long_work(server)
    process = psutil.Process(server.process.pid)
    before = process.cpu_times().user
    connection.close()
    wait_until(lambda: takes_long_work(server))
    assert process.cpu_times().user - before < 5  # The whole would take 18 s or more.


def test_work_ends_when_its_model_is_deleted(server, hybrid, occupy):
    connection = occupy(f"/models/{hybrid['id']}/predict")
    server.client.delete(f"/models/{hybrid['id']}")
    assert connection.getresponse().status == 404


def test_work_ends_when_the_server_stops(server, hybrid, occupy):
    connection = occupy(f"/models/{hybrid['id']}/predict")
    try:
        assert server.stop() == 0
        assert connection.getresponse().status == 503
    finally:
        server.start()


def test_tasks_wait_their_turn_unless_the_wait_would_be_long():
    pool, released = PredictionPool(settings_from({})), Event()
    systems = involved_systems(SYSTEMS["zero_shot"], {})

    def submit(seconds):
        words = round(1000 * seconds / systems[0].definition.seconds_per_1000_words)
        return pool.submit(PredictionTask(lambda _: released.wait(), systems, ["words " * words]))

    try:
        taken = [submit(1_000), *(submit(25) for _ in range(5))]
        with pytest.raises(QueueFull, match="SENTIKAPPA_PREDICTIONS_AT_ONCE"):
            submit(25)
        taken += [submit(0.1) for _ in range(100)]
    finally:
        released.set()
    assert all(future.result() for future in taken)
