"""A large file is searched a piece at a time, which must not change what is found."""

import pytest

from sentikappa.errors import InvalidInput
from sentikappa.reading import upload
from tests.support.systems import settings_from

TEXT = "text,label\n" + "a plain line of words about a café,1\n" * 9


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    monkeypatch.setattr(upload, "_BYTES_A_STEP", 8)


def as_text(data, encoding=None):
    return upload.as_text(upload.Unpacked("a.csv", data), encoding, settings_from({}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32", "cp1252"])
def test_the_encoding_is_found(encoding):
    assert as_text(TEXT.encode(encoding)).open().read() == TEXT


@pytest.mark.parametrize("damage", [b"\xff,1\n", b"\xe2"])
def test_damage_is_placed_on_its_line(damage):
    with pytest.raises(InvalidInput, match="Line 11 is not valid utf-8"):
        as_text(TEXT.encode() + damage, "utf-8")


def test_a_mark_across_two_pieces_is_found():
    assert as_text(b'1234567\\"').holds(b'\\"')
