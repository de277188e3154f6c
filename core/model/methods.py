"""Each method's solution and covariance. core/specs/methods.py says what each allows."""

from collections.abc import Callable
from typing import NamedTuple

from ..design.matrix import DesignMatrix
from ..solvers.least_squares import Solution, least_squares
from ..solvers.penalised import LikelihoodProblem, Problem, Shape, SquaresProblem
from ..solvers.roots import root_of
from ..specs.methods import PENALISED, PLAIN
from .covariance import NO_COVARIANCE, Covariance, covariance_of
from .refinement import refined
from .solved import Solved


class Fitter(NamedTuple):
    solution: Callable[[DesignMatrix], Solution]
    covariance: Callable[[Solved], Covariance]


def solve_matrix(matrix: DesignMatrix) -> Solution:
    return FITTERS[matrix.design.method].solution(matrix)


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
    return LikelihoodProblem(matrix, shape_of(matrix), family.pointwise, family.link)


def shape_of(matrix: DesignMatrix) -> Shape:
    spec = matrix.design.spec
    assert spec.penalty is not None
    return Shape(spec.penalty.l1_ratio, spec.penalty.standardize, spec.intercept)


FITTERS = {
    PLAIN: Fitter(_plain, covariance_of),
    PENALISED: Fitter(_penalised, lambda _: NO_COVARIANCE),
}
