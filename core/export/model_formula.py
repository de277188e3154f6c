"""A model's terms as R and statsmodels spell them, where those give the very same columns."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from ..design.columns import EncodedTerm
from ..design.pieces import Basis
from ..model.model import Model
from ..solvers.triangular import column_norms
from ..specs.terms import Variable, parts_of, variable_of
from .formulas import ATOM, Formula
from .names import Names

# Of columns of unit length. A robust covariance loses twice as many digits as the fit does.
_MOST_CONDITION, _MOST_ROBUST_CONDITION = 1e6, 3e4


def formula_terms(model: Model, names: Names, factors: Mapping[str, str]) -> list[str] | None:
    """None where a formula would give another model. `factors` spells each category's column."""
    if not (_is_fully_estimated(model) and _is_well_conditioned(model, names.syntax.most_condition)):
        return None
    spelled = [
        (term, parts) for term in model.design.terms for parts in product(*_spellings(term, names, factors))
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


def _spellings(term: EncodedTerm, names: Names, factors: Mapping[str, str]) -> list[list[str]]:
    """For each part of a term, what it adds to a formula: x and I(x^2) for a square."""
    known: dict[Variable, list[str]] = {basis.variable: _of_basis(basis, names) for basis in term.bases}
    known |= {coding.column: [factors[coding.column]] for coding in term.factors}
    return [known[variable_of(part)] for part in parts_of(term.term)]


def _of_basis(basis: Basis, names: Names) -> list[str]:
    variable = names.in_formula(basis.variable)
    if own := names.syntax.bases.get(type(basis)):
        return [own(basis, variable)]
    pieces = (
        piece.of(Formula(variable, names.syntax.power_sign, functions=names.syntax.functions))
        for piece in basis.pieces()
    )
    return [str(piece) if piece.binding == ATOM else f"I({piece})" for piece in pieces]


def _is_fully_estimated(model: Model) -> bool:
    """Other programs print numbers where Fitline knows that there are none."""
    needed = ["estimate", "std_error"] if model.has_tests else ["estimate"]
    return bool(model.coefficients[needed].notna().all(axis=None)) and not model.covariance.lone_rows


def _is_well_conditioned(model: Model, most_unscaled: float) -> bool:
    if not model.has_tests:
        return True
    root = np.linalg.solve(model.design.to_user.T, model.root.toarray().T).T  # of the user's columns
    most = _MOST_ROBUST_CONDITION if model.spec.has_robust_errors else _MOST_CONDITION
    return bool(np.linalg.cond(root / column_norms(root)) < most and np.linalg.cond(root) < most_unscaled)
