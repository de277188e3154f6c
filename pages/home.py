"""What Fitline is, and the ways in."""

from dataclasses import replace

import streamlit as st

from core.data.simulation import SIMULATIONS, simulate
from core.model.curves import fitted_curve
from core.model.fitting import fit
from core.wording.equation import equation
from core.work.tables import File
from ui.charts.fits import curve_layers, sample_of
from ui.charts.plot import Axis, Chart
from ui.panels import saving
from ui.panels.model import effects, stage
from ui.render import markup, show, tables
from ui.shell import frame
from ui.state import opening
from ui.state.page import Page
from ui.state.session import session
from ui.state.slots import view
from ui.state.steps import amend
from ui.widgets.slider import slider
from ui.widgets.uploads import upload_box

_PLACE = "home-upload"
# A page, and which of its prompts.
_LECTURE = (
    ("simple", 1),
    ("simple", 2),
    ("bias_variance", 1),
    ("mle", 1),
    ("gradient_descent", 1),
    ("polynomial", 1),
    ("categorical", 1),
    ("regularization", 1),
    ("logistic", 1),
)


def render() -> None:
    links = session().links
    pages = {page.address: page for group in frame.GROUPS.values() for page in group}
    with st.container():
        saving.recent_work()
    analyse, learn, taste = st.columns([3.1, 3, 3.9], border=True)
    with analyse:
        show.heading("Analyse your own data")
        show.text("CSV, Excel, Parquet, SPSS or Stata, as it is. Or work that you saved earlier.")
        upload_box("Upload a table or saved work", _PLACE, _open)
        show.bullets(
            [
                "Fit by pointing and clicking.",
                "See what is wrong, and fix it in a click.",
                "Compare, predict and report.",
            ]
        )
        st.button("Paste cells instead", type="tertiary", icon=":material/content_paste:", on_click=_paste)
    with learn, st.container(key="lecture"):
        show.heading("Or take the short course")
        for step, (address, number) in enumerate(_LECTURE, start=1):
            label = f"{step}\\. {pages[address].prompts[number - 1].label}"
            st.page_link(links[address], label=label, query_params={"try": str(number)})
    with taste:
        _taste()
    for page in effects.in_grid(list(pages.values()), 3):
        st.page_link(links[page.address], label=f"**{page.title}**")
        st.html(f'<div class="fl-card">{markup.paragraph(page.blurb, "quiet")}</div>')


def _open(file: File) -> None:
    if opening.open_file(file, _PLACE):
        session().destination = "data"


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
            Chart("A line through noisy points", Axis("x", 0, 10), Axis("y", -25, 60), layers, height=185)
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
