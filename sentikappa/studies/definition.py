"""What the registry knows about a study.

To add a study, write one module that holds a `Study`, and list that in `registry.py`. The API, the
command, the pages and the report find it there.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from sentikappa.core.corpus import Texts
from sentikappa.core.findings import Findings
from sentikappa.core.progress import Progress
from sentikappa.evaluation.run import PreparedRun, Run
from sentikappa.report.blocks import Block

FindingsT = TypeVar("FindingsT", bound=Findings)


@dataclass(frozen=True)
class Study(Generic[FindingsT]):
    """A further question about a finished run. Only the first five fields are required."""

    name: str
    """As requests name it."""
    title: str
    """The question that it answers, as a heading."""
    description: str
    document: type[FindingsT]
    """What is stored and served. Give it a field `name: Literal[...]` that holds the name."""
    run: Callable[[Run, Progress], FindingsT]
    """Must give a document for any run: one kind of system only, a fixed test set, labels with no
    order, or too few rows. Where it has no numbers, `reason` says why. The first of its `findings`
    answers the title."""
    show: Callable[[FindingsT], Iterable[Block]] = lambda document: ()
    """The tables, charts and notes below its findings in the report. Tables can be downloaded by
    their names. Not called for a document that has a `reason`."""
    cost: float = 1
    """Roughly, in plain experiments. It sets the study's share of the progress bar."""
    unasked: bool = False
    """Whether it runs in every experiment outside the thesis preset."""
    descriptive: bool = False
    """Whether its numbers are worth reading without any `evidence`."""
    runs_systems: bool = True
    """False if it needs only their stored answers, and so can be added after a setting changed."""
    other_texts: Callable[[PreparedRun], list[Texts]] = lambda prepared: []
    """What else it puts to pretrained systems, so that a call cap can count it beforehand."""

    def blocks(self, document: FindingsT) -> list[Block]:
        return [] if document.reason else [block for block in self.show(document) if block]

    def is_brief(self, document: FindingsT) -> bool:
        """Whether a page can fold it into one line: its title and its first finding."""
        return bool(document.reason) or not (document.evidence or self.descriptive)
