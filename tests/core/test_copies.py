import csv
import re
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentikappa.core.copies import group_copies
from sentikappa.core.copies.near_copies import JACCARD, LONG_JACCARD
from tests.support.shared import DATA, needs_corpora

TWEET = "@metro The 42 bus was twenty minutes late again, and nobody told us why. Can't cope"


def words(random, count, vocabulary=5_000):
    return [f"w{number}" for number in random.integers(0, vocabulary, count)]


@pytest.mark.parametrize(
    "copy",
    [
        TWEET.upper(),
        TWEET.replace(" ", "  ").replace(",", "").replace("'", "") + "!!!",
        f"'{TWEET}",
        f"@someone {TWEET}",
        f"RT @someone: {TWEET} https://t.co/abc",
        f"{TWEET} #fail #bus",
        f"RT @someone: {TWEET[:68]}…",
        TWEET[:37],
        TWEET.replace("twenty", "thirty"),
    ],
)
def test_a_small_change_makes_a_copy(copy):
    assert group_copies([TWEET, "The 42 bus was early", copy]).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("good", "not good"),
        ("the bus was good", "the bus was bad"),
        ("so 😀", "so 😡"),
        (":)", ":("),
        ("@ann https://t.co/a", "@bob https://t.co/b"),
        ("这家酒店很好", "这家酒店太差"),
        ("rt", "art"),
        ("a\x1eb", "a"),
    ],
)
def test_different_texts_stay_apart(a, b):
    assert group_copies([a, b, a]).tolist() == [0, 1, 0]


def test_a_script_without_spaces_has_near_copies_too():
    text = "这家酒店的位置很好，房间干净，早餐也很丰富，下次还会再来"
    assert group_copies([text, "太差了", text.replace("干净", "整洁")]).tolist() == [0, 1, 0]


def test_groups_follow_the_exact_jaccard_index():
    random = np.random.default_rng(0)
    texts = []
    for _ in range(150):
        original = words(random, 30)
        for changes in (0, random.integers(1, 10)):
            changed = np.array(original, object)
            changed[random.choice(26, changes, replace=False) + 2] = words(random, changes)
            texts.append(list(changed))
    sets = [set(pairwise(text)) for text in texts]
    indices = {
        (a, b): len(sets[a] & sets[b]) / len(sets[a] | sets[b])
        for a, b in combinations(range(len(texts)), 2)
    }
    groups = group_copies([" ".join(text) for text in texts])
    found = {(a, b) for a, b in indices if groups[a] == groups[b]}
    sure = {pair for pair, index in indices.items() if index >= JACCARD}
    allowed = {pair for pair, index in indices.items() if index >= LONG_JACCARD}
    assert 30 < len(sure) < len(allowed) < 150
    assert sure <= found <= allowed and len(found) > 0.9 * len(allowed)


def test_a_footer_makes_no_texts_alike_and_no_copy_different():
    random = np.random.default_rng(0)
    texts = [" ".join(words(random, 8)) for _ in range(100)]
    footer, preamble = (" ".join(words(random, 30)) for _ in range(2))
    changed = [f"{text} {footer}" for text in texts] + [f"{preamble} {text}" for text in texts]
    assert group_copies(changed).tolist() == [*range(100)] * 2


def test_a_viral_text_with_a_word_added_is_one_group():
    random = np.random.default_rng(0)
    others = [" ".join(words(random, 8)) for _ in range(100)]
    groups = group_copies([f"{TWEET} #{word}" for word in words(random, 40)] + others)
    assert groups.tolist() == [0] * 40 + [*range(1, 101)]


def test_a_long_chain_does_not_make_one_group():
    passage = words(np.random.default_rng(0), 1_020)
    groups = group_copies([" ".join(passage[start : start + 20]) for start in range(1_000)])
    assert np.bincount(groups).max() <= 50
    assert groups.max() < 600


@pytest.mark.parametrize("signers", [10, 50, 51, 400])
@pytest.mark.parametrize("signature", [2, 12])
def test_a_form_letter_is_one_group_however_many_sign_it(signers, signature):
    random = np.random.default_rng(0)
    others = [" ".join(words(random, 12)) for _ in range(600)]
    letters = [words(random, 76) for _ in range(6)]
    signed = [" ".join(x + words(random, signature)) for x in letters for _ in range(signers)]
    expected = [*range(600), *np.repeat(range(600, 606), signers)]
    assert group_copies(others + signed).tolist() == expected


@pytest.mark.parametrize("signers", [15, 51, 300])
@pytest.mark.parametrize("change", ["address", "edits"])
def test_a_short_form_letter_is_one_group_with_an_address_or_scattered_edits(signers, change):
    random = np.random.default_rng(0)

    def sent(letter):
        if change == "address":
            address = [word.title() for word in words(random, 8)]
            return " ".join([*letter, "\n".join(address), *map(str, random.integers(0, 999, 3))])
        edited = np.array(letter, object)
        edited[[8, 16, 24, 32]] = words(random, 4)
        return " ".join(edited)

    others = [" ".join(words(random, 12)) for _ in range(600)]
    letters = [words(random, 40) for _ in range(3)]
    groups = group_copies(others + [sent(letter) for letter in letters for _ in range(signers)])
    assert groups.tolist() == [*range(600), *np.repeat(range(600, 603), signers)]


@given(
    st.lists(st.text(st.characters() | st.sampled_from(" A1@\x1e\x1f"), max_size=20), max_size=5)
)
def test_any_characters_may_stand_beside_a_stock_phrase(endings):
    random = np.random.default_rng(0)
    others = [" ".join(words(random, 8)) for _ in range(30)]
    texts = [f"{TWEET} {ending}" for ending in [*words(random, 30), *endings]]
    assert set(group_copies(texts + others)[:30]) == {0}


def test_form_letters_that_a_chain_joins_each_stay_whole():
    random = np.random.default_rng(0)
    passage = words(random, 400)
    chain = [" ".join(passage[start : start + 40]) for start in range(0, 361, 8)]
    letters = [passage[:40], passage[-40:]]
    signed = [" ".join(x + words(random, 2)) for x in letters for _ in range(80)]
    others = [" ".join(words(random, 12)) for _ in range(100)]
    first, second = group_copies(signed + chain + others)[:160].reshape(2, 80)
    assert len(set(first)) == len(set(second)) == 1 and first[0] != second[0]


def test_short_texts_under_a_footer_that_all_have_stay_apart():
    random = np.random.default_rng(0)
    footer = words(random, 80)
    texts = [" ".join(words(random, 2 + place % 30) + footer) for place in range(300)]
    assert group_copies(texts).tolist() == [*range(300)]


def test_a_corpus_filled_into_one_form_can_still_be_split():
    texts = [f"Our guest in room {n} said that the stay at the hotel was fine" for n in range(40)]
    assert group_copies(texts * 2).tolist() == [*range(40)] * 2


@given(st.lists(st.text(st.characters(), max_size=30), max_size=12))
def test_equal_texts_share_a_group_and_groups_count_up(texts):
    groups = group_copies(texts * 2).tolist()
    assert groups[: len(texts)] == groups[len(texts) :]
    assert list(dict.fromkeys(groups)) == list(range(len(set(groups))))


@needs_corpora
def test_real_tweets_are_found_with_their_changed_copies():
    with (DATA / "real" / "Tweets.csv").open(encoding="utf-8", newline="") as file:
        tweets = [row["text"] for row in csv.DictReader(file)][::36]
    changes = [
        str,
        lambda text: re.sub("[.,!?]", "", text) + "!!",
        lambda text: text[: len(text) * 3 // 4] + "…",
        lambda text: f"'{text} #travel",
    ]
    groups = group_copies([change(text) for change in changes for text in tweets]).reshape(4, -1)
    assert (groups == groups[0]).mean(1).min() > 0.9
    assert len(set(groups[0])) > 0.98 * len(tweets)


def test_a_corpus_of_nothing_but_form_letters_has_a_group_for_each():
    random = np.random.default_rng(0)
    letters = [words(random, 76) for _ in range(6)]
    signed = [" ".join(letter + words(random, 2)) for letter in letters for _ in range(60)]
    assert group_copies(signed).tolist() == np.repeat(range(6), 60).tolist()
