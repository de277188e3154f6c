"""Formulas worked through with the numbers on screen. Users' names never enter the LaTeX."""

import re

import numpy as np
import streamlit as st

from core.formatting import number
from core.model.model import Model

from ...render import show

_LONE_NEGATIVE = re.compile(
    r"= \((-[^(),]*(?:\{,\}[^(),]*)*)\)(?=\s*(?:$|\\q))"
)  # a result needs no brackets


def tex(value: float, digits: int = 5) -> str:
    """In brackets when negative, so that it can follow any operator."""
    if np.isnan(value):
        return r"\text{undefined}"
    if np.isinf(value):
        return r"-\infty" if value < 0 else r"\infty"
    mantissa, _, exponent = number(value, digits).replace(",", "{,}").partition("e")
    text = rf"{mantissa}\times 10^{{{exponent}}}" if exponent else mantissa
    return f"({text})" if value < 0 else text


def step(words: str, *formulas: str) -> None:
    show.text(words)
    for formula in formulas:
        st.latex(_LONE_NEGATIVE.sub(r"= \1", formula), width="content")


def goodness(model: Model) -> None:
    summary = model.summary
    step(
        "R² compares the squared errors that are left (RSS) with those of always predicting the mean (TSS)."
        if summary.centred
        else "R² compares the squared errors that are left (RSS) with those of always predicting zero (TSS).",
        rf"R^2 = 1 - \frac{{RSS}}{{TSS}} = 1 - \frac{{{tex(summary.rss)}}}{{{tex(summary.tss)}}} = "
        rf"{tex(summary.r_squared, 4)}"
        + rf"\qquad RMSE = \sqrt{{RSS / {'n' if model.spec.weights is None else 'Σw'}}} = "
        rf"{tex(summary.rmse, 4)}",
    )


def least_squares(model: Model) -> None:
    """The matrix form, for any terms."""
    shown = r",\ ".join(tex(value, 4).strip("()") for value in model.estimates[:6])
    if len(model.estimates) > 6:
        shown += r",\ \dots"
    weights = "" if model.spec.weights is None else "W"
    ridge = r" + n\alpha D" if model.is_shrunk else ""
    words = (
        f"X has a row for each of the {model.n:,} rows used and a column for each of the "
        f"{len(model.estimates):,} coefficients. The squared error is least where its gradient is zero, "
        "which gives the normal equation."
    )
    step(
        f"{words} Ridge adds each column's variance, D, to the diagonal." if model.is_shrunk else words,
        rf"\hat\beta = (X^\top {weights} X{ridge})^{{-1}} X^\top {weights} y = ({shown})",
    )
    goodness(model)
    if model.has_tests and model.df_residual > 0:
        summary = model.summary
        step(
            "The noise is estimated from what is left, and with it the classical standard errors.",
            rf"\hat\sigma = \sqrt{{\frac{{RSS}}{{n - p}}}} = "
            rf"\sqrt{{\frac{{{tex(summary.rss)}}}{{{tex(summary.df_residual)}}}}}"
            rf" = {tex(summary.sigma, 4)} \qquad SE(\hat\beta_j) = \hat\sigma \sqrt{{(X^\top {weights} "
            rf"X)^{{-1}}_{{jj}}}}",
        )
