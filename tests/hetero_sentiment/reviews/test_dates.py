from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetero_sentiment.reviews.dates import infer_order, parse_dates
from hsent_core.errors import DataError


def days(*cells):
    cells = pd.Series(cells, dtype=str)
    return parse_dates(cells, infer_order(cells, str)).tolist()


def since_1970(*parts):
    return (date(*parts) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-01-31", "2024/01/31", "20240131", "31/01/2024", "1/31/24", "31.01.2024", "01 31, 2024"],
        *["31 Jan 2024", "31-Jan-24", "January 31, 2024", "Wed, 31 Jan 2024 00:00:00 GMT"],
        *["1706659200", "1706659200.0", "1706659200000", "1706659200000000000", "45322"],
    ],
)
def test_spellings_of_a_day(cell):
    assert days(cell) == [since_1970(2024, 1, 31)]


def test_times_and_zones_in_one_column():
    cells = ["2024-01-31T18:00:00Z", "2024-01-31 23:30+05:30", "1/31/2024 6:00 PM", "45322.75", "1706724000"]
    assert days(*cells) == [since_1970(2024, 1, 31) + 0.75] * 5


@pytest.mark.parametrize(
    "cell", ["", "now", "today", "May", "12:30", "7", "31/31/2024", "30/02/2024", "0001-01-01"]
)
def test_what_is_no_date(cell):
    assert pd.isna(days(cell)[0])


def test_one_date_settles_the_order_of_all():
    assert days("01/02/2024", "13/02/2024")[0] == since_1970(2024, 2, 1)
    assert days("01/02/2024", "02/13/2024")[0] == since_1970(2024, 1, 2)
    assert days("01.02.2024") == [since_1970(2024, 2, 1)]
    assert days("02/02/2024") == [since_1970(2024, 2, 2)]


@pytest.mark.parametrize("cells", [["01/02/2024"], ["13/02/2024", "02/13/2024", "01/02/2024"]])
def test_an_open_order_is_never_guessed(cells):
    with pytest.raises(DataError, match='"01/02/2024" could be day-first or month-first'):
        days(*cells)


@given(st.dates(date(1975, 1, 1), date(2060, 1, 1)))
def test_a_given_order_is_followed(day):
    for order, spelling in (("day-first", "%d/%m/%Y"), ("month-first", "%m-%d-%y")):
        parsed = parse_dates(pd.Series([day.strftime(spelling)]), order)
        assert parsed.tolist() == [since_1970(day.year, day.month, day.day)]
