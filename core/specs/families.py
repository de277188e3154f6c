"""What distinguishes one kind of response from another."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..arrays import Array
from ..solvers.newton import Pointwise


@dataclass(frozen=True)
class Family:
    mean: Callable[[Array], Array]
    pointwise: Pointwise
    estimates_dispersion: bool


def _gaussian(y: Array, linear: Array) -> tuple[Array, Array, Array]:
    residual = y - linear
    return residual, np.ones_like(residual), residual**2


def _binomial(y: Array, linear: Array) -> tuple[Array, Array, Array]:
    # By the odds against what happened, so that probabilities near 1 keep as many digits as those near 0.
    sign = 2 * y - 1
    log_odds = -sign * linear
    odds = np.exp(log_odds.clip(-700, 700))
    hit = 1 / (1 + odds)
    missed = odds * hit
    return sign * missed, missed * hit, 2 * np.maximum(np.log1p(odds), log_odds)


FAMILIES = {
    "gaussian": Family(lambda linear: linear, _gaussian, estimates_dispersion=True),
    "binomial": Family(expit, _binomial, estimates_dispersion=False),
}
