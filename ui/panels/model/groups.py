"""Each group's own line, and how a random intercept draws it towards the common one."""

import numpy as np
import pandas as pd
import streamlit as st

from core.formatting import number, percent
from core.lessons.pooling import pooled
from core.messages import quoted
from core.model.curves import effect_curve, typical_values
from core.model.model import Model

from ...charts import palette
from ...charts.estimates import ranked_groups
from ...charts.fits import response_title
from ...charts.plot import Chart, Layer, axis_over, category_axis, upright_line
from ...render import show, tables
from ...render.markup import Figure
from ...state.cache import cached
from ...state.slots import reset_on_change
from ...widgets.slider import slider

_HEIGHT = 420
_HEADINGS = {"group": "Group", "rows": "Rows", "gap": "Own mean gap", "effect": "Effect", "std_error": "± SD"}


def groups(model: Model, level: float) -> None:
    summary = model.summary
    controls, lines, effects = st.columns([2.6, 3.7, 3.7])
    with controls:
        reset_on_change(model.spec, "group_sd")
        assumed = slider(
            "group_sd",
            "Spread of groups",
            0,
            3 * max(summary.group_sd, summary.sigma),
            summary.group_sd,
            help="Their SD. Moves only these two charts. The model keeps its own estimate.",
        )
        table = pooled(model, assumed)
        show.figures(
            Figure("The model's estimate", number(summary.group_sd, 3), palette.FIT),
            Figure("Smallest group keeps", percent(table.keeps.iloc[0], 2)),
            Figure("Largest group keeps", percent(table.keeps.iloc[-1], 2)),
        )
        show.text(
            "Part of a group's gap from the common line is chance, so it keeps only a share (shrinkage, or "
            "partial pooling). Small groups keep the least. At a spread of 0, all lie on the common line."
        )
    with lines:
        _lines(model, table)
    with effects:
        show.chart(_effects(model, table))
    show.heading(f"The groups of {quoted(model.codebook.label(str(model.spec.group)))}")
    listing, picture = st.columns([2, 3])
    with listing:
        ranked = model.groups.sort_values("effect", ascending=False, kind="stable")
        show.table("Group effects", tables.headed(ranked, _HEADINGS))
    with picture:
        show.chart(cached(ranked_groups, model, level))


def _lines(model: Model, table: pd.DataFrame) -> None:
    numbers = [name for name in model.inputs.varied if name not in model.inputs.levels]
    if not numbers:
        show.caption("With a number among the predictors, each group's line is drawn here.")
        return
    curve = cached(_common_curve, model, numbers[0])
    x, common = curve.x.to_numpy(), curve.estimate.to_numpy()

    def shifted(gaps: "pd.Series[float]") -> dict[str, np.ndarray]:
        by = model.in_own_units(gaps.to_numpy())[:, None]
        y = common * by if model.predicts_median else common + by
        return {"x": np.tile(x, len(gaps)), "y": y.ravel(), "series": np.arange(len(gaps)).repeat(len(x))}

    own = shifted(table.gap)
    layers = [
        Layer("line", own, palette.DATA, "Own mean", size=1, opacity=0.35, dashed=True),
        Layer("line", shifted(table.effect), palette.GUESS, "Shrunk", size=1.5, opacity=0.8),
        Layer("line", {"x": x, "y": common}, palette.FIT, "Common line", size=3.5),
    ]
    axes = (
        axis_over(model.codebook.title(numbers[0]), x, date=model.is_date(numbers[0])),
        axis_over(response_title(model), own["y"]),
    )
    show.chart(Chart("Each group's line", *axes, layers, height=_HEIGHT))


def _common_curve(model: Model, name: str) -> pd.DataFrame:
    return effect_curve(model, name, typical_values(model), points=16)


def _effects(model: Model, table: pd.DataFrame) -> Chart:
    at, count = np.arange(len(table)), len(model.groups)
    layers = [
        upright_line(0, palette.FIT, dashed=False),
        Layer("segments", {"x": table.gap, "x2": table.effect, "y": at}, size=1.5),
        Layer("points", {"x": table.gap, "y": at}, palette.DATA, "Own mean", size=35),
        Layer("points", {"x": table.effect, "y": at}, palette.GUESS, "Shrunk", size=55, opacity=1),
    ]
    labels = [f"{group} ({rows:,})" for group, rows in zip(table["group"], table["rows"], strict=True)]
    caption = "From the fewest rows to the most."
    if len(table) < count:
        caption = f"{len(table)} of {count:,} groups, from the fewest rows to the most."
    axes = axis_over("Gap from the common line", table.gap, [0]), category_axis(labels)
    return Chart("Each group's gap", *axes, layers, height=_HEIGHT, caption=caption)
