"""Tests between models on the same rows, where one is a special case of the other."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np
import pandas as pd
from scipy import special

from .model import Model
from .solvers.blocks import Array, Block, map_blocks, sum_blocks
from .solvers.least_squares import share_outside
from .solvers.triangular import column_norms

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
    comparable = small.has_inference and large.has_inference and small.spec.response == large.spec.response
    if not comparable or small.solution.df >= large.solution.df:
        return False
    if set(small.spec.terms) <= set(large.spec.terms) and small.spec.intercept <= large.spec.intercept:
        return True
    assert small.solution.r is not None
    # A random mixture of columns lies in another span only if every one of them does.
    mixture = np.zeros(small.design.width)
    mixture[small.solution.kept] = 1 / column_norms(small.solution.r)
    mixture *= np.random.default_rng(0).uniform(1, 2, len(mixture))
    values = np.concatenate(map_blocks(small.matrix, lambda block: block.times(mixture), narrow=True))
    return share_outside(large.matrix, large.solution, values) < 1e-20


def _test(small: Model, large: Model) -> tuple[str, int, float, float, float]:
    df, covariance = round(large.solution.df - small.solution.df), large.covariance
    gaussian, robust = large.family.estimates_dispersion, covariance.root is not None
    explained = _wald(small, large) if robust else max(small.solution.deviance - large.solution.deviance, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = np.nan if large.solution.separated else np.float64(explained) / covariance.scale**2
    if gaussian:
        p_value = float(special.fdtrc(df, covariance.df, statistic / df))
        return "robust F" if robust else "F", df, covariance.df, statistic / df, p_value
    return (
        "robust Wald" if robust else "likelihood ratio",
        df,
        np.nan,
        statistic,
        float(special.chdtrc(df, statistic)),
    )


def _wald(small: Model, large: Model) -> float:
    """Under the larger model's robust covariance, as R's lmtest::waldtest."""
    root, r = large.covariance.root, large.solution.r
    assert root is not None
    assert r is not None

    def work(block: Block) -> tuple[Array]:
        variance = large.family.pointwise(block.response, block.times(large.internal))[1]
        inner = small.matrix.block(block.where).times(small.whitening)
        return (block.weighted(block.times(large.whitening).T * variance) @ inner,)

    (shared,) = sum_blocks(large.matrix, work)
    added = np.linalg.qr(shared, mode="complete")[0][:, shared.shape[1] :]
    # Without an intercept of its own, the smaller model does not absorb the response's centre.
    centred = large.internal.copy()
    centred[0] += large.design.response_centre * (not small.spec.intercept)
    _, spreads, axes = np.linalg.svd(root @ added, full_matrices=False)
    if spreads[-1] <= 1e-7 * spreads[0] or np.isnan(large.covariance.standard_errors(added.T)).any():
        return np.nan
    return float(np.square(axes @ added.T @ r @ centred[large.solution.kept] / spreads).sum())
