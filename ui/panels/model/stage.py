"""The first screen of a model page: headline figures, controls, and the charts that they move."""

from collections.abc import Iterable, Sequence

import numpy as np
import streamlit as st
from numpy.typing import ArrayLike
from streamlit.delta_generator import DeltaGenerator

from core.data.simulation import Simulation
from core.model.model import Model
from core.specs.spec import Spec
from core.wording import explain_finding
from core.wording.equation import equation

from ...charts import palette
from ...charts.plot import Layer
from ...render import markup, tables
from ...render.markup import Figure
from ...state.cache import cached
from ...state.session import session
from ...state.steps import amend
from ...widgets import pickers

_VERDICT_PIXELS = 196  # fixed, so that a new verdict moves nothing
_TONES: dict[str, markup.Tone] = {"rows": "info", "baseline": "info", "uncentred": "info"}


def stage(widths: Sequence[float] = (2.3, 4.5, 3.2)) -> tuple[DeltaGenerator, ...]:
    """The headline's place, then the columns. The next chart is the main one, which grows with the screen."""
    session().drawn.awaits_main_chart = True
    return st.container(), *st.columns(widths)


def headline(place: DeltaGenerator, model: Model, *more: Figure, finding: str = "") -> None:
    """What the model found, its equation and key figures, and whether it can be trusted."""
    offer(model.spec)
    finding = finding or cached(explain_finding, model, pickers.level_in_force())
    figures = [*tables.key_figures(model), *more, *_chosen_in_menus(model), tables.rows_used(model)]
    box = place.container(key="headline", horizontal=True, vertical_alignment="center")
    box.html(markup.headline(equation(model), figures, finding))
    session().drawn.verdict = box.container(width=_VERDICT_PIXELS), model


def _chosen_in_menus(model: Model) -> list[Figure]:
    """Columns that change the fit, but that neither the equation nor a closed menu shows."""
    columns = {"Groups": model.spec.group, "Weights": model.spec.weights_name}
    return [Figure(role, model.codebook.label(name)) for role, name in columns.items() if name is not None]


def announce(place: DeltaGenerator, line: str, figures: Iterable[Figure]) -> None:
    place.html(markup.headline(line, figures))


def offer(spec: Spec) -> None:
    """Make this the page's model: the one that Keep keeps, and that other pages can take."""
    state = session()
    state.drawn.spec = spec
    amend(lambda old: old.showing(state.page, spec))


def notes(model: Model, *skipped: str) -> None:
    """One element however many there are, so that what follows keeps its place and does not blink."""
    shown = [note for note in model.notes if note.kind not in ("event", *skipped)]
    place = st.container(key="notes")
    if shown:
        place.html("".join(markup.note(note, _TONES.get(note.kind, "caution")) for note in shown))


def truth(simulated: Simulation | None, response: str, predictor: str, xs: ArrayLike) -> list[Layer]:
    """The true curve, where it is known and a function of this predictor alone."""
    if simulated is None or ("y", *simulated.predictors) != (response, predictor):
        return []
    table = {"x": xs, "y": simulated.truth_along_first(np.asarray(xs))}
    return [Layer("line", table, palette.TRUTH, "Truth", size=2, dashed=True)]
