"""A random forest on word counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sentikappa.core.arrays import Floats, Labels, Rows
from sentikappa.core.corpus import Texts
from sentikappa.core.systems import Advance, Arrays, Prediction, no_progress
from sentikappa.systems import thesis
from sentikappa.systems.forest.counts import CountMatrix
from sentikappa.systems.forest.estimator import CountForestClassifier
from sentikappa.systems.forest.trees import Trees
from sentikappa.systems.stored import (
    checked,
    most_probable,
    pack_strings,
    strongest,
    unpack_strings,
)
from sentikappa.systems.tokens import (
    IsKnown,
    Lists,
    Numbered,
    number_targets,
    number_tokens,
    number_words,
    without_shared_target,
)


class Recipe(NamedTuple):
    number: Callable[[Sequence[str]], Numbered]
    min_rows: int
    """A token counts when this many training rows have it. 0 takes the whole corpus's tokens."""
    balance: float
    """Votes are divided by the class's share of the training rows, to this power."""

    def read(self, inputs: Texts, is_known: IsKnown | None = None) -> Numbered:
        """Each text's tokens, and its target's."""
        tokens, (starts, items) = found = self.number(inputs.texts)
        targets, (target_starts, target_items) = number_targets(inputs, is_known)
        if not targets:
            return found
        items = np.insert(items, starts[1:][np.diff(target_starts) > 0], target_items + len(tokens))
        return Numbered(tokens + targets, Lists(starts + target_starts, items))


RECIPES = {
    "default": Recipe(number_words, 2, 0.5),
    "thesis": Recipe(lambda texts: number_tokens(map(thesis.tokens, texts)), 0, 0.0),
}


@dataclass(frozen=True)
class Forest:
    tree_count: int
    estimator: Callable[..., Any]
    recipe: str

    def prepare(self, inputs: Texts, advance: Advance = no_progress) -> "WordCounts":
        tokens, lists = RECIPES[self.recipe].read(without_shared_target(inputs))
        # In sorted order, the columns that a fit keeps stand as they would without the test rows.
        order = sorted(range(len(tokens)), key=tokens.__getitem__)
        columns = np.argsort(order).astype(np.int32)[lists.items]
        counts = sparse.csr_array(
            (np.ones_like(columns), columns, lists.starts.astype(np.int32)),
            shape=(len(inputs), len(tokens)),
        )
        return WordCounts(self, [tokens[i] for i in order], CountMatrix.of(counts))

    def load(self, arrays: Arrays) -> "ForestModel":
        tokens = unpack_strings(arrays["tokens"])
        roots = checked(arrays["roots"], self.tree_count)
        trees = Trees(arrays["nodes"], roots, checked(arrays["shares"], None, None), len(tokens))
        trees.check(int(np.count_nonzero(arrays["class_sizes"])))
        return ForestModel(
            RECIPES[self.recipe],
            {token: column for column, token in enumerate(tokens)},
            trees,
            arrays["class_sizes"],
        )


@dataclass(frozen=True, eq=False)
class WordCounts:
    system: Forest
    tokens: list[str]
    counts: CountMatrix

    def fit(self, rows: Rows, labels: Labels, label_count: int, seed: int) -> "ForestFit":
        min_rows = RECIPES[self.system.recipe].min_rows
        training, kept = self.counts.take(rows), np.arange(len(self.tokens))
        if min_rows:
            kept = np.flatnonzero(np.bincount(training.features) >= min_rows)
        forest = self.system.estimator(self.system.tree_count, random_state=seed % 2**32)
        forest.fit(_for_engine(forest, training.with_columns(kept)), labels)
        return ForestFit(self, kept, forest, np.bincount(labels, minlength=label_count))


def _for_engine(forest: Any, counts: CountMatrix) -> Any:
    return counts if isinstance(forest, CountForestClassifier) else counts.to_scipy()


@dataclass(frozen=True, eq=False)
class ForestFit:
    corpus: WordCounts
    kept: Rows
    forest: Any
    class_sizes: Rows

    def predict(self, rows: Rows) -> Prediction:
        counts = self.corpus.counts.take(rows).with_columns(self.kept)
        votes = self.forest.predict_proba(_for_engine(self.forest, counts))
        return most_probable(_weigh(votes, self.class_sizes, RECIPES[self.corpus.system.recipe]))

    def export(self) -> Arrays:
        native = isinstance(self.forest, CountForestClassifier)
        trees = self.forest.trees_ if native else Trees.from_sklearn(self.forest)
        return {
            "tokens": pack_strings([self.corpus.tokens[column] for column in self.kept]),
            "nodes": trees.nodes,
            "roots": trees.roots,
            "shares": trees.shares,
            "class_sizes": self.class_sizes,
        }


@dataclass(frozen=True, eq=False)
class ForestModel:
    recipe: Recipe
    columns: dict[str, int]
    trees: Trees
    class_sizes: Rows

    def predict(self, inputs: Texts, advance: Advance = no_progress) -> Prediction:
        tokens, (starts, items) = self.recipe.read(inputs, self.columns.__contains__)
        columns = np.array([self.columns.get(x, self.trees.width) for x in tokens], np.int32)
        return most_probable(self._probabilities(starts, columns[items]))

    def telling_words(self, count: int) -> list[list[tuple[str, float]]]:
        """A word's pull is how far it alone raises a label's probability over an empty text's."""
        width = len(self.columns)
        starts = np.concatenate([[0], np.arange(width + 1)])
        probabilities = self._probabilities(starts, np.arange(width, dtype=np.int32))
        return strongest(list(self.columns), probabilities[1:] - probabilities[0], count)

    def _probabilities(self, starts: Any, columns: Any) -> Floats:
        votes = self.trees.vote(starts, columns, np.ones_like(columns))
        return _weigh(votes, self.class_sizes, self.recipe)


def _weigh(votes: Floats, class_sizes: Rows, recipe: Recipe) -> Floats:
    """From votes for the labels seen in training to probabilities over the whole scale."""
    seen = np.flatnonzero(class_sizes)
    weighed = np.zeros((len(votes), len(class_sizes)))
    weighed[:, seen] = votes / class_sizes[seen] ** recipe.balance
    weighed /= weighed.sum(axis=1, keepdims=True)
    return weighed
