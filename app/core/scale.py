"""An ordered set of labels."""

from dataclasses import dataclass

POLARITY_WORDS = ("negative", "neutral", "positive")


@dataclass(frozen=True)
class Scale:
    labels: tuple[str, ...]
    """Lowest first."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def neutral(self) -> int:
        """The middle label's position. On an even scale the lower of the middle two stands in."""
        return (len(self) - 1) // 2
