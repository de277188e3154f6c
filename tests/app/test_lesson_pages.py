"""What the lessons show is what they say."""

import numpy as np
import pandas as pd
import pytest

from core import Penalty, fit
from core.data.simulation import SIMULATIONS, simulate
from core.lessons.boundary import sigmoid_of
from core.lessons.line import line_sums
from core.lessons.penalty_geometry import alpha_for_size, loss_grid, outline_size
from tests.app.driver import App


def test_the_answer_to_a_guess_is_neither_the_middle_of_a_slider_nor_in_one_place():
    places = []
    for seed in range(20):
        x, noise = np.random.default_rng(seed).normal(size=(2, 60))
        frame = pd.DataFrame({"x": x, "y": x + noise, "high": x + noise > 0})
        for answer in (
            line_sums(fit(frame, "y", ["x"])),
            sigmoid_of(fit(frame, "high", ["x"], family="binomial")),
        ):
            best = answer.best.slope, answer.best.height
            places += [(at - low) / (high - low) for at, (low, high) in zip(best, answer.ranges, strict=True)]
    assert all(0.1 < abs(place - 0.5) < 0.3 for place in places)
    assert min(places) < 0.5 < max(places)


@pytest.mark.parametrize(
    ("when", "title"),
    [
        (np.arange(1950, 1991), "Height at 1970"),
        (pd.date_range("2020-01-01", periods=41), "Height at 2020-01-19"),
    ],
)
def test_a_year_or_a_day_is_written_as_one(when, title):
    frame = pd.DataFrame({"when": when, "y": np.random.default_rng(0).normal(size=41)})
    app = App("mle", frame, y="y", x="when")
    assert app.charts["Equal log-likelihood"].y.title == title


def test_coverage_draws_every_interval():
    layers = App("bias_variance", tab="coverage", draws=300).charts["Confidence intervals"].layers
    assert sum(len(layer.table["x"]) for layer in layers if layer.kind == "segments") == 300


@pytest.mark.parametrize(("sample", "family"), [("plane", "gaussian"), ("classes", "binomial")])
@pytest.mark.parametrize("mix", [0, 0.5, 1])
def test_an_alpha_is_found_for_an_outline_of_any_size(sample, family, mix):
    frame = simulate(SIMULATIONS[sample]).frame
    grid = loss_grid(fit(frame, "y", ["x1", "x2"], family=family), True)
    for size in (0.1, 0.4, 0.8):
        model = fit(
            frame, "y", ["x1", "x2"], family=family, penalty=Penalty(alpha_for_size(grid, size, mix), mix)
        )
        assert outline_size(grid, model.estimates[1:] * grid.scales, mix) == pytest.approx(size, abs=0.02)


def test_an_outline_that_is_too_small_can_be_enlarged():
    app = App("regularization", link={"try": "2"}).set(mix=0).click("too small to see")
    chart = app.charts["Contours and penalty"]
    [outline] = (layer.table for layer in chart.layers if layer.kind == "region")
    assert max(outline["x"]) > 0.15 * chart.x.high
