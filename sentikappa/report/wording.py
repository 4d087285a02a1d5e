"""Plain words for what the documents hold as codes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, Protocol

import numpy as np
from pydantic import JsonValue

from sentikappa.core.agreement import SYMBOLS, MetricName
from sentikappa.core.conditions import Condition
from sentikappa.core.config import EvaluationConfig, default_config
from sentikappa.core.elements import ELEMENT_NAMES
from sentikappa.core.findings import independent_difference
from sentikappa.core.phrasing import counted, figure, listed, percent, shortened
from sentikappa.core.results import Estimate, Results, SystemResult
from sentikappa.core.shares import wilson_interval
from sentikappa.core.verdict import Ranking
from sentikappa.evaluation.titles import title_of
from sentikappa.systems.registry import SYSTEMS

METRIC_NAMES: dict[MetricName, str] = {
    "kappa": "Cohen's kappa (κ)",
    "weighted_kappa": "linearly weighted kappa (wκ)",
    "quadratic_kappa": "quadratically weighted kappa",
    "penalized_kappa": "penalized kappa (pκ)",
    "accuracy": "accuracy",
    "macro_f1": "macro-averaged F1",
    "macro_recall": "macro-averaged recall",
}
METRIC_MEANINGS: dict[MetricName, str] = {
    "kappa": "κ (kappa) gives no credit for lucky guesses, and counts every miss alike.",
    "weighted_kappa": "wκ (weighted kappa) gives no credit for lucky guesses, and a far miss "
    "costs more than a near one.",
    "quadratic_kappa": "Quadratic κ (kappa) gives no credit for lucky guesses, and a far miss "
    "costs much more than a near one.",
    "penalized_kappa": "pκ (penalized kappa) counts a far miss as several misses. Guessing can "
    "score on either side of 0.",
    "accuracy": "Accuracy is the share of rows given the right label. Always answering the "
    "commonest label can already score well.",
    "macro_f1": "Macro F1 runs from 0 to 1. It is high when every label, rare or common, is found "
    "with few false alarms.",
    "macro_recall": "Macro recall runs from 0 to 1: the share of each label's rows that were "
    "found, averaged over the labels.",
}
ZERO_AT_CHANCE: tuple[MetricName, ...] = ("kappa", "weighted_kappa", "quadratic_kappa")
TWO_SCORES = (
    "A pretrained system's own score is over all the rows that it answered. Set against a trained "
    "system, it is scored on the same test parts as that one. So its score there can differ a "
    "little, and a gap need not equal the difference between the two systems' own scores."
)


class NamedSystem(Protocol):
    """A system of a plan or of results."""

    name: str
    system: str
    options: dict[str, JsonValue]


def headline(results: Results) -> str:
    verdict, ranking = results.verdict, Ranking.of(results)
    kinds = ranking.kinds
    if not verdict.best:
        return "These texts and labels give no score to compare"
    if results.label_in_text:
        return "The texts give their labels away"
    rivals = [results.system(name).system for name, kind in kinds.items() if kind == "pretrained"]
    word_lists = all(name in SYSTEMS and SYSTEMS[name].lexicon for name in rivals)
    tried = "the word list" if word_lists else "the ready-made system"
    tried += f"{'s' * (len(rivals) > 1)}{'' if word_lists else ' tried'}"
    match verdict.decision:
        case "train":
            return f"Training on your labels beats {tried}"
        case "pretrained":
            return "A ready-made system beats training on your labels"
        case "undecided":
            return f"No clear winner between training and {tried}"
    if len(kinds) < 2:
        return "One system, measured against your labels"
    side = "ready-made" if rivals else "trained"
    return f"{'One' if ranking.has_clear_leader() else 'No'} clear leader among the {side} systems"


def opening(results: Results) -> str:
    """Who leads and how often it is right, for a reader who has not met κ."""
    if not results.verdict.best:
        return ""
    if results.label_in_text:
        return "Texts that do not state their label are likely to score lower than these did."
    leader = results.system(results.verdict.best[0])
    title, *level = map(title_of, results.verdict.best)
    if level:
        who = f"First comes {title}, though these data cannot tell it from {' or '.join(level)}. It"
    elif results.verdict.decision == "undecided" or not Ranking.of(results).has_clear_leader():
        who = f"First comes {title}. It"
    else:
        who = f"The winner is {title}. It" if results.comparisons else f"The system {title}"
    commonest = max(leader.per_class, key=lambda label: label.support)
    always = commonest.support / (sum(label.support for label in leader.per_class) or 1)
    some_left_out = leader.coverage < 1 and results.protocol.unanswered == "exclude"
    rows = "rows that it answers" if some_left_out else "rows"
    return (
        f"{who} matches your labels on {out_of_100(leader.accuracy, rows)}; "
        f"always answering “{commonest.label}” would match {_of_100(always)}."
    )


def good_enough(results: Results) -> str:
    """The leader beside the labellers' own agreement, which is the yardstick that there is."""
    if not results.verdict.best or results.label_in_text:
        return ""
    if not results.labellers or not results.labellers.pairs:
        return (
            "That depends on how often two people agree on these texts. Have a second person label "
            "a hundred of them, and the next comparison will show it."
        )
    pairs, rows = results.labellers.pairs, results.labellers.row_count
    weights = [pair.row_count for pair in pairs]
    value = fmean([pair.accuracy.value or 0 for pair in pairs], weights)
    # Pairs may share a row, which is still only one observation.
    low, high = wilson_interval(np.array(value), np.array(min(rows, sum(weights))))
    agreed = out_of_100(Estimate(value=value, low=float(low), high=float(high)))
    people = (
        f"Two of your labellers give the same label on {agreed}, going by {counted(rows, 'row')}."
    )
    if results.protocol.scale == "polarity":
        return f"{people} That is on the full scale, which is harder than polarity alone."
    leader = results.system(results.verdict.best[0])
    return f"{people} {_beside(leader, results.labellers.nominal_alpha)}"


def whose(test_where: str | None) -> str:
    """Such as `whose “sent” is at least “2024-05-01”`."""
    return f"whose {Condition.parse(test_where, 'test_where').in_words()}" if test_where else ""


def unusual_settings(results: Results) -> list[str]:
    """How a finished run differs from the default."""
    tested_on = results.test_dataset.name if results.test_dataset else None
    protocol, systems = results.protocol, results.systems
    return differences(protocol, results.row_count, results.ordered, systems, tested_on)


def differences(
    config: EvaluationConfig,
    row_count: int,
    ordered: bool = True,
    systems: Sequence[NamedSystem] = (),
    test_dataset_name: str | None = None,
) -> list[str]:
    """How a run differs from the default, in phrases such as `without hashtags`."""
    usual = default_config(row_count, ordered, config.preset)
    phrases = {
        "test_where": f"tested on the rows {whose(config.test_where)}",
        "test_dataset_id": f"tested on “{test_dataset_name or 'another dataset'}”",
        "split_by": f"split by “{config.split_by}”",
        "strip": f"without {listed([ELEMENT_NAMES[x] for x in config.strip] or [''])}",
        "scale": "labels grouped by polarity",
        "metric": f"judged by {SYMBOLS[config.metric]}",
        "unanswered": "unanswered rows count as neutral",
        "seed": f"seed {config.seed}",
    }
    if not config.has_fixed_test_set:
        phrases |= {
            "test_size": f"tested on {percent(config.test_size)} of the rows",
            "repeats": counted(config.repeats, "split"),
            "splitting": "plain random splits"
            if config.splitting == "random"
            else "grouped splits",
        }
    found = [x for field, x in phrases.items() if getattr(config, field) != getattr(usual, field)]
    if config.baseline:
        found.append(f"against {title_of(config.baseline)}, with a margin of {config.margin:g}")
    if config.preset == "thesis":
        return ["the thesis's method", *found]
    return [*found, *(phrase for system in systems for phrase in _unusual_options(system))]


def selection(read_as: Mapping[str, Any]) -> Iterator[str]:
    """How the corpus was made from the file's rows, in the order that the steps apply."""
    if read_as["where"] and re.match("[^=]*[<>]", read_as["where"]):
        yield f"Only rows with “{read_as['where']}” were used."
    elif read_as["where"]:
        column, _, value = map(str.strip, read_as["where"].partition("="))
        yield f"Only rows with “{value}” in the column “{column}” were used."
    if read_as.get("each_target") and not read_as["target_column"]:
        names = listed(f"“{name}”" for name in read_as["each_target"])
        yield f"Each text gave a row for each of these targets that it mentions: {names}."
    if renames := [f"“{old}” as “{new}”" for old, new in read_as["label_map"].items()]:
        yield f"Labels were recoded: {listed(renames)}."
    if dropped := [f"“{label}”" for label in read_as["drop_labels"]]:
        yield f"Rows labelled {listed(dropped)} were left out."
    if read_as["limit"]:
        first = counted(read_as["limit"], "usable row")
        yield f"The corpus was limited to the first {first}, in the order of the file."


def _unusual_options(system: NamedSystem) -> Iterator[str]:
    if system.system not in SYSTEMS:
        return
    usual = SYSTEMS[system.system].options().model_dump(mode="json")
    changed = [
        f"{name.replace('_', ' ')} {_plainly(value)}"
        for name, value in system.options.items()
        if value not in (usual.get(name), None) and name not in ("max_calls", "architecture")
    ]
    if changed:
        yield f"{title_of(system.name)} ({', '.join(changed)})"


def _plainly(option: JsonValue) -> str:
    """An option's value. Systems among the options go by their titles."""
    if isinstance(option, list):
        return listed([_plainly(item) for item in option] or ["none"])
    return shortened(title_of(str(option.get("name") if isinstance(option, dict) else option)), 60)


def _beside(leader: SystemResult, alpha: Estimate) -> str:
    """By κ against nominal α, its twin for labellers: where one label is common, accuracy hides a
    wide gap."""
    kappa, title = leader.kappa, title_of(leader.name)
    gap = independent_difference(kappa, alpha)
    if gap.p_value is None:
        return f"That is too little to set {title} against."
    if gap.sign < 0:
        return f"Once lucky guesses are allowed for, people still do clearly better than {title}."
    if gap.sign > 0:
        return (
            f"They agree less with each other than {title} does with the settled labels, so "
            "clearer labels are likely to help more than a better system."
        )
    return (
        f"Once lucky guesses are allowed for, these data cannot tell {title}, at {figure(kappa)}, "
        f"from them, at {figure(alpha)}. It may be as good as the labels allow."
    )


def out_of_100(share: Estimate, rows: str = "rows") -> str:
    """As in `62 of 100 rows (likely 58 to 66)`, where the range is the 95% interval."""
    words = f"{_of_100(share.value or 0)} of 100 {rows}"
    if share.low is None or share.high is None:
        return words
    return f"{words} (likely {_of_100(share.low)} to {_of_100(share.high)})"


def _of_100(share: float) -> int:
    """Rounding never turns some into none, or most into all."""
    return round(100 * share) if share in (0, 1) else min(max(round(100 * share), 1), 99)
