"""The words for each statement of a verdict.

A statement is a code and facts. Here it becomes a sentence, in which systems go by the names in
the request (for programs) or by their titles (for people).
"""

import math
from collections.abc import Callable, Sequence
from string import Formatter
from typing import Any, TypeVar

from sentikappa.core.agreement import SYMBOLS
from sentikappa.core.phrasing import counted, figure, listed, percent
from sentikappa.core.results import Caveats, Estimate, Results, Statement, Verdict
from sentikappa.evaluation.titles import title_of

ResultsT = TypeVar("ResultsT", bound=Results)

TEMPLATES = {
    # The summary.
    "none_answered_half": "No system answered even half of the rows, so none leads.",
    "no_defined_score": "No system has a defined {metric:metric} on this corpus.",
    "train": "Train your own model: {a:system} beats the best pretrained system, {b:system}, in "
    "{metric:metric} by {gap:estimate}.",
    "train_beats_word_lists": "Train your own model: {a:system} beats the best word list, "
    "{b:system}, in {metric:metric} by {gap:estimate}. Only word lists were beaten: "
    "{word_lists:systems}.",
    "pretrained": "Use a pretrained system: {a:system} beats the best trained system, {b:system}, "
    "in {metric:metric} by {gap:estimate}.",
    "one_kind_ran": "Only {kind} systems ran: {outcome:clause}.",
    "one_kind_answered": "Only {kind} systems answered half of the rows or more: {outcome:clause}.",
    "undecided": "Undecided: {outcome:clause}.",
    "undecided_without_score": "Undecided: one side has no defined {metric:metric} to compare.",
    "undecided_by_stated_labels": "Undecided: {outcome:clause}, but the decision changes once the "
    "label is taken out.",
    "undecided_by_others": "Undecided: {outcome:clause}, but it does not beat every system of the "
    "other kind.",
    "undecided_by_unanswered": "Undecided: {outcome:clause} on the rows that both answered, but "
    "not once unanswered rows count as {ordered:stand_in}.",
    "undecided_but_for_unanswered": "Undecided: {outcome:clause}; {winner:system} wins if "
    "unanswered rows count as {ordered:stand_in}.",
    "undecided_for_want_of_rows": "Undecided: {outcome:clause}; more labelled rows may settle it.",
    "holds_for_corpus": "This holds for texts drawn like this corpus.",
    "holds_for_test_set": "This holds for texts drawn like the test set.",
    # The clauses that stand for {outcome}. `a` is the system that ranks higher.
    "reaches": "{system:system} reaches {metric:metric} {score:estimate}",
    "beats": "{a:system} beats {b:system} in {metric:metric} by {gap:estimate}",
    "leads": "{a:system} leads {b:system} in {metric:metric} by {gap:estimate}",
    "leads_by_chance": "{a:system} leads {b:system} in {metric:metric} by {gap:estimate}, which "
    "may be chance",
    "leads_among_many": "{a:system} leads {b:system} in {metric:metric} by {gap:estimate}, which "
    "may be chance when so many pairs are compared",
    "leads_without_interval": "{a:system} leads {b:system} in {metric:metric} by {gap:estimate}, "
    "with no interval to judge that by",
    "leads_only_on_all_rows": "{a:system} leads {b:system} when unanswered rows count as "
    "{ordered:stand_in}, but trails it in {metric:metric} by {gap:estimate} on the rows that both "
    "answered",
    "not_told_apart": "{a:system} and {b:system} cannot be told apart, as their gap in "
    "{metric:metric} is {gap:estimate}",
    "level": "{a:system} and {b:system} are level in {metric:metric}",
    "not_comparable": "{a:system} and {b:system} cannot be compared on the rows that both answered",
    # Against a baseline.
    "no_worse": "{system:system} is no worse than {baseline:system}, within the margin of "
    "{margin:g}: its {metric:metric} differs by {gap:estimate}.",
    "worse": "{system:system} is worse than {baseline:system} by more than the margin of "
    "{margin:g}: its {metric:metric} differs by {gap:estimate}.",
    "no_worse_needs_labels": "These rows cannot tell whether {system:system} is within {margin:g} "
    "of {baseline:system}: its {metric:metric} differs by {gap:estimate}{view:view}. It would pass "
    "with a margin of {smallest_margin:at_least}. About {needed:,} labelled rows, in place of "
    "these {rows:,}, would probably decide it.",
    "worse_needs_labels": "These rows cannot tell whether {system:system} is within {margin:g} "
    "of {baseline:system}: its {metric:metric} differs by {gap:estimate}{view:view}. It would pass "
    "with a margin of {smallest_margin:at_least}. About {needed:,} labelled rows, in place of "
    "these {rows:,}, would probably show that it is worse.",
    "no_worse_too_close": "These rows cannot tell whether {system:system} is within {margin:g} of "
    "{baseline:system}: its {metric:metric} differs by {gap:estimate}{view:view}. It would pass "
    "with a margin of {smallest_margin:at_least}. The gap is so near the margin that more labels "
    "may never decide it.",
    "no_worse_only_one_way": "{system:system} is not shown to be within {margin:g} of "
    "{baseline:system}: its {metric:metric} differs by {gap:estimate}{view:view}. More labels are "
    "unlikely to change that. It would pass with a margin of {smallest_margin:at_least}.",
    "no_worse_untested": "Whether {system:system} is within {margin:g} of {baseline:system} could "
    "not be tested. {reason}",
    # The caveats.
    "label_in_text": "In {rows:rows} the text states its own label, as in “{example}”. Texts that "
    "do not may score far lower.",
    "label_in_text_taken_out": "In {rows:rows} the text states its own label, as in “{example}”. "
    "With that taken out, the {metric:metric} of {system:system} is {without:estimate}, against "
    "{score:z.2f} with it.",
    "training_rows_unknown": "{system:system} was saved before version 0.3.0, and does not say "
    "which texts it learnt from. If any of these rows were among them, its score is too high.",
    "equals_labels": "{system:system} equals the labels on every row that it answered. Check that "
    "these are its answers, not the labels, and that it never learnt from them.",
    "worse_than_guessing": "{system:system} does worse than guessing. Check the {check} of the "
    "labels.",
    "leader_like_guessing": "Even the leader, {system:system}, is not shown to do better than "
    "guessing: {metric:metric} {score:estimate}.",
    "leader_agrees_slightly": "Even the leader, {system:system}, agrees only slightly with the "
    "labels: {metric:metric} {score:estimate}.",
    "other_kappa": "On {metric:metric} the decision would be {decision:decision}.",
    "answered_too_few": "{system:system} answered {coverage:percent} of the rows, too few to take "
    "part in the verdict.",
    "answered_some": "{system:system} answered {coverage:percent} of the rows.",
    "answered_some_scores_otherwise": "{system:system} answered {coverage:percent} of the rows. "
    "With the others counted as {ordered:stand_in}, its {metric:metric} is {on_all_rows:z.2f} "
    "instead of {score:z.2f}.",
    "matched_by_position": "The answers of {system:system} were matched to the rows by position "
    "alone. If its file was in another order, its scores are wrong.",
    "long_texts_cut": "{system:system} read only the start of the text in {rows:rows}.",
    "three_answers": "{system:system} answers negative, neutral or positive, so it can give only "
    "3 of the {label_count} labels: {labels:labels}. That holds its score down; to compare on "
    "equal terms, group the labels by polarity.",
    "labels_never_given": "{system:system} gives only some of the labels, which holds its score "
    "down: it never answers {labels:any_label}.",
    "only_word_lists": "The only pretrained systems were word lists (lexicons), the weakest kind. "
    "A pretrained language model may do much better.",
    "equal_bands": "Pretrained scores were cut into equal bands, which may suit this scale badly. "
    "The system “{remedy:system}” fits the cuts instead.",
    "test_rows_copied": "{copies:,} of the {test_rows:,} test rows copy a training row, which "
    "flatters trained systems. They stay in, as in published scores.",
    "few_split_values": "The column “{column}” has only {values} values, so the scores say little "
    "about a new one.",
    "copies_on_both_sides": "Plain random splits let duplicates ({rows:,} here) reach both sides, "
    "which flatters trained systems.",
    "few_texts": "With only {texts} different texts, even the intervals are rough.",
    "few_test_texts": "With only {texts} different test texts, even the intervals are rough.",
    "rare_labels": "Scores say little about labels with so few different texts: {texts:by_label}.",
    # The audit and the studies word their own findings.
    "audit_finding": "{text}",
    "study_finding": "{text}",
    # What a model adds to the caveats of its experiment.
    "scores_of_answered_rows": "The scores are of the rows that it answered. With a guess for "
    "each of the others, its {metric:metric} was {on_all_rows:z.2f}.",
    "scores_of_random_splits": "The experiment's plain random splits do not keep copies of a text "
    "apart, so new texts may score lower.",
    "no_opinion_scored_as_lower": "It found no opinion in {share:percent} of the rows. These "
    "scores count them as the lower label, where the model gives them none.",
}

_DECISIONS = {
    "train": "to train",
    "pretrained": "to use a pretrained system",
    "undecided": "left open",
}
_VIEWS = {
    "answered": "",
    "all_rows": " once unanswered rows count",
    "without_labels": " once the label is taken out of the texts",
    "all_rows_without_labels": " once unanswered rows count and the label is taken out",
}
_FORMATS: dict[str, Callable[[Any], str]] = {
    "metric": SYMBOLS.__getitem__,
    "decision": _DECISIONS.__getitem__,
    "view": _VIEWS.__getitem__,
    "at_least": lambda number: f"{math.ceil(1000 * number) / 1000:g}",
    "estimate": lambda fields: figure(Estimate(**fields)),
    "percent": percent,
    "rows": lambda count: counted(count, "row"),
    "labels": lambda labels: listed(f"“{label}”" for label in labels),
    "any_label": lambda labels: " or ".join(f"“{label}”" for label in labels),
    "by_label": lambda pairs: ", ".join(f"“{label}” ({count})" for label, count in pairs),
    "stand_in": lambda ordered: "neutral" if ordered else "the commonest label",
}


class _Writer(Formatter):
    """Fills in a template. What follows a fact's colon says how the fact is written."""

    def __init__(self, name: Callable[[str], str]) -> None:
        self._formats = _FORMATS | {
            "system": name,
            "systems": lambda names: listed(map(name, names)),
            "clause": lambda fields: self.write(Statement(**fields)),
        }

    def write(self, statement: Statement) -> str:
        return self.vformat(TEMPLATES[statement.code], (), statement.facts)

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec in self._formats:
            return self._formats[format_spec](value)
        return format(value, format_spec)


def for_programs(statements: Sequence[Statement]) -> list[str]:
    """The sentences with systems named as the request named them."""
    return list(map(_Writer(str).write, statements))


def for_people(statements: Sequence[Statement]) -> list[str]:
    """The sentences with systems' titles, such as “vendor” for `uploaded:vendor`."""
    return list(map(_Writer(title_of).write, statements))


def with_sentences(results: ResultsT) -> ResultsT:
    """The results with their verdict in words. Those stored before 0.3.0 keep their own words."""
    verdict = results.verdict
    if not verdict.summary_statements:
        return results
    summary = " ".join(for_programs(verdict.summary_statements))
    others = [*verdict.caveat_statements, *verdict.baseline_statements]
    named, titled = [summary, *for_programs(others)], [shown_summary(verdict), *for_people(others)]
    sentences = {
        "summary": summary,
        "caveats": for_programs(verdict.caveat_statements),
        "against_baseline": for_programs(verdict.baseline_statements),
        "with_titles": {a: b for a, b in zip(named, titled, strict=True) if a != b},
    }
    return results.model_copy(update={"verdict": verdict.model_copy(update=sentences)})


def shown_summary(verdict: Verdict) -> str:
    """The summary as a page shows it."""
    stored = verdict.with_titles.get(verdict.summary, verdict.summary)
    return " ".join(for_people(verdict.summary_statements)) or stored


def shown_caveats(holder: Caveats) -> list[str]:
    """The caveats of a verdict, or of a model's expected scores, as a first screen shows them."""
    if not holder.caveat_statements:
        return [holder.with_titles.get(caveat, caveat) for caveat in holder.caveats]
    return for_people(first_screen(holder.caveat_statements))


def first_screen(caveats: Sequence[Statement]) -> list[Statement]:
    return [caveat for caveat in caveats if not is_about_penalized_kappa(caveat)]


def is_about_penalized_kappa(caveat: Statement) -> bool:
    """pκ takes explaining, so a verdict on another metric leaves it to the report's scores."""
    return caveat.code == "other_kappa" and caveat.facts["metric"] == "penalized_kappa"
