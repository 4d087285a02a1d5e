"""The model that `fit` and `load` give."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import isnan
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypedDict, Unpack, overload

from pydantic import ValidationError

from sentikappa.billing.budget import Budget
from sentikappa.errors import InvalidInput
from sentikappa.interface.arguments import Column, WordList, as_path, as_request, refuse_overwriting
from sentikappa.interface.messages import announce, log_warning
from sentikappa.interface.progress import progress_bar
from sentikappa.interface.writing import refuse_unwritable, replacing
from sentikappa.pipelines.models import scoring
from sentikappa.pipelines.models.expected_scores import ExpectedScores
from sentikappa.pipelines.models.files import pack_model
from sentikappa.pipelines.models.predictions import (
    LabelPrediction,
    NewTexts,
    TargetPrediction,
    mentioned_targets,
    predict,
    predict_targets,
)
from sentikappa.pipelines.models.predictor import Predictor
from sentikappa.pipelines.models.scorer import RecentVectors, Scorer, as_workbook_rows
from sentikappa.pipelines.models.scoring import (
    PreparedScoring,
    ScoringOptions,
    ScoringSummary,
    TableDescription,
)
from sentikappa.pipelines.models.training import ModelInfo, SavedModel
from sentikappa.reading import Source
from sentikappa.report.spreadsheet import BYTE_ORDER_MARK
from sentikappa.report.workbook import write_xlsx
from sentikappa.schemas import invalid_fields
from sentikappa.systems.definition import SystemContext


class ScoringArguments(TypedDict, total=False):
    """How to read and label a table of texts. Whatever is left out is inferred."""

    text_column: Column
    target_column: Column
    id_column: Column
    target: str | Sequence[str]
    each_target: WordList
    min_confidence: float
    max_calls: int
    encoding: str
    delimiter: str
    sheet: str | int
    header_row: int
    rows_from: str


class Model:
    """One system, ready to label new texts. `sentikappa.fit` and `sentikappa.load` make one.

    Attributes:
        info: Its system, labels, scores and most telling words, as the service shows them.
    """

    def __init__(self, saved: SavedModel, context: SystemContext, file: Path | None = None) -> None:
        self.info: ModelInfo = saved.info
        self._saved, self._context, self._file = saved, context, file
        self._predictor = Predictor(saved, replace(context, budget=Budget()))

    def __repr__(self) -> str:
        return f"<sentikappa.Model {self.info.name!r}, labels={self.labels!r}>"

    @property
    def labels(self) -> list[str]:
        """What it answers with, lowest first."""
        return list(self.info.labels)

    @property
    def expected(self) -> ExpectedScores | None:
        """Its scores on held-out rows: its experiment's, or else its own cross-validation's.

        `by_confidence` helps to choose a `min_confidence`. None if nothing has measured it.
        """
        return self.info.expected or self.info.cross_validation

    @overload
    def predict(
        self,
        texts: Iterable[str | None],
        *,
        targets: Iterable[str | Sequence[str] | None] | None = None,
        target: str | Sequence[str] | None = None,
        min_confidence: float | None = None,
    ) -> list[LabelPrediction]: ...

    @overload
    def predict(
        self,
        texts: Iterable[str | None],
        *,
        each_target: WordList,
        min_confidence: float | None = None,
    ) -> list[TargetPrediction]: ...

    def predict(
        self,
        texts: Iterable[str | None],
        *,
        targets: Iterable[str | Sequence[str] | None] | None = None,
        target: str | Sequence[str] | None = None,
        each_target: WordList | None = None,
        min_confidence: float | None = None,
    ) -> list[LabelPrediction] | list[TargetPrediction]:
        """Labels texts.

        Args:
            texts: A list, or a column of a frame. A missing value counts as a blank text.
            targets: For a model whose rows had targets of their own, what each text is about.
            target: Or one for all the texts.
            each_target: Or names to look for, alone or with their words, as in
                `{"bags": ["bag*", "luggage"]}`. `info.each_target` has the dataset's own.
            min_confidence: Give no label where that label's probability is lower.

        Returns:
            For each text, in order, its `label`, its `probabilities` by label, and the `reason`
            where the label is None, as it is for a blank text. With `each_target`, the same for
            each name that a text mentions, with that `target` and the text's `index`.

        Raises:
            InvalidInput: If the arguments do not suit this model, or a paid system's cap.
            UpstreamFailure: If a remote system that it asks fails.
        """
        given = {
            "texts": _as_list(texts, "texts"),
            "targets": None if targets is None else _as_list(targets, "targets"),
            "target": target,
            "each_target": each_target,
            "min_confidence": min_confidence,
        }
        request = as_request(NewTexts, given)
        if request.each_target is None:
            return predict(self._predictor, request)
        pairs = mentioned_targets(self._predictor, request)
        return predict_targets(self._predictor, request, pairs)

    def predict_table(
        self,
        data: Source,
        output: str | PathLike[str] | IO[bytes] | None = None,
        *,
        progress: bool | None = None,
        **options: Unpack[ScoringArguments],
    ) -> ScoringSummary:
        """Labels a whole table, estimates each label's share, and tests the texts for drift.

        Args:
            data: A path, a pandas or Polars frame, or a list of dicts. It needs no labels.
            output: Where to write every row and column, beside its label. A path that ends in
                `.xlsx` gets a workbook, and any other a CSV with a byte order mark. An open
                binary file gets a CSV without one.
            progress: Whether to show a progress bar. By default, in a terminal or a notebook.
            **options: The columns to read, `min_confidence`, and a paid system's `max_calls`.

        Returns:
            The `shares`, `drift` and `label_counts`.

        Raises:
            InvalidInput: If the table cannot be read, or would pass a paid system's cap. Both are
                found before anything is written or spent.
        """
        try:
            request = ScoringOptions.model_validate(options)
        except ValidationError as error:
            raise invalid_fields(error.errors()) from None
        refuse_unwritable(output, "output")
        refuse_overwriting(output, [data, self._file], "output")
        settings = self._context.settings
        table, parts, first_rows = scoring.pack_table(self.info, data, request, settings)
        predictor = self._predictor
        if self.info.is_remote or len(parts) > 1:
            context, cap = replace(self._context, budget=Budget()), request.max_calls
            predictor = Predictor(self._saved, context, cap, RecentVectors())
            prepared = PreparedScoring(self.info, table, parts.__getitem__, context, cap)
            announce(prepared.charges)
            if suggestion := prepared.quote().suggestion:
                log_warning(suggestion)
        scorer, tallies = Scorer(predictor, table, request.min_confidence), []
        with progress_bar(progress) as bar:
            advance = bar.stage("labelling", table.row_count)

            def csv() -> Iterator[bytes]:
                yield scorer.header()
                for step in scorer.steps([*zip(parts, first_rows, strict=True)]):
                    for scored in scorer.score(step):
                        tallies.append(scored.tally)
                        yield scored.csv
                        advance(scored.tally.row_count)

            _write_table(csv(), table, output)
        return scorer.summary(tallies)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the one file that `sentikappa.load` and `sentikappa predict` open.

        It holds arrays and JSON: no code, no credentials and none of the training texts, though
        it does hold their single words.

        Raises:
            InvalidInput: If the file cannot be written. An earlier one then stays as it was.
        """
        with replacing(as_path(path, "path"), "path") as file:
            file.write(pack_model(self._saved))


def _as_list(values: Any, field: str) -> list[Any]:
    """A string would be read letter by letter, and a frame by its columns' names."""
    unfit = isinstance(values, str | bytes | dict) or hasattr(values, "columns")
    if unfit or not isinstance(values, Iterable):
        cause = f"Expected a list, but got {type(values).__name__}."
        raise InvalidInput(cause, f"Give ${field} as a list, or as one column.", field=field)
    return ["" if _is_missing(value) else value for value in values]


def _is_missing(value: object) -> bool:
    is_nan = isinstance(value, float) and isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"


def _write_table(
    csv: Iterator[bytes],
    table: TableDescription,
    output: str | PathLike[str] | IO[bytes] | None,
) -> None:
    if output is None:
        for _ in csv:
            pass
    elif not isinstance(output, str | PathLike):
        output.writelines(csv)
    else:
        with replacing(Path(output), "output") as file:
            if Path(output).suffix.lower() == ".xlsx":
                write_xlsx(as_workbook_rows(csv, table), file)
            else:
                file.write(BYTE_ORDER_MARK.encode())
                file.writelines(csv)
