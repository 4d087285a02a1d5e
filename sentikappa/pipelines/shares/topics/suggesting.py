"""Proposes topics: words that mark negative texts, each with those that keep the same company.

Words for one subject seldom share a text ("bag", "luggage"), but they share their neighbours. So a
word is described by the words that it comes with, as in latent semantic analysis.
"""

from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix

import numpy as np
from scipy import sparse

from sentikappa.core.arrays import Floats, Rows
from sentikappa.core.corpus import Texts
from sentikappa.pipelines.shares.topics.vocabulary import Vocabulary, read_vocabulary

MOST_TEXTS = 20_000
"""More would change little, so a caller passes a sample."""

MOST_SUGGESTED = 12

_TERMS_IN_A_TOPIC, _FORMS_OF_A_TERM = 5, 6
_CANDIDATES, _CONTEXTS, _DIMENSIONS = 400, 3_000, 50
_FEWEST_TEXTS, _RAREST, _COMMONEST = 5, 0.002, 0.15
_FEWEST_TO_JOIN, _SIMILAR = 8, 0.55
_KEYNESS_TO_JOIN, _KEYNESS_TO_LEAD, _KEYNESS_CAP = 1.5, 4, 30
_ALONE = 0.6
"""The weight of a term that no other joins: it is more often vague."""
_SHORTEST_PREFIX, _STRAY_SHARE = 4, 0.05


def suggest_topics(
    texts: Sequence[str], negativity: Floats | None, language: str, left_out: Sequence[str] = ()
) -> dict[str, list[str]]:
    """About a dozen topics as a word list, the weightiest first. Few texts give fewer, or none.

    Args:
        texts: Different texts: copies would make their own words a topic.
        negativity: For each, the chance that it is negative. Without it, all count alike.
        language: Its ISO 639-1 code.
        left_out: Words that make no topic, such as the name of the target.
    """
    vocabulary = read_vocabulary(texts, language, left_out)
    counts, keyness = vocabulary.occurs.sum(0), vocabulary.keyness
    weights = _weights(vocabulary, negativity)
    candidates = np.argsort(-weights, kind="stable")[: min(_CANDIDATES, (weights > 0).sum())]
    if not len(candidates):
        return {}
    similarities = _similarities(vocabulary.occurs, candidates)
    free, topics = np.ones(len(candidates), bool), []
    for lead in np.flatnonzero(~(keyness[candidates] < _KEYNESS_TO_LEAD)):
        if free[lead]:
            free[lead] = False
            alike = (similarities[lead] >= _SIMILAR) & (counts[candidates] >= _FEWEST_TO_JOIN)
            joined = np.flatnonzero(free & alike)[: _TERMS_IN_A_TOPIC - 1]  # The weightiest.
            free[joined] = False
            topics.append(candidates[[lead, *joined]])
    topics.sort(key=lambda terms: -weights[terms[0]] * (_ALONE if len(terms) == 1 else 1))
    return {
        vocabulary.forms[terms[0]][0]: _as_words(vocabulary, terms)
        for terms in topics[:MOST_SUGGESTED]
    }


def commonest_words(
    texts: Sequence[str], weights: Floats, language: str, count: int, left_out: Sequence[str] = ()
) -> list[str]:
    """The telling words that most of these texts have, where each text counts by its weight."""
    vocabulary = read_vocabulary(texts, language, left_out)
    totals = (vocabulary.occurs.T @ weights) * ~(vocabulary.keyness < _KEYNESS_TO_LEAD)
    best = np.argsort(-totals, kind="stable")[:count]
    return [vocabulary.forms[term][0] for term in best if totals[term] >= 2]


def target_words(inputs: Texts) -> list[str]:
    """The words by which the rows were chosen, which say nothing new of them."""
    return [*inputs.target, *(x for words in (inputs.each_target or {}).values() for x in words)]


def _weights(vocabulary: Vocabulary, negativity: Floats | None) -> Floats:
    """How well each term would lead a topic: by its surplus of negative texts, and its keyness."""
    occurs, keyness = vocabulary.occurs, vocabulary.keyness
    counts, size = occurs.sum(0), occurs.shape[0]
    surplus = counts
    if negativity is not None and np.ptp(negativity) > 0:
        surplus = occurs.T @ (negativity - negativity.mean())
    usable = (counts >= max(_FEWEST_TEXTS, _RAREST * size)) & (counts <= _COMMONEST * size)
    usable &= ~(keyness < _KEYNESS_TO_JOIN)
    marked = np.log(np.fmin(keyness, _KEYNESS_CAP))
    return np.where(usable, surplus / counts.clip(1) ** 0.25 * marked, 0)


def _similarities(occurs: sparse.csr_array, terms: Rows) -> Floats:
    """The cosines of these terms, by how much more often than chance each meets other terms."""
    counts = occurs.sum(0)
    contexts = np.union1d(terms, np.argsort(-counts, kind="stable")[:_CONTEXTS])
    contexts = contexts[counts[contexts] > 2]
    # A long text would otherwise join everything with everything.
    weighted = sparse.diags_array(occurs.sum(1).clip(1) ** -0.5) @ occurs
    met, itself = (
        (weighted[:, terms].T @ weighted[:, contexts]).toarray(),
        terms[:, None] == contexts,
    )
    met[itself] = 0
    usual = weighted[:, contexts].T @ weighted.sum(1)
    expected = met.sum(1, keepdims=True) * usual / usual.sum()
    profiles = np.log1p(((met - expected) / np.sqrt(expected + 0.05)).clip(0))
    profiles[itself] = profiles.max(1)
    profiles = _unit_lines(profiles - profiles.mean(1, keepdims=True))
    directions, strengths, _ = np.linalg.svd(profiles - profiles.mean(0), full_matrices=False)
    vectors = _unit_lines((directions * strengths)[:, :_DIMENSIONS])
    return np.asarray(vectors @ vectors.T)


def _unit_lines(matrix: Floats) -> Floats:
    return np.asarray(matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-9))


def _as_words(vocabulary: Vocabulary, terms: Rows) -> list[str]:
    """A term is `delay*` where hardly any other word starts so, and else its forms."""
    families = [vocabulary.forms[term] for term in terms]
    own = {word for family in families for word in family}
    words = []
    for family in families:
        prefix = commonprefix(family)  # noqa: RUF071 - These are words, not paths.
        if (
            len(family) > 1
            and len(prefix) >= _SHORTEST_PREFIX
            and _is_safe(prefix, own, vocabulary.word_counts)
        ):
            words.append(f"{prefix}*")
        else:
            words += family[:_FORMS_OF_A_TERM]
    return words


def _is_safe(prefix: str, own: set[str], counts: Counter[str]) -> bool:
    caught = {word: count for word, count in counts.items() if word.startswith(prefix)}
    strays = sum(count for word, count in caught.items() if word not in own)
    return strays <= _STRAY_SHARE * sum(caught.values())
