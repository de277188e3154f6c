"""The fixes that several checks offer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..design.layout import build_design
from ..design.matrix import DesignMatrix
from ..design.rows import usable_rows
from ..messages import FitlineError
from ..model.clusters import cluster_codes
from ..model.fitting import fit_rows
from ..model.labels import quoted_label
from ..model.methods import solve_matrix
from ..model.model import Model
from ..specs.editing import with_errors
from ..specs.spec import Penalty, Spec, family_of
from ..specs.terms import Log, Variable, parts_of, variable_of
from .residuals import SAMPLE, Residuals
from .results import Remedy

WIDEST_TRIED = 300  # coefficients, since each trial is a whole fit


def offer(label: str, spec: Spec, **changes: Any) -> list[Remedy]:
    """The remedy, unless the model's other choices rule it out."""
    try:
        return [Remedy(label, replace(spec, **changes))]
    except FitlineError:
        return []


def ridge(spec: Spec) -> list[Remedy]:
    family = family_of(spec)
    if family.takes_exposure:  # the page of counts has no penalty
        return []
    return offer("Try ridge", with_errors(spec), penalty=Penalty(family.ridge_alpha, 0))


def huber(spec: Spec) -> list[Remedy]:
    """Not in place of clustered or other robust errors, whose fault would return."""
    return offer("Resist outliers (Huber)", spec, method="huber")


def dropping(model: Model, *variables: Variable) -> list[Remedy]:
    """For each variable, the model without any term that uses it."""
    spec, remedies = model.spec, []
    for variable in dict.fromkeys(variables):
        terms = tuple(term for term in spec.terms if variable not in map(variable_of, parts_of(term)))
        if terms or spec.intercept:
            remedies.append(Remedy(f"Drop {quoted_label(model, variable)}", replace(spec, terms=terms)))
    return remedies


def log_response(residuals: Residuals, fault: Callable[[Residuals], float], size: float) -> list[Remedy]:
    """Offered only where a trial shows that it takes away at least a third of the fault."""
    model = residuals.model
    name, rows = model.response, model.matrix.rows
    # A family that already tells effects as ratios has nothing to gain.
    if model.family.multiplies or model.is_date(name) or rows.numbers(name).min() <= 0:
        return []
    try:
        spec = replace(model.spec, response=Log(name))
        trial = fit_rows(spec, rows if rows.n <= SAMPLE else rows.subset(residuals.sample))
        helps = not has_residuals(trial) or fault(Residuals(trial)) < size * 2 / 3
    except FitlineError:
        return []
    return [Remedy(f"Log the response {quoted_label(model, name)}", spec)] if helps else []


def has_residuals(model: Model) -> bool:
    """Whether there is enough left over, beyond rounding, to look for patterns in."""
    regular = model.has_tests and not model.solution.separated and model.df_residual >= 5
    return regular and not is_exact(model)


def is_exact(model: Model) -> bool:
    return model.family.has_dispersion and model.summary.deviance < 1e-20 * model.summary.null_deviance


def can_be_fitted(model: Model, remedy: Remedy) -> bool:
    """A wide model's remedies are laid out but not solved, since each could outlast all the checks."""
    rows = model.matrix.rows
    try:
        if remedy.exclude:
            rows = rows.subset(np.flatnonzero(~rows.index.isin(remedy.exclude)))
        else:
            rows, _ = usable_rows(rows.columns.frame, remedy.spec)
        matrix = DesignMatrix(build_design(remedy.spec, rows), rows)
        cluster_codes(matrix)
        if matrix.width <= WIDEST_TRIED:
            solve_matrix(matrix)
    except FitlineError:
        return False
    return True
