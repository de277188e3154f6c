"""From a table and a spec to a model."""

from collections.abc import Iterable

import pandas as pd

from ..design.layout import Units, build_design
from ..design.matrix import DesignMatrix
from ..design.rows import Rows, usable_rows
from ..messages import Note
from ..progress import step
from ..specs.families import DEFAULT_FAMILY
from ..specs.spec import Penalty, Spec
from ..specs.terms import Term, Variable
from .methods import solve_matrix
from .model import Model


def fit(
    frame: pd.DataFrame,
    response: Variable,
    terms: Term | Iterable[Term],
    *,
    family: str = DEFAULT_FAMILY,
    intercept: bool = True,
    event: object = None,
    weights: str | None = None,
    errors: str = "classical",
    cluster: str | None = None,
    penalty: Penalty | None = None,
    exposure: str | None = None,
    frequencies: str | None = None,
    weight_power: int = 1,
    time: str | None = None,
    method: str | None = None,
    group: str | None = None,
) -> Model:
    """Fit a model. Rows with a missing value are left out and counted in the notes."""
    spec = Spec(
        response,
        as_terms(terms),
        family,
        intercept,
        event,
        weights,
        errors,
        cluster,
        penalty,
        exposure,
        frequencies=frequencies,
        weight_power=weight_power,
        time=time,
        method=method,
        group=group,
    )
    return fit_spec(frame, spec)


def as_terms(terms: Term | Iterable[Term]) -> tuple[Term, ...]:
    return tuple(terms) if isinstance(terms, Iterable) and not isinstance(terms, str) else (terms,)


def fit_spec(frame: pd.DataFrame, spec: Spec) -> Model:
    return fit_rows(spec, *usable_rows(frame, spec))


def fit_rows(spec: Spec, rows: Rows, notes: tuple[Note, ...] = (), units: Units | None = None) -> Model:
    """Fit on rows that are known to be complete."""
    matrix = DesignMatrix(build_design(spec, rows, units), rows)
    with step("Fitting the model"):
        return Model(matrix, solve_matrix(matrix), notes)
