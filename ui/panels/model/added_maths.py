"""What a long equation, a spline, frequency weights or Newey-West errors add to "The maths" of any page."""

import streamlit as st

from core.formatting import day, number
from core.messages import listed, quoted
from core.model.model import Model
from core.solvers.serial import usual_lag
from core.wording.equation import is_abridged, whole_equation

from ...render import markup
from . import maths


def long_equation(model: Model) -> None:
    """Where the headline has room for only a part of it."""
    if is_abridged(model):
        st.html(markup.folded("The whole equation", whole_equation(model)))


def splines(model: Model) -> None:
    for variable, knots in model.knots.items():
        shown = day if isinstance(variable, str) and model.is_date(variable) else number
        maths.step(
            f"The spline of x = {quoted(variable)} is a cubic between each pair of knots, and straight "
            "beyond the outer two. The cubics join smoothly. The knots are quantiles of x: "
            f"{listed(map(shown, knots), 21)}.",
            rf"f(x) = \sum_{{k=1}}^{{{len(knots) - 1}}} \beta_k N_k(x) \qquad "
            r"f''(x) = 0 \text{ at and beyond the outer knots}",
        )


def frequencies(model: Model) -> None:
    if model.spec.frequencies is not None:
        maths.step(
            f"Each row counts f = {quoted(model.spec.frequencies)} times in every sum above, and n counts "
            f"cases.",
            rf"n = \sum f_i = {maths.tex(model.summary.n)}",
        )


def newey_west(model: Model) -> None:
    if model.spec.errors == "HAC" and model.has_tests:
        maths.step(
            "The table shows Newey-West errors. Each row's score s is its columns times its residual. Rows "
            "that are up to L apart in time add the product of their scores, and B is the classical "
            "covariance without σ².",
            rf"L = \lfloor 4 (n / 100)^{{2/9}} \rfloor = {usual_lag(model.n)} \qquad "
            r"V = \frac{n}{n - p}\, B \Big[\sum_{|i - j| \le L} \big(1 - \tfrac{|i - j|}{L + 1}\big) s_i "
            r"s_j^\top\Big] B",
        )
