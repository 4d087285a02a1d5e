"""The methods paragraph. Each sentence appears only if the run did what it says."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sentikappa.core.config import EvaluationConfig
from sentikappa.core.elements import ELEMENT_NAMES
from sentikappa.core.findings import Findings
from sentikappa.core.phrasing import counted, figure, listed, percent
from sentikappa.core.results import Results, ScoreMapping, SystemResult
from sentikappa.core.verdict import LEAST_COVERAGE
from sentikappa.evaluation.titles import title_of
from sentikappa.report.wording import METRIC_NAMES, selection, whose
from sentikappa.systems.references import SystemReference
from sentikappa.systems.registry import SYSTEMS

_MAPPINGS: dict[ScoreMapping, str] = {
    "polarity": "a negative, neutral or positive answer was taken as the lowest, middle or highest "
    "label",
    "equal_bands": "the score from −1 to 1 was cut into equal bands, one for each label",
    "sign": "a positive answer was taken as the upper label and any other as the lower",
    "labels": "the answers were given in the corpus's own labels",
    "asked": "each answer was asked for on the corpus's own scale",
}
_NOT_METHOD = ("max_calls", "architecture")


def methods(results: Results, dataset: Mapping[str, Any], studies: Mapping[str, Findings]) -> str:
    trained = [system for system in results.systems if system.kind == "trained"]
    pretrained = [system for system in results.systems if system.kind == "pretrained"]
    sentences = [
        *_corpus(results, dataset),
        *_labellers(results, dataset),
        *_training(results, trained),
        *_asking(results, pretrained),
        *(sentence for system in results.systems for sentence in _reading(system)),
        *_inference(results, bool(trained), bool(pretrained)),
        *_further(studies),
        *_provenance(results),
    ]
    return " ".join(sentences)


def _corpus(results: Results, dataset: Mapping[str, Any]) -> Iterator[str]:
    protocol = results.protocol
    labels = f"an ordered scale of {len(results.labels)}" if results.ordered else "unordered"
    yield (
        f"We evaluated {counted(len(results.systems), 'sentiment system')} on "
        f"{_rows_and_source(results, dataset)}, on {labels} labels ({', '.join(results.labels)})."
    )
    if dataset["read_as"]["target_column"]:
        yield "A row held a text and its label toward one target, so a text could have several."
    yield from selection(dataset["read_as"])
    if protocol.scale == "polarity":
        yield f"The original scale ({', '.join(dataset['labels'])}) was collapsed to polarity."
    if skipped := dataset["skipped"]["count"]:
        yield f"Reading “{dataset['name']}” skipped {counted(skipped, 'row')}."
    yield from results.notes
    if dataset["target"]:
        yield f"The target of the opinions was given as {', '.join(dataset['target'])}."
    if protocol.strip:
        removed = listed([ELEMENT_NAMES[element] for element in protocol.strip])
        yield f"Before any system read the texts, {removed} were removed."
        if any(system.system not in SYSTEMS for system in results.systems):
            yield "This did not apply to predictions made elsewhere."
    if stated := results.label_in_text:
        yield (
            f"In {counted(stated.rows, 'row')} the text stated its own label, so the systems that "
            "could be were also run with those words removed."
        )


def _rows_and_source(results: Results, dataset: Mapping[str, Any]) -> str:
    if not (results.test_dataset and results.test_set):
        return f"{counted(results.row_count, 'labelled row')} from “{dataset['name']}”"
    tested = counted(results.test_set.test_rows, "labelled row")
    source = f"{tested} from “{results.test_dataset.name}”"
    if any(system.kind == "trained" for system in results.systems):
        source += f", after training on {results.test_set.training_rows:,} from “{dataset['name']}”"
    return source


def _labellers(results: Results, dataset: Mapping[str, Any]) -> Iterator[str]:
    if agreement := results.labellers:
        ordinal = f"ordinal α {figure(agreement.alpha)} and " if results.ordered else ""
        yield (
            f"On the {counted(agreement.row_count, 'row')} with two labels or more, the "
            f"{len(agreement.labellers)} labellers reached Krippendorff's {ordinal}nominal α "
            f"{figure(agreement.nominal_alpha)}, and disagreed on {agreement.disagreed_count:,}. "
            "A row's label was the settled one, or else the most frequent, with ties broken at "
            "random."
        )
    if reviewed := dataset.get("reviewed"):
        yield (
            f"A review of {counted(reviewed['row_count'], 'row')}, chosen partly because a model "
            f"contradicted their labels, changed {counted(reviewed['changed'], 'label')}."
        )


def _training(results: Results, trained: Sequence[SystemResult]) -> Iterator[str]:
    if not trained:
        return
    protocol, subject = results.protocol, "They were" if len(trained) > 1 else "It was"
    yield _introduced("trained", trained)
    if results.test_set:
        yield f"{subject} fitted once, on the {results.test_set.training_rows:,} training rows."
    else:
        yield f"{subject} fitted and tested on {_splits(protocol)}."
        if protocol.repeats > 1:
            yield "A trained system's scores are means over the splits' test parts."
    if any(system.options.get("recipe") == "thesis" for system in trained):
        yield (
            "The thesis recipe (Blanco Morago, 2021) splits texts on spaces, ignores a list of "
            "stop words, and takes its vocabulary from the whole corpus, test rows included."
        )


def _splits(config: EvaluationConfig) -> str:
    shares = f"{100 * (1 - config.test_size):g}/{100 * config.test_size:g} train–test split"
    if config.split_by:
        style, rule = (
            "random",
            (
                f"with each value of “{config.split_by}” kept on one side and copies of test texts "
                "left out of training"
            ),
        )
    elif config.splitting == "grouped":
        style, rule = "stratified random", "with duplicate texts kept on one side"
    else:
        style, rule = "plain random", "neither stratified nor keeping duplicate texts together"
    return f"{counted(config.repeats, f'{style} {shares}')}, {rule}"


def _asking(results: Results, pretrained: Sequence[SystemResult]) -> Iterator[str]:
    if pretrained:
        yield _introduced("pretrained", pretrained)
        where = "" if results.test_set else ", and were scored on the whole corpus"
        yield f"Pretrained systems were not fitted{where}."
    if counts := results.test_set:
        source = f"those {whose(results.protocol.test_where)}"
        if results.test_dataset:
            source = f"from “{results.test_dataset.name}”"
        yield (
            f"Every system was scored on a fixed test set of {counted(counts.test_rows, 'row')} "
            f"({source}), {counts.copies:,} of which copy a training row."
        )
    by_mapping = defaultdict(list)
    for system in pretrained:
        if system.mapping:
            by_mapping[system.mapping].append(title_of(system.name))
    for mapping, names in by_mapping.items():
        yield f"For {listed(names)}, {_MAPPINGS[mapping]}."
    if "polarity" in by_mapping and len(results.labels) % 2 == 0:
        yield "The lower of the two middle labels stood for neutral."
    if patchy := [system for system in results.systems if system.coverage < 1]:
        answered = listed([f"{title_of(x.name)} answered {percent(x.coverage)}" for x in patchy])
        rule = "left out" if results.protocol.unanswered == "exclude" else "counted as neutral"
        yield f"Of the rows, {answered}; a system's unanswered rows were {rule}."
        stand_in = "neutral" if results.ordered else "the commonest label"
        yield (
            f"Systems were ranked with unanswered rows counted as {stand_in}, a win had to hold "
            f"that way too, and a system had to answer {percent(LEAST_COVERAGE)} of the rows."
        )


def _reading(system: SystemResult) -> Iterator[str]:
    title = title_of(system.name)
    if system.method:
        yield f"About {title}: {system.method}"
    if system.cut_rows:
        yield f"In {counted(system.cut_rows, 'row')}, {title} read only the start of the text."


def _inference(results: Results, trained: bool, pretrained: bool) -> Iterator[str]:
    metric = results.protocol.metric
    source = " of Blanco Morago (2021)" if metric == "penalized_kappa" else ""
    yield f"The primary metric was {METRIC_NAMES[metric]}{source}."
    by, fixed = results.protocol.split_by, results.test_set
    if trained and not fixed and results.protocol.repeats == 1:
        yield "A single split gives no interval or test where a trained system takes part."
    elif trained and not fixed:
        yield (
            "Where a trained system takes part, 95% intervals are corrected resampled t intervals "
            "over the splits (Nadeau and Bengio, 2003)."
        )
    if pretrained or fixed:
        yield (
            f"{'The' if fixed else 'For pretrained systems alone,'} 95% intervals are expanded "
            "percentile bootstrap intervals (Hesterberg, 2015), resampling "
            f"{f'the values of “{by}”' if by else 'groups of duplicate texts'}."
        )
    if any(pair.p_value is not None for pair in results.comparisons):
        yield (
            "Each pair of systems was compared on the same rows by a two-sided test of the same "
            "kind, at the 0.05 level after Holm's (1979) adjustment over all pairs."
        )
    if results.verdict.decision is not None:
        yield "A side won only if one of its systems beat every system of the other."
    if baseline := results.protocol.baseline:
        yield (
            f"A system counted as no worse than {title_of(baseline)} if the unadjusted 95% "
            f"interval of its lead lay above −{results.protocol.margin:g} (a non-inferiority "
            "test), also with unanswered rows filled in and any label that a text stated removed."
        )


def _further(studies: Mapping[str, Findings]) -> Iterator[str]:
    if made := [name.replace("_", " ") for name, study in studies.items() if not study.reason]:
        names = listed(made)
        yield f"Further studies covered {names}, with any tests Holm-adjusted by question."


def _provenance(results: Results) -> Iterator[str]:
    versions = ", ".join(f"{name} {x}" for name, x in results.provenance.versions.items())
    yield f"The random seed was {results.protocol.seed}, and the software was {versions}."
    if tested := results.test_dataset:
        yield (
            f"The SHA-256 of the rows as read is {results.provenance.data_sha256} for training, "
            f"and {tested.sha256} for the test."
        )
    else:
        yield f"The SHA-256 of the rows as read is {results.provenance.data_sha256}."


def _introduced(kind: str, systems: Sequence[SystemResult]) -> str:
    subject = "systems were" if len(systems) > 1 else "system was"
    return f"The {kind} {subject} {listed([_described(system) for system in systems])}."


def _described(system: SystemResult) -> str:
    if system.system not in SYSTEMS:
        saved = SystemReference.parse(system.system).origin == "model"
        made = "a model made earlier" if saved else "predictions made elsewhere"
        return f"{title_of(system.name)} ({made})"
    summary = SYSTEMS[system.system].description.partition(". ")[0].rstrip(".").replace("`", "")
    summary = summary.removeprefix(f"{title_of(system.name)}, ")
    if not any(map(str.isupper, summary.split()[0][1:])):  # Not a name such as VADER or TextBlob.
        summary = summary[0].lower() + summary[1:]
    options = [
        f"{name} = {json.dumps(value, ensure_ascii=False)}"
        for name, value in (
            system.options | ({"model": system.model} if system.model else {})
        ).items()
        if value not in (None, []) and name not in _NOT_METHOD
    ]
    return f"{title_of(system.name)} ({'; '.join(filter(None, [summary, ', '.join(options)]))})"
