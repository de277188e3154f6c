"""Tests between models on the same rows, where one is a special case of the other."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np
import pandas as pd

from ..solvers.blocks import map_blocks
from ..solvers.least_squares import share_outside
from ..solvers.triangular import column_norms
from .covariance import wald_beyond
from .model import Model

_COLUMNS = ["smaller", "larger", "test", "df", "df_residual", "statistic", "p_value"]


def nested_tests(models: Mapping[str, Model]) -> pd.DataFrame:
    """One row per nested pair, smaller model first, as R's anova(smaller, larger)."""
    by_size = sorted(models.items(), key=lambda item: item[1].solution.df)
    return pd.DataFrame(
        [
            (small_name, large_name, *_test(small, large))
            for (small_name, small), (large_name, large) in permutations(by_size, 2)
            if _is_nested(small, large)
        ],
        columns=_COLUMNS,
    )


def _is_nested(small: Model, large: Model) -> bool:
    """By the columns' span, so that neither coding nor spelling matters: x lies within Factor(x)."""
    alike = (small.spec.response, small.spec.exposure) == (large.spec.response, large.spec.exposure)
    comparable = alike and small.has_tests and large.has_tests
    if not comparable or small.solution.df >= large.solution.df:
        return False
    dummies = not (small.spec.codings or large.spec.codings)
    if (
        dummies
        and set(small.spec.terms) <= set(large.spec.terms)
        and small.spec.intercept <= large.spec.intercept
    ):
        return True
    # A random mixture of columns lies in another span only if every one of them does.
    mixture = np.zeros(small.design.width)
    mixture[small.solution.kept] = 1 / column_norms(small.triangle)
    mixture *= np.random.default_rng(0).uniform(1, 2, len(mixture))
    values = np.concatenate(map_blocks(small.matrix, lambda block: block.times(mixture), narrow=True))
    return share_outside(large.matrix, large.solution, values) < 1e-20


def _test(small: Model, large: Model) -> tuple[str, int, float, float, float]:
    df, covariance = round(large.solution.df - small.solution.df), large.covariance
    robust = covariance.root is not None
    if large.solution.separated:
        statistic = np.nan
    elif robust:
        statistic = _wald(small, large)
    else:
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = np.maximum(small.solution.deviance - large.solution.deviance, 0) / covariance.scale**2
    p_value = float(covariance.joint_p_value(statistic, df))
    if large.family.has_dispersion:
        return "robust F" if robust else "F", df, covariance.df, statistic / df, p_value
    return "robust Wald" if robust else "likelihood ratio", df, np.nan, statistic, p_value


def _wald(small: Model, large: Model) -> float:
    fit = large.whitened_coefficients
    if not small.spec.intercept:  # then nothing in it absorbs the response's centre
        fit = fit + large.triangle[:, 0] * large.design.response_centre
    return wald_beyond(
        large, large.covariance, lambda block: small.matrix.block(block.where).times(small.whitening), fit
    )
