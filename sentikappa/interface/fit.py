"""`sentikappa.fit` and `sentikappa.load`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Unpack

from sentikappa.core.config import Element, ScaleChoice
from sentikappa.errors import InvalidInput, in_backticks, redirecting
from sentikappa.interface.arguments import (
    ReadArguments,
    System,
    as_path,
    as_request,
    refuse_unknown,
)
from sentikappa.interface.cache import Cache, local_context
from sentikappa.interface.messages import announce, log_warning, tell_about
from sentikappa.interface.model import Model
from sentikappa.interface.progress import progress_bar
from sentikappa.interface.sources import read_dataset
from sentikappa.pipelines.models.files import damaged, read_model
from sentikappa.pipelines.models.plans import (
    ModelOptions,
    check_available,
    plan_from_options,
)
from sentikappa.pipelines.models.training import PreparedTraining, train
from sentikappa.reading import Source
from sentikappa.systems.definition import SystemContext


@redirecting("file", to="data")
@redirecting("systems", to="system")
def fit(
    data: Source,
    system: System = "hybrid",
    *,
    scale: ScaleChoice = "native",
    strip: Sequence[Element] = (),
    seed: int = 0,
    cache: Cache = None,
    progress: bool | None = None,
    **reading: Unpack[ReadArguments],
) -> Model:
    """Trains a system on all the labelled rows, and calibrates its probabilities.

    >>> model = sentikappa.fit("reviews.csv", system="linear")
    >>> model.predict(["Late again."])[0].label

    Args:
        data: A path, a pandas or Polars frame, or a list of dicts.
        system: A name, or a dict with a `name` and options. `hybrid` is the strongest, and fetches
            a language model on first use; `linear` needs none and is far quicker. `distilled`
            also learns from the unlabelled rows, and labels large files quickly. A pretrained
            system learns nothing, but answers on the data's own labels.
        scale: `polarity` collapses the labels to negative, neutral and positive.
        strip: Any of `hashtags`, `mentions` and `urls`, to remove from these and from new texts.
        seed: The same seed gives the same model.
        cache: Where a paid system's answers are kept. By default a file in the data folder.
        progress: Whether to show a progress bar. By default, in a terminal or a notebook.
        **reading: How to read the data, such as `text_column`, `label_column` and `labels`.

    Returns:
        The model, which answers as the service's would for the same data and arguments.

    Raises:
        InvalidInput: If the data or an argument cannot be used. Nothing has then been spent.
        UpstreamFailure: If a download or a remote system fails.
    """
    refuse_unknown(reading)
    given = {"system": system, "scale": scale, "strip": strip, "seed": seed}
    options, context = as_request(ModelOptions, given), local_context(cache)
    dataset = read_dataset(data, reading, context.settings)
    tell_about(dataset.description, log_warning, in_backticks)
    corpus = dataset.snapshot.corpus
    plan = plan_from_options(options, corpus, context)
    prepared = PreparedTraining(plan, dataset, context)
    announce(prepared.charges)
    with progress_bar(progress) as bar:
        saved = train(plan, corpus, prepared.context, bar)
    for note in saved.info.notes:
        log_warning(note)
    return Model(saved, context)


def load(path: str | PathLike[str], *, allow_remote: bool = False, cache: Cache = None) -> Model:
    """Opens a model that `Model.save` wrote or the service exported. No code in it is run.

    Args:
        path: The file.
        allow_remote: Must be True for a model that sends its texts to Watson or to a chat
            endpoint. The address and the key come from your settings, never from the file.
        cache: Where a paid system's answers are kept. By default a file in the data folder.

    Returns:
        The model. One that rests on a language model fetches that if it is not on disk.

    Raises:
        InvalidInput: If the file is damaged or too new, or its system cannot run here.
        Conflict: If the settings name another pretrained model than the one that it was made with.
    """
    return open_model(as_path(path, "path"), local_context(cache), allow_remote)


@redirecting("systems", to="path")
@redirecting("system", to="path")
def open_model(path: Path, context: SystemContext, allow_remote: bool) -> Model:
    """`load`, for a front end with its own cache."""
    saved = read_model(path)
    try:
        if (remote := saved.info.is_remote) and not allow_remote:
            raise InvalidInput(
                "This model sends each text to a remote service, which may cost money.",
                "To allow that, set $allow_remote.",
                code="remote_model",
                field="allow_remote",
            )
        check_available(saved.info, context)
        model = Model(saved, context, path.absolute())
        if not remote:  # Parts that do not fit each other show now, not at the first real text.
            model.predict(["a"], target="a" if saved.info.needs_targets else None)
        return model
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged(path) from error
