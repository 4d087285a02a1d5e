"""Systems' names as they stand in sentences and on pages."""

import re

from sentikappa.systems.references import SystemReference
from sentikappa.systems.registry import SYSTEMS

_BY_ORIGIN = {"uploaded": "“{}”", "column": "column “{}”", "model": "saved model “{}”"}
_STORED_ID = re.compile("[0-9a-f]{32}")


def title_of(name: str) -> str:
    """`uploaded:vendor` is “vendor”. A name that the user chose stays as it is."""
    if name in SYSTEMS:
        return SYSTEMS[name].title or name.replace("_", " ")
    reference = SystemReference.parse(name)
    if reference.origin == "registry" or not reference.name:
        return name
    if reference.origin == "model" and _STORED_ID.fullmatch(reference.name):
        return f"saved model {reference.name[:8]}"
    return _BY_ORIGIN[reference.origin].format(reference.name)
