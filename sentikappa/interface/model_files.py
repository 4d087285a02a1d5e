"""`model:PATH`: a saved model file as one of the systems."""

from collections.abc import Callable
from pathlib import Path

from sentikappa.errors import redirecting
from sentikappa.interface.fit import open_model
from sentikappa.pipelines.models.referenced import ReferencedModel
from sentikappa.systems.definition import SystemContext


def model_file_opener(
    context: SystemContext, allow_remote: bool, max_calls: int | None
) -> Callable[[str], ReferencedModel]:
    @redirecting("path", to="systems")
    def open_file(path: str) -> ReferencedModel:
        model = open_model(Path(path).expanduser(), context, allow_remote)
        return ReferencedModel(model._saved, context, max_calls=max_calls)

    return open_file
