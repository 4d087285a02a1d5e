"""What the registry knows about a study."""

from collections.abc import Callable
from dataclasses import dataclass

from app.core.corpus import Texts
from app.core.findings import Findings
from app.core.progress import Progress
from app.evaluation.run import Run, Setup


@dataclass(frozen=True)
class Study:
    name: str
    description: str
    document: type[Findings]
    run: Callable[[Run, Progress], Findings]
    cost: float = 1
    """Roughly, in plain experiments. It sets the study's share of the progress bar."""
    unasked: bool = False
    """Whether it runs in every experiment outside the thesis preset."""
    other_texts: Callable[[Setup], list[Texts]] = lambda setup: []
    """What else it puts to pretrained systems, so that a call cap can count it beforehand."""
