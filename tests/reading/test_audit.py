"""What the audit says of rows that have targets."""

from tests.support.reading import read


def test_a_text_is_a_repeat_or_a_conflict_only_for_the_same_target():
    content = (
        "text,aspect,label\n"
        "good food but slow service,food,positive\n"
        "good food but slow service,service,negative\n"
        "a lovely view,view,positive\n"
        "A lovely view,View ,negative\n"
    )
    audit = read(content, target_column="aspect").audit
    assert (audit.duplicate_rows, audit.conflicting_rows) == (1, 2)
    assert read(content).audit.conflicting_rows == 4


def test_a_target_is_mentioned_where_the_systems_find_it():
    content = "text,label\nTrump spoke,1\na loud trumpet,0\n@trump no,0\n"
    assert read(content, target="@trump").audit.rows_mentioning_target == 2
