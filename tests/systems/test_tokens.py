import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentikappa.systems import thesis
from sentikappa.systems.tokens import number_tokens, number_words, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t, @Ann! #So_Bad :(", ["don't", "@ann", "!", "#so_bad", ":("]),
        ("see HTTPS://example.com/a?b=1 now", ["see", "http", "now"]),
        ("love❤️it😀😀", ["love", "❤", "it", "😀", "😀"]),
        ("iPhone很好。すき", ["iphone", "很", "好", "す", "き"]),
        ("बहुत अच्छा", ["बहुत", "अच्छा"]),
        ("Qué día… Плохо", ["qué", "día", "плохо"]),
        ("a\0b \ud800", ["a", "b"]),
        ("x" * 90, ["x" * 40, "x" * 40, "x" * 10]),
    ],
    ids=range(8),
)
def test_words(text, expected):
    assert words(text) == expected


PIECES = ["http://a.b", "It’s", "ΟΔΟΣ", "İ", ":", "-)", "#", "很", " ", "\xa0", "\x1c", "\n"]


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join)))
def test_reading_between_spaces_gives_the_words_of_the_whole_text(texts):
    (ours, our_lists), (theirs, lists) = number_words(texts), number_tokens(map(words, texts))
    assert ours == theirs
    assert [x.tolist() for x in our_lists] == [x.tolist() for x in lists]
    assert [x.dtype for x in our_lists] == [x.dtype for x in lists]


def test_the_thesis_keeps_case_punctuation_and_empty_tokens():
    assert thesis.tokens("rt The  the end,\nnow @joebiden") == ["The", "", "end,\nnow"]
    assert not thesis.has_tokens("@americanair me too")
    assert thesis.has_tokens("@americanair me  too")


def test_a_long_text_has_the_same_words():
    line = "Don’t @Acme :) 好 #tag https://t.co/a! "
    assert words(line * 3_000) == words(line) * 3_000
