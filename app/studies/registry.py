"""Every study, by name."""

from app.studies.definition import Study
from app.studies.learning_curve import LEARNING_CURVE
from app.studies.robustness import ROBUSTNESS

_STUDIES: list[Study] = [
    LEARNING_CURVE,
    ROBUSTNESS,
]

STUDIES = {study.name: study for study in _STUDIES}
