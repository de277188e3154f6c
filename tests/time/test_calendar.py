"""Reading a series' frequency, and dividing dates by the calendar. pandas makes the dates to compare with."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core.data.calendar import Period, calendar_ticks, slope_unit
from core.forecast.spacing import spacing_of
from tests.time.tables import days

FREQUENCIES = {
    "15min": Period("minute", 15),
    "h": Period("hour"),
    "bh": Period("hour"),
    "D": Period("day"),
    "B": Period("day"),
    "3D": Period("day", 3),
    "W-SUN": Period("week"),
    "2W-WED": Period("week", 2),
    "4W-MON": Period("week", 4),
    "MS": Period("month"),
    "ME": Period("month"),
    "2MS": Period("month", 2),
    "QE": Period("quarter"),
    "QS-FEB": Period("quarter"),
    "6MS": Period("quarter", 2),
    "YE": Period("year"),
}


@pytest.mark.parametrize("frequency", FREQUENCIES)
def test_frequency_and_next_dates_survive_gaps_repeats_and_shuffling(frequency):
    dates = days(pd.date_range("1990-01-01", periods=130, freq=frequency))
    random = np.random.default_rng(0)
    present = np.delete(dates[:120], random.choice(np.arange(1, 119), 20, replace=False))
    spacing = spacing_of(random.permutation(np.append(present, present[10:17])))
    assert (spacing.period, spacing.regular) == (FREQUENCIES[frequency], True)
    assert (spacing.gaps, spacing.repeats) == (20, 7)
    assert_allclose(spacing.following(10), dates[120:], rtol=0, atol=1e-6)


def test_the_last_working_day_of_each_month_is_monthly():
    assert spacing_of(days(pd.date_range("2020-01-01", periods=40, freq="BME"))).period == Period("month")


def test_a_daily_reading_at_about_the_same_time_is_daily():
    spacing = spacing_of(19_000.0 + np.arange(60) + np.random.default_rng(0).normal(0, 0.01, 60))
    assert (spacing.period, spacing.gaps, spacing.repeats) == (Period("day"), 0, 0)


@pytest.mark.parametrize(("count", "unit"), [(5000, "day"), (300, "week"), (60, "month")])
def test_irregular_times_are_gathered_into_periods_that_mostly_have_a_row(count, unit):
    spacing = spacing_of(19_000 + np.random.default_rng(0).uniform(0, 700, count))
    assert (spacing.period, spacing.regular) == (Period(unit), False)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        ("1987-03-05", "2021-02-01", pd.date_range("1990", "2020", freq="5YS")),
        ("2020-02-10", "2021-08-01", pd.date_range("2020-04", "2021-07", freq="QS")),
        ("2024-01-03", "2024-02-10", pd.date_range("2024-01-08", "2024-02-05", freq="W-MON")),
        ("1969-12-31 20:10", "1970-01-01 02:30", pd.date_range("1969-12-31 21:00", periods=6, freq="h")),
    ],
)
def test_ticks_fall_on_calendar_boundaries(low, high, expected):
    assert_allclose(calendar_ticks(*days([low, high]))[0], days(expected))


def test_a_slope_is_told_per_the_longest_period_that_suits():
    assert [slope_unit(span) for span in (3650, 365, 30, 5, 1)] == ["year", "month", "week", "day", "hour"]
