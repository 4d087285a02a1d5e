"""Wrong values of every size in every JSON field, which are found in the OpenAPI document."""

import json
import resource
import sys

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentikappa_service.api import json_shape
from tests.support.calls import ok, refused, upload
from tests.support.json_fields import JSON, bodies, wrong_values

SIZE = 10_000_000
SPARE_BYTES = 50 * SIZE
"""Also for what the allocator keeps from earlier requests, and for the stacks of threads."""


@pytest.fixture(scope="module")
def alone(start_module_service):
    return start_module_service("--no-worker")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap another's memory")
def test_ten_megabytes_in_any_field_are_refused_within_a_memory_cap(alone):
    client, server = alone.client, psutil.Process(alone.process.pid)
    dataset = upload(client)
    values = list(wrong_values(SIZE).values())
    server.rlimit(resource.RLIMIT_DATA, (server.memory_info().data + SPARE_BYTES, -1))
    try:
        fields = list(bodies(client, dataset))
        assert len(fields) > 80
        for number, (method, url, field, around) in enumerate(fields):
            # `python -m benchmarks.limits` sends every field every kind of value.
            body = around(values[number % len(values)])
            response = client.request(method, url, content=body, headers=JSON)
            assert response.is_client_error, (url, field, response.text[:300])
            assert len(response.content) < 10_000, (url, field)
    finally:
        server.rlimit(resource.RLIMIT_DATA, (-1, -1))


def test_half_a_surrogate_pair_in_any_field_is_no_server_error(alone):
    half = b'"\\ud800"'
    failures = [
        (url, field, value)
        for method, url, field, around in bodies(alone.client, upload(alone.client))
        for value in (half, b'[%s,"b"]' % half, b"{%s:%s}" % (half, half))
        if alone.client.request(method, url, content=around(value), headers=JSON).is_server_error
    ]
    labels = b'{"y_true": [%s, "b"], "y_pred": ["b", "b"], "labels": [%s, "b"]}' % (half, half)
    assert not alone.client.post("/agreement", content=labels, headers=JSON).is_server_error
    assert not failures


def test_a_large_right_body_is_answered_however_it_is_sent(alone):
    text = 'good "[[{{,\\' * 3_000
    body = json.dumps({"texts": [text, "bad"] * 3}).encode()
    for content in (body, iter([body[:10], body[10:]])):
        found = ok(alone.client.post("/systems/vader/predict", content=content, headers=JSON))
        assert [x["label"] for x in found["predictions"]] == ["positive", "negative"] * 3


@pytest.mark.parametrize("kind", ["application/json", "multipart/form-data", "text/plain"])
def test_no_content_type_gets_json_past_the_bound(alone, kind):
    body = b'{"texts": ["a"], "targets": [[%s0]]}' % (b"0," * 500_000)
    response = alone.client.post("/models/x/predict", content=body, headers={"Content-Type": kind})
    assert refused(response, 413)["code"] == "json_shape"


_TEXT = st.text('\\"[]{},a', max_size=6)
_VALUES = st.recursive(_TEXT, lambda x: st.lists(x) | st.dictionaries(_TEXT, x), max_leaves=10)


@given(_VALUES, st.integers(1, 9))
def test_structure_is_told_from_strings_wherever_a_piece_ends(value, piece_bytes):
    def skeleton(x):
        if isinstance(x, dict):
            return f"{{{','.join(map(skeleton, x.values()))}}}"
        return f"[{','.join(map(skeleton, x))}]" if isinstance(x, list) else ""

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_shape, "_PIECE_BYTES", piece_bytes)
        found = b"".join(map(bytes, json_shape._structure(json.dumps(value).encode())))
    assert found.decode() == skeleton(value)
