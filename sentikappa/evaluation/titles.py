"""Systems' names as they stand in sentences and on pages."""

from sentikappa.systems.registry import SYSTEMS

_SOURCES = {"uploaded": "“{}”", "column": "column “{}”", "model": "saved model {:.8}"}


def title_of(name: str) -> str:
    """`uploaded:vendor` is “vendor”. A name that the user chose stays as it is."""
    if name in SYSTEMS:
        return SYSTEMS[name].title or name.replace("_", " ")
    source, _, rest = name.partition(":")
    return _SOURCES[source].format(rest) if rest and source in _SOURCES else name
