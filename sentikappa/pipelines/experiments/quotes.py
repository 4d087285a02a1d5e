"""What an experiment would buy, download and take, and the agreement to that."""

from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256

from joblib import cpu_count
from pydantic import Field

from sentikappa.billing.charges import Charge
from sentikappa.core.corpus import Question
from sentikappa.core.results import Document
from sentikappa.errors import Conflict
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.evaluation.run import PreparedRun
from sentikappa.pipelines.experiments.plans import Plan, fitting_work
from sentikappa.pipelines.experiments.preparing import system_context
from sentikappa.pipelines.experiments.sources import Sources
from sentikappa.pipelines.sources.datasets import DatasetSource, sample_of
from sentikappa.studies.registry import STUDIES
from sentikappa.systems.asking import Configured

_WORK_A_SECOND = 6e6
"""In the units of `fitting_work`, on one core, for texts of `_USUAL_WORDS`."""
_USUAL_WORDS = 20


class Calls(Document):
    system: str
    new_calls: int = Field(
        description="Calls whose answers are not in the cache, and that no earlier system makes."
    )
    further_tries: int = Field(
        description="At most so many more, for calls that time out but may be billed."
    )
    cost: float | None = Field(
        description="Of the new calls, in US dollars at the list price, where that is known."
    )


class Quote(Plan):
    calls: list[Calls] = Field(description="For each paid or remote system.")
    download_bytes: int = Field(description="Of language models that are not on this machine yet.")
    seconds: float = Field(description="Roughly, without downloads and calls.")
    fingerprint: str = Field(description="Send it with the request, to agree to just this.")


def check(prepared: PreparedRun, analyses: Sequence[str]) -> dict[str, Charge]:
    """Refuses, before any call is made, a run that cannot be split or that would pass a cap.

    Gives each remote system's charge. A call that several need is charged to the first.
    """
    prepared.split(1)
    billed: set[str] = set()
    return {
        compared.name: compared.charge(_questions(prepared, compared, analyses), billed)
        for compared in prepared.compared_systems
        if compared.is_remote
    }


def make_quote(plan: Plan, sources: Sources, charges: Mapping[str, Charge]) -> Quote:
    context, downloads = system_context(plan, sources), dict[str, int]()
    for definition, options in registered_systems(plan):
        downloads |= definition.download_bytes(options, context)
    return Quote(
        **dict(plan),
        calls=[Calls(system=name, **charge._asdict()) for name, charge in charges.items()],
        download_bytes=sum(downloads.values()),
        seconds=_rough_seconds(plan, sources),
        fingerprint=fingerprint(charges),
    )


def fingerprint(charges: Mapping[str, Charge]) -> str:
    """Names the calls and their price, and says how many of them are still to be bought."""
    digest = sha256(" ".join(charge.digest for charge in charges.values()).encode()).hexdigest()
    return f"{digest[:32]}-{sum(charge.new_calls for charge in charges.values())}"


def agreed_calls(agreed: str) -> int:
    return int(agreed.partition("-")[2])


def hold_to(agreed: str, charges: Mapping[str, Charge]) -> None:
    """Refuses calls other than the fingerprint's. Fewer will do: some may be bought by now."""
    now = fingerprint(charges)
    if now.partition("-")[0] != agreed.partition("-")[0] or agreed_calls(now) > agreed_calls(
        agreed
    ):
        raise Conflict(
            "The paid calls are no longer those that were agreed to: the texts, the model, its "
            f"settings or the cached answers have changed. It now takes {agreed_calls(now):,} new "
            "calls, and none was made. Start anew, with a new quote.",
            code="quote_changed",
            field="fingerprint",
        )


def registered_systems(plan: Plan) -> Iterator[Configured]:
    """Those of the registry that the plan runs, and those that they ask."""
    for chosen in plan.systems:
        yield from chosen.involved


def mean_words(dataset: DatasetSource) -> float:
    """In a text, going by the first labelled rows."""
    sample = sample_of(dataset).inputs.texts
    return sum(text.count(" ") + 1 for text in sample) / len(sample)


def _questions(
    run: PreparedRun, compared: ComparedSystem, analyses: Sequence[str]
) -> list[Question]:
    others = [texts for name in analyses for texts in STUDIES[name].other_texts(run)]
    asked = (run.asked(compared, texts) for texts in [run.system_runner.inputs, *others])
    return list(dict.fromkeys(question for texts in asked for question in texts.questions()))


def _rough_seconds(plan: Plan, sources: Sources) -> float:
    rows = sum(dataset.description.row_count for dataset in sources.datasets)
    words = mean_words(sources.dataset)
    # The slowest stands for all: the language models that run by default share their passes.
    pace = max((x.definition.seconds_per_1000_words for x in registered_systems(plan)), default=0)
    fitting = fitting_work(plan, rows) / _WORK_A_SECOND * words / _USUAL_WORDS
    return round(max(1, (pace * words * rows / 1_000 + fitting) / int(cpu_count())))
