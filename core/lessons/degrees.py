"""Training and held-out error at every degree of a polynomial, from one pass over the rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..design.layout import build_design
from ..design.matrix import DesignMatrix
from ..folds import TEN_FOLDS, split_rows
from ..model.fitting import fit_rows
from ..model.model import Model
from ..progress import step, tracked
from ..solvers.least_squares import Solution, solve_factor
from ..solvers.roots import PartRoots
from ..solvers.triangular import column_norms, triangulate
from ..specs.terms import Poly, Spline
from ..validation import validate_on

_LARGE = 50_000


def most_determined(highest: Model) -> int:
    """The highest degree whose curve the rows determine. Past it a curve has values only at the data's x."""
    return max(int(min(highest.solution.redundant, default=highest.design.width)) - 1, 1)


@step("Testing each degree on held-out rows")
def errors_by_degree(highest: Model) -> pd.DataFrame:
    """Each lower degree is the first few columns of the highest, so one factor per fold serves them all."""
    matrix = highest.matrix
    split = split_rows(matrix, TEN_FOLDS)
    roots = PartRoots(matrix, split.labels, split.parts)
    degrees = range(1, most_determined(highest) + 1)

    def squared_errors(training: Array, tested: Array) -> list[float]:
        fits = (_leading(training, degree).coefficients for degree in degrees)
        return [float(np.sum((tested[:, : len(found)] @ found - tested[:, -1]) ** 2)) for found in fits]

    everything = roots.array(range(split.parts))
    held_out = [
        squared_errors(roots.array(split.training_parts(part)), roots.array([part])) for part in split.tested
    ]
    totals = {"training": squared_errors(everything, everything), "held_out": np.sum(held_out, axis=0)}
    errors = {name: np.sqrt(np.divide(total, matrix.cases)) for name, total in totals.items()}
    return pd.DataFrame({"degree": degrees, **errors})


@step("Testing each spline on held-out rows")
def errors_by_df(highest: Model) -> pd.DataFrame:
    """The same for splines, on the same folds. Each has knots of its own, and so a pass of its own."""
    split, lines = split_rows(highest.matrix, TEN_FOLDS), []
    for df in tracked(range(1, most_determined(highest) + 1)):
        model = spline_of(highest, df)
        lines.append((df, model.summary.rmse, validate_on(model, split).error))
    return pd.DataFrame(lines, columns=["degree", "training", "held_out"])


def spline_of(highest: Model, df: int) -> Model:
    spec = replace(highest.spec, terms=(Spline(highest.spec.predictors[0], df),))
    return fit_rows(spec, highest.matrix.rows, highest.row_notes)


def of_degree(highest: Model, degree: int) -> Model:
    """On a large table a lower degree is read off the highest one's factor, without a pass over the rows."""
    spec = replace(highest.spec, terms=(Poly(highest.spec.predictors[0], degree),))
    rows, factor = highest.matrix.rows, highest.solution.factor
    if degree == 1 or rows.n < _LARGE or factor is None:  # a straight line is centred differently
        return fit_rows(spec, rows, highest.row_notes)
    solution = _leading(factor, degree)
    return Model(DesignMatrix(build_design(spec, rows), rows), solution, highest.row_notes)


def _leading(root: Array, degree: int) -> Solution:
    factor = triangulate(root[:, [*range(degree + 1), -1]])
    return solve_factor(factor, np.finfo(float).eps * column_norms(factor[:, :-1]))


def best_degree(errors: pd.DataFrame) -> int:
    """The lowest degree that does within 2% of the least held-out error: a smaller gain is mostly luck."""
    held_out = errors.held_out.to_numpy()
    return int(errors.degree[held_out <= 1.02 * held_out.min() + 1e-9 * errors.training.max()].iloc[0])
