"""A corpus with markup wherever a user can put text."""

import csv
import io

MARKUP = "<i>x</i>'\"&"
LABELS = [f"low{MARKUP}", f"high{MARKUP}"]
TEXT_COLUMN, LABEL_COLUMN = f"text{MARKUP}", f"label{MARKUP}"


def marked_up_csv():
    table = io.StringIO()
    words = ("awful and broken", "lovely and kind")
    rows = [(f"{MARKUP} was {words[n % 2]} on day {n}", LABELS[n % 2]) for n in range(40)]
    csv.writer(table).writerows([(TEXT_COLUMN, LABEL_COLUMN), *rows])
    return table.getvalue().encode()
