"""What the registry knows about a study."""

from collections.abc import Callable
from dataclasses import dataclass

from sentikappa.core.corpus import Texts
from sentikappa.core.findings import Findings
from sentikappa.core.progress import Progress
from sentikappa.evaluation.run import PreparedRun, Run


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
    other_texts: Callable[[PreparedRun], list[Texts]] = lambda prepared: []
    """What else it puts to pretrained systems, so that a call cap can count it beforehand."""
