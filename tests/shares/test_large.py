"""What must stay small when a dataset is large or long."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

from sentikappa.errors import InvalidInput
from sentikappa.interface.cache import local_context
from sentikappa.interface.shares import shares
from sentikappa.interface.sources import read_dataset
from sentikappa.pipelines.shares.plans import ShareOptions, make_plan
from sentikappa.pipelines.shares.prepared import PreparedShares
from sentikappa.pipelines.shares.report.page import report
from sentikappa.pipelines.shares.suggestions import suggest
from sentikappa.pipelines.sources.datasets import ReadDataset


def days(count, rows_a_day):
    places = np.arange(count * rows_a_day)
    return pd.DataFrame(
        {
            "text": [f"note {place}" for place in places],
            "label": np.random.default_rng(0).choice(["bad", "ok", "good"], len(places)),
            "shop": places % 8,
            "date": pd.Timestamp("2022-01-01") + pd.to_timedelta(places // rows_a_day, "D"),
        }
    )


@dataclass(frozen=True)
class Watched(ReadDataset):
    reads: list = field(default_factory=list)

    def corpus(self, rows, columns=()):
        self.reads.append(len(rows))
        return super().corpus(rows, columns)


def watched(frame):
    read = read_dataset(frame, {}, local_context().settings)
    return Watched(read.description, read.snapshot)


def check(source, **options):
    plan = make_plan(ShareOptions(**options), source)
    PreparedShares(plan, source, local_context(), open_model=None).quote()


@pytest.mark.parametrize(
    ("count", "unit"), [(7, "day"), (28, "week"), (45, "month"), (1_500, "month")]
)
def test_the_default_period_sets_a_new_month_against_the_one_before(count, unit):
    assert suggest(watched(days(count, 2))).unit == unit


def test_a_request_is_checked_on_a_few_rows():
    source = watched(days(100, 120))
    check(source, by="shop", period="day")
    assert sum(source.reads) <= 6_000


def test_a_date_that_those_rows_lack_still_settles_the_order():
    frame = days(100, 120).assign(date="01/02/2025")
    frame.loc[300, "date"] = "13/02/2025"
    check(watched(frame), period="day")


def test_a_column_of_ids_is_still_refused_at_once():
    frame = days(100, 120).assign(code=lambda x: "c" + x.index.astype(str), id=lambda x: x.index)
    with pytest.raises(InvalidInput) as raised:
        check(watched(frame), by="code")
    assert raised.value.code == "too_many_groups"


def test_years_of_days_by_group_make_a_small_report():
    page = report(shares(days(1_095, 8), by="shop", period="day"))
    assert len(page) < 1_000_000
    assert "the latest 200 of 8,760" in page and "A point is the mean of 10 days" in page
