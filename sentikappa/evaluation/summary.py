"""What a verdict's summary states. It claims no more than was tested."""

from sentikappa.core.results import Estimate, LabelInText, Statement
from sentikappa.evaluation.run import Run


def summary_statements(
    run: Run, stated: LabelInText | None, leader_score: Estimate
) -> list[Statement]:
    ranking = run.ranking
    if not ranking.kinds:
        return [Statement.of("none_answered_half")]
    if not ranking.ranked():
        return [Statement.of("no_defined_score", metric=ranking.metric)]
    scope = Statement.of("holds_for_test_set" if run.splits.fixed else "holds_for_corpus")
    return [*about_stated_labels(run, stated), _decision(run, stated, leader_score), scope]


def about_stated_labels(run: Run, stated: LabelInText | None) -> list[Statement]:
    """Empty unless texts state their own label."""
    if stated is None:
        return []
    ranking = run.ranking
    rerun = [name for name in ranking.ranked() if name in stated.scores_without]
    if not rerun:
        return [Statement.of("label_in_text", rows=stated.rows, example=stated.example)]
    taken_out = Statement.of(
        "label_in_text_taken_out",
        rows=stated.rows,
        example=stated.example,
        metric=ranking.metric,
        system=rerun[0],
        without=stated.scores_without[rerun[0]],
        score=ranking.scores[rerun[0]],
    )
    return [taken_out]


def only_word_lists(run: Run) -> bool:
    """Whether the pretrained side was lexicons alone."""
    kinds = run.ranking.kinds
    return all(x.lexicon for x in run.compared_systems if kinds.get(x.name) == "pretrained")


def _decision(run: Run, stated: LabelInText | None, leader_score: Estimate) -> Statement:
    ranking, decision = run.ranking, run.ranking.decision()
    if decision is None:
        return _one_kind(run, leader_score)
    if decision == "undecided":
        return _undecided(run)
    trained, pretrained = ranking.ranked("trained"), ranking.ranked("pretrained")
    if decision == "train":
        a, b = ranking.winners("trained")[0], pretrained[0]
    else:
        a, b = ranking.winners("pretrained")[0], trained[0]
    if stated and stated.decision_without != decision:
        return Statement.of("undecided_by_stated_labels", outcome=_contest(run, a, b))
    facts = {"a": a, "b": b, "metric": ranking.metric, "gap": ranking.gap(a, b)}
    if decision == "train" and only_word_lists(run):
        return Statement.of("train_beats_word_lists", word_lists=pretrained, **facts)
    return Statement.of("train" if decision == "train" else "pretrained", **facts)


def _one_kind(run: Run, leader_score: Estimate) -> Statement:
    leader, *others = run.ranking.ranked()
    if others:
        outcome = _contest(run, leader, others[0])
    else:
        metric = run.ranking.metric
        outcome = Statement.of("reaches", system=leader, metric=metric, score=leader_score)
    kind = run.ranking.kinds[leader]
    alone = all(system.kind == kind for system in run.compared_systems)
    code = "one_kind_ran" if alone else "one_kind_answered"
    return Statement.of(code, kind=kind, outcome=outcome)


def _undecided(run: Run) -> Statement:
    """How the leaders of the two kinds stand, and what keeps that from deciding."""
    ranking, ordered = run.ranking, run.corpus.scale.ordered
    leaders = ranking.leader("trained"), ranking.leader("pretrained")
    if None in leaders:
        return Statement.of("undecided_without_score", metric=ranking.metric)
    a, b = (name for name in ranking.ranked() if name in leaders)
    outcome = _contest(run, a, b)
    answered, everywhere = ranking.gaps(a, b)
    if ranking.gap(a, b).sign:
        return Statement.of("undecided_by_others", outcome=outcome)
    if answered.sign > 0:
        return Statement.of("undecided_by_unanswered", outcome=outcome, ordered=ordered)
    if answered.sign < 0:
        return Statement.of("undecided", outcome=outcome)
    if everywhere.sign:
        winner = a if everywhere.sign > 0 else b
        return Statement.of(
            "undecided_but_for_unanswered", outcome=outcome, winner=winner, ordered=ordered
        )
    return Statement.of("undecided_for_want_of_rows", outcome=outcome)


def _contest(run: Run, a: str, b: str) -> Statement:
    """How `a` stands to `b`, which ranks below it and so is never said to lead."""
    ranking = run.ranking
    if ranking.beats(b, a):
        a, b = b, a
    gap = ranking.gaps(a, b)[0]
    facts = {"a": a, "b": b, "metric": ranking.metric, "gap": ranking.gap(a, b)}
    if gap.value is None:
        return Statement.of("not_comparable", **facts)
    if gap.value == 0:
        return Statement.of("level", **facts)
    if gap.value < 0 and ranking.pair(a, b).difference_on_all_rows:
        facts["gap"] = ranking.gap(b, a)
        return Statement.of("leads_only_on_all_rows", ordered=run.corpus.scale.ordered, **facts)
    if gap.value < 0:
        # A pretrained system is ranked on all rows, but set against a trained one on test parts.
        return Statement.of("not_told_apart", **facts)
    if gap.sign:
        return Statement.of("beats" if ranking.beats(a, b) else "leads", **facts)
    if gap.p_value is None:
        return Statement.of("leads_without_interval", **facts)
    return Statement.of("leads_among_many" if (gap.low or 0) > 0 else "leads_by_chance", **facts)
