"""How good the suggested topics are, how often a change is called in vain, and what topics cost.

`Tweets.csv` has the names of three of its `negativereason`s pasted over words of its texts. That
is undone here, or they would be found for the wrong reason.
"""

import argparse
import csv
import time
from dataclasses import replace

import numpy as np

import sentikappa
from benchmarks.shares import beauty, shuffled_by_copies, tweets
from benchmarks.timing import heading, row
from sentikappa.core.intervals import SIGNIFICANCE
from sentikappa.core.share_differences import compare_counts
from sentikappa.core.word_lists import WordMatcher
from tests.support.shared import DATA, thesis_corpus

PASTED = {"Cancelled Flight": "cancel", "Late Flight": "late", "Flight Booking Problems": "booking"}
REASONS = ("Cancelled Flight", "Late Flight", "Lost Luggage")
WORDS = (
    "bag* cancel* delay* late hold phone* gate seat* crew weather refund* wifi food app rude "
    "ticket* luggage book* pilot* connect*"
)


def restored_tweets():
    texts = tweets().texts
    for pasted, word in PASTED.items():
        texts = np.array([text.replace(pasted, word) for text in texts], object)
    return replace(tweets(), texts=texts)


def suggested(texts, labels, seed=0, label_count=600):
    """As the product suggests them, with so many random labels."""
    drawn = np.random.default_rng(seed).permutation(len(texts)) < label_count
    rows = [
        {"text": text, "label": int(label) if known else None}
        for text, label, known in zip(texts, labels, drawn, strict=True)
    ]
    scale = list(range(int(labels.max()) + 1))
    options = {"labels": scale, "labelled_at_random": True, "system": "linear", "seed": seed}
    return sentikappa.shares(rows, topics="suggest", **options).word_list


def quality(options):
    corpus = restored_tweets()
    with (DATA / "real" / "Tweets.csv").open(encoding="utf-8", newline="") as file:
        reasons = np.array([line["negativereason"] for line in csv.DictReader(file)])
    negative = reasons != ""
    heading("F1 of the nearest topic, among negative tweets", *REASONS)
    for seed in range(3):
        topics = suggested(corpus.texts, corpus.labels, seed)
        mentions = WordMatcher(topics).mentions(corpus.texts[negative].tolist())
        truths = (reasons[negative] == reason for reason in REASONS)
        scores = (2 * mentions[x].sum(0) / (mentions.sum(0) + x.sum()) for x in truths)
        row(f"Seed {seed}", *(float(x.max()) for x in scores))


def read(options):
    corpora = {"Tweets.csv": restored_tweets(), "All_Beauty_5.json": beauty()}
    corpora = {name: (x.texts, x.labels) for name, x in corpora.items()}
    for name in ("amazon-4000", "trump-2016", "trump-2020", "biden-2020"):
        corpus = thesis_corpus(name)
        corpora[name] = corpus.inputs.texts, corpus.labels
    for name, (texts, labels) in corpora.items():
        print(f"\n{name}")
        for words in suggested(texts, labels).values():
            print("-", ", ".join(words))


def false_alarms(options):
    """Whole groups of copies get random dates, so no change is real."""
    heading("Runs in which any topic was said to change", "")
    for name, corpus in {
        "`Tweets.csv`": restored_tweets(),
        "`All_Beauty_5.json`": beauty(),
    }.items():
        mentions = WordMatcher(suggested(corpus.texts, corpus.labels)).mentions(corpus.inputs.texts)
        periods = replace(corpus, by=()).groupings()[0]
        dated, alarms = replace(corpus, columns={"period": periods.grouping.groups}), []
        for seed in range(options.samples):
            drawn = shuffled_by_copies(dated, "period", np.random.default_rng(seed))
            present, groups = np.unique(drawn, return_inverse=True)
            later = np.arange(1, len(present))
            grouping = periods.grouping._replace(groups=groups, size=len(present))
            found = compare_counts(mentions, grouping, corpus.copies, later, later - 1).p_values
            alarms.append(found.min() * found.size < SIGNIFICANCE)  # Holm's first step.
        row(name, f"{np.mean(alarms):.1%}")


def cost(options):
    """Every row has a label, so that no model's time hides that of the topics."""
    corpus, random = restored_tweets(), np.random.default_rng(0)
    first, second = random.integers(len(corpus.labels), size=(2, options.rows))
    words = [text.split() for text in corpus.texts]
    rows = [
        {
            "text": " ".join([*words[a][::2], *words[b][1::2]]),
            "label": int(corpus.labels[a]),
            "date": corpus.columns["tweet_created"][a],
        }
        for a, b in zip(first.tolist(), second.tolist(), strict=True)
    ]
    sentikappa.shares(rows[:1_000], period="day", topics=WORDS.split())  # Loads the code.
    heading(f"Shares of {options.rows:,} texts by day", "CPU seconds")
    for name, topics in {"Without topics": None, "With twenty": WORDS.split()}.items():
        started = time.process_time()
        sentikappa.shares(rows, period="day", topics=topics)
        row(name, time.process_time() - started)


PARTS = {"quality": quality, "read": read, "alarms": false_alarms, "cost": cost}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Some of {', '.join(PARTS)}; by default all.")
    parser.add_argument("--samples", type=int, default=500, help="For alarms.")
    parser.add_argument("--rows", type=int, default=1_000_000, help="For cost.")
    options = parser.parse_args()
    for part in options.parts or PARTS:
        PARTS[part](options)


if __name__ == "__main__":
    main()
