"""Variance inflation, generalised to terms of several columns (Fox and Monette), as car::vif gives it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..design.columns import EncodedTerm
from ..design.layout import build_design
from ..design.matrix import DesignMatrix
from ..model.solved import Solved
from ..progress import step, tracked
from ..solvers.absorbed import Root
from ..solvers.blocks import one_blas_thread
from ..solvers.least_squares import least_squares
from ..solvers.triangular import solve, stoppably, triangulate

_FEW_COLUMNS = 100


@one_blas_thread()
def variance_inflation(model: Solved) -> pd.DataFrame:
    """`se_factor` is GVIF^(1/2df): how many times wider the term's intervals are for its overlap with others.

    Both are infinite for a term that other terms determine exactly.
    """
    solved = _with_geometry(model)
    terms = solved.design.terms
    with step("Measuring the overlap"):
        is_crossed = any(len(term.variables) > 1 for term in terms)
        return _table(solved, terms, _root_as_coded(solved) if is_crossed else solved.root)


def _root_as_coded(solved: Solved) -> Root:
    """Of the user's columns, since an interaction's overlap with its parts depends on their origins."""
    to_user, kept = solved.for_user(np.eye(solved.design.width)), solved.solution.kept
    # The index ignores any recoding within a term, so the ill-conditioned step to plain powers is left out.
    for term in solved.design.terms:
        own = slice(term.span.start, term.span.stop)
        recoding = solved.design.to_user[own, own]
        to_user[own, own] -= recoding
        if to_user[own].any():
            to_user[own] = solve(recoding, to_user[own])
        to_user[own, own] += np.eye(len(recoding))
    recoded = stoppably(
        lambda left: np.linalg.solve(left, solved.root.toarray().T), to_user[np.ix_(kept, kept)].T
    )
    return Root.plain(triangulate(recoded.T))


def main_effect_inflation(model: Solved) -> pd.DataFrame:
    """The same without the interactions, whose overlap with their own parts is a matter of coding."""
    solved = _with_geometry(model)
    terms = [term for term in solved.design.terms if len(term.variables) == 1]
    rank = np.searchsorted(solved.solution.kept, terms[-1].span.stop if terms else 0)  # they come first
    root = solved.root
    return _table(solved, terms, root if rank == len(root) else root.of_columns(np.arange(rank)))


def _with_geometry(model: Solved) -> Solved:
    """Where the fit has no usable covariance, that of least squares on the same columns stands in."""
    if model.has_tests and not model.solution.separated:
        return model
    rows = model.matrix.rows
    matrix = DesignMatrix(build_design(replace(model.spec, penalty=None), rows), rows)
    return Solved(matrix, least_squares(matrix))


def _table(solved: Solved, terms: Sequence[EncodedTerm], root: Root) -> pd.DataFrame:
    """With V the slopes' covariance, a term's index is det(V's block) × det(V⁻¹'s block).

    `root` is of the first of the kept columns, which are the intercept and those of the terms.
    """
    owner = np.full(solved.design.width, -1)
    for at, term in enumerate(terms):
        owner[term.span] = at
    owners, places = owner[solved.solution.kept[: len(root)]], np.arange(len(root))
    inverse, constant = root.whitening(places, len(root)), places[owners < 0]
    of_constant = _log_volume(root.columns(constant))
    df = np.bincount(owners[owners >= 0], minlength=len(terms))
    logs = np.zeros(len(terms))
    for at in tracked(np.flatnonzero(df).tolist()):
        own = places[owners == at]
        if len(own) <= _FEW_COLUMNS:
            of_variance = _log_volume(inverse[own].toarray().T)
            of_information = _log_volume(root.columns(np.append(constant, own)))
        else:
            of_variance = root.of_columns(places[owners != at]).log_determinant - root.log_determinant
            of_information = root.of_columns(np.append(constant, own)).log_determinant
        logs[at] = max(of_variance + of_information - of_constant, 0)
    logs[df == 0] = np.nan
    for redundant, direction in zip(solved.solution.redundant, solved.dependencies.T, strict=True):
        involved = np.setdiff1d(owner[direction != 0], [-1])
        if owner[redundant] >= 0 and len(involved) > 1:
            logs[involved] = np.inf
    with np.errstate(over="ignore"):
        indices = {"vif": np.exp(logs), "se_factor": np.exp(logs / (2 * np.maximum(df, 1)))}
    return pd.DataFrame({"term": [str(term.term) for term in terms], "df": df, **indices})


def _log_volume(columns: Array) -> float:
    """log det(columnsᵀ @ columns)."""
    return Root.plain(triangulate(columns)).log_determinant
