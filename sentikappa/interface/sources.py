"""Reads the dataset that a Python function or a command was given."""

from collections.abc import Mapping
from typing import Any

from sentikappa.datasets.description import Naming, describe
from sentikappa.interface.arguments import as_request
from sentikappa.pipelines.sources.datasets import ReadDataset
from sentikappa.reading import ReadOptions, Source, read_source
from sentikappa.settings import Settings


def read_dataset(source: Source, given: Mapping[str, Any], settings: Settings) -> ReadDataset:
    """`given` holds the keywords or options that say how to read it. Others are passed over."""
    options, naming = as_request(ReadOptions, given), as_request(Naming, given)
    reading = read_source(source, options, settings, labels_file=given.get("labels_file"))
    return ReadDataset(describe(reading, naming), reading.snapshot)


def read_test_dataset(
    source: Source | None, trained_on: ReadDataset, given: Mapping[str, Any], settings: Settings
) -> ReadDataset | None:
    """Read in the same way as the dataset, and on its scale."""
    if source is None:
        return None
    own = {"name": None, "labels_file": None, "file_labels": None, "limit": None}
    about = trained_on.description
    shared = {"labels": about.labels, "language": about.language}
    return read_dataset(source, {**given, **own, **shared}, settings)
