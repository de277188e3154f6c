"""The tabs below every model."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from core.inference import leave_one_out
from core.inference.slopes import moderations
from core.model.model import Model
from core.reporting.frames import NOTES
from core.wording import describe_method, explain_coefficients, explain_fit

from ...charts import fits, palette
from ...charts.plot import Chart, axis_over, level_line
from ...render import markup, show, tables
from ...render.glossary import GLOSSARY
from ...render.show import Tab
from ...state.cache import cached
from ...state.data import roles, whole_table
from ...state.models import drawn_rows
from ...state.session import document, session
from ...state.steps import take_step
from . import added_maths
from .checks import checks
from .inference import tests
from .ratios import ratios
from .separately import dividers, separate_fits
from .slopes import slopes


def model_tabs(
    model: Model, level: float, maths: Callable[[], None], *own: Tab, first: Tab | None = None
) -> None:
    """A page's own tab replaces a shared one of the same id."""
    has_ratios, is_moderated = model.words.ratio and model.has_terms, model.has_tests and moderations(model)
    tabs = [
        *([first] if first else []),
        Tab("coefficients", "Coefficients", lambda: coefficients(model, level)),
        *([Tab("ratios", f"{model.words.ratio}s", lambda: ratios(model, level))] if has_ratios else []),
        *own,
        *([Tab("simple_slopes", "Simple slopes", lambda: slopes(model, level))] if is_moderated else []),
        Tab("checks", "Checks", lambda: checks(model)),
        Tab("rows", "Rows", lambda: rows(model)),
    ]
    if model.has_tests:
        tabs.append(Tab("tests", "Tests", lambda: tests(model, level)))
    if model.has_tests and dividers(model):
        tabs.append(Tab("by_group", "By group", lambda: separate_fits(model, level)))
    show.tabs(
        *{tab.id: tab for tab in tabs}.values(), Tab("the_maths", "The maths", lambda: _maths(model, maths))
    )


def _maths(model: Model, own: Callable[[], None]) -> None:
    added_maths.long_equation(model)
    added_maths.splines(model)
    own()
    added_maths.frequencies(model)
    added_maths.newey_west(model)


def coefficients(model: Model, level: float) -> None:
    table, html = cached(_coefficients, model, level)
    session().drawn.tables["Coefficients"] = table
    st.html(html)


def _coefficients(model: Model, level: float) -> tuple[pd.DataFrame, str]:
    table = tables.coefficient_table(model, level)
    parts = [
        markup.table(table),
        f'<div class="fl-quiet">{markup.figures(tables.further_figures(model))}</div>',
        markup.heading("In plain words"),
        markup.bullets(
            [
                explain_fit(model),
                *explain_coefficients(model, level),
                *(each for each in describe_method(model) if each not in table.attrs[NOTES]),
            ]
        ),
    ]
    return table, markup.stack(parts)


def rows(model: Model) -> None:
    show.text(
        "Hover over a point for its row in the file. Click it, or drag a box, to see rows and exclude them."
    )
    sample, (left, right) = drawn_rows(model), st.columns(2)
    with left:
        show.chart(fits.actual_against_predicted(sample), selectable=True)
    _restore()
    if not model.has_influence:
        return
    drawn = model.rows.iloc[sample.positions]
    x, y = drawn.leverage.to_numpy(), drawn.studentized.to_numpy()
    axes = axis_over("Leverage", x, [0]), axis_over("Studentised residual", y)
    with right:
        layers = [level_line(0, palette.FIT), sample.points(x, y)]
        show.chart(
            Chart("Influence", *axes, layers, caption="Points far right and far from 0 pull hardest."),
            selectable=True,
        )

    show.heading("The most influential rows")
    top = cached(_most_influential, model)
    influence = tables.terms("leverage", "studentized", "cooks_distance")
    if model.discounts_outliers:
        influence["weight"] = GLOSSARY["huber_weight"]
    table = tables.headed(top, {"observed": "Observed", "fitted": "Fitted", **influence})
    if (label := roles().label) is not None:
        table.insert(0, "Label", fits.row_names(whole_table().frame.loc[top.index, label]))
    table.insert(0, "File row", top.index)
    show.table("Most influential rows", table)
    session().drawn.tables["Every row's fit and influence"] = model.rows
    if not model.has_refits:
        return
    show.heading("Each row predicted from the others")
    headings = {
        "measure": "Error",
        "fitted": "Fitted rows",
        "left_out": "Left out",
        "baseline": "Using the mean",
    }
    show.table("Leave-one-out error", tables.headed(cached(leave_one_out, model), headings))


def _most_influential(model: Model) -> pd.DataFrame:
    return model.rows.nlargest(10, "cooks_distance")


def _restore() -> None:
    excluded = document().selection.excluded
    if not excluded:
        return
    show.heading("Excluded rows")
    frame = whole_table().frame
    show.rows("Excluded rows", frame[frame.index.isin(excluded)], height=200)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        back = st.multiselect("Rows to restore", excluded, placeholder="All of them", width=320)
        rest = tuple(row for row in excluded if row not in back) if back else ()
        st.button(
            "Restore", on_click=take_step, args=["Restore rows", lambda old: old.with_rows(excluded=rest)]
        )
