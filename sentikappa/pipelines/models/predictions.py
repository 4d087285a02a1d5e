"""A list of texts to label, and the answer to it."""

from collections.abc import Mapping, Sequence
from itertools import islice
from math import isnan
from typing import Annotated, TypeAlias

from pydantic import Field

from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.corpus import with_words
from sentikappa.core.results import Document
from sentikappa.core.systems import Advance, no_progress
from sentikappa.errors import InvalidInput, TooLarge, advising, redirecting
from sentikappa.pipelines.models.plans import ModelPlan
from sentikappa.pipelines.models.predictor import (
    Predictor,
    check_min_confidence,
    is_blank,
    refuse_targets,
    target_missing,
)
from sentikappa.reading.contents.each_target import given_with_one_target, rows_by_target
from sentikappa.reading.options import split_list
from sentikappa.reading.word_lists import WordList
from sentikappa.schemas import Request
from sentikappa.settings import Settings

Target: TypeAlias = str | Annotated[list[str], Field(max_length=100)] | None
MinConfidence = Annotated[
    float | None,
    Field(ge=0, le=1, description="Give no label where that label's probability is lower."),
]


class NewTexts(Request):
    texts: list[str]
    targets: list[Target] | None = Field(
        None,
        description="For a model with `takes_targets`: what each text is about, as a name or a "
        "list of aliases.",
    )
    target: Target = Field(None, description="Or one for all texts, as comma-separated aliases.")
    each_target: WordList | None = Field(
        None,
        description="Or a prediction for each of these names that a text mentions: a list of "
        'names, or names with their words, as `{"bags": ["bag*", "luggage"]}`.',
    )
    min_confidence: MinConfidence = None


class LabelPrediction(Document):
    """What a model says of one text."""

    label: str | None = Field(description="Null where the model gives none.")
    probabilities: dict[str, float] | None = Field(
        description="By label. Null for a pretrained system, and where there is no answer at all."
    )
    reason: str | None = Field(description="Why there is no label.")


class TargetPrediction(LabelPrediction):
    """What a model says of one text toward one of the names that it mentions."""

    index: int = Field(description="The text's place among those that were sent, from 0.")
    target: str


def predict(
    predictor: Predictor, request: NewTexts, advance: Advance = no_progress
) -> list[LabelPrediction]:
    """A prediction for each text, in order."""
    check_lengths(request.texts, predictor.settings)
    targets = _targets(predictor.plan, request)
    return _predict(predictor, request.texts, targets, request.min_confidence, advance)


def mentioned_targets(
    predictor: Predictor, request: NewTexts, most: int | None = None
) -> list[tuple[int, str]]:
    """The `mentions` in a request with `each_target`, if the model can heed them."""
    if request.targets is not None or request.target is not None:
        raise given_with_one_target("targets" if request.target is None else "target")
    refuse_targets(predictor.plan, "each_target")
    return mentions(request.texts, request.each_target or {}, predictor.settings, most)


def mentions(
    texts: list[str], word_list: Mapping[str, Sequence[str]], settings: Settings, most: int | None
) -> list[tuple[int, str]]:
    """Each text's place, beside each name that it mentions. Over `most` of them are refused."""
    check_lengths(texts, settings)
    rows = rows_by_target(range(len(texts)), texts.__getitem__, word_list, settings)
    most = most or settings.max_rows
    pairs = [*islice(((place, name) for place, name in rows if name is not None), most + 1)]
    if len(pairs) > most:
        cause = f"The texts mention their targets over {most:,} times, which is the limit."
        raise TooLarge(cause, "Send fewer $texts, or score them as a file.", field="texts")
    return pairs


def predict_targets(
    predictor: Predictor,
    request: NewTexts,
    pairs: Sequence[tuple[int, str]],
    advance: Advance = no_progress,
) -> list[TargetPrediction]:
    """A prediction for each of the request's `mentioned_targets`."""
    word_list = request.each_target or {}
    aliases = {name: with_words((name,), word_list) for name in word_list}
    texts, targets = [request.texts[x] for x, _ in pairs], [aliases[name] for _, name in pairs]
    found = _predict(predictor, texts, targets, request.min_confidence, advance)
    return [
        TargetPrediction(**dict(prediction), index=place, target=name)
        for prediction, (place, name) in zip(found, pairs, strict=True)
    ]


@redirecting("systems", to=None)
@advising("too_many_calls", "Send fewer $texts, or score them as a file.", field="texts")
def _predict(
    predictor: Predictor,
    texts: Sequence[str],
    targets: Sequence[tuple[str, ...]],
    min_confidence: float | None,
    advance: Advance,
) -> list[LabelPrediction]:
    names = predictor.plan.labels
    check_min_confidence(predictor.plan, min_confidence)
    found = predictor.predict(texts, targets, min_confidence, advance)
    by_row = zip(found.labels.tolist(), found.probabilities.tolist(), strict=True)
    return [
        LabelPrediction(
            label=None if label == UNANSWERED else names[label],
            probabilities=None if isnan(shares[0]) else dict(zip(names, shares, strict=True)),
            reason=found.reasons.get(row),
        )
        for row, (label, shares) in enumerate(by_row)
    ]


def check_lengths(texts: list[str], settings: Settings) -> None:
    for place, text in enumerate(texts):
        if len(text) > settings.max_text_characters:
            raise TooLarge(
                f"Text {place} has {len(text):,} characters; the limit is "
                f"{settings.max_text_characters:,} (SENTIKAPPA_MAX_TEXT_CHARACTERS).",
                field="texts",
            )


def _targets(plan: ModelPlan, request: NewTexts) -> list[tuple[str, ...]]:
    targets, texts = request.targets, request.texts
    if targets is not None and len(targets) != len(texts):
        raise InvalidInput(
            f"There are {len(texts):,} texts but {len(targets):,} targets.",
            "Give one of $targets for each of $texts.",
            field="targets",
        )
    shared = () if request.target is None else split_list(request.target)
    aliases = [shared] * len(texts)
    if targets is not None:
        aliases = [split_list([x] if isinstance(x, str) else x) or shared for x in targets]
    if any(aliases):
        refuse_targets(plan, "target" if shared else "targets")
    if plan.needs_targets:
        for place, text in enumerate(texts):
            if not aliases[place] and not is_blank(text):
                raise target_missing(f"Text {place}", "targets")
    return aliases
