"""The trained systems as a user of scikit-learn would write them: oracles, and peers for speed."""

from itertools import pairwise

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from sentikappa.systems.linear.system import STRENGTH
from sentikappa.systems.tokens import words


def _words_and_pairs(text):
    tokens = words(text)
    return {*tokens, *map(" ".join, pairwise(tokens))}


def _distinct_words(text):
    return " ".join(dict.fromkeys(words(text)))


def ngram_vectorizers(vectorizer=TfidfVectorizer, **options):
    return [
        vectorizer(analyzer=_words_and_pairs, **options),
        vectorizer(analyzer="char_wb", ngram_range=(2, 5), preprocessor=_distinct_words, **options),
    ]


def logistic_regression(label_count, **options):
    # On two labels scikit-learn fits one vector of weights in place of two opposite halves.
    strength = STRENGTH * (2 if label_count == 2 else 1)
    return LogisticRegression(C=strength, class_weight="balanced", max_iter=1000, **options)


def linear_pipeline(label_count, min_df=1, **options):
    features = make_union(*ngram_vectorizers(min_df=min_df))
    return make_pipeline(features, logistic_regression(label_count, **options))


def word_counter():
    return CountVectorizer(analyzer=words, min_df=2)
