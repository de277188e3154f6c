import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core import FitlineError, Interaction, Log, Season, fit, simple_slopes
from core.data.calendar import Period
from core.data.dataset import Dataset
from core.export.formulas import Formula
from core.export.python import SYNTAX
from core.forecast import outlook, terms, wording
from core.forecast.backtest import backtest
from core.forecast.incomplete import incomplete_ends
from core.forecast.plan import Forecast
from core.forecast.timeline import timeline_of
from core.inference.steps import per_step
from core.model.dates import in_periods
from core.reporting.model_tables import usual_steps
from core.specs.spec import Spec
from core.wording import explain_coefficients
from core.work.document import document_of
from core.work.gathering import one_row_per_period
from core.work.tables import Table
from tests.models.computed import with_formulas
from tests.time.tables import BAND, MONTHLY, R, days, table_of

TERMS = ["date", Season("date", "month")]
SHUFFLED = MONTHLY.sample(frac=1, random_state=0)


@pytest.mark.parametrize(("trend", "response"), [("straight", "y"), ("growing", Log("y"))])
def test_a_forecast_with_gaps_equals_r(trend, response):
    model = fit(SHUFFLED, response, TERMS)
    line = outlook.timeline(model)
    future = outlook.future_rows(model, line.following(6), {"date": 0.0}, {})
    assert_allclose(model.predict(future)[BAND], R["forecast"][trend], rtol=1e-8)
    assert (line.gaps, line.seasons.keys(), line.season_length) == (3, {"month"}, 12)


def test_the_back_test_equals_r():
    model = fit(SHUFFLED, "y", TERMS)
    tested = backtest(model, outlook.timeline(model), 6, 0.95, origins=3)
    assert_allclose(
        [tested.error, tested.rival_error, tested.held / 18], R["forecast"]["backtest"], rtol=1e-8
    )


def test_a_right_model_s_band_holds_and_a_random_walk_s_does_not():
    random, dates, held, flagged = (
        np.random.default_rng(0),
        pd.date_range("2010", periods=96, freq="MS"),
        [],
        [],
    )
    for _ in range(15):
        noise = random.normal(size=96)
        for y, record in ((noise + np.arange(96), held), (noise.cumsum(), flagged)):
            model = fit(pd.DataFrame({"date": dates, "y": y}), "y", TERMS)
            tested = backtest(model, outlook.timeline(model), 12, 0.95)
            record.append((tested.held / len(tested.rows), tested.stretch > 1))
    assert np.mean(held, axis=0) == pytest.approx([0.95, 0], abs=0.07)
    assert np.mean(flagged, axis=0)[1] > 0.4


@pytest.mark.parametrize("response", ["y", Log("y")])
def test_a_wandering_series_gets_a_band_that_holds_more_of_its_future(response):
    random, dates, shares = np.random.default_rng(1), pd.date_range("2010", periods=108, freq="MS"), []
    for _ in range(25):
        y = 100 + random.normal(size=108).cumsum()
        model = fit(pd.DataFrame({"date": dates, "y": y})[:96], response, TERMS)
        line = outlook.timeline(model)
        tested = backtest(model, line, 12, 0.95)
        if tested.stretch > 1:
            past = tested.widened(tested.rows)
            assert past.observed.between(past.pred_low - 1e-9, past.pred_high + 1e-9).mean() >= 0.95
            bands = (Forecast(model, line, {}, 0.95, each).predicted for each in (None, tested))
            shares.append([((band.pred_low <= y[96:]) & (y[96:] <= band.pred_high)).mean() for band in bands])
    before, after = np.mean(shares, axis=0)
    assert before < 0.85
    assert after > 0.9


def test_the_slope_is_told_per_year_and_the_season_by_its_high_and_low():
    model = fit(MONTHLY, "y", TERMS)
    assert_allclose(table_of(model), R["forecast"]["table"], rtol=1e-8)
    slope = in_periods(model, model.coefficients).iloc[1]
    assert (slope.term, slope.estimate) == (
        "date (per year)",
        pytest.approx(365.25 * R["forecast"]["table"][1][0]),
    )
    trend, season = explain_coefficients(model)[:2]
    assert trend.startswith("One year later")
    effects = dict(
        zip(pd.date_range("2000", periods=12, freq="MS").month_name(), [0, *model.estimates[2:]], strict=True)
    )
    assert f"{max(effects, key=effects.get)} (rather than its low, {min(effects, key=effects.get)})" in season


@pytest.mark.parametrize(
    ("frequency", "count", "seasons", "length"),
    [
        ("h", 24 * 5, ["hour"], 24),
        ("h", 24 * 30, ["hour", "weekday"], 168),
        ("B", 60, ["weekday"], 7),
        ("D", 800, ["weekday", "day_of_year"], 364),
        ("W", 120, ["day_of_year"], 52),
        ("MS", 15, [], 1),
        ("QE", 12, ["quarter"], 4),
        ("YS", 30, [], 1),
    ],
)
def test_a_pattern_that_repeats_exactly_is_forecast_exactly(frequency, count, seasons, length):
    dates = pd.date_range("2001-01-01", periods=count + 5, freq=frequency)
    parts = {"hour": dates.hour**2, "weekday": dates.day_of_week**2, "quarter": dates.quarter**2}
    parts["day_of_year"] = np.sin(4 * np.pi * days(dates) / 365.25)
    y = 0.01 * days(dates) + sum(np.asarray(parts[by]) for by in seasons)
    line = timeline_of("date", days(dates[:count]), dates=True)
    assert (list(line.seasons), line.season_length) == (seasons, length)
    model = fit(
        pd.DataFrame({"date": dates, "y": y})[:count], "y", ["date", *(Season("date", by) for by in seasons)]
    )
    assert_allclose(model.predict(pd.DataFrame({"date": line.following(5)})).estimate, y[count:], rtol=1e-9)


def test_a_stray_date_or_a_summer_trade_gives_no_yearly_waves():
    stray = np.append(days(pd.date_range("2020", periods=40)), days(["1900-01-01"]))
    summers = pd.date_range("2015", "2024")
    for dates in (stray, days(summers[summers.month.isin([6, 7, 8])])):
        assert list(timeline_of("date", dates, dates=True).seasons) == ["weekday"]


def test_a_weekday_with_no_row_gets_a_reason_and_no_number():
    frame = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=30, freq="B"), "y": np.arange(30) % 7})
    model = fit(frame, "y", [Season("date", "weekday")])
    saturday = model.predict(pd.DataFrame({"date": ["2024-01-06"]})).iloc[0]
    assert np.isnan(saturday.estimate)
    assert "same weekday" in saturday.note


def test_rows_without_a_response_give_future_values():
    frame = MONTHLY.assign(price=np.arange(len(MONTHLY)) % 5.0)
    frame.loc[len(frame)] = [pd.Timestamp("2021-02-01"), np.nan, 9.0]
    model = fit(frame, "y", [*TERMS, "price"])
    line = outlook.timeline(model)
    planned = outlook.planned_in_table(model, line.following(3), line.step)
    assert outlook.future_rows(
        model, line.following(3), {"date": 0, "price": 2.0}, planned
    ).price.tolist() == [2, 9, 2]


def test_each_control_changes_only_its_own_part():
    spec = Spec("y", (*TERMS, "price"))
    assert terms.with_trend(terms.with_trend(spec, "none"), "straight") == spec
    assert terms.with_seasons(terms.with_seasons(spec, ()), ["month"]) == spec
    assert terms.with_trend(spec, "growing") == Spec(Log("y"), spec.terms)
    assert terms.with_time(spec, "year", ()).terms == ("year", "price")
    with pytest.raises(FitlineError, match="needs a trend or a season"):
        terms.with_trend(terms.with_seasons(spec, ()), "none")


def test_simple_slopes_and_ratios_along_a_date_are_per_year_too():
    frame = MONTHLY.assign(half=np.where(MONTHLY.date.dt.month > 6, "late", "early"))
    model = fit(frame, "y", ["date", "half", Interaction("date", "half")])
    slope = simple_slopes(model, "date", by="half").iloc[0]
    assert (slope.term, slope.estimate) == ("date (per year)", pytest.approx(365.25 * model.estimates[1]))
    assert per_step(model, usual_steps(model)).label[1] == per_step(model, {}).label[1] == "date (per year)"


def orders(start, stop, each_day=40):
    """At random moments of the shop's hours."""
    random, dates = np.random.default_rng(0), pd.date_range("2024-01-01", periods=120)
    moments = pd.Series(dates.repeat(each_day)) + pd.to_timedelta(random.uniform(9, 18, 120 * each_day), "h")
    return pd.DataFrame({"at": moments[moments.between(start, stop)].dt.floor("s").sort_values(), "y": 1.0})


def gathered(frame, summary):
    document = document_of(Table(Dataset("orders", frame.reset_index(drop=True))))
    document = one_row_per_period(document, "forecast", Spec("y", ("at",)), summary)
    return document.selection.rows().frame


@pytest.mark.parametrize(
    ("start", "stop", "first", "count"),
    [
        ("2024-01-01", "2024-03-01", "2024-01-01", 60),
        ("2024-01-01", "2024-03-01 15:00", "2024-01-01", 60),
        ("2024-01-01 12:00", "2024-03-01 10:00", "2024-01-02", 59),
    ],
)
def test_adding_up_leaves_out_a_day_that_the_file_covers_in_part(start, stop, first, count):
    totals = gathered(orders(start, stop), "sum")
    assert (totals.day.min(), totals.y.tolist()) == (pd.Timestamp(first), [40] * count)


def test_adding_up_leaves_out_a_month_that_some_shops_have_not_reported():
    frame = pd.DataFrame({"at": pd.date_range("2022", periods=24, freq="MS").repeat(10), "y": 1.0})
    assert gathered(frame, "sum").y.tolist() == [10] * 24
    assert gathered(frame[:-1], "sum").y.tolist() == [10] * 23
    assert gathered(frame[:-1], "mean").y.tolist() == [1] * 24


def test_whole_periods_are_seldom_taken_for_incomplete():
    random, alarms = np.random.default_rng(0), 0
    for _ in range(100):
        counts = random.poisson(np.linspace(20, 80, 90) * np.resize([1, 1, 1, 1, 1, 2, 0.3], 90))
        times = np.repeat(np.arange(90), counts) + random.uniform(0.3, 0.8, counts.sum())
        alarms += len(incomplete_ends(times, Period("day")))
    assert alarms <= 10  # of 200 ends


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Seoul", "dateutil/Australia/Lord_Howe"])
def test_seasons_are_read_on_the_column_s_own_clock(zone):
    moments = pd.date_range("2024-03-01", "2024-04-20", freq="h", tz=zone)
    frame = pd.DataFrame({"at": moments, "y": 100 * moments.month + 30 * moments.day_of_week + moments.hour})
    model = fit(frame, "y", [Season("at", by) for by in ("hour", "weekday", "month")])
    assert_allclose(model.predicted(), frame.y)
    later = pd.Series([pd.Timestamp("2025-03-31 23:00")])  # a Monday
    for new in (later, later.astype(str), later.dt.tz_localize(zone).dt.tz_convert("UTC")):
        assert model.predict(pd.DataFrame({"at": new})).estimate[0] == pytest.approx(323)
    for season, expected in zip(model.design.seasons, (moments.hour, moments.day_of_week + 1), strict=False):
        spelled = season.place_of(Formula("x", "**", functions=SYNTAX.functions))
        assert eval(str(spelled), {"np": np, "x": model.numbers("at")}).tolist() == expected.tolist()


def test_the_back_test_learns_a_computed_column_s_constants_from_the_past_alone():
    frame = MONTHLY.assign(late=(np.arange(len(MONTHLY)) % 3).astype(float))
    formula = "abs(late - mean(if(late > 0, y, missing())) / 1000)"
    tested = []
    for last in (0, 1e6):
        changed = frame.assign(y=frame.y + last * (frame.date == frame.date[frame.late > 0].max()))
        model = fit(with_formulas(changed, made=formula), "y", ["date", "made"])
        tested.append(backtest(model, outlook.timeline(model), 6, 0.95).rows.estimate)
    assert_allclose(*tested)


@pytest.mark.parametrize(
    ("every", "expected"),
    [
        ("MS", ["1988-10", "1988-11"]),
        ("QS", ["1988 Q4", "1989 Q1"]),
        ("QE", ["1988 Q3", "1988 Q4"]),
        ("6MS", ["1988-10", "1989-04"]),
        ("YS", ["1988", "1989"]),
        ("5YE", ["1987", "1992"]),
    ],
)
def test_a_period_is_written_as_what_it_is(every, expected):
    dates = pd.date_range(end="1988-10-01", periods=12, freq=every).to_numpy("datetime64[D]")
    line = timeline_of("date", dates.astype(float), dates=True)
    assert [wording.time_label(line, time) for time in (line.times[-1], *line.following(1))] == expected
