"""The calls that the tests of labelling share."""

import csv
import io

from tests.support.calls import ok, upload
from tests.support.shared import DATA

SCALE = ["negative", "neutral", "positive"]
_WORDS = ["awful and late", "at the stop", "lovely and quick"]


def truth(index):
    return SCALE[index % 3]


def comments(count, start=0, labelled=lambda index: False):
    return [
        {
            "id": f"c{n}",
            "text": f"Bus {n} was {_WORDS[n % 3]} on day {n * 7919 % 1000}",
            "label": truth(n) if labelled(n) else None,
            "fields": {"route": "rare" if n % 10 == 0 else "main"},
        }
        for n in range(start, start + count)
    ]


def new_dataset(client, count=60, labelled=lambda index: False, **fields):
    """The path of a dataset of comments."""
    dataset = upload(client, comments(count, labelled=labelled), labels=SCALE, **fields)
    return f"/datasets/{dataset['id']}"


def give(client, path, labeller, labels):
    """`labels` are by index."""
    sent = [{"index": index, "label": label} for index, label in labels.items()]
    return ok(client.post(f"{path}/labels", json={"labeller": labeller, "labels": sent}))


def rows(client, path, **query):
    return ok(client.get(f"{path}/rows", params={"limit": 100_000, **query}))["items"]


def indices(client, path, **query):
    return [row["index"] for row in rows(client, path, **query)]


def draw(client, path, **fields):
    """The path of a new batch."""
    response = client.post(f"{path}/batches", json=fields)
    assert response.status_code == 201, response.text
    return response.headers["location"]


def as_csv(lines):
    buffer = io.StringIO()
    csv.writer(buffer).writerows(lines)
    return buffer.getvalue()


def tweets_without_labels():
    """The airline tweets as such a file, and each row's text and hidden label."""
    with next(DATA.rglob("Tweets.csv")).open(encoding="utf-8", newline="") as file:
        tweets = list(csv.DictReader(file))
    kept = ["tweet_id", "text", "airline", "tweet_created"]
    content = as_csv([kept, *([tweet[name] for name in kept] for tweet in tweets)])
    return content.encode(), [(tweet["text"], tweet["airline_sentiment"]) for tweet in tweets]
