"""Why a lasso finds zeros and a ridge does not."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from core.data.dataset import Dataset
from core.lessons.penalty_geometry import MOST_LOGISTIC_ROWS, LossGrid, budget_outline, loss_grid
from core.messages import FitlineError
from core.model.model import Model
from core.specs.editing import with_weights

from ...charts import palette
from ...charts.plot import Axis, Chart, Layer, level_line, marker, upright_line
from ...render import show
from ...state import defaults
from ...state.cache import cached
from ...state.models import fitted
from ...widgets.controls import choose


def geometry(data: Dataset, model: Model, sliders: Callable[[], object]) -> None:
    numbers, penalty = list(model.ranges), model.spec.penalty
    if len(numbers) < 2 or penalty is None:
        raise FitlineError("This picture needs two predictors that are numbers.")
    words, picture = st.columns([2, 3])
    with words:
        sliders()
        first = choose("first", "Across", numbers, defaults.strongest(model.spec.response_column, numbers))
        numbers.remove(first)
        second = choose("second", "Up", numbers, defaults.strongest(model.spec.response_column, numbers))
        show.text(
            "A model of just these two, at the same alpha. Every point inside the orange outline "
            "costs no more "
            "penalty than the fit does. The fit is where the loss's contours first touch it, "
            "and a diamond is "
            "often touched at a corner, where one coefficient is exactly zero."
        )
    pair = replace(
        with_weights(model.spec, None),
        terms=(first, second),
        intercept=True,
        frequencies=None,
        penalty=replace(penalty, tuned=None),
    )
    grid = cached(loss_grid, fitted(data, replace(pair, penalty=None)), penalty.standardize)
    free, held = (each.estimates[1:] * grid.scales for each in (grid.unpenalised, fitted(data, pair)))
    rings, touching = grid.rings(cached(LossGrid.heights, grid), held)
    layers = [
        level_line(0),
        upright_line(0),
        Layer("line", rings, palette.FIT, size=1, opacity=0.4),
        Layer("line", touching, palette.FIT, size=2),
        Layer("region", budget_outline(held, penalty.l1_ratio), palette.GUESS, size=2.5),
        marker(free[0], free[1], palette.FIT, "No penalty"),
        marker(held[0], held[1], palette.GUESS, "Penalised"),
    ]
    x, y = (
        Axis(f"{name}, per SD" if penalty.standardize else name, grid.axis[0], grid.axis[-1])
        for name in (first, second)
    )
    is_sampled = len(grid.x) < grid.unpenalised.n
    caption = f"The contours come from {MOST_LOGISTIC_ROWS:,} of the rows." if is_sampled else ""
    with picture, st.container(width=430):
        show.chart(Chart("Contours and penalty", x, y, layers, height=440, caption=caption))
