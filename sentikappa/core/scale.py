"""The labels that a dataset uses."""

from dataclasses import dataclass

POLARITY_WORDS = ("negative", "neutral", "positive")


@dataclass(frozen=True)
class Scale:
    labels: tuple[str, ...]
    """Lowest first."""
    ordered: bool = True
    """False for labels such as emotions, whose positions mean nothing."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def neutral(self) -> int:
        """The middle label's position. On an even scale the lower of the middle two stands in."""
        return (len(self) - 1) // 2


POLARITIES = Scale(POLARITY_WORDS)
