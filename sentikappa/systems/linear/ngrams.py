"""Word and character n-grams of texts, named by 64-bit hashes so that no string is built for one.

A corpus with ten million distinct n-grams has about one chance in 400,000 that any two collide.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sentikappa.core.arrays import Mask
from sentikappa.core.corpus import Texts
from sentikappa.systems.compiled import compiled, inlined
from sentikappa.systems.tokens import (
    IsKnown,
    Lists,
    Numbered,
    number_targets,
    number_tokens,
    number_words,
)

Keys: TypeAlias = NDArray[np.uint64]

SHORTEST, LONGEST = 2, 5

_FREE = 2**32 - 1
_ALL = np.ones(1, np.bool_)


class Block(NamedTuple):
    """Counts of one kind of term, in two factors: texts hold units, and units hold terms.

    For character n-grams a unit is a distinct word, which is many times less to store and to
    multiply than the n-grams of each text. For other terms each text is its own unit.
    """

    units: Lists
    """A text holds a unit once, however often it repeats it."""
    terms: Lists
    repeats: Lists
    """By text, the terms that its units hold more than once."""
    counts: NDArray[np.uint32]
    """How often they hold each of those."""
    keys: Keys
    """Each term's hash."""


class Ngrams(NamedTuple):
    words: list[str]
    word_keys: Keys
    blocks: list[Block]
    """Word 1–2-grams, character n-grams within words, targets, and any further terms."""

    @property
    def words_by_text(self) -> Lists:
        """Each text's different words, as places in `words`."""
        return self.blocks[1].units


def sieve_for(keys: Keys) -> Mask:
    """By a hash's low bits, whether it may be among these. Few others pass."""
    sieve = np.zeros(1 << (8 * len(keys)).bit_length(), np.bool_)
    sieve[keys & np.uint64(len(sieve) - 1)] = True
    return sieve


def count_ngrams(
    inputs: Texts,
    sieve: Mask = _ALL,
    further: Sequence[Iterable[list[str]]] = (),
    is_known_target: IsKnown | None = None,
) -> Ngrams:
    """Keeps the n-grams that pass the sieve. A fitted model has no use for those it never saw.

    Each item of `further` gives one more block, as each row's terms.
    """
    distinct, texts = number_words(inputs.texts)
    spelling = _spell(distinct)
    word_keys = _hash_whole(spelling)
    blocks = [
        _flat_block(*_hash_words_and_pairs(texts, word_keys, sieve)),
        _block(_once_each(texts, len(distinct)), *_hash_within(spelling, sieve)),
        _token_block(number_targets(inputs, is_known_target)),
        *(_token_block(number_tokens(terms)) for terms in further),
    ]
    return Ngrams(distinct, word_keys, blocks)


def hash_words(words: list[str]) -> Keys:
    """As `Ngrams.word_keys` has them."""
    return _hash_whole(_spell(words))


def _token_block(numbered: Numbered) -> Block:
    tokens, by_text = numbered
    return _flat_block(by_text.starts, hash_words(tokens)[by_text.items])


def _block(units: Lists, starts: NDArray[np.int64], keys: Keys) -> Block:
    distinct, numbers = _number(keys)
    terms = Lists(starts, numbers)
    return Block(units, terms, *_repeats(units, terms, len(distinct)), distinct)


def _flat_block(starts: NDArray[np.int64], keys: Keys) -> Block:
    """A block in which each text is its own unit, and holds a term once."""
    distinct, numbers = _number(keys)
    itself = Lists(np.arange(len(starts)), np.arange(len(starts) - 1, dtype=np.uint32))
    terms = _once_each(Lists(starts, numbers), len(distinct))
    return Block(itself, terms, Lists(np.zeros_like(starts), numbers[:0]), numbers[:0], distinct)


@compiled
def _repeats(units: Lists, terms: Lists, bound: int) -> tuple[Lists, NDArray[np.uint32]]:
    """The fields `repeats` and `counts` of a block. Terms are below `bound`."""
    entries = 0
    for unit in units.items:
        entries += terms.starts[unit + 1] - terms.starts[unit]
    starts, seen = np.zeros_like(units.starts), np.zeros(bound, np.uint32)
    items, counts = np.empty(entries // 2 + 1, np.uint32), np.empty(entries // 2, np.uint32)
    size = 0
    for text in range(len(starts) - 1):
        for unit in units.items[units.starts[text] : units.starts[text + 1]]:
            for j in range(terms.starts[unit], terms.starts[unit + 1]):
                term = items[size] = terms.items[j]
                seen[term] += 1
                size += seen[term] == 2
        for i in range(starts[text], size):
            counts[i] = seen[items[i]]
        for unit in units.items[units.starts[text] : units.starts[text + 1]]:
            for j in range(terms.starts[unit], terms.starts[unit + 1]):
                seen[terms.items[j]] = 0
        starts[text + 1] = size
    return Lists(starts, items[:size]), counts[:size]


@compiled
def _once_each(lists: Lists, bound: int) -> Lists:
    """Without the repeats within each list. Items are below `bound`."""
    starts, items = np.zeros_like(lists.starts), np.empty_like(lists.items)
    last_list = np.full(bound, -1, np.int32)
    size = 0
    for index in range(len(starts) - 1):
        for i in range(lists.starts[index], lists.starts[index + 1]):
            item = items[size] = lists.items[i]
            size += last_list[item] != index
            last_list[item] = index
        starts[index + 1] = size
    return Lists(starts, items[:size])


@compiled
def _number(keys: Keys) -> tuple[Keys, NDArray[np.uint32]]:
    """The distinct keys in order of appearance, and each key's place among them.

    That order keeps common terms close together in memory. The keys are hashes already, so their
    low bits pick their slots in an open table.
    """
    distinct, numbers = np.empty_like(keys), np.empty(len(keys), np.uint32)
    size = done = 0
    while done < len(keys):
        table = np.full(1 << int(np.log2(8 * size + 1024)), _FREE, np.uint32)
        for number in range(size):
            table[_slot(table, distinct, distinct[number])] = number
        while done < len(keys) and 2 * size < len(table):
            slot = _slot(table, distinct, keys[done])
            if table[slot] == _FREE:
                table[slot], distinct[size] = size, keys[done]
                size += 1
            numbers[done] = table[slot]
            done += 1
    return distinct[:size].copy(), numbers


@inlined
def _slot(table: NDArray[np.uint32], distinct: Keys, key: np.uint64) -> np.uint64:
    last = np.uint64(len(table) - 1)
    slot = key & last
    while table[slot] != _FREE and distinct[table[slot]] != key:
        slot = (slot + np.uint64(1)) & last
    return slot


def _spell(tokens: list[str]) -> Lists:
    """Each token's code points, with a space on either side."""
    encoded = bytearray(f" {'  '.join(tokens)} ", "utf-32-le", "surrogatepass")
    starts = np.fromiter(chain([0], (len(token) + 2 for token in tokens)), np.int64).cumsum()
    return Lists(starts, np.frombuffer(encoded, np.uint32))


@inlined
def _extend(key: np.uint64, value: np.uint64) -> np.uint64:
    """The hash of a sequence with one more value, mixed as SplitMix64 does. Stored models hold
    these hashes, so a change here makes them useless."""
    key = key * np.uint64(0x9E3779B97F4A7C15) + value + np.uint64(1)
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))


@inlined
def _keep(key: np.uint64, keys: Keys, size: int, sieve: Mask) -> int:
    """Appends a key that passes, and gives the new size. Memory past that is never touched."""
    keys[size] = key
    return size + (1 if sieve[key & np.uint64(len(sieve) - 1)] else 0)


@compiled
def _hash_whole(spelling: Lists) -> Keys:
    starts, letters = spelling
    keys = np.zeros(len(starts) - 1, np.uint64)
    for token in range(len(keys)):
        for i in range(starts[token], starts[token + 1]):
            keys[token] = _extend(keys[token], np.uint64(letters[i]))
    return keys


@compiled
def _hash_within(spelling: Lists, sieve: Mask) -> tuple[NDArray[np.int64], Keys]:
    starts, letters = spelling
    key_starts = np.zeros_like(starts)
    keys = np.empty(len(letters) * (LONGEST - SHORTEST + 1), np.uint64)
    size = 0
    for token in range(len(starts) - 1):
        for first in range(starts[token], starts[token + 1]):
            key = np.uint64(0)
            for last in range(first, min(first + LONGEST, starts[token + 1])):
                key = _extend(key, np.uint64(letters[last]))
                if last - first + 1 >= SHORTEST:
                    size = _keep(key, keys, size, sieve)
        key_starts[token + 1] = size
    return key_starts, keys[:size]


@compiled
def _hash_words_and_pairs(
    texts: Lists, word_keys: Keys, sieve: Mask
) -> tuple[NDArray[np.int64], Keys]:
    starts, tokens = texts
    key_starts = np.zeros_like(starts)
    keys = np.empty(2 * len(tokens), np.uint64)
    size = 0
    for text in range(len(starts) - 1):
        for i in range(starts[text], starts[text + 1]):
            size = _keep(word_keys[tokens[i]], keys, size, sieve)
            if i > starts[text]:
                pair = _extend(word_keys[tokens[i - 1]], word_keys[tokens[i]])
                size = _keep(pair, keys, size, sieve)
        key_starts[text + 1] = size
    return key_starts, keys[:size]
