"""Numbers and dates typed into boxes."""

import numpy as np
import pandas as pd
import pytest

from core.data.dataset import Dataset
from core.data.selection import Between, select, typed_between
from core.data.typed import Box, typed_number
from core.formatting import cell_value, day, exact, number, percent, rounded
from core.messages import FitlineError

DATES = Box(-1e6, 1e6, date=True)


def test_every_number_that_the_app_prints_can_be_typed():
    random = np.random.default_rng(0)
    sizes = np.concatenate([random.uniform(-6, 14, 80), random.uniform(-200, 200, 15)])
    for value in (random.choice([-1, 1], len(sizes)) * 10**sizes).tolist():
        digits = int(random.integers(1, 14))
        printed = number(value, digits)
        for text in (printed, printed.replace("-", "−", value < 0), cell_value(value, digits)):
            assert typed_number(text).value == rounded(value, digits), text
        assert typed_number(exact(value)).value == value
        assert typed_number(percent(value)).value == pytest.approx(value, rel=5e-3)


def test_every_date_that_the_app_prints_can_be_typed():
    random = np.random.default_rng(0)
    for days in [*random.integers(-200_000, 200_000, 25).tolist(), *random.uniform(-4e4, 4e4, 25).tolist()]:
        assert DATES.read(day(days)) == (pytest.approx(days, abs=1 / 86_400), "")


@pytest.mark.parametrize(
    ("text", "value", "remarked"),
    [
        ("2,000", 2000, True),
        ("2.000", 2, True),
        ("1.234", 1.234, False),
        ("0,125", 0.125, False),
        ("2,5", 2.5, False),
        ("1.234,5", 1234.5, False),
        ("$40000", 40_000, False),
        ("40 000 €", 40_000, False),
        ("− 3.5", -3.5, False),
        (" １２ ", 12, False),
        ("12%", 0.12, True),
        ("(5)", -5, True),
    ],
)
def test_a_number_as_people_type_it(text, value, remarked):
    typed = typed_number(text)
    assert (typed.value, bool(typed.message)) == (value, remarked)


@pytest.mark.parametrize(
    "text",
    ["", "40k", "$2M", "3만", "5 kg", "1,2,3", "1-2", "10²", "1e", "nan", "∞", "1e999", "9" * 99, "\ud83d"],
)
def test_what_is_no_number_is_refused(text):
    with pytest.raises(FitlineError):
        typed_number(text)


def test_a_box_says_when_it_changes_a_value():
    box = Box(1, 15, whole=True)
    assert box.read("7") == (7, "")
    assert box.read("99") == (15, "99 is too high. The highest value, 15, is used.")
    assert box.read("-2") == (1, "-2 is too low. The lowest value, 1, is used.")
    assert box.read("2.7") == (3, "2.7 is not a whole number, so 3 is used.")


@pytest.mark.parametrize(
    ("low", "high", "day_first", "bounds"),
    [
        ("01/03/2020", "13/06/2020", None, ("2020-03-01", "2020-06-13")),
        ("01/03/2020", "06/13/2020", True, ("2020-01-03", "2020-06-13")),
        ("01/03/2020", " ", True, ("2020-03-01", None)),
        ("1 March 2020", "June 2020", None, ("2020-03-01", "2020-06-30")),
        ("2020", "2020", None, ("2020-01-01", "2020-12-31")),
        ("2020 Q2", "2020Q2", None, ("2020-04-01", "2020-06-30")),
        ("20200301", "2020-06", None, ("2020-03-01", "2020-06-30")),
        ("1.3.2020 08:30", "2020-03-02 00:00", None, ("2020-03-01 08:30:00", "2020-03-02 00:00:00")),
        ("2020년 3월 1일", "June 1st, 2020", None, ("2020-03-01", "2020-06-01")),
    ],
)
def test_a_range_of_dates(low, high, day_first, bounds):
    assert typed_between("day", low, high, dates=True, day_first=day_first)[0] == Between("day", *bounds)


@pytest.mark.parametrize(
    ("low", "high", "dates", "message"),
    [
        ("01/03/2020", "", True, "Type 2020-03-01 or 2020-01-03"),
        ("31/02/2020", "", True, "is not a date"),
        ("2021", "2020", True, "Swap them"),
        ("2,000", "30", False, "Swap them"),
    ],
)
def test_a_doubtful_range_is_refused(low, high, dates, message):
    with pytest.raises(FitlineError, match=message):
        typed_between("x", low, high, dates=dates)


def test_a_saved_filter_keeps_the_meaning_that_it_had():
    days = pd.DataFrame({"day": pd.to_datetime(["2020-01-02", "2020-01-03", "2020-06-30", "2020-07-01"])})
    kept = select(Dataset("days", days), (Between("day", "01/03/2020", "2020-06"),))
    assert kept.frame.index.tolist() == [1, 2]
