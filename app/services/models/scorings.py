"""Scoring a whole file with a model. Its texts and its answers are stored in parts, so that
neither the worker nor the download ever holds more than one."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import compress

from pydantic import Field
from pydantic_core import from_json, to_json

from app.services.context import AppContext
from app.services.jobs import jobs
from app.services.models import models, serving
from app.services.models.plans import ModelPlan
from app.services.schemas import Page, Window
from app.store import artifacts
from app.store import jobs as stored_jobs
from app.store.tables import Job
from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.progress import Progress
from sentikappa.core.results import Document
from sentikappa.errors import InvalidInput, advising, redirecting
from sentikappa.reading import ReadAs, TextOptions, TextRow, Upload, read_texts
from sentikappa.reading.options import split_list
from sentikappa.report.spreadsheet import csv_text

KIND = "scoring"

_ROWS_A_PART = 5_000
_CHARACTERS_A_PART = 1_000_000
_PAST_CAP = "To allow them, send $max_calls with the file."


class ScoringOptions(TextOptions):
    target: str | None = Field(
        None,
        description="For a model with `takes_targets`, instead of `target_column`: what all the "
        "texts are about, as comma-separated aliases.",
    )
    max_calls: int | None = Field(
        None, ge=0, description="For a paid or remote system: a cap other than the model's own."
    )


class ScoringPlan(Document):
    model_id: str
    name: str = Field(description="The file's.")
    read_as: ReadAs
    row_count: int
    part_count: int = Field(description="In how many parts it is stored and scored.")
    sha256: str = Field(description="Of the rows as they were read.")
    max_calls: int | None


class Tally(Document):
    label_counts: dict[str, int] | None = Field(None, description="Null until it has succeeded.")
    unanswered: int | None = Field(None, description="Rows that got no label.")


class Scoring(Tally, ScoringPlan, jobs.JobState):
    pass


def view(context: AppContext, job: Job) -> Scoring:
    done = job.status == "succeeded"
    tally = json.loads(jobs.artifact(context, job.id, "tally")) if done else {}
    return Scoring(**jobs.state(job), **job.plan, **tally)


def of_model(context: AppContext, model_id: str, window: Window) -> Page[Scoring]:
    model = jobs.get(context, models.KIND, model_id)
    found, total = jobs.newest(context, KIND, window, parent_id=model.id)
    return Page(items=[view(context, job) for job in found], total=total)


@redirecting("systems", to=None)
@advising("too_many_calls", _PAST_CAP)
def start(
    context: AppContext,
    model_id: str,
    file: Upload,
    options: ScoringOptions,
    key: str | None = None,
) -> Scoring:
    """The whole file is read, and a paid system's cap checked, before anything is stored."""
    model = jobs.succeeded(context, models.KIND, model_id)
    model_plan, shared = ModelPlan(**model.plan), split_list(options.target)
    if shared or options.target_column:
        serving.refuse_targets(model_plan, "target" if shared else "target_column")
    parts: list[bytes] = []
    row_count, digest = 0, sha256()
    read_as, texts = read_texts(file, options, context.settings)
    for rows in _in_parts(texts):
        if model_plan.needs_targets and not shared:
            for number, row in enumerate(rows, row_count + 1):
                if not row.aliases and row.text.strip():
                    raise serving.target_missing(f"Row {number:,}", "target_column")
        packed = to_json([(id, text, aliases or shared) for id, text, aliases in rows])
        digest.update(packed)
        parts.append(zlib.compress(packed, 1))
        row_count += len(rows)
    if not row_count:
        raise InvalidInput("The file has no texts.", field="file")
    if serving.is_metered(context, model_plan):
        _check_cap(serving.load(context, model, options.max_calls), parts)
    plan = ScoringPlan(
        model_id=model.id,
        name=file.name[:200].replace("\0", ""),
        read_as=read_as,
        row_count=row_count,
        part_count=len(parts),
        sha256=digest.hexdigest(),
        max_calls=options.max_calls,
    )
    inputs = {f"texts/{number}": part for number, part in enumerate(parts)}
    job = jobs.submit(context, KIND, model.dataset_id, plan, key, parent_id=model.id, inputs=inputs)
    return view(context, job)


@redirecting("systems", to=None)
@advising("too_many_calls", _PAST_CAP)
def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    """A part's answers depend on its texts alone, and are written whole under its number. So a
    second run, even at the same time, cannot mix them up, and goes on where the first stopped."""
    plan = ScoringPlan(**job.plan)
    advance = progress.stage("scoring", plan.part_count)
    loaded = serving.load(context, jobs.get(context, models.KIND, plan.model_id), plan.max_calls)
    numbers = range(plan.part_count)

    def part(folder: str, number: int) -> bytes:
        return jobs.artifact(context, job.id, f"{folder}/{number}")

    _check_cap(loaded, (part("texts", number) for number in numbers))
    with context.database.read() as session:
        done = set(artifacts.names(session, job.id, "counts/"))
    counts, first = Counter[str](), 0
    for number in numbers:
        if str(number) not in done:
            table = _score(loaded, _unpack(part("texts", number)), first)
            made = {
                f"csv/{number}": zlib.compress(csv_text(table).encode(), 1),
                f"counts/{number}": to_json(Counter(str(line[_LABEL]) for line in table)),
            }
            with context.database.write() as session:
                artifacts.put(session, stored_jobs.get(session, job.id, hold=True).id, made)
        counts.update(json.loads(part("counts", number)))
        first = counts.total()
        advance(1)
    by_label = {label: counts[label] for label in loaded.plan.labels}
    tally = Tally(label_counts=by_label, unanswered=counts[""])
    return {
        "header": csv_text([_header(loaded.plan)]).encode(),
        "tally": tally.model_dump_json().encode(),
    }


def download(context: AppContext, id: str) -> Iterator[bytes]:
    """Refuses at once, not at the first item, so that a refusal is still a whole response."""
    plan = ScoringPlan(**jobs.succeeded(context, KIND, id).plan)

    def parts() -> Iterator[bytes]:
        yield jobs.artifact(context, id, "header")
        for number in range(plan.part_count):
            yield zlib.decompress(jobs.artifact(context, id, f"csv/{number}"))

    return parts()


_COLUMNS = ("index", "id", "text", "target", "label")
_LABEL = _COLUMNS.index("label")


def _header(plan: ModelPlan) -> list[str]:
    shares = [f"probability_{label}" for label in plan.labels] if plan.kind == "trained" else []
    return [*_COLUMNS, *shares, "reason"]


def _score(loaded: serving.Loaded, rows: list[TextRow], first: int) -> list[list[object]]:
    plan = loaded.plan
    no_shares = [""] * (len(plan.labels) if plan.kind == "trained" else 0)
    table: list[list[object]] = [
        [index, id, text, ",".join(aliases or plan.target), "", *no_shares, "the text is empty"]
        for index, (id, text, aliases) in enumerate(rows, first)
    ]
    has_text, inputs = _inputs(plan, rows)
    if not len(inputs):
        return table
    labels, probabilities, reasons = loaded.predictor.predict(inputs)
    shares = None if probabilities is None else probabilities.round(6).tolist()
    lines = compress(table, has_text)
    for row, (line, label) in enumerate(zip(lines, labels.tolist(), strict=True)):
        line[_LABEL:] = [
            "" if label == UNANSWERED else plan.labels[label],
            *(no_shares if shares is None or row in reasons else shares[row]),
            reasons.get(row),
        ]
    return table


def _inputs(plan: ModelPlan, rows: list[TextRow]) -> tuple[list[bool], Texts]:
    """Blank rows are not asked about: a label for one would only count as an opinion."""
    has_text = [bool(row.text.strip()) for row in rows]
    kept = list(compress(rows, has_text))
    texts, targets = [row.text for row in kept], [row.aliases for row in kept]
    return has_text, serving.as_inputs(plan, texts, targets)


def _check_cap(loaded: serving.Loaded, parts: Iterable[bytes]) -> None:
    """The cap holds for the whole file, not for each part."""
    if loaded.meter is None:
        return
    questions: dict[Question, None] = {}
    for part in parts:
        inputs = loaded.predictor.as_read(_inputs(loaded.plan, _unpack(part))[1])
        questions.update(dict.fromkeys(inputs.questions()))
    loaded.meter.check(list(questions))


def _in_parts(rows: Iterable[TextRow]) -> Iterator[list[TextRow]]:
    part: list[TextRow] = []
    characters = 0
    for row in rows:
        part.append(row)
        characters += len(row.text)
        if len(part) == _ROWS_A_PART or characters >= _CHARACTERS_A_PART:
            yield part
            part, characters = [], 0
    if part:
        yield part


def _unpack(part: bytes) -> list[TextRow]:
    rows = from_json(zlib.decompress(part))
    return [TextRow(id, text, tuple(aliases)) for id, text, aliases in rows]
