"""A model's terms as R and statsmodels spell them, where those give the very same columns."""

import math
from collections.abc import Callable, Mapping
from itertools import product

import numpy as np
from scipy.sparse import csc_array
from scipy.sparse.linalg import splu

from ..arrays import Array
from ..data.calendar import DAYS_IN, Unit
from ..design.basis import Powers
from ..design.columns import EncodedTerm
from ..design.pieces import Basis
from ..model.dates import slope_units
from ..model.model import Model
from ..progress import checkpoint, step, stoppable, tracked
from ..solvers.triangular import column_norms
from ..specs.terms import Variable, parts_of, variable_of
from .formulas import ATOM, Formula
from .names import Names

# Of columns of unit length. A robust covariance loses twice as many digits as the fit does.
_MOST_CONDITION, _MOST_ROBUST_CONDITION = 1e6, 3e4
_POWER_STEPS = 8


def formula_terms(model: Model, names: Names, factors: Mapping[str, str]) -> list[str] | None:
    """None where a formula would give another model. `factors` spells each category's column."""
    units, penalty = date_slope_units(model), model.spec.penalty
    if units and penalty is not None and not penalty.standardize:
        return None  # it acts on the slope per day, so the date cannot be divided first
    if not (_is_fully_estimated(model) and _is_well_conditioned(model, names.syntax.most_condition)):
        return None
    spelled = [
        (term, parts)
        for term in model.design.terms
        for parts in product(*_spellings(term, names, factors, units))
    ]
    sets = [frozenset(parts) for _, parts in spelled]
    if len(set(sets)) < len(sets):
        return None
    margins = {*sets, frozenset()} if model.spec.intercept else set(sets)
    for (term, _), own in zip(spelled, sets, strict=True):
        if term.factors and frozenset() not in margins and len(own) > 1:
            return None  # without a constant, R gives the first category that it meets all its levels
        for coding in term.factors:
            rest = own - {factors[coding.column]}
            if coding.ties_levels or coding.is_stepped or coding.has_spare or len(coding.levels) < 2:
                return None
            if coding.compares != (rest in margins):
                return None
            # R and patsy differ over a margin that is absent but lies within another term.
            if (
                rest
                and not coding.compares
                and (len(term.factors) > 1 or sum(rest < each for each in sets) > 1)
            ):
                return None
        if term.factors:
            margins.add(frozenset())
    return [":".join(parts) for _, parts in spelled]


def date_slope_units(model: Model) -> dict[str, Unit]:
    """Of the dates that have a slope, rather than only a spline or a season."""
    sloped = {variable for column in model.design.columns for variable in column.powers}
    return {name: unit for name, unit in slope_units(model).items() if name in sloped}


def _spellings(
    term: EncodedTerm, names: Names, factors: Mapping[str, str], units: Mapping[str, Unit]
) -> list[list[str]]:
    """For each part of a term, what it adds to a formula: x and I(x^2) for a square."""
    known: dict[Variable, list[str]] = {
        basis.variable: _of_basis(basis, names, units) for basis in term.bases
    }
    known |= {coding.column: [factors[coding.column]] for coding in term.factors}
    return [known[variable_of(part)] for part in parts_of(term.term)]


def _of_basis(basis: Basis, names: Names, units: Mapping[str, Unit]) -> list[str]:
    variable = names.in_formula(basis.variable)
    if own := names.syntax.bases.get(type(basis)):
        return [own(basis, variable)]
    number = Formula(variable, names.syntax.power_sign, functions=names.syntax.functions)
    unit = units.get(basis.variable, "day") if isinstance(basis.variable, str) else "day"
    if isinstance(basis, Powers) and unit != "day":
        number /= DAYS_IN[unit]
    pieces = (piece.of(number) for piece in basis.pieces())
    return [str(piece) if piece.binding == ATOM else f"I({piece})" for piece in pieces]


def _is_fully_estimated(model: Model) -> bool:
    """Other programs print numbers where Fitline knows that there are none."""
    needed = ["estimate", "std_error"] if model.has_tests else ["estimate"]
    return bool(model.coefficients[needed].notna().all(axis=None)) and not model.covariance.lone_rows


def _is_well_conditioned(model: Model, most_unscaled: float) -> bool:
    if not model.has_tests:
        return True
    root, to_user = model.root, model.design.sparse_to_user
    # A root of the user's columns, whose inverse is to_user @ the inverse of the solver's root.
    columns = stoppable(lambda: root.times(splu(csc_array(to_user)).solve(np.eye(len(root)))))

    def condition(sizes: Array) -> float:
        """Of the columns divided by these sizes."""
        largest = _eigenvalue(lambda each: columns @ (each / sizes) @ columns / sizes, len(root))
        inverse = _eigenvalue(
            lambda each: sizes * (to_user @ root.solve_products(sizes * each @ to_user)), len(root)
        )
        return math.sqrt(largest * inverse)

    most, norms = (
        _MOST_ROBUST_CONDITION if model.spec.has_robust_errors else _MOST_CONDITION,
        column_norms(columns),
    )
    limits = (norms, most), (np.full(len(root), norms.max()), most_unscaled)
    with step(start=0.5, stop=0.9):
        return all(math.isinf(limit) or condition(sizes) < limit for sizes, limit in tracked(limits))


def _eigenvalue(times: Callable[[Array], Array], width: int) -> float:
    """About the largest, by a few steps of the power method. An SVD of many columns takes far longer."""
    vector = np.random.default_rng(0).normal(size=width)
    with np.errstate(all="ignore"):
        for _ in range(_POWER_STEPS):
            checkpoint()
            vector = times(vector / np.linalg.norm(vector))
        return float(np.linalg.norm(vector))
