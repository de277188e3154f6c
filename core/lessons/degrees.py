"""Training and held-out error at every degree of a polynomial, from one pass over the rows."""

import numpy as np
import pandas as pd

from ..folds import TEN_FOLDS, split_rows
from ..model import Model
from ..solvers.blocks import Array
from ..solvers.least_squares import solve_factor
from ..solvers.roots import joined, roots_by_label
from ..solvers.triangular import column_norms, triangulate


def errors_by_degree(highest: Model) -> pd.DataFrame:
    """Each lower degree is the first few columns of the highest, so one factor per fold serves them all."""
    matrix = highest.matrix
    split = split_rows(matrix, TEN_FOLDS)
    roots = roots_by_label(matrix, split.labels, split.parts)
    degrees = np.arange(1, matrix.width)

    def squared_errors(training: Array, tested: Array) -> list[float]:
        errors = []
        for degree in degrees:
            columns = [*range(degree + 1), -1]
            factor = triangulate(training[:, columns])
            found = solve_factor(factor, np.finfo(float).eps * column_norms(factor[:, :-1])).coefficients
            errors.append(float(np.sum((tested[:, columns] @ np.append(found, -1)) ** 2)))
        return errors

    everything = joined(roots)
    held_out = [
        squared_errors(joined([roots[other] for other in split.training_parts(part)]), roots[part])
        for part in split.tested
    ]
    totals = {"training": squared_errors(everything, everything), "held_out": np.sum(held_out, axis=0)}
    errors = {name: np.sqrt(np.divide(total, matrix.n)) for name, total in totals.items()}
    return pd.DataFrame({"degree": degrees, **errors})


def best_degree(errors: pd.DataFrame) -> int:
    """The lowest degree that does as well as any, up to rounding."""
    held_out = errors.held_out.to_numpy()
    return int(errors.degree[held_out <= held_out.min() + 1e-9 * errors.training.max()].iloc[0])
