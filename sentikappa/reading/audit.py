"""What a user should know about a corpus before trusting numbers drawn from it.

A message names a request field only in brackets, which a view without that field can drop.
"""

import re
from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np
from pydantic import BaseModel, Field

from sentikappa.core.arrays import Floats, Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.labels import is_number, word_rank
from sentikappa.core.snapshot import Snapshot
from sentikappa.reading.names import is_known_name
from sentikappa.reading.rows import Skipped
from sentikappa.reading.table import ReadAs

_EXAMPLES = 5
_EXAMPLE_CHARACTERS = 200
_RARE_BELOW = 10
_LEXICON_ROWS_PER_LABEL = 300
_LEXICON_CHARACTERS = 1_000
# A fall in mean score counts when it is this large, and this many standard errors.
_FALL, _FALL_ERRORS = 0.05, 2.6
_WORDLESS = re.compile(r"(?:\s++|rt\b|\.?@\w++:?|https?://\S*+|www\.\S++|[.,:;-])*+", re.IGNORECASE)


class Example(BaseModel):
    index: int
    text: str = Field(description="The first 200 characters.")
    label: str


class Finding(BaseModel):
    kind: str
    message: str
    cause: str = ""
    advice: str = ""
    count: int = Field(description="How many rows it concerns.")
    examples: list[Example]

    def model_post_init(self, context: object) -> None:
        self.cause = self.cause or self.message


class Audit(BaseModel):
    duplicate_rows: int = Field(description="Rows that repeat an earlier row's text.")
    conflicting_rows: int = Field(description="Rows whose text also occurs with another label.")
    wordless_rows: int = Field(description="Rows with nothing but mentions and links.")
    rows_mentioning_target: int | None = Field(description="Null where there is no target.")
    warnings: list[str] = Field(description="The findings' messages.")
    findings: list[Finding]


def audit(
    snapshot: Snapshot, read_as: ReadAs, skipped: Skipped, unmet: Collection[str] = ()
) -> Audit:
    corpus = snapshot.corpus
    repeats, conflicts = _duplicates(corpus)
    wordless = np.flatnonzero(
        [_WORDLESS.fullmatch(text) is not None for text in corpus.inputs.texts]
    )
    with_target, silent = _not_mentioning_target(corpus)
    counted = {
        "duplicates": (
            repeats,
            "Rows that repeat an earlier text: {}. By default, copies stay on one side of a split.",
        ),
        "conflicting_labels": (conflicts, "Rows whose text also occurs with another label: {}."),
        "no_words": (wordless, "Rows with no words beyond mentions and links: {}."),
        "target_not_mentioned": (
            silent,
            "Rows that do not mention their target: {}. More names for it may help (`target`).",
        ),
    }
    findings = [
        *_reading_doubts(corpus, read_as, skipped),
        *_lopsided_scale(corpus),
        *_unmet_labels(unmet),
        *_label_order(corpus),
        *_rare_labels(corpus),
        *(
            _finding(corpus, kind, message.format(f"{len(rows):,} of {len(corpus):,}"), rows)
            for kind, (rows, message) in counted.items()
            if len(rows)
        ),
    ]
    return Audit(
        duplicate_rows=len(repeats),
        conflicting_rows=len(conflicts),
        wordless_rows=len(wordless),
        rows_mentioning_target=with_target - len(silent) if with_target else None,
        warnings=[finding.message for finding in findings],
        findings=findings,
    )


def _finding(corpus: Corpus, kind: str, message: str, rows: Rows) -> Finding:
    examples = [
        Example(
            index=row,
            text=corpus.inputs.texts[row][:_EXAMPLE_CHARACTERS],
            label=corpus.scale.labels[corpus.labels[row]],
        )
        for row in rows[:_EXAMPLES].tolist()
    ]
    return Finding(kind=kind, message=message, count=len(rows), examples=examples)


def _duplicates(corpus: Corpus) -> tuple[Rows, Rows]:
    """The rows that repeat an earlier one, and those in groups with several labels, by group."""
    groups = corpus.groups
    first = corpus.first_rows[groups]
    repeats = np.flatnonzero(first != np.arange(len(corpus)))
    conflicts = np.flatnonzero(np.isin(groups, groups[corpus.labels != corpus.labels[first]]))
    return repeats, conflicts[np.argsort(groups[conflicts], kind="stable")]


def _not_mentioning_target(corpus: Corpus) -> tuple[int, Rows]:
    """How many rows have a target, and those of them that hold none of its aliases."""
    inputs = corpus.inputs
    if not inputs.target and inputs.row_targets is None:
        return 0, np.empty(0, np.intp)
    with_target, silent = 0, []
    for row, (text, aliases) in enumerate(inputs.questions()):
        if aliases:
            with_target += 1
            folded = text.casefold()
            if not any(alias.casefold() in folded for alias in aliases):
                silent.append(row)
    return with_target, np.array(silent, np.intp)


def _rare_labels(corpus: Corpus) -> Iterator[Finding]:
    counts = np.bincount(corpus.labels, minlength=len(corpus.scale))
    rare = np.flatnonzero(counts < _RARE_BELOW)
    if len(rare):
        listed = ", ".join(f"'{corpus.scale.labels[at]}' ({counts[at]})" for at in rare)
        message = (
            f"Rare labels, with under {_RARE_BELOW} rows: {listed}. Scores on them are rough; "
            "an upload can merge them (`label_map`) or leave them out (`drop_labels`)."
        )
        yield _finding(corpus, "rare_labels", message, np.flatnonzero(np.isin(corpus.labels, rare)))


def _lopsided_scale(corpus: Corpus) -> Iterator[Finding]:
    """Such labels are refused until their order is given, and giving it does not end the doubt."""
    labels = corpus.scale.labels
    numbers = sorted(filter(is_number, labels), key=float)
    if numbers and float(numbers[0]) < 0 < float(numbers[-1]) != -float(numbers[0]):
        odd = max(numbers, key=lambda label: abs(float(label)))
        message = (
            f"The labels do not go equally far below and above zero, so '{odd}' may be a code such "
            "as 'mixed'. If it is, leave it out when you upload (`drop_labels`)."
        )
        rows = np.flatnonzero(corpus.labels == labels.index(odd))
        yield _finding(corpus, "lopsided_scale", message, rows)


def _label_order(corpus: Corpus) -> Iterator[Finding]:
    """Codes such as 0 = neutral, 1 = positive, 2 = negative show as scores that fall."""
    labels = corpus.scale.labels
    ranks = [None if is_number(label) else word_rank(label) for label in labels]
    if 0 in ranks and 2 * ranks.index(0) != len(labels) - 1:
        message = (
            f"'{labels[ranks.index(0)]}' is not the middle of the scale ({', '.join(labels)}), "
            "where pretrained systems put neutral texts. Give the whole scale when you upload "
            "(`labels`)."
        )
        yield _finding(
            corpus, "neutral_off_centre", message, np.flatnonzero(corpus.labels == ranks.index(0))
        )
    if corpus.inputs.language != "en":
        return
    from sentikappa.systems.lexicons.vader import compound

    scored: list[tuple[str, Rows, Floats]] = []
    for place, label in enumerate(labels):
        rows = np.flatnonzero(corpus.labels == place)
        if len(rows) >= 3:
            drawn = np.random.default_rng(0).permutation(rows)[:_LEXICON_ROWS_PER_LABEL]
            texts = (corpus.inputs.texts[row][:_LEXICON_CHARACTERS] for row in drawn.tolist())
            scored.append((label, rows, np.array(list(map(compound, texts)))))
    for (lower, _, low), (higher, rows, high) in combinations(scored, 2):
        error = np.sqrt(low.var(ddof=1) / len(low) + high.var(ddof=1) / len(high))
        if low.mean() - high.mean() > max(_FALL, _FALL_ERRORS * error):
            by_score = sorted(scored, key=lambda entry: entry[2].mean())
            suggested = ",".join(label for label, _, _ in by_score)
            message = (
                f"Lexicon scores do not rise along the scale: texts labelled '{higher}' read as "
                f"more negative than those labelled '{lower}'. If the labels are codes, give their "
                f"order when you upload (`labels`); the scores suggest {suggested}."
            )
            yield _finding(corpus, "label_order", message, rows)
            return


def _unmet_labels(labels: Collection[str]) -> Iterator[Finding]:
    if labels:
        listed = ", ".join(f"'{label[:40]}'" for label in sorted(labels)[:20])
        message = f"Labels to leave out or rename that no row has: {listed}. Check their spelling."
        yield Finding(kind="unmet_labels", message=message, count=len(labels), examples=[])


def _reading_doubts(corpus: Corpus, read_as: ReadAs, skipped: Skipped) -> Iterator[Finding]:
    no_rows = np.empty(0, np.intp)
    if read_as.encoding == "cp1252":
        rows = np.flatnonzero([not text.isascii() for text in corpus.inputs.texts])
        message = (
            "The file was read as Windows-1252 (cp1252). If accented letters look wrong, upload "
            "it with its own encoding (`encoding`)."
        )
        yield _finding(corpus, "encoding", message, rows)
    headers = read_as.text_column or "", read_as.label_column or ""
    if read_as.header_row and not any(map(is_known_name, headers)):
        message = (
            f"Line {read_as.header_row} was read as the header, with the texts under "
            f"'{headers[0][:40]}'. If it is a row, upload the file with no header "
            "(`header_row=0`)."
        )
        yield _finding(corpus, "header", message, no_rows)
    lacking = sum(entry.count for entry in skipped.reasons if entry.reason.startswith("no "))
    if lacking > len(corpus) / 10:
        message = (
            f"Rows skipped for lack of text or label: {lacking:,}, against {len(corpus):,} kept."
        )
        yield Finding(kind="many_skipped", message=message, count=lacking, examples=[])
