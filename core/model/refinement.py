"""The last digits of a small least-squares fit, for when float64 alone would lose them."""

from dataclasses import replace

import numpy as np

from ..design.matrix import DesignMatrix
from ..solvers.doubled import Doubled, SplitMatrix
from ..solvers.least_squares import Solution
from ..specs.terms import Season, Spline

_MOST_CELLS = 50_000
# Within these, float64 alone loses about one digit in the solution and two in the deviance.
_MOST_INFLATION, _LEAST_UNEXPLAINED = 10, 0.01


def refined(matrix: DesignMatrix, solution: Solution) -> Solution:
    """One step of iterative refinement, with the columns and residuals in doubled precision."""
    if matrix.n * matrix.width > _MOST_CELLS or not solution.df or _is_well_conditioned(matrix, solution):
        return solution
    assert solution.root is not None
    columns, weights = SplitMatrix(_doubled_columns(matrix)), matrix.weights()
    residual = columns.combine_rows(Doubled(np.append(-solution.coefficients, 1)))
    gradient = columns.times(residual if weights is None else residual * weights).high
    step = np.zeros(matrix.width)
    step[solution.kept] = solution.root.solve_products(gradient[solution.kept])
    coefficients = Doubled.sum(solution.coefficients, step)
    left = (residual - columns.combine_rows(Doubled(np.append(step, 0)))).high
    deviance = float(left @ (left if weights is None else left * weights))
    return replace(solution, coefficients=coefficients.high, remainders=coefficients.low, deviance=deviance)


def _is_well_conditioned(matrix: DesignMatrix, solution: Solution) -> bool:
    # The way back from centred powers and products to plain ones cancels digits.
    if any(term.degree > 1 and not isinstance(term.term, Spline | Season) for term in matrix.design.terms):
        return False
    assert solution.root is not None
    assert solution.whole is not None
    if solution.deviance < _LEAST_UNEXPLAINED * solution.whole.norms[-1] ** 2:
        return False
    lengths = solution.root.whitening(solution.kept, matrix.width).lengths()[solution.kept]
    return bool(np.square(lengths * solution.root.norms).max() < _MOST_INFLATION)


def _doubled_columns(matrix: DesignMatrix) -> Doubled:
    """[Z, y], one array row per column, without the rounding of centring and multiplying."""
    design, rows = matrix.design, matrix.rows
    values = matrix.block(slice(0, matrix.n)).columns()
    values[-1], centres = matrix.observed(), np.zeros(len(values))
    centres[-1] = design.response_centre
    products = {}
    for term in filter(lambda term: term.bases, design.terms):
        if term.is_one_number and term.style == "centred":
            values[term.span.start] = rows.numbers(term.bases[0].variable)
            centres[term.span.start] = term.bases[0].centre
            continue
        own = Doubled.stack(term.products([Doubled(rows.numbers(basis.variable)) for basis in term.bases]))
        if term.factors:
            own = own * matrix.cell_values(term, slice(0, matrix.n))[:, None].astype(np.float64)
        products[term.span] = own
    columns = Doubled.sum(values, -centres[:, None])
    for span, own in products.items():
        columns.high[span], columns.low[span] = own.high.reshape(-1, matrix.n), own.low.reshape(-1, matrix.n)
    return columns
