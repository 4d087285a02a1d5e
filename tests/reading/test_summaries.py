"""A last line that sums up the others, and a last text that only reads like one."""

import pytest

from tests.support.reading import read, to_score

BODY = "text,date,ticket,paid,stars\n" + "".join(
    f"ride number {n},2024-05-01,{1001 + n},{20 + n},{n % 5 + 1}\n" for n in range(20)
)


@pytest.mark.parametrize(
    ("ending", "kept"),
    [
        ("Average,2024-05-01,1021,30,3", ["Average"]),
        ("Average,01.05.2024,,,3", ["Average"]),
        ("Average,,1021,,3", ["Average"]),
        ("Total,2024-05-01,1021,30,3", ["Total"]),
        ("Average,2024-05-01,1021,30,3\nTotal,,21,620,63", ["Average"]),
        ("Average,,,29.5,3", []),
        ("Average,2024-05-01 - 2024-05-31,,20-39,3", []),
        ("Total,2024-05,,,60", []),
        ("Average,,20,30,3", []),
        ("Total,,20,400,60\nAverage,,1010.5,$29.50,3\nMax,2024-05-01,1020,39,5", []),
    ],
)
def test_a_text_with_its_own_date_or_number_is_a_row(ending, kept):
    assert [row.text for row in to_score(BODY + ending)][20:] == kept
    assert read(BODY + ending).snapshot.inputs.texts[20:] == kept
