"""What a competent user of scikit-learn would write instead: count once, keep the counts sparse,
and run the splits in a process for each core.

`python -m benchmarks.peers FILE [--models]` is the whole script for one of the thesis's files.
"""

import csv
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import StratifiedShuffleSplit, learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from textblob import TextBlob
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from sentikappa.systems import thesis
from sentikappa.systems.tokens import words
from tests.support.peers import logistic_regression, ngram_vectorizers


def warm_up():
    """Starts the processes, so that the peer's time includes no imports."""
    Parallel(-1)(delayed(_lexicon_scores)("vader", ["good"]) for _ in range(20))


def thesis_forest(corpus, tests):
    counts = _count(corpus, thesis.tokens)
    return Parallel(-1)(delayed(_forest)(counts, corpus.labels, test, 10, 0) for test in tests)


def quick_experiment(corpus, tests):
    counts, blocks, texts = _count(corpus, words), _ngram_blocks(corpus), corpus.inputs.texts
    return Parallel(-1)(
        [
            *(delayed(_lexicon_scores)(name, texts) for name in ("vader", "textblob")),
            *(delayed(_forest)(counts, corpus.labels, test, 100, 2) for test in tests),
            *(delayed(_linear)(blocks, corpus.labels, test) for test in tests),
        ]
    )


def linear_learning_curve(corpus, tests, sizes):
    first, second = _ngram_blocks(corpus)
    spans = slice(0, first.shape[1]), slice(first.shape[1], None)
    weigh = ColumnTransformer([(str(span), TfidfTransformer(), span) for span in spans])
    random = np.random.default_rng(0)
    splits = [(random.permutation(np.flatnonzero(~test)), np.flatnonzero(test)) for test in tests]
    return learning_curve(
        make_pipeline(weigh, logistic_regression(len(corpus.scale), solver="newton-cg")),
        sparse.hstack([first, second], format="csr"),
        corpus.labels,
        train_sizes=np.minimum(sizes, len(splits[0][0])),
        cv=splits,
        scoring=lambda model, rows, labels: cohen_kappa_score(labels, model.predict(rows)),
        n_jobs=-1,
    )


def _count(corpus, tokens):
    return CountVectorizer(analyzer=tokens, dtype=np.float32).fit_transform(corpus.inputs.texts)


def _ngram_blocks(corpus):
    return [one.fit_transform(corpus.inputs.texts) for one in ngram_vectorizers(CountVectorizer)]


def _forest(counts, labels, test, trees, min_rows):
    if min_rows:
        counts = counts[:, counts[~test].getnnz(axis=0) >= min_rows]
    return _kappa(RandomForestClassifier(trees), counts, labels, test)


def _linear(blocks, labels, test, vectors=None):
    seen = [block[:, block[~test].getnnz(axis=0) > 0] for block in blocks]
    weighed = [TfidfTransformer().fit(block[~test]).transform(block) for block in seen]
    if vectors is not None:
        scaled = StandardScaler().fit(vectors[~test]).transform(vectors)
        weighed.append(sparse.csr_array(scaled * np.sqrt(2 / vectors.shape[1])))
    model = logistic_regression(labels.max() + 1, solver="newton-cg")
    return _kappa(model, sparse.hstack(weighed, format="csr"), labels, test)


def _kappa(model, matrix, labels, test):
    predicted = model.fit(matrix[~test], labels[~test]).predict(matrix[test])
    return cohen_kappa_score(labels[test], predicted)


def _lexicon_scores(name, texts):
    if name == "textblob":
        return [TextBlob(text).polarity for text in texts]
    analyzer = SentimentIntensityAnalyzer()
    return [analyzer.polarity_scores(text)["compound"] for text in texts]


def _language_model_vectors(texts):
    """A pass for each sentiment, in sorted batches, with the processor's fastest numbers."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    def means(name, hypothesis=None):
        tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
        if torch.ops.mkldnn._is_mkldnn_bf16_supported():
            model = model.bfloat16()
        else:
            model = torch.ao.quantization.quantize_dynamic(model.float(), {torch.nn.Linear})
        order, found = np.argsort([len(ids) for ids in tokenizer(texts).input_ids]), []
        for rows in np.array_split(order, len(texts) // 32):
            pairs = [(texts[row], hypothesis) if hypothesis else texts[row] for row in rows]
            batch = tokenizer(pairs, padding=True, truncation=True, return_tensors="pt")
            with torch.inference_mode():
                layers = model(**batch, output_hidden_states=True).hidden_states
            mask = batch.attention_mask[..., None]
            pooled = [(x.float() * mask).sum(1) / mask.sum(1) for x in layers[-1::-4][:2]]
            found.append(torch.cat(pooled, 1))
        return torch.cat(found).numpy()[np.argsort(order)]

    entailment = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
    sides = [f"The sentiment of this text is {side}." for side in ("negative", "positive")]
    sentences = means("sentence-transformers/all-MiniLM-L6-v2")
    return np.hstack([*(means(entailment, side) for side in sides), sentences])


def main(path, *flags):
    with Path(path).open(encoding="utf-8", newline="") as file:
        texts, stars = zip(*((x["texto"], x["real"]) for x in csv.DictReader(file)), strict=True)
    labels = np.unique(np.array(stars, float), return_inverse=True)[1]
    corpus = SimpleNamespace(inputs=SimpleNamespace(texts=list(texts)), labels=labels)
    splits = StratifiedShuffleSplit(30, test_size=0.4, random_state=0).split(labels, labels)
    tests = [np.isin(np.arange(len(labels)), test) for _, test in splits]
    quick_experiment(corpus, tests)
    if "--models" in flags:
        vectors, blocks = _language_model_vectors(list(texts)), _ngram_blocks(corpus)
        print(np.mean(Parallel(-1)(delayed(_linear)(blocks, labels, x, vectors) for x in tests)))


if __name__ == "__main__":
    main(*sys.argv[1:])
