"""What a system's name in a request refers to. This is the only module that spells the prefixes."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Origin: TypeAlias = Literal["registry", "uploaded", "column", "model"]

_PREFIXED: tuple[Origin, ...] = ("uploaded", "column", "model")


@dataclass(frozen=True)
class SystemReference:
    """`vader`, `uploaded:NAME`, `column:NAME` or `model:ID`. `str` gives that spelling back."""

    origin: Origin
    name: str
    """Without the prefix. A model's is its id on a server, and its file's path elsewhere."""

    @classmethod
    def parse(cls, text: str) -> "SystemReference":
        """Whether anything has this name is for the caller to find out."""
        for origin in _PREFIXED:
            if text.startswith(f"{origin}:"):
                return cls(origin, text.removeprefix(f"{origin}:"))
        return cls("registry", text)

    def __str__(self) -> str:
        return self.name if self.origin == "registry" else f"{self.origin}:{self.name}"

    @property
    def is_given(self) -> bool:
        """Whether it names given answers: those that came in a file, for a dataset's own rows."""
        return self.origin in ("uploaded", "column")
