"""Every study, by name."""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any

from sentikappa.core.findings import Findings
from sentikappa.studies.ablation import ABLATION
from sentikappa.studies.context import CONTEXT
from sentikappa.studies.definition import Study
from sentikappa.studies.learning_curve import LEARNING_CURVE
from sentikappa.studies.robustness import ROBUSTNESS
from sentikappa.studies.slices import SLICES
from sentikappa.studies.text_profile import TEXT_PROFILE

_STUDIES: list[Study[Any]] = [
    LEARNING_CURVE,
    ABLATION,
    TEXT_PROFILE,
    SLICES,
    ROBUSTNESS,
    CONTEXT,
]

STUDIES = {study.name: study for study in _STUDIES}

if TYPE_CHECKING:
    AnyFindings = Findings
else:
    AnyFindings = reduce(or_, (study.document for study in _STUDIES))
    """Any study's document, for the API's schema."""
