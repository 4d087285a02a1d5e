from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentikappa.core.dates import (
    UNITS,
    date_columns,
    named_period_start,
    period_name,
    period_starts,
    read_dates,
)
from sentikappa.errors import InvalidInput

MOMENTS = st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1)).map(
    lambda moment: moment.replace(microsecond=0)
)


def read(*cells, order=None):
    return read_dates(cells, "when", order).moments.tolist()


@pytest.mark.parametrize(
    ("form", "order"),
    [
        ("%Y-%m-%d %H:%M:%S -0800", None),
        ("%Y-%m-%dT%H:%M:%S.123Z", None),
        ("%Y-%m-%dT%H:%M:%S+05:30", None),
        ("%Y/%m/%d %H:%M:%S", "dmy"),
        ("%a %b %d %H:%M:%S +0000 %Y", None),
        ("%a %b %d %H:%M:%S PDT %Y", None),
        ("%A, %d %B %Y at %I:%M:%S %p", None),
        ("%d/%m/%Y %H:%M:%S", "dmy"),
        ("%m/%d/%y %I:%M:%S %p", "mdy"),
        ("%d.%m.%Y, %H:%M:%S", "dmy"),
    ],
)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(moment=MOMENTS)
def test_a_moment_comes_back_as_it_was_written(form, order, moment):
    assert read(moment.strftime(form), order=order) == [moment]


@pytest.mark.parametrize(
    ("cell", "moment", "precision"),
    [
        ("1472688000", datetime(2016, 9, 1), "day"),
        ("1472688000123", datetime(2016, 9, 1), "day"),
        ("20240531", datetime(2024, 5, 31), "day"),
        ("31st May 2024", datetime(2024, 5, 31), "day"),
        ("11 14, 2013", datetime(2013, 11, 14), "day"),
        ("04/04/2024", datetime(2024, 4, 4), "day"),
        ("May 2024", datetime(2024, 5, 1), "month"),
        ("2024-05", datetime(2024, 5, 1), "month"),
        ("202405", datetime(2024, 5, 1), "month"),
        ("05/2024", datetime(2024, 5, 1), "month"),
        ("Stayed in May 2024", datetime(2024, 5, 1), "month"),
        ("mayo de 2024", datetime(2024, 5, 1), "month"),
        ("2024年5月", datetime(2024, 5, 1), "month"),
        ("2024-W22", datetime(2024, 5, 27), "week"),
        ("Week 22, 2024", datetime(2024, 5, 27), "week"),
        ("Feb-24", datetime(2024, 2, 1), "month"),
        ("abr '24", datetime(2024, 4, 1), "month"),
        ("1er juin 2024", datetime(2024, 6, 1), "day"),
        ("1º de maio de 2024", datetime(2024, 5, 1), "day"),
        ("Q2 2024", datetime(2024, 4, 1), "quarter"),
        ("2024", datetime(2024, 1, 1), "year"),
    ],
)
def test_other_forms(cell, moment, precision):
    dates = read_dates([cell], "when")
    assert (dates.moments.tolist(), dates.precision) == ([moment], precision)


DAYS = [date(2023, 1, 1) + timedelta(step) for step in range(0, 365, 4)]
MONTHS = {
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre "
    "diciembre",
    "es3": "ene feb mar abr may jun jul ago sept oct nov dic",
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "de3": "Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez",
    "fr": "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
    "pt": "jan. fev. mar. abr. mai. jun. jul. ago. set. out. nov. dez.",
    "it": "gen feb mar apr mag giu lug ago set ott nov dic",
    "nl": "jan feb mrt apr mei jun jul aug sep okt nov dec",
    "tr": "Ocak Şubat Mart Nisan Mayıs Haziran Temmuz Ağustos Eylül Ekim Kasım Aralık",
    "ru": "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    "pl": "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października "
    "listopada grudnia",
    "hr": "siječnja veljače ožujka travnja svibnja lipnja srpnja kolovoza rujna listopada "
    "studenoga prosinca",
}


def written(form, day):
    names = {language: months.split()[day.month - 1] for language, months in MONTHS.items()}
    unix, serial = (day - date(1970, 1, 1)).days * 86_400, (day - date(1899, 12, 30)).days
    return form.format(day, d=day.day, m=day.month, y=day.year, unix=unix, serial=serial, **names)


@pytest.mark.parametrize(
    "form",
    [
        # Whatever follows the time.
        "{:%Y/%m/%d} 9:05:00 PM GMT+5:30",
        "{:%Y-%m-%d} 23:59:59.123456 Europe/Lisbon",
        "{:%Y-%m-%d}T23:05:00-03:00[America/Sao_Paulo]",
        "{:%Y-%m-%d} 09:05 Etc/GMT+5",
        "{:%a %b %d %Y} 09:05:00 GMT+0100 (hora estándar de Europa central)",
        "{:%a, %d %b %Y} 09:05:00 -0700",
        "{:%m/%d/%Y} 9:05 AM (UTC-05:00) Eastern Time (US & Canada)",
        "{:%b} {d}, {y}, 9:05\u202fAM",
        "9:05 PM · {:%b} {d}, {y}",
        "09:05 CET {:%d/%m/%Y}",
        # Other clocks.
        "{d}.{m}.{y} klo 9.05",
        "{:%d/%m/%Y} à 9h05",
        "{d}/{m}/{y}, 9:05:00 p. m.",
        "{:%B} {d}, {y} at 9pm",
        "{:%d/%b/%Y}:09:05:00 +0000",
        "{:%d%b%Y}:09:05:00",
        "{:%d-%b-%Y} 09.05.00.000000 AM",
        "{y}. {m}. {d}. 오후 9:05:00",
        "{:%Y-%m-%d}_09-05-00",
        # Months in other languages.
        "{d} de {es} de {y}",
        "{d} {es3} {y}, 21:05",
        "{es} {d} de {y}",
        "{es3} {d}, {y}",
        "martes, {d} de {es} de {y} a las 9:05",
        "{d}. {de} {y} um 09:05 Uhr",
        "{d}-{de3}-{y}",
        "le {d} {fr} {y}",
        "{d} de {pt} de {y}",
        "{d} {it} {y}",
        "{d} {nl} {y}",
        "{d} {tr} {y}",
        "{d} {ru} {y} г.",
        "{d} {pl} {y}",
        "{d}. {hr} {y}.",
        "{y}年{m}月{d}日",
        "{y}년 {m}월 {d}일",
        # Words around the date.
        "Reviewed in the United States on {:%B} {d}, {y}",
        "Date of experience: {:%d %B %Y} (edited)",
        "Posted {:%B} {d}th, {y}",
        "Revisado en España el {d} de {es} de {y}",
        "{y}年{m}月{d}日に日本でレビュー済み",
        "Submitted on {:%d/%m/%Y}",
        "Created: {:%Y-%m-%d}",
        # Padding.
        "  {:%d/%m/%Y}\t",
        "'{:%d/%m/%Y}",
        '="{:%m/%d/%Y}"',
        "\u200e{:%d}/\u200e{m}/\u200e{y}",
        "{d:2}/{m:2}/{y}\u00a0",
        "[{:%Y-%m-%d} 09:05]",
        # Numbers.
        "{serial}",
        "{serial}.0",
        "{serial},99999",
        "{unix}.5",
        "{unix}000000000",
        "/Date({unix}000)/",
        "{:%Y%m%d}.0",
        "{:%Y%m%d}09",
        "{:%Y%m%d}0930",
        "{:%Y%m%d}093000",
        "{:%Y%m%d}T093000Z",
        "{:%d%m%Y}",
        "{d}{:%m%Y}",
        "{:%m%d%Y}0930",
        "{:%G-W%V-%u}",
        "{m}/{d}/{:%y}",
        "{0:%b} {d}, '{0:%y}",
    ],
)
def test_a_year_of_days_is_read_whole(form):
    dates = read_dates([written(form, day) for day in DAYS], "when")
    assert dates.moments.astype("datetime64[D]").tolist() == DAYS
    assert (dates.precision, dates.first, dates.last) == ("day", DAYS[0], DAYS[-1])


def test_each_row_may_be_in_its_own_language():
    cells = ["on 3 March 2024", "el 4 de abril de 2024", "vom 5. Mai 2024", "le 6 juin 2024"]
    assert read(*cells) == [datetime(2024, month, month) for month in (3, 4, 5, 6)]


@pytest.mark.parametrize(
    ("form", "order"),
    [
        ("{:%y/%m/%d}", "ymd"),
        ("{:%y%m%d}", "ymd"),
        ("{:%y-%b-%d}", "ymd"),
        ("{:%d.%m.%y}", "dmy"),
        ("{:%d%m%y}", "dmy"),
        ("{:%d-%b-%y}", "dmy"),
    ],
)
def test_a_year_of_two_digits_is_asked_about_unless_one_reading_is_in_the_future(
    form, order, monkeypatch
):
    monkeypatch.setattr("sentikappa.core.dates.columns.latest_likely_year", lambda: 2026)
    early = [day for day in DAYS if day.day <= 26]
    with pytest.raises(InvalidInput, match="could be"):
        read(*(written(form, day) for day in early))
    assert [x.date() for x in read(*(written(form, day) for day in early), order=order)] == early
    assert [x.date() for x in read(*(written(form, day) for day in DAYS))] == DAYS


@pytest.mark.parametrize(
    "cell",
    [
        *("May", "Monday", "12:30", "5", "31 May", "May 24", "31/02/2024", "30 February 2024"),
        *("9" * 500, "1e999", "2 weeks ago", "yesterday", "Spring 2024", "Smarch 3rd, 2024"),
        *("3 Smarch 2024", "#####", "1.47E+12", "2024-05-31 to 2024-06-02", "31/05/2567"),
    ],
)
def test_what_is_no_date_is_not_guessed_and_may_be_two_cells_in_a_hundred(cell):
    assert read(*["2024-05-31"] * 98, cell, cell, "")[-3:] == [None] * 3
    with pytest.raises(InvalidInput, match="3 of the 100 filled cells cannot be read") as raised:
        read(*["2024-05-31"] * 97, cell, cell, cell, *[""] * 100)
    assert cell[:20] in raised.value.cause
    assert (raised.value.code, raised.value.field) == ("not_dates", "period")


def test_blanks_and_placeholders_hold_no_date():
    cells = ["", " ", "N/A", "NaT", "-", "0", "0000-00-00 00:00:00", "1970-01-01T00:00:00Z"]
    cells += ["1969-12-31 19:00:00", "12/30/1899", "00/01/1900", "1/1/0001 12:00:00 AM", "00:00:00"]
    cells += ["9999-12-31", "Jan 1, 1970", "25569", "1900-01-01"]
    assert read("13/05/2024", *cells) == [datetime(2024, 5, 13)] + [None] * len(cells)
    with pytest.raises(InvalidInput, match="holds no dates"):
        read(*cells)


def test_iso_timestamps_read_alike_with_and_without_other_forms_beside_them():
    moments = pd.date_range("2023-12-30", periods=300, freq="7013s")
    cells = [*moments.strftime("%Y-%m-%dT%H:%M:%S.5+02:00"), "", "1970-01-01 00:00:00"]
    assert read(*cells) == read(*cells, "3 May 2024")[:-1] == [*moments, None, None]
    with pytest.raises(InvalidInput, match="holds no dates"):
        read()


def test_a_stray_year_does_not_make_a_column_coarse():
    dates = read_dates([*["2024-05-31"] * 99, "2024"], "when")
    assert (dates.precision, dates.moments.tolist()[-1]) == ("day", None)


def half_converted(order, converted):
    """As a spreadsheet that expects the other order leaves the days."""
    left = "{:%d/%m/%Y}" if order == "dmy" else "{:%m/%d/%Y}"
    return [
        written(left, x) if x.day > 12 else written(converted, date(x.year, x.day, x.month))
        for x in DAYS
    ]


@pytest.mark.parametrize("order", ["dmy", "mdy"])
@pytest.mark.parametrize("converted", ["{}", "{} 00:00:00", "{serial}"])
def test_days_that_a_spreadsheet_swapped_are_refused_or_swapped_back(order, converted):
    cells = half_converted(order, converted)
    with pytest.raises(InvalidInput, match="swapped day and month"):
        read(*cells)
    assert [moment.date() for moment in read(*cells, order=order)] == DAYS
    with pytest.raises(InvalidInput, match="swapped day and month"):
        read(*cells, "2024-01-20", order=order)


@pytest.mark.parametrize("order", [None, "dmy"])
@pytest.mark.parametrize("change", [date(2023, 5, 13), date(2023, 5, 20)])
def test_a_later_file_may_write_its_dates_another_way(order, change):
    days = [date(2023, 5, day) for day in range(1, 32)]
    cells = [f"{day}" if day < change else f"{day:%d/%m/%Y}" for day in days]
    assert [moment.date() for moment in read(*cells, order=order)] == days


@pytest.mark.parametrize("cells", [["Feb-03", "Feb-04", "Mar-11"], ["Jan-31", "Feb-59"]])
def test_days_without_a_year_are_not_taken_for_months(cells):
    with pytest.raises(InvalidInput, match="cannot be read"):
        read(*cells)


def test_one_clear_cell_settles_the_order_of_the_others():
    assert read("03/04/2024", "13/04/2024")[0] == datetime(2024, 4, 3)
    assert read("03/04/2024", "04/13/2024")[0] == datetime(2024, 3, 4)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["04/04/2024", "03/04/2024"], "03/04/2024 could be 3 April 2024 or 4 March 2024"),
        (["Wed 03/04/2024 3pm"], "3 April 2024 or 4 March 2024"),
        (["24-02-15"], "24 February 2015 or 15 February 2024"),
        (["13/04/2024", "04/13/2024"], "not all written in one order"),
    ],
)
def test_it_asks_where_day_and_month_could_swap(cells, cause):
    with pytest.raises(InvalidInput, match=cause) as raised:
        read(*cells)
    assert (raised.value.code, raised.value.field) == ("ambiguous_dates", "date_order")


def test_date_columns_are_told_from_ids_and_words():
    fields = {
        "order": ["1472688000", "1472688001"],
        "unixReviewTime": ["1472688000", "1472688001"],
        "sent": ["", "03/04/2024"],
        "name": ["May", "June"],
        "price": ["2019.5", "1999"],
        "date": ["", ""],
    }
    assert date_columns(fields) == ["unixReviewTime", "sent"]


def test_a_likely_date_column_is_listed_even_if_unreadable_and_a_birthday_never():
    columns = {
        "Date of birth": ["1960-01-02", "1971-03-04"],
        "Review date": ["2 weeks ago", "a month ago"],
        "candidate": ["45323", "45324"],
        "app version": ["2.10.14", "2.11.15"],
        "Up to date?": ["yes", "no"],
        "Response time": ["35", "120"],
        "Timestamp": ["00:35", "01:20"],
        "Fecha": ["45323", "45324"],
        "Submitted at": ["31/05 09:30", "01/06 10:15"],
        "Sent": ["3", "12"],
        "created_by": ["agent 7", "agent 9"],
        "stay": ["3 abr 2024", "4 ago 2024"],
    }
    assert date_columns(columns) == ["Review date", "Fecha", "Submitted at", "stay"]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)), st.sampled_from(UNITS))
def test_periods_start_where_pandas_starts_them(moment, unit):
    starts = period_starts(np.array([moment, None], "datetime64[s]"), unit)
    assert starts.tolist() == [pd.Period(moment, unit[0].upper()).start_time.date(), None]


def test_period_names():
    names = [period_name(date(2024, 4, 1), unit) for unit in UNITS]
    assert names == ["2024-04-01", "2024-04-01", "2024-04", "2024-Q2", "2024"]
    assert list(map(named_period_start, names)) == [date(2024, 4, 1)] * 4 + [date(2024, 1, 1)]


@pytest.mark.parametrize("order", ["dmy", "mdy"])
def test_dates_in_two_orders_are_refused_whichever_is_named(order):
    cells = [f"{day}/02/2015" for day in range(1, 29)] + [f"03/{day}/2015" for day in range(1, 29)]
    with pytest.raises(InvalidInput, match="is not in the order"):
        read_dates(cells, "date", order)
