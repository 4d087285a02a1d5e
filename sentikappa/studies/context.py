"""The words and hashtags that mean something else in this corpus than they do every day.

A term's surprise is how far the labels of its texts lie from those of other texts that the leading
pretrained system reads alike. So a word gets no credit for the company of plain sentiment words.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field
from scipy import sparse

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Rows
from sentikappa.core.findings import Effect
from sentikappa.core.intervals import SIGNIFICANCE, holm
from sentikappa.core.phrasing import counted, listed, shortened
from sentikappa.core.progress import Progress
from sentikappa.core.results import Document
from sentikappa.evaluation.run import Run
from sentikappa.report.blocks import Block, Quotation, Quotations
from sentikappa.report.dot_charts import Dot, dot_chart
from sentikappa.report.tables import Column, ReportTable
from sentikappa.studies.definition import Study
from sentikappa.studies.leaders import LeaderComparison, Leaders
from sentikappa.studies.phrases import near_copies
from sentikappa.systems.lexicons import vader
from sentikappa.systems.tokens import number_words

_FEWEST_TEXTS = 5
_MOST_TERMS = 30
_MOST_EXAMPLES = 3
_EXAMPLE_CHARACTERS = 200
_TERMS_NAMED = 5
_MOST_QUOTED = 6
_SHRINKAGE = 10
"""In ranking, each term counts this many further texts without any surprise."""
_TILTS = np.geomspace(0.01, 40, 80)


class Example(Document):
    index: int = Field(description="The row's index in the dataset.")
    text: str = Field(description="Shortened.")
    label: str = Field(description="The true label, which the trained system gave too.")
    pretrained_label: str


class Term(Document):
    term: str
    texts: int = Field(description="Texts that hold it, copies and near copies aside.")
    pull: float = Field(description="Their mean label, from −1 to 1, less that of the corpus.")
    everyday: float | None = Field(description="VADER's score of the term alone. English only.")
    surprise: float = Field(
        description="Their mean label less that of texts which the pretrained system reads alike. "
        "Being picked from many terms, it tends to be overstated."
    )
    p_value: float = Field(description="An upper bound, Holm-adjusted over all terms tested.")
    established: bool = Field(description="Whether p < .05. The other terms are only leads.")
    examples: list[Example] = Field(
        description="Held-out rows that the trained system got right and the pretrained one wrong."
    )


class ContextTerms(LeaderComparison):
    name: Literal["context"] = "context"
    terms_tested: int
    terms: list[Term] = Field(description="Strongest first.")


def study(run: Run, progress: Progress) -> ContextTerms:
    progress.stage("weighing words")
    leaders, inputs, scale = Leaders.of(run), run.system_runner.inputs, run.corpus.scale
    if not scale.ordered:
        reason = "Words cannot pull up or down where labels have no order."
        return ContextTerms(
            **leaders.fields, terms_tested=0, terms=[], findings=[reason], reason=reason
        )
    # One row stands for its copies and quotations, or a much-retweeted text would prove its words.
    rows = run.distinct_scored_rows
    rows = rows[~near_copies(inputs.take(rows).texts)]
    vocabulary, holders = _terms([inputs.texts[row] for row in rows.tolist()])
    said = np.full(len(rows), UNANSWERED, np.int8)
    if leaders.pretrained:
        said = run.outcomes[leaders.pretrained.name].predicted[rows]
    labels, polarities = run.corpus.labels[rows], np.linspace(-1, 1, len(scale))
    counts = np.diff(holders.indptr)
    pulls = holders @ polarities[labels] / counts - polarities[labels].mean()
    surprises, bounds = surprise_bounds(holders, labels, said, polarities)
    p_values = np.array(holm(bounds.tolist()), np.float64)
    strengths = np.abs(surprises) * counts / (counts + _SHRINKAGE)
    examples = _Examples(run, leaders, rows)
    terms: list[Term] = []
    for place in np.lexsort((-strengths, p_values >= SIGNIFICANCE)).tolist():
        if bounds[place] >= SIGNIFICANCE:
            continue
        everyday = vader.compound(vocabulary[place]) if inputs.language == "en" else None
        if (everyday or 0) * surprises[place] > 0:
            continue  # It pulls the way it always does, only harder.
        holding = holders.indices[holders.indptr[place] : holders.indptr[place + 1]]
        terms.append(
            Term(
                term=vocabulary[place],
                texts=counts[place],
                pull=pulls[place],
                everyday=everyday,
                surprise=surprises[place],
                p_value=p_values[place],
                established=p_values[place] < SIGNIFICANCE,
                examples=examples.among(holding, surprises[place]),
            )
        )
        if len(terms) == _MOST_TERMS:
            break
    established = [term for term in terms if term.established]
    return ContextTerms(
        **leaders.fields,
        terms_tested=len(vocabulary),
        terms=terms,
        findings=[_finding(established, len(vocabulary), leaders)],
        evidence=bool(established),
    )


def _terms(texts: list[str]) -> tuple[list[str], sparse.csr_array]:
    """The terms that are common enough to test, and terms by texts: 1 where one holds the other."""
    tokens, (starts, items) = number_words(texts)
    holders = sparse.csc_array(
        (np.ones(len(items), np.float32), items.astype(np.int32), starts),
        shape=(len(tokens), len(texts)),
    ).tocsr()
    holders.sum_duplicates()
    holders.data[:] = 1
    counts = np.diff(holders.indptr)
    common = np.flatnonzero((counts >= _FEWEST_TEXTS) & (counts <= len(texts) - _FEWEST_TEXTS))
    kept = [x for x in common.tolist() if tokens[x] != "http" and any(map(str.isalnum, tokens[x]))]
    return [tokens[place] for place in kept], holders[np.array(kept, np.intp)]


def surprise_bounds(
    holders: sparse.csr_array, labels: Labels, said: Labels, polarities: Floats
) -> tuple[Floats, Floats]:
    """Each term's surprise, and a bound on its two-sided p-value.

    Among thousands of terms only the far tail matters, and for a rare term the normal curve is
    wrong there by orders of magnitude. Chernoff's bound is not, and it holds for drawing texts
    without replacement too (Hoeffding 1963).
    """
    readings = np.unique(said, return_inverse=True)[1]
    tallies = np.zeros((readings.max() + 1, len(polarities)))
    np.add.at(tallies, (readings, labels), 1)
    shares = tallies / tallies.sum(1, keepdims=True)
    residuals = polarities - (shares @ polarities)[:, None]
    totals = holders @ residuals[readings, labels]
    by_reading = holders @ np.eye(len(shares))[readings]
    exponents = np.zeros(len(totals))
    for tilt in (*_TILTS, *-_TILTS):
        cumulants = np.log((shares * np.exp(tilt * residuals)).sum(1))
        exponents = np.minimum(exponents, by_reading @ cumulants - tilt * totals)
    return totals / by_reading.sum(1), np.minimum(1, 2 * np.exp(exponents))


class _Examples:
    """Of `rows`, those that the trained leader got right when held out and the other one wrong."""

    def __init__(self, run: Run, leaders: Leaders, rows: Rows) -> None:
        self._run, self._rows = run, rows
        truth, size = run.corpus.labels, len(run.corpus.scale)
        trained = self._pretrained = np.full(len(truth), UNANSWERED, np.int8)
        if len(leaders.present) == 2:
            trained, self._pretrained = (run.outcomes[x.name].usual(size) for x in leaders.present)
        wrong = (self._pretrained != truth) & (self._pretrained != UNANSWERED)
        self._won = ((trained == truth) & wrong)[rows]

    def among(self, places: Rows, surprise: float) -> list[Example]:
        """Only those where the pretrained answer fell short of where the term pulls."""
        run, names = self._run, self._run.corpus.scale.labels
        won = self._rows[places[self._won[places]]]
        won = won[(run.corpus.labels[won] - self._pretrained[won]) * surprise > 0]
        return [
            Example(
                index=run.rows[row],
                text=shortened(run.system_runner.inputs.texts[row], _EXAMPLE_CHARACTERS),
                label=names[run.corpus.labels[row]],
                pretrained_label=names[self._pretrained[row]],
            )
            for row in won[:_MOST_EXAMPLES].tolist()
        ]


def _finding(terms: list[Term], tested: int, leaders: Leaders) -> str:
    missed, than = "their everyday sense does not explain", "other texts"
    if leaders.pretrained:
        name = leaders.pretrained.title
        missed, than = f"{name} misses", f"{name} reads them"
    if not terms:
        return (
            f"No evidence that any of the {tested:,} words tested carry a sentiment here that "
            f"{missed}."
        )
    named = terms[:_TERMS_NAMED]
    sides = [
        f"Texts with {listed(side)} are labelled more {end} than {than}."
        for end, sign in (("negative", -1), ("positive", 1))
        if (side := [f"“{term.term}”" for term in named if term.surprise * sign > 0])
    ]
    return " ".join([f"Some words carry a sentiment here that {missed}.", *sides])


def show(found: ContextTerms) -> Iterator[Block]:
    alike = f"texts that {found.titles[-1]} reads alike" if found.pretrained else "comparable texts"
    yield dot_chart(
        (
            Dot(x.term, Effect(value=x.surprise, p_value=x.p_value), aside=counted(x.texts, "text"))
            for x in found.terms
        ),
        "Words whose texts are labelled unlike they read",
        "How far the labels of texts with the word, on a scale from −1 to 1, lie from those of "
        f"{alike}. These are the strongest of {counted(found.terms_tested, 'term')}, so the sizes "
        "tend to be overstated.",
        ("← more negative", "more positive →"),
    )
    quoted: dict[int, Quotation] = {}
    for term in found.terms:
        if x := next((x for x in term.examples if x.index not in quoted), None):
            labels = f"labelled {x.label}; {found.titles[-1]} said {x.pretrained_label}"
            quoted[x.index] = Quotation(x.text, f"{term.term} · Row {x.index + 1}, {labels}")
    if quoted:
        title = "Texts that {} got right and {} got wrong".format(*found.titles)
        yield Quotations(title, list(quoted.values())[:_MOST_QUOTED])
    figures = [Column(x, "number", 2) for x in ("Pull here", "Everyday polarity", "Surprise")]
    yield ReportTable(
        "context",
        "Telling words",
        [Column("Term"), Column("Texts", "number", 0), *figures, Column("p", "p")],
        [[x.term, x.texts, x.pull, x.everyday, x.surprise, x.p_value] for x in found.terms],
        folded=True,
    )


CONTEXT = Study(
    name="context",
    title="Which words mean something else here?",
    description="The words and hashtags whose sentiment here differs most from their everyday one.",
    document=ContextTerms,
    run=study,
    show=show,
    cost=0.1,
    runs_systems=False,
)
