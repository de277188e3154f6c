"""A regression on the date, carried into the future."""

import streamlit as st

from core.data.dataset import Dataset
from core.forecast import outlook, terms, wording
from core.forecast.backtest import Backtest, backtest
from core.forecast.plan import Forecast, horizons
from core.forecast.timeline import Timeline, time_columns, timeline_in
from core.formatting import number
from core.messages import FitlineError, quoted
from core.specs import editing
from core.specs.spec import Spec
from ui.charts import forecasts
from ui.panels.model import forecasting, holding, stage
from ui.panels.model.tabs import model_tabs
from ui.render import show
from ui.render.markup import Figure, defined
from ui.render.show import Tab
from ui.state import defaults
from ui.state.cache import cached
from ui.state.data import current_data, roles, whole_table
from ui.state.models import fitted
from ui.state.page import Page, Prompt
from ui.state.session import document
from ui.state.slots import Draft
from ui.widgets import pickers
from ui.widgets.controls import segments, switch
from ui.widgets.slider import whole_slider

_TRENDS = {"straight": "Straight", "growing": "Percent", "none": "None"}


def render() -> None:
    times = cached(time_columns, roles())
    if not times:
        raise FitlineError("A forecast needs a column of dates or years, and the data has none.")
    with pickers.row():
        draft = Draft(lambda: _first_model(times[0]))
        _columns(draft, times)
        level = pickers.inference_menu(draft)
    top, controls, main = stage.stage((2.3, 7.7))
    with controls:
        line = _timeline(terms.time_of(draft.spec), draft.spec.response_column)
        horizon = _horizon(line)
        _trend_and_season(draft, line)
        model = fitted(current_data(), draft.spec)
        latest = cached(outlook.latest_values, model)
        for name in terms.others_of(model.spec)[: holding.MOST_AT_ONCE]:
            holding.hold_one(model, name, 0.5, latest[name])

    line = cached(outlook.timeline, model)
    settings = {**document().page(PAGE.address).settings, "horizon": horizon}
    tested = cached(backtest, model, line, horizon, level)
    forecast = Forecast(model, line, settings, level, tested)
    stage.headline(top, model, *_figures(tested), finding=forecast.finding)
    with main:
        show.chart(forecasts.outlook(forecast, cached(outlook.history, model, line)))
        show.caption(f"{wording.describe_timeline(line)} {cached(wording.explain_trend, model, level)}")
    with st.container():
        if line.repeats:
            forecasting.repeated_dates(model, line)
        if tested and (tested.stretch > 1 or tested.error >= tested.rival_error):
            forecasting.poor_backtest(model, line, tested, horizon, level)
    stage.notes(model)
    model_tabs(
        model,
        level,
        lambda: forecasting.the_maths(forecast),
        Tab("back_test", "Back-test", lambda: forecasting.backtest(model, line, tested, level)),
        first=Tab("forecast", "The forecast", lambda: forecasting.table(forecast)),
    )


def _timeline(time: str, response: str) -> Timeline:
    return cached(_timeline_in, current_data(), time, response)


def _timeline_in(data: Dataset, time: str, response: str) -> Timeline:
    return timeline_in(data.frame, time, response)


def _seasons(time: str, response: str) -> list[str]:
    """Rows that cannot be read in time are refused when the page is drawn, below its controls."""
    try:
        return list(_timeline(time, response).seasons)
    except FitlineError:
        return []


def _responses(time: str) -> list[str]:
    return [name for name in roles().numbers if name != time and roles().kinds[name] != "date"]


def _first_model(time: str) -> Spec:
    if not (options := _responses(time)):
        raise FitlineError(f"A forecast needs a column of numbers besides {quoted(time)}.")
    response = defaults.response_among(options)
    return cached(
        _with_better_trend,
        whole_table(),
        terms.with_seasons(Spec(response, (time,)), _seasons(time, response)),
    )


def _with_better_trend(data: Dataset, spec: Spec) -> Spec:
    return outlook.with_better_trend(data.frame, spec)


def _columns(draft: Draft, times: list[str]) -> None:
    def with_time(spec: Spec, name: str) -> Spec:
        if name == spec.response_column:
            return _first_model(name)
        return terms.with_time(spec, name, _seasons(name, spec.response_column))

    time = pickers.column(draft.part("date", terms.time_of, with_time), "Date", times, width=150)
    response = pickers.response(draft, _responses(time), editing.with_response)
    pickers.columns(
        draft.part("xs", terms.others_of, terms.with_others),
        "Other predictors",
        [
            name
            for name in roles().predictors
            if name not in (time, response) and roles().kinds[name] != "date"
        ],
        help="They stay at their latest values, until you give future ones.",
    )


def _horizon(line: Timeline) -> int:
    usual, longest = horizons(line)
    label = f"{wording.period_name(line)}s ahead".capitalize()
    return whole_slider("horizon", label, 1, longest, usual, help="The horizon.")


def _trend_and_season(draft: Draft, line: Timeline) -> None:
    segments(
        draft.part("trend", terms.trend_of, terms.with_trend),
        "Trend",
        _TRENDS | ({"curved": "Curved"} if terms.trend_of(draft.spec) == "curved" else {}),
    )
    if line.seasons or terms.seasons_of(draft.spec):
        part = draft.part(
            "season",
            lambda spec: bool(terms.seasons_of(spec)),
            lambda spec, on: terms.with_seasons(spec, line.seasons if on else ()),
        )
        switch(part, "Season", help="A pattern that comes back every year, week or day.")


def _figures(tested: Backtest | None) -> list[Figure]:
    if tested is None:
        return []
    return [
        defined("backtest_error", number(tested.error, 3)),
        defined(
            "last_season_error" if tested.seasonal else "last_value_error", number(tested.rival_error, 3)
        ),
        defined("band_held", f"{tested.held:,} of {len(tested.rows):,}"),
    ]


def _can_change(shown: Spec, wanted: Spec) -> bool:
    return editing.have_same_options(shown, wanted) and wanted.predictors[:1] == shown.predictors[:1]


PAGE: Page = Page(
    "forecast",
    "Forecast",
    "A trend and a season, fitted to the past, carried forward, and tested on dates that the fit never saw.",
    render,
    can_change=_can_change,
    example="cafe",
    known_as="time series",
    prompts=(
        Prompt(
            "Growth by a percentage",
            "The swings grow with the sales. Set the trend to “Percent”, and watch the back-test error fall.",
            "cafe",
            {"trend": "straight"},
        ),
        Prompt(
            "Leave out the season",
            "Switch the season off and on, and compare the back-test error with last year again.",
            "cafe",
            {"trend": "growing", "season": False, "tab": "back_test"},
        ),
        Prompt(
            "Plan the advertising",
            "Drag the advertising slider, or type a value for one month in the table below.",
            "cafe",
            {"trend": "growing", "xs": ["advertising"]},
        ),
    ),
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
