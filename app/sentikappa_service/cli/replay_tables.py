"""A replay as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from sentikappa.core.agreement import KAPPAS, SYMBOLS
from sentikappa.core.findings import Effect
from sentikappa.core.results import Estimate
from sentikappa.studies.ablation import Ablation
from sentikappa.studies.learning_curve import LearningCurve
from sentikappa.studies.text_profile import TextProfile
from sentikappa_service.services.experiments.replaying import Replay, Replayed


def markdown(replay: Replay) -> str:
    blocks = ["# The thesis, replayed", *replay.notes, *_across_corpora(replay)]
    for corpus in replay.corpora:
        blocks += _one_corpus(corpus)
    return "\n\n".join([*blocks, *_metric_study(replay)])


def _across_corpora(replay: Replay) -> Iterator[str]:
    comparison = replay.comparison
    yield "## Agreement"
    yield "Ranges are 95% intervals. A star marks p < .05, Holm-adjusted within a study."
    yield _table(
        ["Corpus", "System", *(SYMBOLS[name] for name in KAPPAS)],
        (
            [corpus.name, system.name, *(_ranged(getattr(system, name)) for name in KAPPAS)]
            for corpus in comparison.corpora
            for system in corpus.systems
        ),
    )
    yield "## Trained − pretrained"
    yield _table(
        ["Corpus", "Group", "Rows", "Best pretrained", "Gap in pκ", "Decision"],
        (
            [x.name, x.group, f"{x.row_count:,}", x.pretrained, _ranged(x.gap), x.decision]
            for x in comparison.corpora
        ),
    )
    yield " ".join(comparison.findings)
    yield from _profiles(replay.corpora)


def _profiles(corpora: Sequence[Replayed]) -> Iterator[str]:
    profiles = {
        corpus.name: study
        for corpus in corpora
        for study in corpus.analyses
        if isinstance(study, TextProfile)
    }
    yield "## Readability, with / without hashtags, mentions and links"
    yield _table(
        ["Corpus", "Flesch reading ease", "Dale–Chall", "Consensus grade"],
        (
            [name]
            + [
                f"{_plain(whole, 1)} / {_plain(getattr(profile.without_elements, measure), 1)}"
                for measure, whole in profile.with_elements
            ]
            for name, profile in profiles.items()
        ),
    )
    yield "## Elements per text, and misspellings"
    yield _table(
        ["Corpus", "Hashtags", "Mentions", "Links", "All three", "Share misspelled"],
        (
            [name, *(_plain(use.per_text, 2) for use in x.elements), _plain(x.misspelled_share)]
            for name, x in profiles.items()
        ),
    )


def _one_corpus(corpus: Replayed) -> Iterator[str]:
    yield f"## {corpus.name}"
    yield " ".join([corpus.results.verdict.summary, *corpus.results.verdict.caveats])
    for study in corpus.analyses:
        yield f"### {dict(study)['name']}"
        if isinstance(study, LearningCurve):
            yield from _curves(study)
        if isinstance(study, Ablation):
            yield _ablation(study)
        yield " ".join(study.findings)


def _curves(study: LearningCurve) -> Iterator[str]:
    for curve in study.curves:
        yield _table(
            ["Share", "Labels", f"{curve.system}, train pκ", "Test pκ"],
            (
                [f"{x.share:.2f}", f"{x.size:,}", _ranged(x.train), _ranged(x.test)]
                for x in curve.points
            ),
        )
    yield "; ".join(f"{level.system}: {_ranged(level.score)}" for level in study.levels)


def _ablation(study: Ablation) -> str:
    names = [system.system for system in study.removals[0].systems]
    return _table(
        ["Change in pκ without", "Rows changed", *names, "Trained − pretrained"],
        (
            [removal.removed, f"{removal.rows_changed:,}"]
            + [_ranged(system.change) for system in removal.systems]
            + [_ranged(removal.lead_change)]
            for removal in study.removals
        ),
    )


def _metric_study(replay: Replay) -> Iterator[str]:
    shares = replay.metric_study.shares
    yield "## The share of random tables on which a variant exceeds κ"
    yield _table(
        ["Classes", "κ above", "Tables", *(SYMBOLS[name] for name in shares[0].exceeds_kappa)],
        (
            [x.classes, "any" if x.alpha is None else x.alpha, f"{x.tables:,}"]
            + [_plain(share, 4) for share in x.exceeds_kappa.values()]
            for x in shares
        ),
    )
    yield " ".join(replay.metric_study.findings)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def _plain(estimate: Estimate, digits: int = 3) -> str:
    return "–" if estimate.value is None else f"{estimate.value:z.{digits}f}"


def _ranged(estimate: Estimate) -> str:
    star = "*" if isinstance(estimate, Effect) and estimate.sign else ""
    interval = "" if estimate.low is None else f" ({estimate.low:z.2f} to {estimate.high:z.2f})"
    return f"{_plain(estimate)}{star}{interval}"
