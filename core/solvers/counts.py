"""Poisson and negative binomial regression with a log link, by maximum likelihood."""

import math
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import special

from ..arrays import Array
from ..messages import FitlineError
from .blocks import Block, Matrix, View, map_blocks, map_slices
from .crossing import downward_crossing
from .least_squares import Solution, least_squares, solve_columns, whole_root
from .newton import SETTLED, SHORT_STEP, curvature, evaluate, newton, newton_from, speaks_for_all, subsample

_LARGEST_LINEAR = 300.0  # the mean, and its square, stay within float64
_MOST_ROUNDS = 200
_SMALL_CHANGE, _LEFT_OF_THETA = 1e-4, 2e-7  # of theta's logarithm
# Beyond this multiple of the largest count, theta changes no variance in its seventh digit.
_AS_POISSON = 1e7
_LEAST_THETA = 1e-10


@dataclass(frozen=True, kw_only=True)
class CountSolution(Solution):
    theta: float  # variance = mean + mean² / theta; infinite where counts vary no more than Poisson's


def mean_count(linear: Array) -> Array:
    return np.asarray(np.exp(np.clip(linear, -2 * _LARGEST_LINEAR, _LARGEST_LINEAR)))


def _log_ratio(y: Array, linear: Array) -> Array:
    """y log(y / mean), which is 0 for a count of 0."""
    return np.asarray(y * (np.log(np.maximum(y, 1e-300)) - linear))


def poisson_pointwise(y: Array, linear: Array) -> tuple[Array, Array, Array]:
    mean = mean_count(linear)
    residual = y - mean
    return residual, mean, 2 * np.maximum(_log_ratio(y, linear) - residual, 0)


def negative_binomial_pointwise(
    y: Array, linear: Array, theta: float, *, observed: bool = False
) -> tuple[Array, Array, Array]:
    """With the expected curvature, as R reports it. Newton's steps need the `observed` one."""
    if math.isinf(theta):
        return poisson_pointwise(y, linear)
    mean = mean_count(linear)
    share = 1 / (1 + mean / theta)
    score = (y - mean) * share
    # (y + theta) / (mean + theta) is 1 + score / theta, which keeps its digits when theta is large.
    ratio = (y + theta) / (mean + theta)
    logged = np.log1p(np.maximum(score / theta, -0.5))
    np.log(ratio, out=logged, where=ratio < 0.5)
    deviance = 2 * np.maximum(_log_ratio(y, linear) - (y + theta) * logged, 0)
    return score, mean * share * ratio if observed else mean * share, deviance


def saturated_log_likelihoods(y: Array, theta: float) -> Array:
    """Each row's log-likelihood if its mean were its own count."""
    if math.isinf(theta):
        return np.asarray(special.xlogy(y, y) - y - special.gammaln(y + 1))
    choices = -special.betaln(y + 1, theta) - np.log(y + theta)
    return np.asarray(choices - theta * np.log1p(y / theta) + special.xlogy(y, y / (y + theta)))


def poisson(matrix: Matrix) -> Solution:
    return newton(matrix, poisson_pointwise, _from_logged_counts)


def _from_logged_counts(matrix: Matrix) -> Solution:
    """Least squares of the logged counts, each weighted by its size: about glm's first step."""

    def logged(where: slice) -> Block:
        block = matrix.block(where)
        counts = block.response + 0.5
        block.dense[-1] = np.log(counts) - (0 if block.offset is None else block.offset)
        return replace(block, weights=block.weighted(counts))

    # Redundancy is judged without those weights, which can span many orders of magnitude.
    plain = least_squares(matrix)
    whole = whole_root(View(matrix, logged))
    start = solve_columns(whole, plain.kept, np.zeros(matrix.width))
    return replace(plain, coefficients=start.coefficients, whole=None)


def negative_binomial(matrix: Matrix) -> CountSolution:
    """Theta and the coefficients in turn, as MASS::glm.nb. They are orthogonal, so few rounds are needed."""
    solution, theta = _first_guess(matrix)
    counts, linear, change = _Counts(matrix), _linear(matrix, solution), math.inf
    for _ in range(_MOST_ROUNDS):
        solution, linear, moved = _improved(matrix, solution, linear, theta)
        before, theta = theta, counts.best_theta(mean_count(linear), theta)
        earlier, change = change, 0.0 if theta == before else abs(math.log(theta) - math.log(before))
        # Each change is about the same share of the one before, which tells how much is left.
        left = change * change / earlier if change < earlier < math.inf else change
        if moved < SETTLED and change < _SMALL_CHANGE and left < _LEFT_OF_THETA:
            return _with_expected_curvature(matrix, solution, theta)
    raise FitlineError("The negative binomial fit did not settle. Use a Poisson model with robust errors.")


def _first_guess(matrix: Matrix) -> tuple[Solution, float]:
    if (fewer := subsample(matrix)) is not None and speaks_for_all(rough := negative_binomial(fewer)):
        return rough, rough.theta
    return poisson(matrix), math.inf


def _improved(matrix: Matrix, start: Solution, linear: Array, theta: float) -> tuple[Solution, Array, float]:
    """One Newton step if it is short, or else all it takes. Also how far any row may still have to move."""
    pointwise, at = partial(negative_binomial_pointwise, theta=theta, observed=True), start.coefficients
    if not start.separated:
        here, moved = evaluate(matrix, pointwise, at, at), at.copy()
        root = curvature(matrix, pointwise, at, start.kept, here)
        moved[start.kept] += root.solve_products(here.gradient[start.kept])
        after = _linear(matrix, stepped := replace(start, coefficients=moved))
        if (length := float(np.abs(after - linear).max())) < SHORT_STEP:
            return stepped, after, length
    solution = newton_from(matrix, pointwise, start)
    return solution, _linear(matrix, solution), 0.0


def _linear(matrix: Matrix, solution: Solution) -> Array:
    return np.concatenate(map_blocks(matrix, lambda block: block.linear(solution.coefficients), narrow=True))


def _with_expected_curvature(matrix: Matrix, solution: Solution, theta: float) -> CountSolution:
    pointwise, at = partial(negative_binomial_pointwise, theta=theta), solution.coefficients
    here = evaluate(matrix, pointwise, at, at)
    root = curvature(matrix, pointwise, at, solution.kept, here)
    fields: dict[str, Any] = vars(solution) | {"deviance": here.deviance, "root": root, "theta": theta}
    return CountSolution(**fields)


class _Counts:
    """The likelihood of theta. Its costly part depends on the counts alone, so each value is done once."""

    def __init__(self, matrix: Matrix) -> None:
        pieces = map_blocks(matrix, lambda block: (block.response.copy(), block.weights), narrow=True)
        observed, weights = zip(*pieces, strict=True)
        self._next_step = math.inf  # a narrow first bracket saves passes
        self.observed = np.concatenate(observed)
        self.weights = np.ones(len(self.observed)) if weights[0] is None else np.concatenate(weights)
        whole = self.observed.astype(np.intp) if self.observed.max() < len(self.observed) else None
        self.frequencies: Array
        self.values: Array
        if whole is not None and (whole == self.observed).all():
            self.frequencies = np.bincount(whole, self.weights)
            self.values = np.arange(len(self.frequencies), dtype=np.float64)
        else:
            self.values, self.frequencies = self.observed, self.weights

    def best_theta(self, means: Array, guess: float) -> float:
        # The slope of the likelihood in 1 / theta, at the Poisson model.
        excess = float(self.weights @ (np.square(self.observed - means) - self.observed))
        if excess <= 0:
            return math.inf
        step = min(0.02, self._next_step)
        if math.isinf(guess):
            guess, step = float(self.weights @ np.square(means)) / excess, 0.5
        highest = math.log(_AS_POISSON * max(self.values.max(), 1))
        slope = cache(lambda log_theta: self._slope(means, math.exp(log_theta)))
        best = downward_crossing(slope, math.log(guess), step, math.log(_LEAST_THETA), highest)
        self._next_step = max(abs(best - math.log(guess)) / 100, 1e-6)
        return math.inf if best >= highest else math.exp(best)

    def _slope(self, means: Array, theta: float) -> float:
        """Of the log-likelihood, in log theta."""

        def work(where: slice) -> float:
            mean = means[where]
            rows = (mean - self.observed[where]) / (mean + theta) - np.log1p(mean / theta)
            return float(self.weights[where] @ rows)

        rises = np.log1p(self.values / theta) + _digamma_less_log(self.values + theta)
        rises -= _digamma_less_log(np.array([theta]))
        return theta * (float(self.frequencies @ rises) + sum(map_slices(len(means), work)))


def _digamma_less_log(x: Array) -> Array:
    """By its series where x is large, since the difference would lose the digits that decide theta."""
    square = 1 / np.square(x)
    series = -0.5 / x - square * (1 / 12 - square * (1 / 120 - square / 252))
    small = x < 50
    series[small] = special.digamma(x[small]) - np.log(x[small])
    return np.asarray(series)
