"""The verdict in a sentence that claims no more than was tested."""

from sentikappa.core.agreement import SYMBOLS
from sentikappa.core.phrasing import figure, listed
from sentikappa.core.results import Estimate, LabelInText
from sentikappa.core.verdict import Standings
from sentikappa.evaluation.run import Run
from sentikappa.evaluation.titles import title_of


def summarise_verdict(run: Run, leader_score: Estimate, stated: LabelInText | None) -> str:
    standings, symbol = run.standings, SYMBOLS[run.protocol.metric]
    if not standings.kinds:
        return "No system answered even half of the rows, so none leads."
    if not standings.ranked():
        return f"No system has a defined {symbol} on this corpus."
    decision = standings.decision()
    if decision is None:
        outcome = _one_kind(run, leader_score)
    elif decision == "undecided":
        outcome = _undecided(standings)
    elif stated and stated.decision_without != decision:
        outcome = f"Undecided: {_leaders_contest(standings)}, but not once the label is taken out."
    elif decision == "train":
        outcome = _training_wins(run)
    else:
        winner, rival = standings.winners("pretrained")[0], standings.ranked("trained")[0]
        outcome = (
            f"Use a pretrained system: {title_of(winner)} beats the best trained system, "
            f"{title_of(rival)}, {_margin(standings, winner, rival)}."
        )
    source = "the test set" if run.splits.fixed else "this corpus"
    sentences = [outcome, f"This holds for texts drawn like {source}."]
    return " ".join([label_warning(run, stated), *sentences] if stated else sentences)


def label_warning(run: Run, stated: LabelInText) -> str:
    standings = run.standings
    warning = f"{stated.rows:,} of the texts state their own label, as in “{stated.example}”."
    name = next((x for x in standings.ranked() if x in stated.scores_without), None)
    if name is None:
        return f"{warning} Texts that do not may score far lower."
    return (
        f"{warning} With that taken out, the {SYMBOLS[standings.metric]} of {title_of(name)} is "
        f"{figure(stated.scores_without[name])}, against {standings.scores[name]:z.2f} with it."
    )


def only_word_lists(run: Run) -> bool:
    """Whether the pretrained side was lexicons alone."""
    kinds = run.standings.kinds
    return all(x.lexicon for x in run.contenders if kinds.get(x.name) == "pretrained")


def _training_wins(run: Run) -> str:
    standings = run.standings
    winner, rivals = standings.winners("trained")[0], standings.ranked("pretrained")
    won = f"{title_of(rivals[0])}, {_margin(standings, winner, rivals[0])}"
    if only_word_lists(run):
        return (
            f"Train your own model rather than use a word list: {title_of(winner)} beats the best "
            f"of them, {won}. Only word lists were beaten: {listed(map(title_of, rivals))}."
        )
    return f"Train your own model: {title_of(winner)} beats the best pretrained system, {won}."


def _one_kind(run: Run, leader_score: Estimate) -> str:
    standings = run.standings
    leader, *others = standings.ranked()
    kind = standings.kinds[leader]
    alone = all(contender.kind == kind for contender in run.contenders)
    opening = f"Only {kind} systems {'ran' if alone else 'answered half of the rows or more'}"
    if others:
        return f"{opening}: {_contest(standings, leader, others[0])}."
    score = f"{SYMBOLS[standings.metric]} {figure(leader_score)}"
    return f"{opening}: {title_of(leader)} reaches {score}."


def _undecided(standings: Standings) -> str:
    a, b = standings.leader("trained"), standings.leader("pretrained")
    if a is None or b is None:
        return f"Undecided: one side has no defined {SYMBOLS[standings.metric]} to compare."
    answered, everywhere = standings.gaps(a, b)
    if standings.gap(a, b).sign:
        doubt = ", but it does not beat every system of the other kind"
    elif answered.sign:
        doubt = " on the rows that both answered, but not once unanswered rows count as neutral"
    elif everywhere.sign:
        doubt = f"; {title_of(a if everywhere.sign > 0 else b)} wins if unanswered rows count"
    else:
        doubt = "; more labelled rows may settle it"
    return f"Undecided: {_leaders_contest(standings)}{doubt}."


def _leaders_contest(standings: Standings) -> str:
    return _contest(standings, standings.ranked("trained")[0], standings.ranked("pretrained")[0])


def _contest(standings: Standings, a: str, b: str) -> str:
    lead, first, second = standings.gaps(a, b)[0], title_of(a), title_of(b)
    if lead.value is None:
        return f"{first} and {second} cannot be compared on the rows that both answered"
    if lead.value < 0:
        return _contest(standings, b, a)
    if lead.sign:
        verb = "beats" if standings.beats(a, b) else "leads"
        return f"{first} {verb} {second} {_margin(standings, a, b)}"
    if lead.value == 0:
        return f"{first} and {second} are level in {SYMBOLS[standings.metric]}"
    doubt = "which may be chance"
    if lead.p_value is None:
        doubt = "with no interval to judge that by"
    elif (lead.low or 0) > 0:
        doubt += " when so many pairs are compared"
    return f"{first} leads {second} {_margin(standings, a, b)}, {doubt}"


def _margin(standings: Standings, a: str, b: str) -> str:
    return f"in {SYMBOLS[standings.metric]} by {figure(standings.gap(a, b))}"
