"""Labels of one scale as labels of another."""

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Labels
from sentikappa.core.polarity import collapse
from sentikappa.core.scale import Scale


def relabel(labels: Labels, places: Labels) -> Labels:
    """Each label moved to its place in `places`. Unanswered rows stay unanswered."""
    return np.where(labels == UNANSWERED, np.int8(UNANSWERED), places[labels])


def by_polarity(labels: Labels, scale: Scale) -> Labels:
    """The labels on the scale that `collapse` makes of theirs."""
    return relabel(labels, collapse(scale)[1])


def places_by_name(own: Scale, other: Scale) -> Labels:
    """Where `other` has each of `own`'s labels, or `UNANSWERED` for one that it lacks."""
    places = {label: place for place, label in enumerate(other.labels)}
    return np.array([places.get(label, UNANSWERED) for label in own.labels], np.int8)


def matching_places(own: Scale, other: Scale) -> Labels | None:
    """The places by name, or else by position. None if the two scales do not match.

    Ordered scales of different lengths never do: 3 of three stars is not 3 of five.
    """
    by_name, both_ordered = places_by_name(own, other), own.ordered and other.ordered
    if both_ordered and len(own) != len(other):
        return None
    if UNANSWERED not in by_name:
        return by_name
    return np.arange(len(own), dtype=np.int8) if both_ordered else None
