"""Systems' names as they stand in sentences and on pages."""

from sentikappa.systems.references import SystemReference
from sentikappa.systems.registry import SYSTEMS

_BY_ORIGIN = {"uploaded": "“{}”", "column": "column “{}”", "model": "saved model {:.8}"}


def title_of(name: str) -> str:
    """`uploaded:vendor` is “vendor”. A name that the user chose stays as it is."""
    if name in SYSTEMS:
        return SYSTEMS[name].title or name.replace("_", " ")
    reference = SystemReference.parse(name)
    if reference.origin == "registry" or not reference.name:
        return name
    return _BY_ORIGIN[reference.origin].format(reference.name)
