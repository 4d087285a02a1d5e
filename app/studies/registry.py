"""Every study, by name."""

from app.studies.definition import Study

_STUDIES: list[Study] = []

STUDIES = {study.name: study for study in _STUDIES}
