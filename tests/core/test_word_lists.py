import random

import pytest

from sentikappa.core.word_lists import WordMatcher, mention_spans
from sentikappa.reading.word_lists import parse_word_list, word_list_lines


@pytest.mark.parametrize(
    ("word", "text", "mentions"),
    [
        ("trump", "A trumpet for TRUMP's band", ["TRUMP"]),
        ("@acme", "@Acme and acme, not @acmehelp", ["Acme", "acme"]),
        ("bag*", "My bag, your Baggage, her handbag", ["bag", "Baggage"]),
        ("front desk*", "The front\n desks, not the front door", ["front\n desks"]),
        ("McDonald's", "at McDonald’s", ["McDonald’s"]),
        ("c++", "c++17 or c", ["c++"]),
        ("#delay*", "so#delayed", ["#delayed"]),
        ("ΟΔΟΣ", "η οδός, η οδος", ["οδος"]),
        ("istanbul", "İ İstanbul", ["İstanbul"]),
        ("цен*", "Цены и оценки", ["Цены"]),
        ("行李", "我的行李丢了", ["行李"]),
        ("iphone", "新しいiPhoneです", ["iPhone"]),
        ("f***", "f*** this food", ["f***"]),
        ("कम", "कमी है, रकम कम", ["कम"]),
        ("मत", "कीमत मत पूछो", ["मत"]),
        ("पानी", "पानीपत का पानी", ["पानी"]),
        ("कम*", "बड़ी कमियाँ", ["कमियाँ"]),
        ("\u091c\u093cरा", "\u095bरा \u091c\u093cरा", ["\u095bरा", "\u091c\u093cरा"]),
        ("கடை", "கடைசி கடை", ["கடை"]),
        ("ბანკი", "ბანკირი და ბანკი", ["ბანკი"]),
        ("envío", "el ENVI\u0301O", ["ENVI\u0301O"]),
        ("envi\u0301o", "el envío", ["envío"]),
        ("cafe*", "cafe\u0301 o cafetera", ["cafetera"]),
        ("배", "\u1107\u1162가", ["\u1107\u1162"]),
        ("AT&T", "at&amp;t or AT&T", ["at&amp;t", "AT&T"]),
        ("wi-fi", "no Wi\u2011Fi", ["Wi\u2011Fi"]),
    ],
)
def test_a_word_is_found_whole_in_any_case_and_script(word, text, mentions):
    assert [text[start:end] for start, end in mention_spans(text, [word])] == mentions
    found = WordMatcher({"name": [word]}).mentions(["", text, "nothing"])
    assert found.tolist() == [[False], [True], [False]]


def test_overlapping_mentions_are_one():
    assert mention_spans("room service desk", ["room service", "service desk"]) == [(0, 17)]


def test_a_phrase_does_not_span_two_texts():
    assert not WordMatcher({"x": ["room service"]}).mentions(["my room ", " service"]).any()


def test_a_word_without_an_accent_hides_no_phrase_with_one():
    matcher = WordMatcher({"plain": ["cafe*"], "drink": ["café con leche"]})
    assert matcher.mentions(["un cafe\u0301 con leche"]).tolist() == [[False, True]]


def test_the_matcher_agrees_with_trying_each_word_on_each_text():
    draw = random.Random(0)

    def string(longest):
        return "".join(draw.choices("aabbAİς  -#@'’行éeकी\u0301&\n", k=draw.randint(1, longest)))

    texts = [string(14) for _ in range(150)]
    for _ in range(60):
        lists = {n: [string(4) + draw.choice(["", "*"]) for _ in range(3)] for n in "vwxyz"}
        wanted = [[bool(mention_spans(text, x)) for x in lists.values()] for text in texts]
        assert WordMatcher(lists).mentions(texts).tolist() == wanted


@pytest.mark.parametrize(
    "given",
    [
        {"bags": ["bag*", "lost luggage"], "Acme": ["Acme"]},
        {"bags": "bag*, lost luggage", "Acme": "Acme"},
        '{"bags": ["bag*", "lost luggage"], "Acme": ["Acme"]}',
        " bags : bag*,lost  luggage,\r\n\r\nAcme\n",
    ],
)
def test_a_word_list_has_several_forms(given):
    assert parse_word_list(given) == {"bags": ["bag*", "lost luggage"], "Acme": ["Acme"]}


@pytest.mark.parametrize("separator", [" ; ", " OR ", "، ", "、"])
def test_words_may_be_parted_as_in_a_search_or_another_script(separator):
    assert parse_word_list(f"a: late{separator}delayed") == {"a": ["late", "delayed"]}


def test_words_may_be_quoted_or_parted_by_semicolons():
    words = ["on hold", "bag*", "lost case*", ";)", "f**k", "5* hotel"]
    assert parse_word_list('a: "on hold"; bag*; “lost case”*, ;), f**k, 5* hotel') == {"a": words}


@pytest.mark.parametrize("given", [["Acme", "Zenith"], "Acme, Zenith", '["Acme", "Zenith"]'])
def test_plain_names_are_their_own_words(given):
    assert parse_word_list(given) == {"Acme": ["Acme"], "Zenith": ["Zenith"]}


@pytest.mark.parametrize("words", [["bag*", "case"], ["bags"], ["a, b", "10:30"], ["a;b"]])
def test_a_list_written_for_editing_reads_back(words):
    assert parse_word_list(word_list_lines({"bags": words})) == {"bags": words}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "Give names"),
        ('{"a": ["b"]', "not valid JSON"),
        ({"a": []}, "no list of words"),
        ({"a": ["*"]}, "blank"),
        ({"a": ["*wait*"]}, "not at the end"),
        ({"a": ["cancel* flight"]}, "not at the end"),
        ({"a": ["bag*; luggage"]}, "not at the end"),
        ({"a": [["b"]]}, "strings"),
        (["Acme", "ACME"], "twice"),
        ([f"n{number}" for number in range(101)], "100 names"),
        ({"a": ["b" * 101]}, "over 100"),
    ],
)
def test_a_faulty_list_is_refused_with_its_cause(given, cause):
    with pytest.raises(ValueError, match=cause):
        parse_word_list(given)
