import pytest

from app.systems import thesis
from app.systems.tokens import words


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


def test_the_thesis_keeps_case_punctuation_and_empty_tokens():
    assert thesis.tokens("rt The  the end,\nnow @joebiden") == ["The", "", "end,\nnow"]
    assert not thesis.has_tokens("@americanair me too")
    assert thesis.has_tokens("@americanair me  too")
