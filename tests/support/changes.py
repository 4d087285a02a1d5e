"""The calls that the tests of added files and returned sheets share."""

import csv
import io

from tests.support.calls import ok
from tests.support.labelling import as_csv


def send(client, path, lines, file_name="more.csv", **fields):
    """Posts a file, given as its content or as its lines."""
    content = lines if isinstance(lines, str | bytes) else as_csv(lines)
    return client.post(path, files={"file": (file_name, content)}, data=fields)


def stored(client, lines, **fields):
    """The path of a new dataset of this file."""
    return f"/datasets/{ok(send(client, '/datasets', lines, 'first.csv', **fields))['id']}"


def add(client, path, lines, **fields):
    """The `change` that adding a file makes, which a dry run must have shown."""
    return _shown_then_applied(client, path, "rows", lines, fields)


def return_sheet(client, path, lines, **fields):
    """The same for a sheet of labels."""
    return _shown_then_applied(client, path, "labels", lines, fields)


def take_back(client, path, change):
    assert client.delete(f"{path}/changes/{change['id']}").status_code == 204


def download(client, path, **query):
    """The lines of a dataset's or a batch's rows, with the header."""
    response = client.get(f"{path}/rows", params={"format": "csv", **query})
    return list(csv.reader(io.StringIO(response.text)))


def counts(change, *names):
    return tuple(change[name] for name in names)


def _shown_then_applied(client, path, kind, lines, fields):
    before = ok(client.get(path))
    shown = ok(send(client, f"{path}/{kind}", lines, dry_run=True, **fields))
    assert shown["change"]["id"] is None and ok(client.get(path)) == before
    made = ok(send(client, f"{path}/{kind}", lines, **fields))
    stored_only = dict.fromkeys(["id", "version", "created_at"])
    assert made | {"change": made["change"] | stored_only} == shown
    return made["change"]
