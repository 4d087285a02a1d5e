"""A study as a contributor would add it. `test_extending.py` puts it into a copy of the source."""

from typing import Literal

from sentikappa.core.findings import Findings
from sentikappa.report.tables import Column, ReportTable
from sentikappa.studies.definition import Study


class TextLength(Findings):
    name: Literal["text_length"] = "text_length"
    longest: int


def study(run, progress):
    longest = max(map(len, run.corpus.inputs.texts))
    return TextLength(longest=longest, findings=[f"The longest text has {longest} characters."])


def show(found):
    yield ReportTable("length", "Length", [Column("Longest", "number", 0)], [[found.longest]])


ADDED = Study(
    name="text_length",
    title="How long are the texts?",
    description="The length of the longest text.",
    document=TextLength,
    run=study,
    show=show,
    descriptive=True,
)
