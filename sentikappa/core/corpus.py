"""Texts as systems see them, and the labelled corpus."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Labels, Rows
from sentikappa.core.config import Element
from sentikappa.core.copies import Copies, find_copies, with_form_letters
from sentikappa.core.polarity import collapse
from sentikappa.core.scale import Scale
from sentikappa.core.targets import name_key


class Question(NamedTuple):
    """What a pretrained system is asked about one row."""

    text: str
    aliases: tuple[str, ...]
    """Names of the target. Empty asks about the text as a whole."""


def with_words(target: tuple[str, ...], word_list: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """A target that is one of the list's names, as that name and its words. Others stay."""
    if len(target) == 1:
        key = name_key(target[0])
        for name, words in word_list.items():
            if name_key(name) == key:
                return tuple(dict.fromkeys([name, *words]))
    return target


@dataclass(frozen=True, eq=False)
class Texts:
    """All that a system may know of some rows: never their labels."""

    texts: Sequence[str]
    row_targets: Sequence[tuple[str, ...]] | None = None
    """Each row's own target as aliases, where rows have them. An empty one falls to `target`."""
    target: tuple[str, ...] = ()
    """Aliases of the target that the rows share."""
    language: str = "en"
    each_target: Mapping[str, Sequence[str]] | None = None
    """The word list that gave the rows their targets, if one did."""
    stripped: frozenset[Element] = frozenset()
    """What was removed from the texts. A system that adds texts of its own must do the same."""

    def __len__(self) -> int:
        return len(self.texts)

    def targets(self) -> list[tuple[str, ...]]:
        """Each row's target as it was given, which is how it is shown. Empty where it has none."""
        if self.row_targets is None:
            return [self.target] * len(self)
        return [aliases or self.target for aliases in self.row_targets]

    def questions(self) -> list[Question]:
        """Each row's text and target. A name from `each_target` is followed by its words."""
        targets = self.targets()
        if self.each_target:
            aliases = {x: with_words(x, self.each_target) for x in set(targets)}
            targets = [aliases[target] for target in targets]
        return list(map(Question, self.texts, targets))

    def distinct_questions(self) -> tuple[list[Question], Rows]:
        """Each (text, target) once, and for each row the place of its question."""
        places: dict[Question, int] = {}
        by_row = [places.setdefault(question, len(places)) for question in self.questions()]
        return list(places), np.array(by_row, np.intp)

    def followed_by(self, others: "Texts") -> "Texts":
        """These rows and then the others, each about the target that it had."""
        targets = None
        if self.row_targets or others.row_targets or others.target not in ((), self.target):
            targets = [*self.targets(), *others.targets()]
            if others.each_target != self.each_target:  # Only our own list stays with the rows.
                targets[len(self) :] = [question.aliases for question in others.questions()]
        return replace(self, texts=[*self.texts, *others.texts], row_targets=targets)

    def take(self, rows: Rows) -> "Texts":
        picked: list[int] = rows.tolist()
        targets = self.row_targets
        return replace(
            self,
            texts=[self.texts[row] for row in picked],
            row_targets=None if targets is None else [targets[row] for row in picked],
        )


@dataclass(frozen=True, eq=False)
class Corpus:
    inputs: Texts
    labels: Labels
    scale: Scale
    ids: Sequence[str | None] | None = None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Those of the dataset's other columns that the work in hand needs, as they were written."""
    find_copies: Callable[[Sequence[str]], Copies] = find_copies
    """The service's own remembers the copies from job to job."""

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def copies(self) -> Copies:
        """What the texts alone say."""
        return self.find_copies(self.inputs.texts)

    @cached_property
    def groups(self) -> Rows:
        """For each row, the number of its group of copies, counted in order of appearance."""
        return with_form_letters(self.copies, self.labels)

    @cached_property
    def first_rows(self) -> Rows:
        """For each group of copies, the row where it first appears."""
        return np.unique(self.groups, return_index=True)[1]

    def take(self, rows: Rows) -> "Corpus":
        picked: list[int] = rows.tolist()
        ids = None if self.ids is None else [self.ids[row] for row in picked]
        columns = {name: [values[row] for row in picked] for name, values in self.columns.items()}
        inputs, labels = self.inputs.take(rows), self.labels[rows]
        return replace(self, inputs=inputs, labels=labels, ids=ids, columns=columns)

    def as_polarities(self) -> "Corpus":
        scale, landing = collapse(self.scale)
        return replace(self, labels=landing[self.labels], scale=scale)
