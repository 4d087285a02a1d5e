"""What a reader must know before relying on shares."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sentikappa.core.phrasing import counted, listed
from sentikappa.datasets.read_as import NO_TEXT
from sentikappa.pipelines.shares.document import Labelling
from sentikappa.pipelines.shares.estimates import Measured
from sentikappa.pipelines.shares.groupings import MOST_COMPARED
from sentikappa.pipelines.sources.datasets import DatasetFile, DatasetSource

UNLIKE_THE_REST = (
    "A model can tell the labelled texts from the others, so they are no random sample, and count "
    "only for themselves. If they were picked, read the file again without declaring them random, "
    "and draw a batch. A column that informs the model must be filled in alike for labelled and "
    "unlabelled rows."
)
UNLIKE_THE_LEARNT = (
    "The model learnt from a part of the random sample whose labels are unlike the rest. So the "
    "rest is no random sample, and counts only for itself. Measure with a model that is trained "
    "for these shares."
)
NO_SUGGESTIONS = "The texts are too few, or too unlike each other, to suggest any topic."
NEGATIVITY_UNKNOWN = (
    "In this language, only labels can say which texts are likely negative. Until there are some, "
    "the quotes and any suggested topics come from all the texts alike."
)
UNEVEN_OVER_FILE = (
    "The labelled rows are spread over the file too unevenly for a random sample. That does no "
    "harm if they were sorted after they were drawn. If not, the intervals do not hold: read the "
    "file again without declaring them random, and draw a batch."
)
_NOTICEABLE = 0.01
"""A smaller part of the rows cannot move a share by a whole point."""
_MOST_FILES_NAMED = 3


def caveats(source: DatasetSource, labelling: Labelling, measured: Sequence[Measured]) -> list[str]:
    """`measured` has the whole dataset first."""
    noun = "row" if measured[0].evidence.has_targets else "text"
    return [
        *_of_blank_texts(source.files),
        *_of_selections(source.files),
        *_of_sample(source, labelling, noun),
        *_of_groups(measured, noun),
    ]


def _of_blank_texts(files: Sequence[DatasetFile]) -> Iterator[str]:
    """By file, since files may overlap, and one month's may be all that has any."""
    found = []
    for file in files:
        blank = sum(x.count for x in file.skipped.reasons if x.reason == NO_TEXT)
        if blank >= _NOTICEABLE * file.row_count:
            found.append(counted(blank, "row") + (f" of {file.name}" if len(files) > 1 else ""))
    if found:
        yield (
            f"The shares leave out {_newest(found)} without a text, such as ratings that "
            "came with no comment. To count them, put each row's number in its empty cell."
        )


def _of_selections(files: Sequence[DatasetFile]) -> Iterator[str]:
    # A program that sends its rows as JSON has chosen them itself.
    conditions = [(x.name, x.read_as.where) for x in files if x.read_as.format != "rows"]
    word_lists = [(x.name, x.read_as.each_target) for x in files]
    for rules, what in ((conditions, "condition on rows"), (word_lists, "list of targets")):
        if names := [name for (_, before), (name, rule) in pairwise(rules) if rule != before]:
            yield (
                f"The {what} changed with {_newest(names)}. If that let in other kinds of text, "
                "it can look like a change over time."
            )


def _newest(items: Sequence[str]) -> str:
    earlier = ["others"] if len(items) > _MOST_FILES_NAMED else []
    return listed([*items[-_MOST_FILES_NAMED:], *earlier])


def _of_sample(source: DatasetSource, labelling: Labelling, noun: str) -> Iterator[str]:
    if labelling.weighted_by:
        yield (
            f"The labelled rows are spread over {listed(labelling.weighted_by)} too unevenly for "
            f"one random draw, so each speaks only for the {noun}s of its own group. If it was "
            "the labelling that changed those cells, read the file again without that column."
        )
    if labelling.outside_count:
        yield (
            f"{counted(labelling.outside_count, 'label')} only trained the model, being outside "
            "the random sample. In a batch, a label counts once its labeller has no unanswered "
            f"{noun} before it."
        )
        if names := [x.name for x in source.files if x.labelled_at_random and x.has_known_rows]:
            yield (
                f"The labels of {_newest(names)} were declared random, but that holds for new rows "
                "only. For rows that the dataset had already, draw a batch, or upload the file as "
                "a dataset of its own."
            )
    if labelling.learnt_count:
        yield (
            f"The model learnt from the text of {counted(labelling.learnt_count, 'labelled row')} "
            "here, or from a copy. Such rows are no sample of its errors, and count only for "
            "themselves. With a model that is trained for these shares, those that were drawn at "
            "random would speak for others too, which helps to compare their period with a later "
            "one."
        )
    if labelling.copied_count:
        yield (
            f"{counted(labelling.copied_count, f'unlabelled {noun}')} could have any label, being "
            "copies of what the model learnt. With a model that is trained for these shares, the "
            "sample would speak for them too."
        )
    if (
        unreached := labelling.unreached_count - labelling.copied_count
    ) and labelling.labelled_count:
        yield (
            f"{counted(unreached, noun)} could have any label, as no random "
            "sample covers them. They widen the intervals until a batch is labelled."
        )
    if labelling.skipped_count:
        yield (
            f"{counted(labelling.skipped_count, f'skipped {noun}')} could have any label. "
            "Labelling them would narrow the intervals. Until then, a regression on the corrected "
            "rows takes the model's word for them."
        )
    dropping = [file for file in source.files if file.has_dropped_rows]
    if dropping and source.description.unlabelled_count:
        yield (
            "Rows with a dropped label were left out, but unlabelled rows like them could not be. "
            f"The counts of {noun}s include them"
            + (
                ". No model is used, so that the shares do not."
                if any(file.labelled_at_random for file in dropping)
                else ", and so do the shares, unless they are skipped when a batch has them."
            )
        )


def _of_groups(measured: Sequence[Measured], noun: str) -> Iterator[str]:
    for x in measured[1:]:
        named, title = x.named, " and ".join(x.named.columns)
        undated = int((named.grouping.groups < 0).sum())
        if undated and len(named.columns) == 1:
            yield f"No period has the {counted(undated, noun)} without a date in {title}."
        if not named.timed and len(named.keys) > MOST_COMPARED:
            yield (
                f"Of the {len(named.keys):,} groups by {title}, only the {MOST_COMPARED} with the "
                f"most {noun}s are compared."
            )
