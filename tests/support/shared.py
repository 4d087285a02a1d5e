"""The public corpora, which are kept beside the checkout and never inside it."""

import csv
from pathlib import Path

import numpy as np
import pytest

from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.scale import Scale
from sentikappa.reading import ReadOptions, Upload, read_files
from sentikappa_service.settings import Settings

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"

THESIS_FILES = sorted((DATA / "thesis").glob("*.csv"))

needs_corpora = pytest.mark.skipif(
    not DATA.is_dir(), reason="the public corpora are not in ../shared/data"
)


def thesis_corpus(name):
    """Read with the csv module alone, so that it does not depend on the product's reader."""
    with (DATA / "thesis" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    values, labels = np.unique([int(float(row["real"])) for row in rows], return_inverse=True)
    scale = Scale(tuple(map(str, values)))
    return Corpus(Texts([row["texto"] for row in rows]), labels.astype(np.int8), scale)


def read_corpus(path, **options):
    upload = Upload(path.name, path.read_bytes())
    return read_files([upload], None, ReadOptions(**options), Settings(_env_file=None)).corpus
