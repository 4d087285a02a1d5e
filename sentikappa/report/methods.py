"""The methods paragraph. Each sentence appears only if the run did what it says."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sentikappa.core.findings import Findings
from sentikappa.core.phrasing import listed
from sentikappa.core.results import Results, ScoreMapping, SystemResult
from sentikappa.report.tables import percent
from sentikappa.report.wording import ELEMENTS, METRIC_NAMES, counted, selection
from sentikappa.systems.registry import SYSTEMS

_MAPPINGS: dict[ScoreMapping, str] = {
    "polarity": "a negative, neutral or positive answer was taken as the lowest, middle or highest "
    "label",
    "equal_bands": "the score from −1 to 1 was cut into equal bands, one for each label",
    "sign": "a positive answer was taken as the upper label and any other as the lower",
    "labels": "the answers were given in the corpus's own labels",
    "asked": "the system was asked for one of the corpus's own labels",
}
_NOT_METHOD = ("max_calls",)


def methods(results: Results, dataset: Mapping[str, Any], studies: Mapping[str, Findings]) -> str:
    trained = [system for system in results.systems if system.kind == "trained"]
    pretrained = [system for system in results.systems if system.kind == "pretrained"]
    sentences = [
        *_corpus(results, dataset),
        *_training(results, trained),
        *_asking(results, pretrained),
        *_inference(results, bool(trained), bool(pretrained)),
        *_further(studies),
        *_provenance(results),
    ]
    return " ".join(sentences)


def _corpus(results: Results, dataset: Mapping[str, Any]) -> Iterator[str]:
    protocol = results.protocol
    yield (
        f"We evaluated {counted(len(results.systems), 'sentiment system')} on "
        f"{counted(results.row_count, 'labelled text')} from “{dataset['name']}”, on an ordered "
        f"scale of {len(results.labels)} labels ({', '.join(results.labels)})."
    )
    yield from selection(dataset["read_as"])
    if protocol.scale == "polarity":
        yield f"The original scale ({', '.join(dataset['labels'])}) was collapsed to polarity."
    if skipped := dataset["skipped"]["count"]:
        yield f"Reading the file skipped {counted(skipped, 'row')}."
    yield from results.notes
    if dataset["target"]:
        yield f"The target of the opinions was given as {', '.join(dataset['target'])}."
    if protocol.strip:
        removed = listed([ELEMENTS[element] for element in protocol.strip])
        yield f"Before any system read the texts, {removed} were removed."
        if any(system.system not in SYSTEMS for system in results.systems):
            yield "This did not apply to predictions made elsewhere."


def _training(results: Results, trained: Sequence[SystemResult]) -> Iterator[str]:
    if not trained:
        return
    protocol = results.protocol
    shares = f"{100 * (1 - protocol.test_size):g}/{100 * protocol.test_size:g} train–test split"
    if protocol.splitting == "grouped":
        splits = counted(protocol.repeats, f"stratified random {shares}")
        splits += ", with duplicate texts kept on one side"
    else:
        splits = counted(protocol.repeats, f"plain random {shares}")
        splits += ", neither stratified nor keeping duplicate texts together"
    yield _introduced("trained", trained)
    yield f"{'They were' if len(trained) > 1 else 'It was'} fitted and tested on {splits}."
    if protocol.repeats > 1:
        yield "A trained system's scores are means over the splits' test parts."
    if any(system.options.get("recipe") == "thesis" for system in trained):
        yield (
            "The thesis recipe (Blanco Morago, 2021) splits texts on spaces, ignores a list of "
            "stop words, and takes its vocabulary from the whole corpus, test rows included."
        )


def _asking(results: Results, pretrained: Sequence[SystemResult]) -> Iterator[str]:
    if pretrained:
        yield _introduced("pretrained", pretrained)
        yield "Pretrained systems were not fitted, and were scored on the whole corpus."
    by_mapping = defaultdict(list)
    for system in pretrained:
        if system.mapping:
            by_mapping[system.mapping].append(system.name)
    for mapping, names in by_mapping.items():
        yield f"For {listed(names)}, {_MAPPINGS[mapping]}."
    if "polarity" in by_mapping and len(results.labels) % 2 == 0:
        yield "The lower of the two middle labels stood for neutral."
    if patchy := [system for system in results.systems if system.coverage < 1]:
        answered = listed([f"{x.name} answered {percent(x.coverage)}" for x in patchy])
        rule = "left out" if results.protocol.unanswered == "exclude" else "counted as neutral"
        yield f"Of the rows, {answered}; a system's unanswered rows were {rule}."


def _inference(results: Results, trained: bool, pretrained: bool) -> Iterator[str]:
    metric = results.protocol.metric
    source = " of Blanco Morago (2021)" if metric == "penalized_kappa" else ""
    yield f"The primary metric was {METRIC_NAMES[metric]}{source}."
    if trained and results.protocol.repeats == 1:
        yield "A single split gives no interval or test where a trained system takes part."
    elif trained:
        yield (
            "Where a trained system takes part, 95% intervals are corrected resampled t intervals "
            "over the splits (Nadeau and Bengio, 2003)."
        )
    if pretrained:
        yield (
            "For pretrained systems alone, 95% intervals are expanded percentile bootstrap "
            "intervals (Hesterberg, 2015), resampling groups of duplicate texts."
        )
    if any(pair.p_value is not None for pair in results.comparisons):
        yield (
            "Each pair of systems was compared on the same rows by a two-sided test of the same "
            "kind, at the 0.05 level after Holm's (1979) adjustment over all pairs."
        )
    if results.verdict.decision is not None:
        yield "A side won only if one of its systems beat every system of the other."


def _further(studies: Mapping[str, Findings]) -> Iterator[str]:
    if made := [name.replace("_", " ") for name, study in studies.items() if not study.reason]:
        names = listed(made)
        yield f"Further analysis covered {names}, with any tests Holm-adjusted by question."


def _provenance(results: Results) -> Iterator[str]:
    versions = ", ".join(f"{name} {x}" for name, x in results.provenance.versions.items())
    yield f"The random seed was {results.protocol.seed}, and the software was {versions}."
    yield f"The SHA-256 of the rows as read is {results.provenance.data_sha256}."


def _introduced(kind: str, systems: Sequence[SystemResult]) -> str:
    subject = "systems were" if len(systems) > 1 else "system was"
    return f"The {kind} {subject} {listed([_described(system) for system in systems])}."


def _described(system: SystemResult) -> str:
    if system.system not in SYSTEMS:
        return f"{system.name} (predictions made elsewhere)"
    summary = SYSTEMS[system.system].description.partition(". ")[0].rstrip(".").replace("`", "")
    if not any(map(str.isupper, summary.split()[0][1:])):  # Not a name such as VADER or TextBlob.
        summary = summary[0].lower() + summary[1:]
    options = [
        f"{name} = {json.dumps(value, ensure_ascii=False)}"
        for name, value in (system.options | {"model": system.model}).items()
        if value is not None and name not in _NOT_METHOD
    ]
    return f"{system.name} ({'; '.join(filter(None, [summary, ', '.join(options)]))})"
