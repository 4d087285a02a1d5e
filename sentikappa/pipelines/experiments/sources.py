"""What an experiment reads: its datasets, and the models that it names."""

from collections.abc import Callable
from dataclasses import dataclass

from sentikappa.errors import InvalidInput
from sentikappa.pipelines.models.referenced import ReferencedModel
from sentikappa.pipelines.sources.datasets import DatasetSource
from sentikappa.systems.definition import SystemContext


def _no_models(name: str) -> ReferencedModel:
    raise InvalidInput(
        "No saved model can be opened here.",
        field="systems",
    )


@dataclass(frozen=True)
class Sources:
    """All that an experiment reads besides its plan."""

    dataset: DatasetSource
    context: SystemContext
    """Its `language` and `scale` are replaced by the dataset's."""
    test_dataset: DatasetSource | None = None
    open_model: Callable[[str], ReferencedModel] = _no_models
    """Gives the model that `model:NAME` refers to, from `NAME`."""

    @property
    def datasets(self) -> list[DatasetSource]:
        """The one whose rows are tested comes last."""
        return [self.dataset, *filter(None, [self.test_dataset])]
