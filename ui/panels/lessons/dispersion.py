"""The distribution of counts, standing along the curve."""

import numpy as np
import streamlit as st

from core.formatting import number, percent
from core.lessons.dispersion import HIGHEST_DRAWN, WIDTH, scatter
from core.model.curves import fitted_curve

from ...charts import palette
from ...charts.plot import Axis, Chart, Layer
from ...render import show
from ...render.markup import Figure
from ...state.cache import cached
from ...widgets.controls import segments
from ...widgets.slider import slider

_MODELS = {"narrow": "Poisson", "wide": "Negative binomial"}


def distribution() -> None:
    controls, picture = st.columns([3, 7])
    with controls:
        extra = slider(
            "dispersion",
            "Extra scatter",
            0,
            1,
            0,
            step=0.01,
            colour=palette.ALERT,
            help="1 / theta. The variance is mean + this × mean².",
        )
        found = cached(scatter, extra)
        models = dict(zip(_MODELS, (found.poisson, found.negative_binomial), strict=True))
        model = models[segments("bars", "Distribution drawn", _MODELS)]
        outside = found.outside(model)
        errors = (
            Figure(f"Slope's error, {_MODELS[name]}", number(each.coefficients.std_error[1], 2))
            for name, each in models.items()
        )
        show.figures(
            Figure("Outside the 95% range", percent(float(outside.mean()), 2), palette.ALERT), *errors
        )
        show.text(
            "A Poisson count's variance equals its mean, so the bars widen only as the curve rises. With "
            "extra scatter too many points fall outside them, and Poisson's error stays too small. A "
            "negative binomial model widens the bars to match."
        )
    curve, x, y = fitted_curve(model, 0.95), found.frame.x.to_numpy(), found.frame["count"].to_numpy()
    y = np.minimum(y, HIGHEST_DRAWN)
    layers = [
        Layer("points", {"x": x[~outside], "y": y[~outside]}, size=22, opacity=0.5),
        Layer("points", {"x": x[outside], "y": y[outside]}, palette.ALERT, "Outside the 95% range", size=32),
        Layer("segments", found.standing(model), palette.FIT, size=4, opacity=0.75),
        Layer("line", {"x": curve.x, "y": curve.estimate}, palette.FIT, "The model"),
    ]
    caption = f"Simulated counts, not your data. Those above {HIGHEST_DRAWN} are drawn at {HIGHEST_DRAWN}."
    axes = Axis("x", 0, WIDTH), Axis("Count", -1, HIGHEST_DRAWN + 1)
    with picture:
        show.chart(Chart("The distribution along the curve", *axes, layers, height=380, caption=caption))
