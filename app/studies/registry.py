"""Every study, by name."""

from app.studies.ablation import ABLATION
from app.studies.context import CONTEXT
from app.studies.definition import Study
from app.studies.learning_curve import LEARNING_CURVE
from app.studies.robustness import ROBUSTNESS
from app.studies.slices import SLICES
from app.studies.text_profile import TEXT_PROFILE

_STUDIES: list[Study] = [
    LEARNING_CURVE,
    ABLATION,
    TEXT_PROFILE,
    SLICES,
    ROBUSTNESS,
    CONTEXT,
]

STUDIES = {study.name: study for study in _STUDIES}
