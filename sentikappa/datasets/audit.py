"""What a user should know about a dataset before trusting numbers drawn from it."""

import re
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from sentikappa.core.arrays import Floats, Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.labels import is_number, word_rank
from sentikappa.core.snapshot import Snapshot
from sentikappa.core.values import group_values
from sentikappa.core.word_lists import bare_word, is_mentioned
from sentikappa.datasets.read_as import NO_TEXT, ReadAs, Skipped
from sentikappa.errors import fill_in

_NO_ROWS: Rows = np.empty(0, np.intp)
_EXAMPLES = 5
_EXAMPLE_CHARACTERS = 200
_RARE_BELOW = 10
_COMPARED_CONFLICTS = 100
_TOLD_APART = 0.7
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
    message: str = Field(description="The cause, then the advice.")
    cause: str = Field("", description="What was found. It names no field.")
    advice: str = Field("", description="What to do about it, with fields written as `$labels`.")
    count: int = Field(description="How many rows it concerns.")
    examples: list[Example]

    def model_post_init(self, context: object) -> None:
        self.cause = self.cause or self.message  # Older audits were stored with only a message.


class Audit(BaseModel):
    duplicate_rows: int = Field(description="Rows that repeat an earlier row's text and target.")
    conflicting_rows: int = Field(
        description="Rows whose text has another label elsewhere, for the same target."
    )
    wordless_rows: int = Field(description="Rows with nothing but mentions and links.")
    rows_mentioning_target: int | None = Field(description="Null where there is no target.")
    warnings: list[str] = Field(description="The findings' messages.")
    findings: list[Finding]


class _Found(NamedTuple):
    kind: str
    cause: str
    advice: str = ""
    rows: Rows = _NO_ROWS
    """Among the labelled ones."""
    row_count: int | None = None


def audit(
    snapshot: Snapshot, read_as: ReadAs, skipped: Skipped, unmet: Collection[str] = ()
) -> Audit:
    """Audits the labelled rows. `unmet` are labels to leave out or rename that no row has."""
    corpus = snapshot.corpus
    repeats, conflicts = _duplicates(corpus)
    wordless = np.flatnonzero([_WORDLESS.fullmatch(x) is not None for x in corpus.inputs.texts])
    with_target, silent = _not_mentioning_target(corpus)
    has_targets = corpus.inputs.row_targets is not None
    same = "text and target" if has_targets else "text"
    counted = [
        _Found(
            "duplicates",
            f"Rows that repeat an earlier {same}, exactly or nearly",
            "By default, copies stay on one side of a split.",
            repeats,
        ),
        _Found(
            "conflicting_labels",
            f"Rows whose {same} also {'occur' if has_targets else 'occurs'} with another label",
            "",
            conflicts,
        ),
        _Found("no_words", "Rows with no words beyond mentions and links", "", wordless),
        _Found(
            "target_not_mentioned",
            "Rows that do not mention their target",
            "" if has_targets else "More names for it in $target may help.",
            silent,
        ),
    ]
    found = [
        *_reading_doubts(snapshot, read_as, skipped, unmet),
        *([] if with_target else _unnamed_target_column(snapshot, conflicts)),
        *([*_lopsided_scale(corpus), *_label_order(corpus)] if corpus.scale.ordered else []),
        *_rare_labels(corpus),
        *(
            entry._replace(cause=f"{entry.cause}: {len(entry.rows):,} of {len(corpus):,}.")
            for entry in counted
            if len(entry.rows)
        ),
    ]
    findings = [_finding(snapshot, entry) for entry in found]
    return Audit(
        duplicate_rows=len(repeats),
        conflicting_rows=len(conflicts),
        wordless_rows=len(wordless),
        rows_mentioning_target=with_target - len(silent) if with_target else None,
        warnings=[finding.message for finding in findings],
        findings=findings,
    )


def _finding(snapshot: Snapshot, found: _Found) -> Finding:
    examples = [
        Example(
            index=int(snapshot.indices[place]),
            text=snapshot.inputs.texts[place][:_EXAMPLE_CHARACTERS],
            label=snapshot.scale.labels[snapshot.labels[place]],
        )
        for place in snapshot.labelled_rows[found.rows[:_EXAMPLES]].tolist()
    ]
    return Finding(
        kind=found.kind,
        message=f"{found.cause} {fill_in(found.advice)}".strip(),
        cause=found.cause,
        advice=found.advice,
        count=found.row_count or len(found.rows),
        examples=examples,
    )


def _duplicates(corpus: Corpus) -> tuple[Rows, Rows]:
    """The rows that repeat an earlier one, and those whose copies have other labels, by group.

    A text is no repeat of itself where it is judged toward another target.
    """
    if not len(corpus):
        return _NO_ROWS, _NO_ROWS
    groups = corpus.groups
    if corpus.inputs.row_targets is not None:
        names = [bare_word(target[0]) if target else "" for target in corpus.inputs.targets()]
        groups = groups * len(corpus) + group_values(names).places
    _, first_rows, places = np.unique(groups, return_index=True, return_inverse=True)
    first = first_rows[places]
    repeats = np.flatnonzero(first != np.arange(len(corpus)))
    conflicts = np.flatnonzero(np.isin(groups, groups[corpus.labels != corpus.labels[first]]))
    return repeats, conflicts[np.argsort(groups[conflicts], kind="stable")]


def _not_mentioning_target(corpus: Corpus) -> tuple[int, Rows]:
    """How many rows have a target, and those in which the systems will not find it."""
    inputs = corpus.inputs
    if not inputs.target and inputs.row_targets is None:
        return 0, _NO_ROWS
    with_target, silent = 0, []
    for row, (text, aliases) in enumerate(inputs.questions()):
        if aliases:
            with_target += 1
            if not is_mentioned(text, aliases):
                silent.append(row)
    return with_target, np.array(silent, np.intp)


def _unnamed_target_column(snapshot: Snapshot, conflicts: Rows) -> Iterator[_Found]:
    """A text's rows may have different labels because each is about another name in it."""
    rows = conflicts[:_COMPARED_CONFLICTS]
    if not len(rows):
        return
    groups, places = snapshot.corpus.groups[rows].tolist(), snapshot.labelled_rows[rows].tolist()
    texts = [snapshot.inputs.texts[place] for place in places]
    for name, cells in snapshot.columns.items():
        mentions = {
            (group, value)
            for group, text, place in zip(groups, texts, places, strict=True)
            if 0 < len(value := cells[place]) < len(text) / 2 and is_mentioned(text, (value,))
        }
        if len(mentions) >= _TOLD_APART * len(rows):
            yield _Found(
                "unnamed_target_column",
                f"Rows with one text and different labels differ in '{name[:40]}', whose values "
                "the text mentions. So each label seems to be about that.",
                "If it is, name that column in $target_column.",
                conflicts,
            )
            return


def _rare_labels(corpus: Corpus) -> Iterator[_Found]:
    counts = np.bincount(corpus.labels, minlength=len(corpus.scale))
    rare = np.flatnonzero(counts < _RARE_BELOW)
    if len(rare) and len(corpus):
        listed = ", ".join(f"'{corpus.scale.labels[at]}' ({counts[at]})" for at in rare)
        yield _Found(
            "rare_labels",
            f"Rare labels, with under {_RARE_BELOW} rows: {listed}. Scores on them are rough.",
            "You can merge them with $label_map, or leave them out with $drop_labels.",
            np.flatnonzero(np.isin(corpus.labels, rare)),
        )


def _lopsided_scale(corpus: Corpus) -> Iterator[_Found]:
    """Such labels are refused until their order is given, and giving it does not end the doubt."""
    labels = corpus.scale.labels
    numbers = sorted(filter(is_number, labels), key=float)
    if numbers and float(numbers[0]) < 0 < float(numbers[-1]) != -float(numbers[0]):
        odd = max(numbers, key=lambda label: abs(float(label)))
        yield _Found(
            "lopsided_scale",
            f"The labels do not go equally far below and above zero, so '{odd}' may be a code such "
            "as 'mixed'.",
            "If it is, leave it out with $drop_labels.",
            np.flatnonzero(corpus.labels == labels.index(odd)),
        )


def _label_order(corpus: Corpus) -> Iterator[_Found]:
    """Codes such as 0 = neutral, 1 = positive, 2 = negative show as scores that fall."""
    labels = corpus.scale.labels
    ranks = list(map(word_rank, labels))
    if 0 in ranks and 2 * ranks.index(0) != len(labels) - 1:
        yield _Found(
            "neutral_off_centre",
            f"'{labels[ranks.index(0)]}' is not the middle of the scale ({', '.join(labels)}), "
            "where pretrained systems put neutral texts.",
            "If a label is missing, give the whole scale in $labels.",
            np.flatnonzero(corpus.labels == ranks.index(0)),
        )
    if corpus.inputs.language != "en":
        return
    from sentikappa.systems.lexicons.lexicon import straightened
    from sentikappa.systems.lexicons.vader import compound

    scored: list[tuple[str, Rows, Floats]] = []
    for place, label in enumerate(labels):
        rows = np.flatnonzero(corpus.labels == place)
        if len(rows) >= 3:
            drawn = np.random.default_rng(0).permutation(rows)[:_LEXICON_ROWS_PER_LABEL]
            texts = (corpus.inputs.texts[row][:_LEXICON_CHARACTERS] for row in drawn.tolist())
            scored.append((label, rows, np.array(list(map(compound, map(straightened, texts))))))
    for (lower, _, low), (higher, rows, high) in combinations(scored, 2):
        error = np.sqrt(low.var(ddof=1) / len(low) + high.var(ddof=1) / len(high))
        if low.mean() - high.mean() > max(_FALL, _FALL_ERRORS * error):
            cause = (
                f"Lexicon scores do not rise along the scale: texts labelled '{higher}' read as "
                f"more negative than those labelled '{lower}'."
            )
            # An order taken from a lexicon's scores would flatter that lexicon. So one is offered
            # only for labels that stand for polarities, which have an order whatever it is.
            if None not in ranks or (len(labels) <= 3 and all(map(is_number, labels))):
                by_score = sorted(scored, key=lambda entry: entry[2].mean())
                cause += f" The scores suggest {','.join(label for label, _, _ in by_score)}."
            advice = (
                "If the labels are codes, give their order in $labels. If they have no order, as "
                "emotions have none, set $ordered to false."
            )
            yield _Found("label_order", cause, advice, rows)
            return


def _reading_doubts(
    snapshot: Snapshot, read_as: ReadAs, skipped: Skipped, unmet: Collection[str]
) -> Iterator[_Found]:
    if read_as.encoding == "cp1252":
        yield _Found(
            "encoding",
            "The file was read as Windows-1252 (cp1252).",
            "If accented letters look wrong, give its $encoding.",
            np.flatnonzero([not text.isascii() for text in snapshot.corpus.inputs.texts]),
        )
    if read_as.header_guessed:
        yield _Found(
            "header",
            f"Line {read_as.header_row} was read as the header, with the texts under "
            f"'{str(read_as.text_column)[:40]}'.",
            "If it is a row, set $header_row to 0.",
        )
    lacking = sum(entry.count for entry in skipped.reasons if entry.reason == NO_TEXT)
    if lacking > len(snapshot) / 10:
        cause = f"Rows skipped for lack of a text: {lacking:,}, against {len(snapshot):,} kept."
        yield _Found("many_skipped", cause, row_count=lacking)
    if unmet:
        listed = ", ".join(f"'{label[:40]}'" for label in sorted(unmet)[:20])
        cause = f"Labels to leave out or rename that no row has: {listed}."
        yield _Found("unmet_labels", cause, "Check their spelling.", row_count=len(unmet))
