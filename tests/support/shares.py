"""Datasets for the tests of shares."""

from sentikappa_service.examples import SHARES_EXAMPLE


def upload(client, content=None, **fields):
    """By default, the example. Gives the id."""
    files = {"file": (SHARES_EXAMPLE.name, content or SHARES_EXAMPLE.read_bytes())}
    return client.post("/datasets", files=files, data=fields).raise_for_status().json()["id"]
