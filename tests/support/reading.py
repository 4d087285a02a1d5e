"""Small files through the library's reader."""

import pytest

from sentikappa.errors import InvalidInput
from sentikappa.reading import ReadOptions, TextOptions, Upload, open_texts, read_source
from sentikappa.settings import Settings

SETTINGS = Settings(_env_file=None)


def as_source(content, name="a.csv"):
    content = content.encode() if isinstance(content, str) else content
    return Upload(name, content) if isinstance(content, bytes) else content


def read(content, name="a.csv", **fields):
    return read_source(as_source(content, name), ReadOptions(**fields), SETTINGS)


def refusal(content, name="a.csv", **fields):
    with pytest.raises(InvalidInput) as caught:
        read(content, name, **fields)
    return caught.value


def to_score(content, name="a.csv", **fields):
    return list(open_texts(as_source(content, name), TextOptions(**fields), SETTINGS).rows)


def labels_of(reading):
    """Each row's, None where it has none."""
    snapshot = reading.snapshot
    return [None if at < 0 else snapshot.scale.labels[at] for at in snapshot.labels]


def votes_of(reading):
    """Each label given, under its row and labeller."""
    records, scale = reading.snapshot.records, reading.snapshot.scale
    given = zip(records.rows.tolist(), records.given_by, records.labels, strict=True)
    return {(row, records.labellers[who]): scale.labels[label] for row, who, label in given}
