"""From a table and a spec to a model."""

from collections.abc import Iterable

import pandas as pd

from ..design.layout import Units, build_design
from ..design.matrix import DesignMatrix
from ..design.rows import Rows, usable_rows
from ..messages import Note
from ..solvers.least_squares import Solution, least_squares
from ..solvers.newton import newton
from ..solvers.penalised import LikelihoodProblem, Problem, Shape, SquaresProblem
from ..solvers.roots import root_of
from ..specs.families import FAMILIES
from ..specs.spec import Penalty, Spec
from ..specs.terms import Term, Variable
from .model import Model
from .refinement import refined


def fit(
    frame: pd.DataFrame,
    response: Variable,
    terms: Term | Iterable[Term],
    *,
    family: str = "gaussian",
    intercept: bool = True,
    event: object = None,
    weights: str | None = None,
    errors: str = "classical",
    cluster: str | None = None,
    penalty: Penalty | None = None,
) -> Model:
    """Fit a linear or logistic model. Rows with a missing value are left out and counted in the notes."""
    spec = Spec(response, as_terms(terms), family, intercept, event, weights, errors, cluster, penalty)
    return fit_spec(frame, spec)


def as_terms(terms: Term | Iterable[Term]) -> tuple[Term, ...]:
    return tuple(terms) if isinstance(terms, Iterable) and not isinstance(terms, str) else (terms,)


def fit_spec(frame: pd.DataFrame, spec: Spec) -> Model:
    return fit_rows(spec, *usable_rows(frame, spec))


def fit_rows(spec: Spec, rows: Rows, notes: tuple[Note, ...] = (), units: Units | None = None) -> Model:
    """Fit on rows that are known to be complete."""
    matrix = DesignMatrix(build_design(spec, rows, units), rows)
    return Model(matrix, solve_matrix(matrix), notes)


def solve_matrix(matrix: DesignMatrix) -> Solution:
    spec = matrix.design.spec
    if spec.penalty and spec.penalised:
        return penalised_problem(matrix).solution(spec.penalty.alpha)
    if spec.family == "gaussian":
        return refined(matrix, least_squares(matrix))
    return newton(matrix, FAMILIES[spec.family].pointwise)


def penalised_problem(matrix: DesignMatrix) -> Problem:
    family = matrix.design.spec.family
    if family == "gaussian":
        return SquaresProblem(root_of(matrix), shape_of(matrix), lambda: matrix)
    return LikelihoodProblem(matrix, shape_of(matrix), FAMILIES[family].pointwise)


def shape_of(matrix: DesignMatrix) -> Shape:
    spec = matrix.design.spec
    assert spec.penalty is not None
    return Shape(spec.penalty.l1_ratio, spec.penalty.standardize, spec.intercept)
