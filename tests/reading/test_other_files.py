"""Files that are not text, or not in an encoding that can be told, are never read as noise."""

import io
import pickle
import random
import tarfile

import pandas
import pytest

from sentikappa.errors import InvalidInput
from tests.support.reading import read, refusal, to_score

FRAME = pandas.DataFrame({"text": ["a fine day", "a bad day"] * 5, "label": [1, 0] * 5})


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def tar(file):
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        member, content = tarfile.TarInfo("a.csv"), FRAME.to_csv().encode()
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))


@pytest.mark.parametrize("encoding", [None, "latin-1"])
@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("SPSS", b"$FL2@(#) SPSS DATA FILE\na fine day\na bad day"),
        ("Stata", written(FRAME.to_stata)),
        ("Stata", written(lambda file: FRAME.to_stata(file, version=118))),
        ("pickle", pickle.dumps(FRAME)),
        ("tar archive", written(tar)),
        ("database", b"SQLite format 3\0 a fine day"),
        ("HTML", FRAME.to_html().encode()),
        ("binary", b"\n".join(b"a fine day" + bytes(12) for _ in range(20))),
        ("binary", random.Random(0).randbytes(5_000)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_text_is_refused_by_name(kind, content, encoding):
    assert kind in refusal(content, encoding=encoding).cause
    with pytest.raises(InvalidInput, match=kind):
        to_score(content, encoding=encoding)


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1251", "очень хорошо"), ("cp1253", "πολύ καλό"), ("gbk", "很好很好")]
)
def test_another_script_in_eight_bits_needs_its_encoding(encoding, text):
    content = f"text,label\nbad,0\n{text},1\n".encode(encoding)
    assert (refusal(content).field, refusal(content).facts["line"]) == ("encoding", 3)
    assert read(content, encoding=encoding).corpus.inputs.texts[1] == text


def test_western_accents_and_a_stray_control_character_are_text():
    texts = ["créée à Besançon, coração", "¡¡¡¡qué mal!!!! …………", "a\0b"]
    content = "text\tlabel\n" + "".join(f"{text}\t{row % 2}\n" for row, text in enumerate(texts))
    assert read(content.encode("cp1252")).corpus.inputs.texts == texts
