"""Gathers a plan's rows and builds its systems. No model is loaded and no call is made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from sentikappa.billing.charges import Charge
from sentikappa.core.arrays import UNANSWERED, Mask
from sentikappa.core.corpus import Corpus, Question
from sentikappa.core.polarity import collapse
from sentikappa.core.rescaling import by_polarity
from sentikappa.core.systems import Answer
from sentikappa.errors import InvalidInput, advising, redirecting
from sentikappa.evaluation.building import build
from sentikappa.evaluation.compared_systems import ComparedSystem, GivenAnswers
from sentikappa.evaluation.run import PreparedRun, prepare_run
from sentikappa.pipelines.experiments.plans import Plan
from sentikappa.pipelines.experiments.sources import Sources
from sentikappa.pipelines.experiments.tested_rows import tested_rows, untested_rows
from sentikappa.pipelines.jobs.prepared import PreparedJob
from sentikappa.pipelines.jobs.timing import Workload
from sentikappa.pipelines.jobs.trade_offs import TradeOff, with_or_without_language_models
from sentikappa.pipelines.models.as_system import as_compared_system
from sentikappa.pipelines.sources.datasets import DatasetSource, sample_of
from sentikappa.pipelines.sources.given_answers import as_answers, given_answers, on_scale
from sentikappa.pipelines.sources.unlabelled import UnlabelledRows
from sentikappa.studies.registry import STUDIES
from sentikappa.systems.choosing import ChosenSystem
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.references import SystemReference

_QUICK_TO_CHECK = 2_000


@dataclass(frozen=True, eq=False)
class PreparedExperiment(PreparedJob):
    """A plan from `make_plan`, with the sources that it was made for."""

    plan: Plan
    sources: Sources

    @cached_property
    def context(self) -> SystemContext:
        dataset = self.sources.dataset.description
        is_collapsed = self.plan.protocol.scale == "polarity"
        return replace(
            self.sources.context,
            language=dataset.language,
            scale=collapse(dataset.scale)[0] if is_collapsed else dataset.scale,
            given_answers=self._given_answers,
            draw_unlabelled=self.unlabelled.draw,
        )

    @cached_property
    def unlabelled(self) -> UnlabelledRows:
        dataset, protocol = self.sources.dataset, self.plan.protocol
        untested = partial(untested_rows, protocol, dataset)
        return UnlabelledRows(dataset, protocol, lambda: self._run.corpus, untested)

    @cached_property
    def systems(self) -> list[ComparedSystem]:
        return [self._compared_system(chosen, self.context) for chosen in self.plan.systems]

    @cached_property
    def run(self) -> PreparedRun:
        """Its `rows` are lasting indices: for a test dataset's rows, those in that dataset."""
        indices = np.concatenate([dataset.labelled_rows for dataset in self.sources.datasets])
        return replace(self._run, rows=indices[self._run.rows])

    def questions(self, system: ComparedSystem) -> list[Question]:
        run, studies = self.run, [STUDIES[name] for name in self.plan.analyses]
        others = [texts for study in studies for texts in study.other_texts(run)]
        asked = (run.asked(system, texts) for texts in [run.system_runner.inputs, *others])
        return list(dict.fromkeys(question for texts in asked for question in texts.questions()))

    def workload(self) -> Workload:
        sample = sample_of(self.sources.dataset).inputs.texts
        unlabelled = self.sources.dataset.description.unlabelled_count
        return Workload(self._row_count, sample, self.plan.fits, unlabelled_count=unlabelled)

    def trade_offs(self, workload: Workload) -> list[TradeOff]:
        return with_or_without_language_models(self.involved, workload, self.context.settings)

    def check(self) -> dict[str, Charge]:
        # Reading a large corpus would make a request wait, so only a cost is worth it.
        if self.is_remote or self._row_count <= _QUICK_TO_CHECK:
            self.run.split(1)
        return super().check()

    @property
    def _row_count(self) -> int:
        return sum(dataset.description.row_count for dataset in self.sources.datasets)

    @cached_property
    def _run(self) -> PreparedRun:
        """Its `rows` are places among the labelled rows of all datasets."""
        corpus, test_rows = self._rows()
        return prepare_run(corpus, self.plan.protocol, self.systems, test_rows)

    def _compared_system(self, chosen: ChosenSystem, context: SystemContext) -> ComparedSystem:
        reference = chosen.reference
        if reference.origin == "model":
            model = self.sources.open_model(reference.name)
            tested = sample_of(self.sources.datasets[-1]).inputs
            return as_compared_system(model, chosen, context, tested)
        if reference.is_given:
            given = self._given(reference, self.sources.datasets[-1:], chosen)
            return ComparedSystem(chosen.name, chosen.system, "pretrained", given)
        for asked in chosen.learns_from_given:
            self._given(asked, self.sources.datasets)  # Refuses now what it would refuse later.
        return build(chosen, context)

    def _given(
        self,
        system: SystemReference,
        answered: Sequence[DatasetSource],
        chosen: ChosenSystem | None = None,
    ) -> GivenAnswers:
        """By labelled row of all datasets. The rows of those not `answered` are left blank.

        A column that another system learns from is read as it is where it competes.
        """
        chosen = chosen or next((x for x in self.plan.systems if x.reference == system), None)
        options = chosen.options if chosen else {}
        scale = self.sources.dataset.description.scale
        parts = [
            given_answers(system, dataset, dataset.labelled_rows, scale, options)
            for dataset in answered
        ]
        if len({part.as_polarity for part in parts}) > 1:
            raise InvalidInput(
                f"{system} gives polarities in one dataset and labels in the other.",
                field="systems",
            )
        labels = np.concatenate([part.labels for part in parts])
        blank = sum(x.description.row_count for x in self.sources.datasets) - len(labels)
        labels = np.pad(labels, (blank, 0), constant_values=UNANSWERED)
        return replace(parts[0], labels=labels, by_position=any(x.by_position for x in parts))

    def _given_answers(self, system: str) -> list[Answer]:
        """A file's answers for a system that learns from them, by row of the run."""
        given = self._given(SystemReference.parse(system), self.sources.datasets)
        labels = given.labels[self._run.rows]
        if self.plan.protocol.scale == "polarity" and not given.as_polarity:
            labels = by_polarity(labels, self.sources.dataset.description.scale)
        return as_answers(replace(given, labels=labels))

    def _rows(self) -> tuple[Corpus, Mask | None]:
        protocol, dataset, tested = (
            self.plan.protocol,
            self.sources.dataset,
            self.sources.test_dataset,
        )
        if protocol.test_where is not None:
            return tested_rows(protocol, dataset)
        corpus = dataset.corpus(dataset.labelled_rows, protocol.columns)
        if tested is None:
            return corpus, None
        columns = [name for name in protocol.columns if name in tested.description.columns]
        test = tested.corpus(tested.labelled_rows, columns)
        both = _joined(corpus, test, protocol.columns)
        return both, np.arange(len(both)) >= len(corpus)


def _joined(first: Corpus, test: Corpus, columns: Sequence[str]) -> Corpus:
    return Corpus(
        first.inputs.followed_by(test.inputs),
        np.concatenate([first.labels, on_scale(test.labels, test.scale, first.scale)]),
        first.scale,
        columns={x: [*first.columns[x], *test.columns.get(x, [""] * len(test))] for x in columns},
        find_copies=first.find_copies,
    )


class PreparedStudies(PreparedExperiment):
    """Studies to add to a finished experiment. Its plan lists only those that are still to run."""

    @redirecting("systems", to=None)
    @advising("too_many_calls", "Ask for fewer $analyses, or agree to a quote.", field="analyses")
    def check(self) -> dict[str, Charge]:
        # The rows have been split already.
        return PreparedJob.check(self) if self.plan.analyses else {}

    def trade_offs(self, workload: Workload) -> list[TradeOff]:
        """The systems are the experiment's."""
        return []
