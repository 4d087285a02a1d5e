"""Every study, by name."""

from sentikappa.core.findings import AnyFindings as AnyFindings
from sentikappa.studies.ablation import ABLATION
from sentikappa.studies.context import CONTEXT
from sentikappa.studies.definition import Study
from sentikappa.studies.learning_curve import LEARNING_CURVE
from sentikappa.studies.robustness import ROBUSTNESS
from sentikappa.studies.slices import SLICES
from sentikappa.studies.text_profile import TEXT_PROFILE

_STUDIES: list[Study] = [
    LEARNING_CURVE,
    ABLATION,
    TEXT_PROFILE,
    SLICES,
    ROBUSTNESS,
    CONTEXT,
]

STUDIES = {study.name: study for study in _STUDIES}
