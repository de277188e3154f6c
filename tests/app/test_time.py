"""Forecasts, splines, separate fits and frequency weights, through the pages' controls."""

import struct

import numpy as np
import pandas as pd
import pyreadstat

from core import Log, Season, Spline
from core.data.samples import load_sample
from tests.app.driver import App
from ui.charts import vega


def spec_of(app, address):
    return app.document.page(address).spec


def test_the_forecast_opens_on_the_trend_that_suits_and_can_be_kept():
    app = App("forecast")
    assert spec_of(app, "forecast").response == Log("sales")
    assert spec_of(app, "forecast").terms == ("month", Season("month", "month"))
    assert "for 2026-12" in app.text
    app.keep("Next year")
    for address in ("predict", "compare", "report"):
        app.visit(address)
        assert not app.refused
    assert "for 2026-12 is 7087" in app.text


def test_a_typed_future_value_moves_only_its_own_month():
    plain = App("forecast", xs=["advertising"]).tables["Forecast"]
    typed = App("forecast", xs=["advertising"], **{"future:advertising": [[20485.0, 30]]}).tables["Forecast"]
    assert typed.Date[typed.Forecast != plain.Forecast].tolist() == ["2026-02"]


def test_rows_that_share_a_day_are_added_up_in_one_click():
    random = np.random.default_rng(0)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(60 * 86_400, size=900), "s")
    sales = pd.DataFrame({"sold at": times, "sales": random.gamma(3, 4, 900)})
    app = App("forecast", sales)
    assert "900 rows in 60 days" in app.text
    app.click("Add them up")
    totals = app.document.selection.rows().frame.set_index("day").sales.sort_index()
    np.testing.assert_allclose(totals, sales.groupby(sales["sold at"].dt.date).sales.sum())
    assert spec_of(app, "forecast").terms == ("day", Season("day", "weekday"))
    assert "Some rows share" not in app.text


def test_years_serve_as_the_time():
    app = App("forecast", pd.DataFrame({"year": range(1990, 2020), "y": np.arange(30) + np.sin(range(30))}))
    assert app.tables["Forecast"].Time.tolist() == [str(year) for year in range(2020, 2025)]


def test_the_polynomial_becomes_a_spline_of_equal_df():
    app = App("polynomial", degree=7, curve="spline")
    assert spec_of(app, "polynomial").terms == (Spline("x", 7),)
    app.assert_no_empty_chart()


def test_separate_fits_show_each_group_and_the_test():
    app = App("simple", "penguins", tab="by_group")
    assert "The slopes differ between the groups of “species”" in app.text
    assert app.tables["Coefficients of each group"].Group.unique().tolist() == [
        "Adelie",
        "Chinstrap",
        "Gentoo",
    ]


def test_weights_that_an_spss_file_declares_are_one_click_away(tmp_path):
    pyreadstat.write_sav(
        load_sample("auto").frame[["weight", "mpg"]].assign(n=[1, 3] * 196)[["weight", "mpg", "n"]],
        tmp_path / "a.sav",
    )
    content = bytearray((tmp_path / "a.sav").read_bytes())
    struct.pack_into("<i", content, 76, 3)  # the header names the third variable as the weight
    for address in ("simple", "multiple"):
        app = App(address, bytes(content))
        app.click("Use the file's weights")
        assert spec_of(app, address).frequencies == "n"
        assert "392 (784)" in app.text


def test_calibration_reads_the_unknowns_and_its_switch_takes_its_options_away():
    app = App("simple", "assay", mode="fit", calibration=True, weighting="over_x2", tab="unknowns")
    assert spec_of(app, "simple").weights_name == "1/concentration²"
    truth, read = [0.8, 3.1, 12, 37], app.tables["Unknowns"]
    np.testing.assert_allclose(read["Read from the line"], truth, rtol=0.12)
    assert "A very close line" in app.set(tab="checks").text
    next(each for each in app.test.toggle if each.label == "Calibration").set_value(False)
    app.run()
    assert spec_of(app, "simple").weights is None
    assert "Prediction at the slider" in app.text


def test_refused_weights_leave_their_control_on_screen():
    frame = pd.DataFrame({"x": np.arange(-3.0, 9), "y": np.sin(range(12))})
    app = App("simple", frame, calibration=True, weighting="over_x").run()
    assert "negative in 3 rows" in app.text
    assert "Calibration" in [each.label for each in app.test.toggle]


def test_a_date_has_calendar_ticks_and_a_slope_per_year():
    app = App("simple", "cafe", mode="fit", x="month")
    assert app.tables["Coefficients"].Term[1] == "month (per year)"
    (ticks,) = vega.tables_of(app.charts["Points and lines"])["frame"]["x_ticks"].to_pylist()
    assert {str(np.datetime64(int(float(tick)), "D"))[4:] for tick in ticks.split(",")} == {"-01-01"}
