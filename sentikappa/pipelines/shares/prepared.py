"""A plan for shares with all that it reads: ready to be checked and quoted, or to be measured."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sentikappa.billing.charges import Charge
from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Corpus, Question
from sentikappa.core.rescaling import by_polarity
from sentikappa.core.scale import Scale
from sentikappa.core.systems import Answer
from sentikappa.core.targets import target_cells
from sentikappa.errors import InvalidInput, redirecting
from sentikappa.evaluation.building import build
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.pipelines.jobs.prepared import PreparedJob
from sentikappa.pipelines.jobs.timing import Workload
from sentikappa.pipelines.jobs.trade_offs import FOR_SHARES, TradeOff, among_trained
from sentikappa.pipelines.models.referenced import ReferencedModel
from sentikappa.pipelines.shares.cross_prediction import FOLDS
from sentikappa.pipelines.shares.groupings import NamedGrouping, make_groupings
from sentikappa.pipelines.shares.plans import SharesPlan
from sentikappa.pipelines.shares.stored_model import StoredModel
from sentikappa.pipelines.shares.suggestions import spread_rows
from sentikappa.pipelines.sources.datasets import DatasetSource
from sentikappa.pipelines.sources.given_answers import as_answers, given_answers
from sentikappa.pipelines.sources.unlabelled import draw_from_all
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.references import SystemReference

_ROWS_TO_CHECK = 5_000


@dataclass(frozen=True, eq=False)
class PreparedShares(PreparedJob):
    """No language model is loaded and no call is made."""

    plan: SharesPlan
    dataset: DatasetSource
    given_context: SystemContext
    open_model: Callable[[str], ReferencedModel]
    """Gives the model that `model:NAME` refers to, from `NAME`."""

    @cached_property
    def scale(self) -> Scale:
        return self.plan.scale_of(self.dataset.description)

    @cached_property
    def rows(self) -> Corpus:
        """All of them: `UNANSWERED` where there is no label."""
        return self._read(self.dataset.all_rows)

    @cached_property
    def groupings(self) -> list[NamedGrouping]:
        return self._group(self.rows)

    @cached_property
    def context(self) -> SystemContext:
        return replace(
            self.given_context,
            language=self.dataset.description.language,
            scale=self.scale,
            balanced=False,
            given_answers=lambda name: self._given(
                SystemReference.parse(name), self.dataset.all_rows
            ),
            draw_unlabelled=lambda most: draw_from_all(
                self.rows.inputs, self.dataset.all_rows, self.plan.seed, most
            ),
        )

    @cached_property
    def stored_model(self) -> StoredModel | None:
        system = self.plan.system
        if system is None or system.reference.origin != "model":
            return None
        return StoredModel(system, self.open_model(system.reference.name), self.context)

    @cached_property
    def built_system(self) -> ComparedSystem | None:
        if self.stored_model:
            return self.stored_model.built_system
        return build(self.plan.system, self.context) if self.plan.system else None

    @property
    def systems(self) -> list[ComparedSystem]:
        return [self.built_system] if self.built_system else []

    def questions(self, system: ComparedSystem) -> Sequence[Question]:
        return self.rows.inputs.distinct_questions()[0]

    def workload(self) -> Workload:
        about, sample = self.dataset.description, self._some_rows.inputs.texts
        if self.stored_model:
            return Workload(about.total_count, sample, new_count=about.total_count)
        unlabelled = about.unlabelled_count
        return Workload(about.total_count, sample, FOLDS, unlabelled, unlabelled)

    def trade_offs(self, workload: Workload) -> list[TradeOff]:
        if self.plan.system is None or self.stored_model:
            return []
        return among_trained(self.involved, workload, FOR_SHARES, self.context.settings)

    @redirecting("systems", to="system")
    def check(self) -> dict[str, Charge]:
        """Reads a few thousand rows, and all only if those give cause, or calls must be counted.

        A fault in the others ends the work at its start, before any cost.
        """
        if self._may_make_no_groups():
            _ = self.groupings
        for reference in self.plan.system.learns_from_given if self.plan.system else []:
            self._given(reference, self._some_indices)
        return super().check()

    def _may_make_no_groups(self) -> bool:
        try:
            groupings = self._group(self._some_rows)
        except InvalidInput:  # The other rows may settle it, as they can the order of dates.
            return True
        plain = [x for x in groupings if not x.timed]
        return any(len(x.keys) > len(self._some_rows) / 2 for x in plain)

    @cached_property
    def _some_indices(self) -> Rows:
        return spread_rows(self.dataset.all_rows, _ROWS_TO_CHECK)

    @cached_property
    def _some_rows(self) -> Corpus:
        return self._read(self._some_indices)

    def _read(self, indices: Rows) -> Corpus:
        about = self.dataset.description
        rows = self.dataset.corpus(indices, [x for x in self.plan.columns if x in about.columns])
        if self.plan.scale == "polarity":
            return replace(rows, labels=by_polarity(rows.labels, about.scale), scale=self.scale)
        return rows

    def _group(self, rows: Corpus) -> list[NamedGrouping]:
        plan, columns = self.plan, dict(rows.columns)
        for name in set(plan.by) - set(self.dataset.description.columns):
            columns[name] = target_cells(rows.inputs.targets())
        return make_groupings(
            columns, plan.by, plan.period, plan.date_order, len(self.scale), plan.most_topics
        )

    def _given(self, reference: SystemReference, rows: Rows) -> list[Answer]:
        own = self.dataset.description.scale
        given = given_answers(reference, self.dataset, rows, own)
        if self.plan.scale == "polarity" and not given.as_polarity:
            given = replace(given, labels=by_polarity(given.labels, own))
        return as_answers(given)
