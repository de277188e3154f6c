"""Each method's solution, and what follows from it. core/specs/methods.py says what each allows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Array
from ..design.matrix import DesignMatrix
from ..memory import require_memory
from ..solvers.firth import firth
from ..solvers.huber import huber
from ..solvers.least_squares import Solution, least_squares
from ..solvers.penalised import LikelihoodProblem, Problem, Shape, SquaresProblem
from ..solvers.roots import root_of
from ..specs.methods import FIRTH, HUBER, PENALISED, PLAIN, RANDOM_INTERCEPT
from . import groups, resistant
from .covariance import NO_COVARIANCE, Covariance
from .influence import row_table
from .refinement import refined
from .sandwich import covariance_of
from .solved import Solved
from .summary import Summary

# At its peak a fit holds about so many arrays of width × width numbers, and of one number a row.
_SQUARES_HELD, _COLUMNS_HELD = 10, 6


class Fitter(NamedTuple):
    solution: Callable[[DesignMatrix], Solution]
    covariance: Callable[[Solved], Covariance]
    summary: Callable[[Solved, Summary], Summary] = lambda _, plain: plain
    rows: Callable[[Solved], pd.DataFrame] = row_table
    # A response on which least squares gives the same coefficients, and residuals that checks can read.
    steadied: Callable[[Solved], Array] | None = None
    absorbs: bool = True  # it keeps a large factor's block diagonal


def solve_matrix(matrix: DesignMatrix) -> Solution:
    fitter = FITTERS[matrix.design.method]
    rest = matrix.width - (len(matrix.absorbed) if fitter.absorbs else 0)
    require_memory(8 * (_SQUARES_HELD * rest * matrix.width + _COLUMNS_HELD * matrix.n), "This fit")
    return fitter.solution(matrix)


def _plain(matrix: DesignMatrix) -> Solution:
    family = matrix.design.family
    return refined(matrix, least_squares(matrix)) if family.is_quadratic else family.maximum(matrix)


def _penalised(matrix: DesignMatrix) -> Solution:
    penalty = matrix.design.spec.penalty
    assert penalty is not None
    return penalised_problem(matrix).solution(penalty.alpha)


def penalised_problem(matrix: DesignMatrix) -> Problem:
    family = matrix.design.family
    if family.is_quadratic:
        return SquaresProblem(root_of(matrix), shape_of(matrix), lambda: matrix)
    return LikelihoodProblem(matrix, shape_of(matrix), family)


def shape_of(matrix: DesignMatrix) -> Shape:
    spec = matrix.design.spec
    assert spec.penalty is not None
    return Shape(spec.penalty.l1_ratio, spec.penalty.standardize, spec.intercept)


FITTERS = {
    PLAIN: Fitter(_plain, covariance_of),
    PENALISED: Fitter(_penalised, lambda _: NO_COVARIANCE, absorbs=False),
    FIRTH: Fitter(
        lambda matrix: firth(matrix, matrix.design.family.pointwise),
        lambda solved: Covariance(1.0, np.eye(len(solved.solution.kept)), np.inf),
    ),
    HUBER: Fitter(huber, resistant.covariance, resistant.summary, resistant.rows, resistant.steadied),
    RANDOM_INTERCEPT: Fitter(
        groups.solution, groups.covariance, groups.summary, groups.rows, groups.steadied, absorbs=False
    ),
}
