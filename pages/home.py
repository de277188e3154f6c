"""What Fitline is, and the ways in."""

from dataclasses import replace

import streamlit as st

from core.data.simulation import SIMULATIONS, simulate
from core.model.curves import fitted_curve
from core.model.fitting import fit
from core.wording.equation import equation
from ui.charts.fits import curve_layers, sample_of
from ui.charts.plot import Axis, Chart
from ui.charts.sketches import sketch
from ui.panels import question, saving
from ui.panels.model import stage
from ui.render import markup, show, tables
from ui.shell import frame
from ui.state import opening
from ui.state.course import COURSE
from ui.state.page import Page
from ui.state.session import session
from ui.state.slots import view
from ui.state.steps import amend
from ui.widgets.slider import slider
from ui.widgets.uploads import upload_box

_PLACE = "home-upload"


def render() -> None:
    if question.is_open():
        question.ask()
        _own_data("Or bring another file")
        return
    analyse, taste = st.columns([3, 2])
    with analyse:
        _own_data("Analyse your own data")
    with taste, st.container(border=True):
        _taste()
    show.heading("Or learn regression in nine short steps")
    _course()


def _own_data(title: str) -> None:
    with st.container(border=True, height="stretch"):
        show.heading(title)
        show.text("CSV, Excel, Parquet, SPSS or Stata, as it is. Or work that you saved earlier.")
        upload_box("Upload a table or saved work", _PLACE, lambda file: opening.open_file(file, _PLACE))
        st.button("Paste cells instead", type="tertiary", icon=":material/content_paste:", on_click=_paste)
    saving.recent_work()


def _course() -> None:
    pages = {page.address: page for group in frame.GROUPS.values() for page in group}
    with st.container(key="course"):
        for step, lesson in enumerate(COURSE, start=1):
            label = f"{step}\\. {pages[lesson.address].prompts[lesson.prompt - 1].label}"
            with st.container(border=True, key=f"lesson-{step}"):
                st.html(markup.picture(sketch(lesson.sketch)))
                st.page_link(
                    session().links[lesson.address], label=label, query_params={"try": str(lesson.prompt)}
                )


def _paste() -> None:
    amend(lambda old: old.with_settings("data", {"tab": "paste_cells"}))
    session().destination = "data"
    session().desk.lessons.pop("data", None)


def _taste() -> None:
    top, picture = st.container(), st.container()
    noise = slider(view("noise"), "Drag me: noise", 0.1, 15, 4, step=0.1)
    simulated = replace(SIMULATIONS["line"], noise=noise)
    model = fit(simulate(simulated).frame, "y", ["x"])
    sample, curve = sample_of(model, None), fitted_curve(model, 0.95)
    stage.announce(top, equation(model), tables.key_figures(model))
    layers = [*curve_layers(curve), sample.points(sample.numbers("x"), sample.observed)]
    with picture:
        show.chart(
            Chart("A line through noisy points", Axis("x", 0, 10), Axis("y", -25, 60), layers, height=150)
        )


PAGE: Page = Page(
    "home",
    "Fitline",
    "Fit, understand and trust a linear model, without writing code.",
    render,
    example="penguins",
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
