"""Gathers a plan's rows and builds its systems. No model is loaded and no call is made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Mask
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.polarity import collapse
from sentikappa.core.systems import Answer
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.building import build
from sentikappa.evaluation.compared_systems import ComparedSystem, GivenAnswers
from sentikappa.evaluation.run import PreparedRun, prepare_run
from sentikappa.pipelines.experiments.plans import Plan
from sentikappa.pipelines.experiments.sources import Sources
from sentikappa.pipelines.experiments.tested_rows import tested_rows
from sentikappa.pipelines.models.as_system import as_compared_system
from sentikappa.pipelines.sources.datasets import DatasetSource
from sentikappa.pipelines.sources.given_answers import as_answers, given_answers, on_scale
from sentikappa.systems.choosing import ChosenSystem
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.references import SystemReference


def system_context(plan: Plan, sources: Sources) -> SystemContext:
    dataset = sources.dataset.description
    scale = collapse(dataset.scale)[0] if plan.protocol.scale == "polarity" else dataset.scale
    return replace(sources.context, language=dataset.language, scale=scale)


def is_remote(plan: Plan, sources: Sources) -> bool:
    """Whether any of the plan's systems is. It checks them all, without reading all rows."""
    return any(x.is_remote for x in _Preparation(plan, sources).compared_systems)


def prepare(plan: Plan, sources: Sources) -> PreparedRun:
    """Its `rows` are lasting indices: for a test dataset's rows, those in that dataset."""
    preparation = _Preparation(plan, sources)
    indices = np.concatenate([dataset.labelled_rows for dataset in sources.datasets])
    return replace(preparation.run, rows=indices[preparation.run.rows])


@dataclass(frozen=True)
class _Preparation:
    plan: Plan
    sources: Sources

    @cached_property
    def run(self) -> PreparedRun:
        corpus, test_rows = self._rows()
        return prepare_run(corpus, self.plan.protocol, self.compared_systems, test_rows)

    @cached_property
    def compared_systems(self) -> list[ComparedSystem]:
        context = replace(system_context(self.plan, self.sources), given_answers=self._informant)
        return [self._compared_system(chosen, context) for chosen in self.plan.systems]

    def _compared_system(self, chosen: ChosenSystem, context: SystemContext) -> ComparedSystem:
        reference = chosen.reference
        if reference.origin == "model":
            model = self.sources.open_model(reference.name)
            return as_compared_system(model, chosen, context)
        if reference.is_given:
            given = self._given(reference, self.sources.datasets[-1:])
            return ComparedSystem(chosen.name, chosen.system, "pretrained", given)
        for asked in chosen.learns_from_given:
            self._given(asked, self.sources.datasets)  # Refuses now what it would refuse later.
        return build(chosen, context)

    def _given(self, system: SystemReference, answered: Sequence[DatasetSource]) -> GivenAnswers:
        """By labelled row of all datasets. The rows of those not `answered` are left blank."""
        scale = self.sources.dataset.description.scale
        parts = [
            given_answers(system, dataset, dataset.labelled_rows, scale) for dataset in answered
        ]
        if len({part.as_polarity for part in parts}) > 1:
            raise InvalidInput(
                f"{system} gives polarities in one dataset and labels in the other.",
                field="systems",
            )
        labels = np.concatenate([part.labels for part in parts])
        blank = sum(x.description.row_count for x in self.sources.datasets) - len(labels)
        return replace(parts[0], labels=np.pad(labels, (blank, 0), constant_values=UNANSWERED))

    def _informant(self, system: str) -> list[Answer]:
        """A file's answers for a system that learns from them, by row of the run."""
        given = self._given(SystemReference.parse(system), self.sources.datasets)
        labels = given.labels[self.run.rows]
        if self.plan.protocol.scale == "polarity" and not given.as_polarity:
            landing = collapse(self.sources.dataset.description.scale)[1]
            labels = np.where(labels == UNANSWERED, labels, landing[labels])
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
    a, b = first.inputs, test.inputs
    targets = None
    if a.row_targets or b.row_targets or b.target not in ((), a.target):
        targets = [question.aliases for question in (*a.questions(), *b.questions())]
    return Corpus(
        Texts([*a.texts, *b.texts], targets, a.target, a.language),
        np.concatenate([first.labels, on_scale(test.labels, test.scale, first.scale)]),
        first.scale,
        columns={x: [*first.columns[x], *test.columns.get(x, [""] * len(test))] for x in columns},
    )
