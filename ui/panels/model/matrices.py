"""X, XᵀX and the singular values, and three ways to solve with them."""

import numpy as np
import streamlit as st

from core.formatting import number
from core.lessons.routes import first_rows, three_routes, with_near_copy
from core.model.model import Model

from ...charts import palette
from ...charts.plot import Axis, Chart, Layer, level_line
from ...render import show
from ...render.markup import Figure, defined
from ...state.cache import cached
from ...widgets.controls import switch
from ...widgets.slider import slider


def design_matrix(model: Model) -> None:
    top = cached(first_rows, model).iloc[:, :30]
    may_be_years = ((top % 1 == 0) & (top.abs() < 10_000)).all()  # which take no thousands mark
    top = top.astype(dict.fromkeys(top.columns[may_be_years], int))
    show.table("The top of X", top.rename_axis("File row").reset_index(allow_duplicates=True))


def matrices(model: Model) -> None:
    controls, results, picture = st.columns([2.3, 5.4, 2.3])
    with controls:
        hint = "The SVD treats singular values below this share of the largest as zero."
        rcond = slider("rcond", "SVD cut-off (rcond)", 1e-16, 1, 1e-15, log=True, help=hint)
        if model.ranges and switch("copy", "Add a near copy of a predictor"):
            gap = slider("gap", "Its distance, in SDs", 1e-12, 1, 1e-3, log=True)
            model = cached(with_near_copy, model, gap)
    routes = three_routes(model, rcond)
    with results:
        show.table("Three routes", routes.coefficients.rename(columns={"term": "Term"}), 6)
        if failed := [name for name in routes.excess_rss if routes.coefficients[name].isna().all()]:
            show.note(
                f"{' and '.join(failed)}: no answer, because rounding has made the matrix singular.",
                "problem",
            )
        excess = ", ".join(f"{name} {number(share, 2)}" for name, share in routes.excess_rss.items())
        show.caption(f"RSS above the least possible, as a share of it: {excess}.")
    with controls:
        kept = f"{routes.kept_by_svd} of {len(routes.singular_values)}"
        show.figures(
            defined("condition_number", number(routes.condition, 3)), Figure("Directions kept", kept)
        )
        show.caption(
            "Forming XᵀX squares the condition number, so the normal equation loses twice the digits that QR "
            "does. The SVD can drop the weakest directions, trading a little fit for small coefficients."
        )
    with picture:
        shares = np.maximum(routes.singular_values / routes.singular_values[0], 1e-17)
        points = Layer("points", {"x": np.arange(1, len(shares) + 1), "y": shares}, palette.FIT, None, 60, 1)
        axes = (
            Axis("In order of size", 0.5, len(shares) + 0.5, "whole"),
            Axis("Share of the largest", 3e-18, 5, "log"),
        )
        show.chart(
            Chart("Singular values", *axes, [level_line(rcond, palette.GUESS, "Cut-off"), points], height=280)
        )
    show.caption(f"The singular values of X: {', '.join(map(number, routes.singular_values))}.")
    show.heading("The top of X")
    design_matrix(model)
    show.heading("XᵀX" if model.spec.weights is None else "XᵀWX")
    show.table("XᵀX", routes.cross_products.rename_axis(" ").reset_index(allow_duplicates=True))
