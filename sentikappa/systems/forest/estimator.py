"""The forest kernel as a scikit-learn estimator."""

from dataclasses import KW_ONLY, asdict, dataclass
from math import isqrt
from typing import Any, Literal, Self

import numpy as np

from sentikappa.core.arrays import Floats
from sentikappa.systems.forest.counts import CountMatrix
from sentikappa.systems.forest.growing import Array, expand, grow, weights_for
from sentikappa.systems.forest.trees import Trees


@dataclass(eq=False)
class CountForestClassifier:
    """`RandomForestClassifier` for matrices of counts. The parameters mean what they mean there.

    It follows the estimator protocol without the base classes, which take a second to import.
    """

    n_estimators: int = 100
    _: KW_ONLY
    max_features: Literal["sqrt"] | int = "sqrt"
    bootstrap: bool = True
    random_state: int | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return asdict(self)

    def set_params(self, **params: Any) -> Self:
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def fit(self, X: Any, y: Any) -> Self:
        matrix = CountMatrix.of(X)
        height, width = matrix.height, matrix.width
        if height != len(y) or not height or not width:
            raise ValueError(f"Cannot fit {len(y)} labels to a {height} by {width} matrix.")
        self.n_features_in_ = width
        self.classes_ = np.unique(y)
        grown = grow(
            expand(*matrix),
            self.classes_.searchsorted(y).astype(np.uint32),
            weights_for(height),
            len(self.classes_),
            self.n_estimators,
            isqrt(width) if self.max_features == "sqrt" else min(self.max_features, width),
            self.bootstrap,
            np.random.SeedSequence(self.random_state).generate_state(1, np.uint64)[0],
        )
        self.trees_ = Trees(*grown, width)
        return self

    def predict_proba(self, X: Any) -> Floats:
        matrix = CountMatrix.of(X)
        if matrix.width != self.n_features_in_:
            raise ValueError(f"Expected {self.n_features_in_} features, got {matrix.width}.")
        return self.trees_.vote(matrix.starts, matrix.features, matrix.counts)

    def predict(self, X: Any) -> Array:
        labels: Array = self.classes_[self.predict_proba(X).argmax(axis=1)]
        return labels
