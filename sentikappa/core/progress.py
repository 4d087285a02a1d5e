"""Progress as one fraction, shared out among the stages of a job."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock

from sentikappa.core.systems import Advance


@dataclass(frozen=True)
class Progress:
    report: Callable[[float, str], None] = lambda fraction, stage: None
    """Told the whole job's fraction and its stage, from any thread. It raises to stop the job."""
    start: float = 0
    span: float = 1

    def parts(self, *weights: float) -> list["Progress"]:
        unit = self.span / (sum(weights) or 1)
        return [
            Progress(self.report, self.start + unit * sum(weights[:place]), unit * weight)
            for place, weight in enumerate(weights)
        ]

    def stage(self, name: str, items: int = 1) -> Advance:
        """Begin a stage that fills this span."""
        done, lock = 0, Lock()

        def advance(more: int) -> None:
            nonlocal done
            with lock:
                done += more
                self.report(self.start + self.span * min(1, done / max(items, 1)), name)

        advance(0)
        return advance
