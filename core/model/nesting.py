"""Tests between models on the same rows, where one is a special case of the other."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..design.columns import EncodedTerm
from ..solvers.blocks import map_blocks
from ..solvers.least_squares import share_outside
from .directions import Directions, directions_beyond, directions_of
from .model import Model

_COLUMNS = ["smaller", "larger", "test", "df", "df_residual", "statistic", "p_value"]


def nested_tests(models: Mapping[str, Model]) -> pd.DataFrame:
    """One row per nested pair, smaller model first, as R's anova(smaller, larger)."""
    by_size = sorted(models.items(), key=lambda item: item[1].solution.df)
    lines = []
    for (small_name, small), (large_name, large) in permutations(by_size, 2):
        if _is_nested(small, large):
            lines.append((small_name, large_name, *_test(small, large)))
        elif _adds_a_variance(small, large):
            lines.append((small_name, large_name, *_boundary_test(small, large)))
    return pd.DataFrame(lines, columns=_COLUMNS)


def _adds_a_variance(small: Model, large: Model) -> bool:
    """The same terms, with a random intercept or with theta."""
    if not small.method.maximises_likelihood or small.spec.has_robust_errors or large.is_separated:
        return False
    adds_theta = large.family.shape_parameters > small.family.shape_parameters
    plain = replace(large.spec, group=None, family=small.spec.family if adds_theta else large.spec.family)
    return plain == small.spec != large.spec


def _boundary_test(small: Model, large: Model) -> tuple[str, int, float, float, float]:
    """A variance cannot be negative, so chance gives a ratio of zero half the time (Self and Liang)."""
    statistic = _likelihood_ratio(small, large)
    p_value = float(special.chdtrc(1, statistic)) / 2 if statistic > 1e-9 else 1.0
    return "likelihood ratio, one-sided", 1, np.nan, statistic, p_value


def _likelihood_ratio(small: Model, large: Model) -> float:
    return max(2 * (large.summary.log_likelihood - small.summary.log_likelihood), 0)


def _is_nested(small: Model, large: Model) -> bool:
    """By the columns' span, so that neither coding nor spelling matters: x lies within Factor(x)."""
    shared = ("response", "exposure", "family", "method", "group")
    alike = all(getattr(small.spec, name) == getattr(large.spec, name) for name in shared)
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
    mixture[small.solution.kept] = 1 / small.root.norms
    mixture *= np.random.default_rng(0).uniform(1, 2, len(mixture))
    values = np.concatenate(map_blocks(small.matrix, lambda block: block.times(mixture), narrow=True))
    return share_outside(large.matrix, large.solution, values) < 1e-20


def _test(small: Model, large: Model) -> tuple[str, int, float, float, float]:
    df, covariance = round(large.solution.df - small.solution.df), large.covariance
    by_wald, df_error = covariance.root is not None, covariance.df
    if large.solution.separated:
        statistic = np.nan
    elif by_wald:
        statistic, df_error = _wald(small, large)
    elif large.family.shape_parameters:  # each has its own theta, so their deviances do not compare
        statistic = _likelihood_ratio(small, large)
    else:
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = np.maximum(small.solution.deviance - large.solution.deviance, 0) / covariance.scale**2
    p_value = float(covariance.joint_p_value(statistic, df, df_error))
    by_f, by_chi_square = ("Wald F", "Wald") if by_wald else ("F", "likelihood ratio")
    if by_wald and large.spec.has_robust_errors:
        by_f, by_chi_square = "robust F", "robust Wald"
    if large.family.has_dispersion:
        return by_f, df, df_error, statistic / df, p_value
    return by_chi_square, df, df_error if np.isfinite(df_error) else np.nan, statistic, p_value


def _wald(small: Model, large: Model) -> tuple[float, float]:
    """The chi-square, as lmtest::waldtest, and the df of its error."""
    fit, covariance = large.whitened_coefficients, large.covariance
    if not small.spec.intercept:  # then nothing in it absorbs the response's centre
        fit = fit + large.root.columns(np.arange(1))[:, 0] * large.design.response_centre
    tested = _added_directions(small, large)
    return covariance.wald(fit, tested), covariance.joint_df(tested)


def _added_directions(small: Model, large: Model) -> Directions:
    """Mostly the small model's columns are among the large one's, which spares a pass over the rows."""
    shared = _places(small, large) if large.covariance.satterthwaite is None else None
    if shared is not None and np.isin(shared, large.solution.kept).all():
        return directions_of(large, np.setdiff1d(large.solution.kept, shared))
    return directions_beyond(
        large, lambda block: small.matrix.block(block.where).coordinates(small.whitening).toarray()
    )


def _places(small: Model, large: Model) -> Array | None:
    """Of the small model's kept columns among the large one's, if it has the very same."""

    def made_of(term: EncodedTerm) -> EncodedTerm:
        return term._replace(span=range(0))

    spans = {term.term: (made_of(term), term.span) for term in large.design.terms}
    places = [0] if small.spec.intercept else []
    for term in small.design.terms:
        twin, span = spans.get(term.term, (None, range(0)))
        if twin != made_of(term):
            return None
        places += span
    return np.array(places)[small.solution.kept] if small.spec.intercept <= large.spec.intercept else None
