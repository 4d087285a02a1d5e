"""Several files, each with the texts of one label."""

import pandas as pd
import pytest

from sentikappa.reading import Upload
from tests.support.reading import labels_of, read

TEXTS = [["Late, again", 'A "clean" room\nwith mice'], ["Lovely staff, good food", "A fine stay"]]
WRITERS = {
    "csv": lambda frame: frame.to_csv(index=False).encode(),
    "tsv": lambda frame: frame[["review"]].to_csv(index=False, sep="\t").encode(),
    "jsonl": lambda frame: frame.to_json(orient="records", lines=True).encode(),
    "parquet": pd.DataFrame.to_parquet,
}


def files(suffix, column="review"):
    frames = (pd.DataFrame({"id": [7, 8], column: texts}) for texts in TEXTS)
    return [Upload(f"a.{suffix}", WRITERS[suffix](frame)) for frame in frames]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_table_gives_its_texts_and_not_its_lines(suffix):
    reading = read(files(suffix), file_labels="bad,good")
    assert list(reading.snapshot.inputs.texts) == [*TEXTS[0], *TEXTS[1]]
    assert labels_of(reading) == ["bad", "bad", "good", "good"]


@pytest.mark.parametrize("named", ["said", "2"])
def test_the_column_of_texts_can_be_named(named):
    reading = read(files("csv", "said"), file_labels="bad,good", text_column=named)
    assert list(reading.snapshot.inputs.texts) == [*TEXTS[0], *TEXTS[1]]


def test_lines_with_commas_stay_whole():
    lines = ["Good text, content, and pictures", "Late, again"]
    uploads = [Upload("a.csv", line.encode()) for line in lines]
    assert list(read(uploads, file_labels="good,bad").snapshot.inputs.texts) == lines
