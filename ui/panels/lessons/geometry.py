"""Why a lasso finds zeros and a ridge does not."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from core.arrays import Array
from core.data.dataset import Dataset
from core.formatting import rounded
from core.lessons.penalty_geometry import (
    MOST_LOGISTIC_ROWS,
    LossGrid,
    alpha_for_size,
    budget_outline,
    loss_grid,
    outline_size,
)
from core.messages import FitlineError
from core.model.model import Model
from core.specs.editing import with_weights
from core.specs.spec import Spec

from ...charts import palette
from ...charts.plot import Axis, Chart, Layer, level_line, marker, upright_line
from ...render import show
from ...state import defaults
from ...state.cache import cached
from ...state.data import current_data
from ...state.models import fitted
from ...state.slots import Draft
from ...widgets import penalty_controls
from ...widgets.controls import choose

_SMALLEST_OUTLINE = 0.05


def geometry(data: Dataset, model: Model, draft: Draft, alpha_slider: Callable[[], object]) -> None:
    numbers, penalty = list(model.ranges), model.spec.penalty
    if len(numbers) < 2 or penalty is None:
        raise FitlineError("This picture needs two predictors that are numbers.")
    words, picture = st.columns([2, 3])
    with words:
        sliders = st.container()
        first = choose("first", "Across", numbers, defaults.strongest(model.spec.response_column, numbers))
        numbers.remove(first)
        second = choose("second", "Up", numbers, defaults.strongest(model.spec.response_column, numbers))
        show.text(
            "A model of just these two, at the same alpha. Every point inside the orange outline costs no "
            "more penalty than the fit does. The fit is where the loss's contours first touch it, and a "
            "diamond is often touched at a corner, where one coefficient is exactly zero."
        )
        show.caption(
            "One alpha is not equally strong for ridge and lasso. So if you have set alpha yourself, "
            "moving the mix here moves alpha too, and the outline keeps its width."
        )
    with sliders:
        alpha_slider()
        mix = penalty_controls.part(draft, "mix", "l1_ratio")
        penalty_controls.mix_slider(replace(mix, edit=partial(_with_mix, (first, second))))
    grid, held = _pair(data, model.spec, (first, second))
    free = grid.free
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
        if outline_size(grid, held, penalty.l1_ratio) < _SMALLEST_OUTLINE:
            alpha = penalty_controls.part(draft, "alpha", "alpha")
            st.button(
                "The outline is too small to see: lower alpha",
                on_click=lambda: alpha.change(
                    rounded(alpha_for_size(grid, 0.3, penalty.l1_ratio), 3), "Alpha"
                ),
            )


def _pair(data: Dataset, spec: Spec, names: tuple[str, str]) -> tuple[LossGrid, Array]:
    """The loss of a model of just these two, and its penalised coefficients."""
    assert spec.penalty is not None
    pair = replace(
        with_weights(spec, None),
        terms=names,
        intercept=True,
        frequencies=None,
        penalty=replace(spec.penalty, tuned=None),
    )
    grid = cached(loss_grid, fitted(data, replace(pair, penalty=None)), spec.penalty.standardize)
    return grid, fitted(data, pair).estimates[1:] * grid.scales


def _with_mix(names: tuple[str, str], spec: Spec, mix: float) -> Spec:
    assert spec.penalty is not None
    penalty = replace(spec.penalty, l1_ratio=mix)
    if penalty.tuned is None:
        grid, held = _pair(current_data(), spec, names)
        size = min(max(outline_size(grid, held, spec.penalty.l1_ratio), 2 * _SMALLEST_OUTLINE), 0.999)
        if (alpha := alpha_for_size(grid, size, mix)) > 0:
            penalty = replace(penalty, alpha=rounded(alpha, 3))
    return replace(spec, penalty=penalty)
