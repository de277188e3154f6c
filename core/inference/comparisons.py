"""Differences between the levels of a factor, adjusted for their number by Tukey's method."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Array
from ..messages import FitlineError, quoted
from ..model.model import Model
from ..solvers.absorbed import Coordinates
from ..solvers.blocks import one_blas_thread
from .contrasts import contrast_df, estimate_contrasts
from .grid import Grid
from .requirements import require_tests
from .tukey import adjusted_p

MOST_PAIRS = 500


@one_blas_thread()
def pairwise(model: Model, column: str, level: float = 0.95) -> pd.DataFrame:
    """Each row is `level` minus `versus` on the model's scale, with the coefficient table's columns.

    Where the factor interacts, the other predictors are held as for adjusted means.
    Of more than MOST_PAIRS pairs the clearest are listed; `attrs["pairs"]` is the number adjusted for.
    """
    require_tests(model, "tests between levels")
    names = np.array(model.design.levels.get(column, ()), object)
    if len(names) < 2:
        raise FitlineError(f"{quoted(column)} is not in the model as a category with two or more levels.")
    means = _level_rows(model, column)
    earlier, later = np.triu_indices(len(names), 1)
    # Where levels share a column every gap is a multiple of one, which leaves nothing to adjust for.
    tied = model.ties_levels(column)
    if tied:
        kinds = np.unique(means, axis=0, return_inverse=True)[1]
        differ = kinds[earlier] != kinds[later]
        earlier, later = earlier[differ], later[differ]
    pairs = len(earlier)
    if pairs > MOST_PAIRS:
        chosen = _clearest(model, means, earlier, later)
        earlier, later = earlier[chosen], later[chosen]

    contrasts = means[later] - means[earlier]
    (estimates, errors), df = estimate_contrasts(model, contrasts), contrast_df(model, contrasts)
    terms = [f"{a} - {b}" for a, b in zip(names[later], names[earlier], strict=True)]
    table = model.covariance.tests(terms, estimates, errors, level, df)
    table.insert(1, "level", names[later])
    table.insert(2, "versus", names[earlier])
    if pairs > 1 and not tied and model.covariance.df > 0:
        from scipy.optimize import brentq

        least_df = float(np.fmin.reduce(np.ravel(df)))  # Tukey's distribution takes one for all pairs
        tail = adjusted_p(len(names), least_df)
        bonferroni = float(model.covariance.critical_values(1 - (1 - level) / pairs, least_df))
        critical = brentq(lambda t: tail(np.array([t]))[0] - (1 - level), 0, 2 * bonferroni)
        table["p_value"] = tail(np.abs(table["statistic"].to_numpy()))
        table["conf_low"], table["conf_high"] = estimates - critical * errors, estimates + critical * errors
    table.attrs["pairs"] = pairs
    return table


def _level_rows(model: Model, column: str) -> Array:
    rows = Grid(model).rows({column: np.array(model.levels[column], object)})
    return np.asarray(rows - rows[0])


def _clearest(model: Model, means: Array, earlier: Array, later: Array) -> Array:
    spread, centres = model.whitening.combined(sparse.csr_array(means)), means @ model.internal
    if model.covariance.root is not None:
        spread = Coordinates(spread @ model.covariance.root.T)
    products = spread.dense @ spread.dense.T
    if spread.absorbed is not None:
        products += (spread.absorbed @ spread.absorbed.T).toarray()
    variances = products[later, later] + products[earlier, earlier] - 2 * products[later, earlier]
    with np.errstate(divide="ignore", invalid="ignore"):
        squares = (centres[later] - centres[earlier]) ** 2 / variances
    return np.sort(np.argpartition(-squares, MOST_PAIRS)[:MOST_PAIRS])
