"""Brings what versions 0.1 and 0.2 stored about systems to today's form, with the same meaning.

The database's migration and the reader of model files both use it. Its values describe those
releases, so they never follow today's defaults.
"""

from typing import Any

from sentikappa.core.systems import Arrays
from sentikappa.systems.stored import pack_strings

_NEGATIVE, _NEUTRAL, _POSITIVE = (
    f"The sentiment {{about}} is {word}." for word in ("negative", "neutral", "positive")
)
_LINEAR = {"window": 0, "clause": 0}
_HYBRID = _LINEAR | {
    "hypotheses": [_NEGATIVE, _POSITIVE],
    "layers": [6, 8, 12],
    "pools": ["text", "hypothesis"],
    "quantised_embedding": False,
    "straighten_quotes": False,
    "follows_mention": False,
}
_ZERO_SHOT = {"shared_pass": False, "follows_mention": False}


def upgrade_document(document: Any) -> Any:
    """Any plan, result or model description as JSON, with the options of each system in it."""
    if isinstance(document, list):
        return [upgrade_document(item) for item in document]
    if not isinstance(document, dict):
        return document
    if isinstance(document.get("system"), str) and isinstance(document.get("options"), dict):
        return document | {"options": _upgrade_options(document["system"], document["options"])}
    return {name: upgrade_document(value) for name, value in document.items()}


def upgrade_arrays(system: str, arrays: Arrays) -> Arrays:
    """In 0.1, `hybrid` had one sentence encoder, kept no name for it, and asked no system."""
    if system != "hybrid" or "encoder_roles" in arrays:
        return arrays
    added = {"encoder_roles": ["embedding"], "encoder_names": [""], "informants": []}
    return {**arrays, **{name: pack_strings(strings) for name, strings in added.items()}}


def _upgrade_options(system: object, options: dict[str, Any]) -> dict[str, Any]:
    """An option that is missing did not exist yet, and that release had only one way."""
    options = dict(options)
    if system == "linear":
        options.setdefault("architecture", _LINEAR)
    elif system == "hybrid":
        options.setdefault("recipe", "embedding")
        options.setdefault("architecture", _HYBRID)
        options["informed_by"] = [_upgrade_asked(x) for x in options.get("informed_by", [])]
    elif system == "zero_shot" and "architecture" not in options:
        has_neutral = options.pop("recipe", "three_way") == "three_way"
        hypotheses = [_NEGATIVE, _NEUTRAL, _POSITIVE] if has_neutral else [_NEGATIVE, _POSITIVE]
        options["architecture"] = {"hypotheses": hypotheses} | _ZERO_SHOT
    elif system in ("vader", "textblob"):
        options.setdefault("straighten_quotes", False)
    elif system == "llm":
        options.setdefault("scale", "polarity")
    elif system == "calibrated" and "system" in options:
        options["system"] = _upgrade_asked(options["system"])
    return options


def _upgrade_asked(system: Any) -> Any:
    """A system among another's options. A string names given answers, which have no options."""
    return _upgrade_options(system.get("name"), system) if isinstance(system, dict) else system
