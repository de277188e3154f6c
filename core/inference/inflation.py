"""Variance inflation, generalised to terms of several columns (Fox and Monette), as car::vif gives it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..design.columns import EncodedTerm
from ..design.layout import build_design
from ..design.matrix import DesignMatrix
from ..model.solved import Solved, row_norms
from ..solvers.blocks import one_blas_thread
from ..solvers.least_squares import least_squares
from ..solvers.triangular import invert, solve, triangulate


@one_blas_thread()
def variance_inflation(model: Solved) -> pd.DataFrame:
    """`se_factor` is GVIF^(1/2df): how many times wider the term's intervals are for its overlap with others.

    Both are infinite for a term that other terms determine exactly.
    """
    solved = _with_geometry(model)
    # The index ignores any recoding within a term, so the ill-conditioned step to plain powers is left out.
    to_user = solved.to_user.copy()
    for term in solved.design.terms:
        own = slice(term.span.start, term.span.stop)
        recoding = solved.design.to_user[own, own]
        to_user[own, own] -= recoding
        if to_user[own].any():
            to_user[own] = solve(recoding, to_user[own])
        to_user[own, own] += np.eye(len(recoding))
    return _table(solved, solved.design.terms, to_user @ solved.whitening)


def main_effect_inflation(model: Solved) -> pd.DataFrame:
    """The same without the interactions, whose overlap with their own parts is a matter of coding."""
    solved = _with_geometry(model)
    terms = [term for term in solved.design.terms if len(term.variables) == 1]
    # Main effects come first, so the corner of the triangular inverse is that of their own model.
    rank = np.searchsorted(solved.solution.kept, terms[-1].span.stop if terms else 0)
    return _table(solved, terms, solved.whitening[:, :rank])


def _with_geometry(model: Solved) -> Solved:
    """Where the fit has no usable covariance, that of least squares on the same columns stands in."""
    if model.has_tests and not model.solution.separated:
        return model
    rows = model.matrix.rows
    matrix = DesignMatrix(build_design(replace(model.spec, penalty=None), rows), rows)
    return Solved(matrix, least_squares(matrix))


def _table(solved: Solved, terms: Sequence[EncodedTerm], roots: Array) -> pd.DataFrame:
    """With V = roots @ rootsᵀ the slopes' covariance, a term's index is det(V's block) × det(V⁻¹'s block)."""
    owner = np.full(solved.design.width, -1)
    for at, term in enumerate(terms):
        owner[term.span] = at
    slopes = solved.solution.kept[owner[solved.solution.kept] >= 0]
    roots = roots[slopes] / row_norms(roots[slopes])[:, None]
    inverse_roots = invert(triangulate(roots.T))
    df = np.bincount(owner[slopes], minlength=len(terms))
    logs = np.zeros(len(terms))
    for at in np.flatnonzero(df).tolist():
        own = owner[slopes] == at
        logs[at] = max(_log_volume(roots[own]) + _log_volume(inverse_roots[own]), 0)
    logs[df == 0] = np.nan
    for redundant, direction in zip(solved.solution.redundant, solved.dependencies.T, strict=True):
        involved = np.setdiff1d(owner[direction != 0], [-1])
        if owner[redundant] >= 0 and len(involved) > 1:
            logs[involved] = np.inf
    with np.errstate(over="ignore"):
        indices = {"vif": np.exp(logs), "se_factor": np.exp(logs / (2 * np.maximum(df, 1)))}
    return pd.DataFrame({"term": [str(term.term) for term in terms], "df": df, **indices})


def _log_volume(rows: Array) -> float:
    """log det(rows @ rowsᵀ)."""
    return float(2 * np.log(np.abs(triangulate(rows.T).diagonal())).sum())
