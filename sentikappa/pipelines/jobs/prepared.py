"""A plan with all that it reads, and its systems built: ready to be quoted, or to be run."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property

from sentikappa.billing.charges import Charge
from sentikappa.core.corpus import Question
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.evaluation.titles import title_of
from sentikappa.pipelines.jobs import quotes
from sentikappa.pipelines.jobs.timing import Workload, rough_seconds
from sentikappa.pipelines.jobs.trade_offs import TradeOff
from sentikappa.systems.asking import Configured
from sentikappa.systems.definition import SystemContext


class PreparedJob(ABC):
    """Each kind of job says what its systems are, what they are asked and how much there is to do.

    Its charges, its downloads and its time follow from that, here. Preparing and quoting load no
    language model and make no call.
    """

    @property
    @abstractmethod
    def context(self) -> SystemContext:
        """What its systems are built with."""

    @property
    @abstractmethod
    def systems(self) -> Sequence[ComparedSystem]:
        """Those that it runs."""

    @abstractmethod
    def questions(self, system: ComparedSystem) -> Sequence[Question]:
        """All that this system will be asked. It is needed only for a remote one."""

    @abstractmethod
    def workload(self) -> Workload:
        """Found without reading all rows."""

    def trade_offs(self, workload: Workload) -> list[TradeOff]:
        """The other ways to do this job, and its own. By default there is no such choice."""
        return []

    def suggestion(self, trade_offs: Sequence[TradeOff]) -> str | None:
        """What to tell the user about those before the work starts, if anything."""
        return None

    def check(self) -> dict[str, Charge]:
        """Refuses a job that would pass a cap, and gives each remote system's charge.

        A call that several need is charged to the first. A kind of job adds its own refusals here,
        so that they come before any cost.
        """
        billed: set[str] = set()
        remote = [system for system in self.systems if system.is_remote]
        return {system.name: system.charge(self.questions(system), billed) for system in remote}

    @cached_property
    def charges(self) -> dict[str, Charge]:
        """`check`, done once. The job is never billed for more."""
        return self.check()

    def require_allowed(self) -> None:
        """The first step of the work. It refuses what `check` does, and fixes the budget."""
        _ = self.charges

    @property
    def is_remote(self) -> bool:
        return any(system.is_remote for system in self.systems)

    @property
    def involved(self) -> list[Configured]:
        """The systems of the registry that it runs, and those that they ask."""
        return [involved for system in self.systems for involved in system.involved]

    @property
    def needing_models(self) -> list[Configured]:
        """Those whose pretrained models must be fetched. A trained student can do without."""
        is_training = self.workload().fits > 0
        return [
            involved
            for system in self.systems
            for involved in system.involved
            if involved.definition.share_read(involved.options)
            or (is_training and system.reference.origin == "registry")
        ]

    def allow(self, new_calls: int) -> None:
        """Lets it make so many calls, whatever its systems' caps say. Call it before `charges`."""
        self.context.budget.agreed_calls = new_calls

    def quote(self) -> quotes.Quote:
        """Refuses what `check` does."""
        charges, workload = self.charges, self.workload()
        trade_offs = self.trade_offs(workload)
        downloads: dict[str, int] = {}
        for definition, options in self.needing_models:
            downloads |= definition.download_bytes(options, self.context)
        return quotes.Quote(
            calls=[quotes.Calls(system=name, **x._asdict()) for name, x in charges.items()],
            cautions=list(dict.fromkeys(self._cautions())),
            download_bytes=sum(downloads.values()),
            seconds=rough_seconds(self.involved, workload),
            trade_offs=trade_offs,
            suggestion=self.suggestion(trade_offs),
            fingerprint=quotes.fingerprint(charges),
        )

    def _cautions(self) -> Iterator[str]:
        for system in self.systems:
            for definition, _ in system.involved:
                if not definition.is_remote:
                    continue
                opening = f"{system.title[:1].upper()}{system.title[1:]}"
                if title_of(definition.name) != system.title:
                    opening += f" (it rests on {title_of(definition.name)})"
                yield f"{opening}: {definition.caution}"
