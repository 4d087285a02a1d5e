"""Where a text names its target."""

import pytest

from sentikappa.systems.mentions import mention_spans


@pytest.mark.parametrize(
    ("text", "aliases", "found"),
    [
        ("Trump's trumpet, TRUMP", ["trump"], ["Trump", "TRUMP"]),
        ("ask @united or Delta", ["delta", "@United"], ["@united", "Delta"]),
        ("the wine  list is long", ["wine", "wine list", "list"], ["wine  list"]),
        ("nothing here", ["wine", " ", "@"], []),
    ],
)
def test_spans_are_in_order_and_never_overlap(text, aliases, found):
    assert [text[start:end] for start, end in mention_spans(text, aliases)] == found
