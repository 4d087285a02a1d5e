"""Watson's `/v1/analyze`, answered by a model or a local system, so its clients keep working."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field, PositiveInt, field_validator, model_validator

from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.corpus import Texts
from sentikappa.core.polarity import polarities
from sentikappa.core.scale import POLARITY_WORDS
from sentikappa.core.systems import Advance, Answer, answers_by_row
from sentikappa.core.targets import name_key
from sentikappa.core.word_lists import is_mentioned
from sentikappa.datasets.language import language_code
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.models.plans import ModelPlan
from sentikappa.pipelines.models.predictions import check_lengths
from sentikappa.pipelines.models.predictor import NO_OPINION, Predictor, is_blank
from sentikappa.schemas import Request
from sentikappa.settings import Settings
from sentikappa.systems.asking import Configured
from sentikappa.systems.choosing import misfit
from sentikappa.systems.registry import SYSTEMS
from sentikappa_service.services import systems
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.models.serving import ServedModel
from sentikappa_service.services.prediction_pool import PredictionTask

_CHARACTERS_A_UNIT = 10_000
_SCORE_DIGITS = 6
_ONLY_FOR_PAGES = ("clean", "fallback_to_raw", "xpath")
"""Watson's options for `html` and `url`, which change nothing for a `text`."""

Target = tuple[str, ...]
"""As aliases. Empty stands for the whole text."""


class SentimentOptions(Request):
    document: bool | None = Field(None, description="False leaves out the whole text's sentiment.")
    targets: list[Annotated[str, Field(max_length=1_000)]] | None = Field(None, max_length=1_000)


class Features(Request):
    sentiment: SentimentOptions

    @model_validator(mode="before")
    @classmethod
    def _only_sentiment(cls, features: Any) -> Any:
        if not isinstance(features, dict):
            return features
        asked = {name: value for name, value in features.items() if value is not None}
        if others := [name[:50] for name in asked if name != "sentiment"]:
            raise ValueError(f"Only sentiment is supported, and not {', '.join(others[:10])}")
        return asked


class AnalyzeRequest(Request):
    text: str
    features: Features
    language: str | None = Field(None, description="By default the model's, or English.")
    return_analyzed_text: bool | None = None
    limit_text_characters: PositiveInt | None = Field(None, description="Reads only so many.")

    @model_validator(mode="before")
    @classmethod
    def _only_text(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        for name in ("html", "url"):
            if fields.get(name) is not None:
                raise ValueError(f"`{name}` is not supported. Send the plain text as `text`")
        ignored = ("html", "url", *_ONLY_FOR_PAGES)
        return {name: value for name, value in fields.items() if name not in ignored}

    @field_validator("language")
    @classmethod
    def _as_code(cls, language: str | None) -> str | None:
        """Without a region, as in `en-US`."""
        if not language:
            return None
        try:
            return language_code(language.partition("-")[0])
        except ValueError:
            raise ValueError(f"unsupported text language: {language[:20]}") from None

    @property
    def analyzed_text(self) -> str:
        return self.text[: self.limit_text_characters]

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys(self.features.sentiment.targets or ()))

    @property
    def wants_document(self) -> bool:
        return self.features.sentiment.document is not False

    @property
    def texts(self) -> list[str]:
        """The text, once for each answer that it may need."""
        return [self.analyzed_text] * (len(self.targets) + self.wants_document)


class Verdict(BaseModel):
    text: str | None = Field(None, description="The target, as the request spelt it.")
    label: str = Field(description="`negative`, `neutral` or `positive`.")
    score: float = Field(description="From −1 to 1, with the label's sign. 0 for neutral.")


class Sentiment(BaseModel):
    document: Verdict | None = None
    targets: list[Verdict] | None = None


class Usage(BaseModel):
    text_units: int
    text_characters: int
    features: int = 1


class Analysis(BaseModel):
    """As in Watson's replies, a field with no value is left out."""

    usage: Usage
    language: str
    sentiment: Sentiment
    analyzed_text: str | None = None
    warnings: list[str] | None = None


class _Judge(NamedTuple):
    """What a model and a pretrained system have in common here."""

    language: str
    systems: Sequence[Configured]
    aliases: Callable[[str], Target]
    """Of a target that a request names."""
    answer: Callable[[str, Sequence[Target], Advance], Sequence[Answer]]
    """About one text, an answer for each target."""


def analyze_with_system(
    context: AppContext, name: str, request: AnalyzeRequest
) -> PredictionTask[Analysis]:
    language = request.language or "en"
    if definition := SYSTEMS.get(name):
        if definition.is_remote:
            raise InvalidInput(
                f"`{name}` calls another service, and only local systems stand in for Watson.",
                "Make a model of it, and use that model's address.",
            )
        if fault := misfit(definition, language):
            raise _unsupported_language(language, f"{name} {fault}")
    system, involved = systems.open_system(context, name, language, {})

    def answer(text: str, targets: Sequence[Target], advance: Advance) -> list[Answer]:
        return answers_by_row(system, Texts([text] * len(targets), targets, (), language), advance)

    def run(advance: Advance) -> Analysis:
        judge = _Judge(language, involved, lambda target: (target,), answer)
        return _analyze(judge, request, context.settings, advance, request.wants_document, [])

    return PredictionTask(run, involved, request.texts)


def analyze_with_model(model: ServedModel, request: AnalyzeRequest) -> PredictionTask[Analysis]:
    predictor, plan = model.predictor, model.predictor.plan

    def run(advance: Advance) -> Analysis:
        _refuse_what_it_cannot_answer(plan, request)
        with_document, warnings = request.wants_document, []
        if with_document and plan.needs_targets:
            with_document = False
            warnings.append("sentiment: this model needs a target, so the document is left out")
        elif with_document and plan.target:
            warnings.append(f"sentiment: the document's is the sentiment toward '{plan.target[0]}'")
        asker = _ModelAsker(predictor)
        judge = _Judge(plan.language, model.systems, asker.aliases, asker.answer)
        return _analyze(judge, request, predictor.settings, advance, with_document, warnings)

    return model.task(request.texts, run)


def _refuse_what_it_cannot_answer(plan: ModelPlan, request: AnalyzeRequest) -> None:
    if not plan.ordered:
        raise InvalidInput(
            "This model's labels have no order, so none is negative, neutral or positive.",
            "Ask its /predict route.",
        )
    if request.language not in (None, plan.language):
        raise _unsupported_language(request.language, f"This model reads only '{plan.language}'")
    if plan.needs_targets and not request.targets:
        raise InvalidInput("This model needs a target.", "Name one in features.sentiment.targets.")
    if plan.takes_targets:
        return
    own = {name_key(alias) for alias in plan.target}
    if any(name_key(target) not in own for target in request.targets):
        about = f"is always about '{plan.target[0]}'" if own else "reads each text whole"
        raise InvalidInput(
            f"This model {about}, and takes no {'other ' if own else ''}targets.",
            "Leave features.sentiment.targets out.",
        )


@dataclass(frozen=True)
class _ModelAsker:
    predictor: Predictor

    def aliases(self, target: str) -> Target:
        """With the words that the model's dataset had for that name."""
        plan = self.predictor.plan
        if not plan.takes_targets:
            return (target,)
        return plan.inputs([""], [(target,)]).questions()[0].aliases

    def answer(self, text: str, targets: Sequence[Target], advance: Advance) -> list[Answer]:
        """A trained model's score is the probability of its label's side."""
        found = self.predictor.predict([text] * len(targets), targets, advance=advance)
        sides, answers = _sides(self.predictor.plan.label_scale), []
        for row, label in enumerate(found.labels.tolist()):
            if label == UNANSWERED:
                reason = found.reasons[row]
                answers.append(Answer(0 if reason == NO_OPINION else None, reason=reason))
                continue
            by_label = zip(sides, found.probabilities[row].tolist(), strict=True)
            score = sum(share for side, share in by_label if side == sides[label])
            if math.isnan(score):  # A pretrained system has no probabilities.
                score = float(found.scores[row])
            answers.append(Answer(sides[label], None if math.isnan(score) else score))
        return answers


_sides = lru_cache(maxsize=64)(polarities)


def _analyze(
    judge: _Judge,
    request: AnalyzeRequest,
    settings: Settings,
    advance: Advance,
    with_document: bool,
    warnings: list[str],
) -> Analysis:
    text = request.analyzed_text
    check_lengths([text], settings)
    if is_blank(text):
        raise InvalidInput("invalid request: content is empty")
    mentioned: list[str | None] = []
    for target in request.targets:
        advance(0)
        if is_mentioned(text, judge.aliases(target)):
            mentioned.append(target)
    if request.targets and not mentioned:
        raise InvalidInput("target(s) not found")
    definitions = [system.definition for system in judge.systems]
    if mentioned and not any(x.reads_target and not x.lexicon for x in definitions):
        name = definitions[0].name
        warnings.append(f"sentiment: {name} gives each target the sentiment of the whole text")
    asked = [*mentioned, None] if with_document else mentioned
    if not asked:
        raise InvalidInput("Nothing is asked for: `document` is false, and there are no targets.")
    answers = judge.answer(text, [() if x is None else (x.strip(),) for x in asked], advance)
    verdicts = []
    for subject, answer in zip(asked, answers, strict=True):
        if answer.polarity is None:
            about = "the document" if subject is None else f"'{subject}'"
            warnings.append(f"sentiment: there is none for {about}, as {answer.reason}")
        else:
            verdicts.append(_verdict(subject, answer.polarity, answer.score))
    if not verdicts:
        raise InvalidInput(warnings[-1])
    return Analysis(
        usage=Usage(
            text_units=math.ceil(len(text) / _CHARACTERS_A_UNIT), text_characters=len(text)
        ),
        language=judge.language,
        sentiment=Sentiment(
            document=next((verdict for verdict in verdicts if verdict.text is None), None),
            targets=[verdict for verdict in verdicts if verdict.text is not None] or None,
        ),
        analyzed_text=text if request.return_analyzed_text else None,
        warnings=warnings or None,
    )


def _verdict(target: str | None, side: int, score: float | None) -> Verdict:
    """Watson's clients often read the label from the score's sign, so the two never disagree."""
    strength = 1 if score is None else round(min(abs(score), 1), _SCORE_DIGITS)
    score = side * max(strength, 10**-_SCORE_DIGITS)
    return Verdict(text=target, label=POLARITY_WORDS[side + 1], score=score)


def _unsupported_language(language: str | None, why: str) -> InvalidInput:
    return InvalidInput(f"unsupported text language: {language}. {why}.")
