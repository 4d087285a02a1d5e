"""`vader` and `textblob` skip work, so their scores are held equal to the libraries' own."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from textblob import TextBlob
from vaderSentiment.vaderSentiment import (
    BOOSTER_DICT,
    NEGATE,
    SPECIAL_CASES,
    SentimentIntensityAnalyzer,
)

import sentikappa
from sentikappa.core.mapping import to_labels
from sentikappa.systems.lexicons.lexicon import Lexicon
from sentikappa.systems.lexicons.textblob import polarity
from sentikappa.systems.lexicons.vader import compound
from tests.support.shared import needs_corpora, thesis_corpus
from tests.support.systems import ask, build

VADER = SentimentIntensityAnalyzer()

# Whatever a rule of either library reacts to.
WORDS = (
    "good GOOD bad great horrible terribly love hate like fine kind of sort but BUT no not never "
    "nor or isn't so this very VERY really barely least at without doubt the bomb shit ass yeah "
    "right kiss death to die for bus stop table chair box zoo D x O o _ a is it's e.g. U.S. İyi "
    "! !!! ? ?? . ... , ( ) (!) : - :) :-( <3 8 ' \" “ 😀 💔 ❤️ 👍🏽 #good @bad END-OF-SENTENCE"
)
pieces = st.tuples(
    st.sampled_from(WORDS.split()), st.sampled_from([" "] * 8 + ["", "  ", "\n", "\n\n", "\xa0"])
)
texts = st.lists(pieces.map("".join), max_size=30).map("".join)


def assert_same_as_libraries(text):
    assert compound(text) == VADER.polarity_scores(text)["compound"], text
    assert polarity(text) == TextBlob(text).polarity, text


@settings(derandomize=True, max_examples=250, deadline=None)
@given(texts | st.text())
def test_scores_equal_the_libraries(text):
    assert_same_as_libraries(text)


def test_vader_heeds_every_phrase_of_its_rules_at_every_distance():
    for phrase in (*NEGATE, *BOOSTER_DICT, *SPECIAL_CASES, "no", "least", "this", "shan't've"):
        for gap in range(4):
            for text in (
                f"a b c {phrase} {'box ' * gap}good",
                f"a b c good {'box ' * gap}{phrase}",
            ):
                assert compound(text) == VADER.polarity_scores(text)["compound"], text


@needs_corpora
@pytest.mark.parametrize("name", ["trump-2020", "aerolinea-delta", "amazon-4000"])
def test_scores_equal_the_libraries_on_real_texts(name):
    for text in thesis_corpus(name).inputs.texts[:500]:
        assert_same_as_libraries(text)


@needs_corpora
@pytest.mark.parametrize(
    ("name", "textblob", "vader"),
    [
        ("trump-2020", 0.085, 0.152),
        ("biden-2020", 0.057, 0.083),
        ("trump-2016", 0.077, 0.165),
        ("aerolinea-delta", 0.292, 0.375),
        ("aerolinea-american", 0.182, 0.283),
        ("amazon-4000", 0.047, 0.164),
    ],
)
def test_kappa_on_the_thesis_corpora(name, textblob, vader):
    corpus = thesis_corpus(name)
    for system, expected in (("textblob", textblob), ("vader", vader)):
        answers = np.array(
            [
                answer[:2]
                for answer in ask(build(system, straighten_quotes=False), corpus.inputs.texts)
            ]
        )
        labels, _ = to_labels(*answers.T, corpus.scale)
        assert round(cohen_kappa_score(corpus.labels, labels), 3) == expected


@pytest.mark.parametrize(
    "filler", ["unremarkably " * 900, "x" * 25_000 + " at the stop "], ids=["words", "one word"]
)
def test_a_long_text_is_read_to_its_end(filler):
    text = f"good {filler}very horrible and not nice {filler}awful!"
    assert_same_as_libraries(text)
    assert compound(text) < 0 > polarity(text)


def test_the_threshold_itself_is_not_neutral():
    scores = ["-0.05", "-0.0499", "0", "0.0499", "0.05"]
    assert [a.polarity for a in ask(Lexicon(float, 0.05), scores)] == [-1, 0, 0, 0, 1]
    assert [a.polarity for a in ask(Lexicon(float, 0), scores)] == [-1, -1, 0, 1, 1]


@pytest.mark.parametrize("system", ["vader", "textblob"])
def test_curly_punctuation_is_read_as_straight(system):
    typed = ["I don’t like it", "It isn`t good", "“great”", "so bad…", "it wasnʼt nice"]
    plain = ["I don't like it", "It isn't good", '"great"', "so bad...", "it wasn't nice"]
    assert ask(build(system), typed) == ask(build(system), plain)


@pytest.mark.parametrize(
    "entity", ["&#39;", "&#039;", "&#x27;", "&apos;", "&rsquo;", "&amp;#8217;"]
)
def test_an_apostrophe_in_html_is_read_as_straight(entity):
    typed, plain = ([f"I don{x}t like it &amp; &lt;3"] for x in (entity, "'"))
    assert ask(build("vader"), typed) == ask(build("vader", straighten_quotes=False), plain)
    assert [ask(build("vader", straighten_quotes=x), typed)[0].polarity for x in (1, 0)] == [-1, 1]


def test_only_the_thesis_preset_leaves_a_curly_negation_unread():
    rows = [{"text": f"I don’t like stop {'x' * n}", "label": "bad"} for n in range(9)]
    rows += [{"text": f"I like line {'y' * n}", "label": "good"} for n in range(9)]
    for preset, accuracy in ((None, 1), ("thesis", 0.5)):
        found = sentikappa.compare(rows, systems=["vader"], preset=preset, repeats=2, analyses=[])
        assert found.systems[0].accuracy.value == pytest.approx(accuracy, abs=0.1)
