"""What the errors at each degree say, and why a polynomial is a linear model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.messages import quoted
from core.model.model import Model

from ...charts import palette
from ...charts.plot import Axis, Chart, Layer, axis_over, marker, upright_line
from ...render import show
from ..model import maths, matrices


def diagnosis(errors: pd.DataFrame, degree: int, best: int) -> str:
    if errors.held_out[degree - 1] <= 1.05 * errors.held_out[best - 1]:
        return "About right: no other degree predicts unseen rows clearly better."
    if degree < best:
        return "Underfitting: the curve is too stiff, and misses both the rows it saw and those it did not."
    return "Overfitting: the curve chases noise. It fits its own rows better and unseen rows worse."


def error_chart(errors: pd.DataFrame, degree: int, best: int, label: str) -> Chart:
    # Held-out error can grow a millionfold, which would flatten all the rest.
    ceiling = 2 * max(errors.held_out[0], errors.held_out[best - 1])
    held_out = np.minimum(errors.held_out, 20 * ceiling)
    layers = [
        upright_line(degree, palette.GUESS, dashed=False),
        Layer("line", {"x": errors.degree, "y": errors.training}, palette.FIT, "Training"),
        Layer("line", {"x": errors.degree, "y": held_out}, palette.ALERT, "Held out"),
        marker(best, held_out[best - 1], palette.DATA, "Best"),
    ]
    y = replace(axis_over("RMSE", [0], np.minimum(held_out, ceiling), margin=0.12), low=0)
    return Chart(
        "Error by degree",
        Axis(label, 0.5, len(errors) + 0.5, "whole"),
        y,
        layers,
        caption="By 10-fold cross-validation. The best is the lowest degree within 2% of the least.",
    )


def polynomial_maths(model: Model, degree: int) -> None:
    powers = sorted({*range(1, min(degree, 3) + 1), degree})
    gap = r"\dots,\ " if degree > 4 else ""
    names = [rf"z_{{{power}}} = x^{{{power}}}" for power in powers]
    maths.step(
        f"Give each power of x = {quoted(model.spec.predictors[0])} a column of its own. The curve is then "
        "linear in its coefficients: an ordinary multiple regression on the z's.",
        "".join(rf"{name},\ " for name in names[:-1])
        + gap
        + names[-1]
        + rf"\qquad \hat y = \beta_0 + \sum_{{k=1}}^{{{degree}}} \beta_k z_k",
    )
    matrices.design_matrix(model)
    show.caption(
        "Plain powers are nearly collinear, so Fitline solves with Chebyshev polynomials of a centred, "
        "scaled x and converts back. At a high degree the rounded equation will not reproduce the curve: "
        "use Predict."
    )
    maths.least_squares(model)
