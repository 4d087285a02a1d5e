"""What the studies cost, and how often they claim what is not there.

python -m benchmarks.studies cost             all studies against a plain experiment
python -m benchmarks.studies claims [SEEDS]   findings on corpora with nothing planted
python -m benchmarks.studies range [SEEDS]    how often the break-even range holds the truth
python -m benchmarks.studies shifts           robustness on corpora that are known to shift
"""

import sys
import time
from collections import Counter

import psutil

from benchmarks.service import running_service
from sentikappa.reading import ReadOptions, Upload, read_files
from sentikappa.studies.registry import STUDIES
from tests.support.calls import finish, start, upload
from tests.support.planted import everyday, jargon, make, noise, run_on, study, unplanted
from tests.support.shared import DATA
from tests.support.systems import settings_from

_MOST_TIMES_PLAIN = 12
_DEBATE = {"text_column": "content", "label_column": "rating.1", "labels": "1,2"}
_SHIFTING = (
    ("debate08_sentiment_tweets.tsv", _DEBATE | {"drop_labels": "3,4"}),
    ("twitter-2016train-CE.tsv", {"target_column": "2"}),
    ("sst2-train.tsv", {"limit": 10_000}),
    ("sst2-train.tsv", {}),
)


def cost() -> None:
    ratios = []
    with running_service() as service:
        server = psutil.Process(service.process.pid)

        def cpu() -> float:
            time.sleep(0.3)  # For a job's process to end, which adds its time to its parent's.
            return sum(sum(x.cpu_times()[:4]) for x in (server, *server.children(recursive=True)))

        def timed(dataset: dict[str, object], **fields: object) -> tuple[float, float]:
            used, began = cpu(), time.perf_counter()
            job = finish(service.client, start(service.client, dataset, preset="quick", **fields))
            waited = time.perf_counter() - began
            assert job["status"] == "succeeded", job
            return waited, cpu() - used

        timed(upload(service.client))
        print("corpus                 plain s    all s   ratio | plain CPU  all CPU   ratio")
        for path in sorted((DATA / "thesis").glob("*.csv")):
            dataset = upload(service.client, path)
            plain, every = timed(dataset), timed(dataset, analyses=["all"])
            cells = (f"{a:9.1f}{b:9.1f}{b / a:8.1f}" for a, b in zip(plain, every, strict=True))
            print(f"{path.stem:21}{' | '.join(cells)}", flush=True)
            ratios.append(every[1] / plain[1])
    if max(ratios) > _MOST_TIMES_PLAIN:
        sys.exit(f"The studies cost over {_MOST_TIMES_PLAIN} times a plain experiment.")


def claims(seeds: int = 100) -> None:
    """Where everyday words carry the label the curve truly rises, so it is not counted there."""
    tested = [name for name in STUDIES if name != "text_profile"]
    for cue, names in ((noise, tested), (everyday, [x for x in tested if x != "learning_curve"])):
        counts: Counter[str] = Counter()
        for seed in range(seeds):
            corpus = unplanted(seed, cue, rows=400)
            usual, short = (run_on(corpus, seed=seed, repeats=count) for count in (30, 10))
            for name in names:  # Those that refit on every split get fewer, to save time.
                counts[name] += study(name, short if STUDIES[name].cost > 1 else usual).evidence
        shares = ", ".join(f"{name} {counts[name] / seeds:.1%}" for name in names)
        print(f"{cue.__name__}, {seeds} seeds: {shares}", flush=True)


def break_even_range(seeds: int = 100) -> None:
    def labels(rows: int, seed: int, repeats: int) -> tuple[float, float, float]:
        run = run_on(make(jargon, rows, seed), repeats=repeats, seed=seed)
        found = study("learning_curve", run).break_even[0].labels
        return found.low or 0, found.value, found.high or float("inf")

    truth = labels(10_000, seeds, 60)[1]
    ranges = [labels(600, seed, 10) for seed in range(seeds)]
    held = sum(low <= truth <= high for low, _, high in ranges)
    low, value, high = (sorted(column)[seeds // 2] for column in zip(*ranges, strict=True))
    print(f"10,000 rows give {truth:.0f}. On 600 rows the range held that in {held} of {seeds}")
    print(f"seeds; the medians were {value:.0f}, between {low:.0f} and {high:.0f}.")


def shifts() -> None:
    for name, fields in _SHIFTING:
        file = Upload(name, (DATA / "real" / name).read_bytes())
        corpus = read_files([file], None, ReadOptions(**fields), settings_from({})).corpus
        found = study("robustness", run_on(corpus))
        print(f"{name}, {len(corpus):,} rows", *found.findings, sep="\n  ")
        for check in found.checks:
            if check.change.sign:
                scores = f"{check.against.trained.value:.2f} to {check.trained.value:.2f}"
                print(f"  {check.check}: the trained score goes from {scores}", flush=True)


if __name__ == "__main__":
    parts = {
        "cost": cost,
        "claims": claims,
        "range": break_even_range,
        "shifts": shifts,
    }
    name, *numbers = sys.argv[1:] or ["cost"]
    parts[name](*map(int, numbers))
