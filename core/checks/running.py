"""All the checks that apply to a model."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..design.cases import case_positions
from ..design.rows import Columns
from ..memory import require_memory
from ..messages import FitlineError
from ..model.fitting import fit_rows
from ..model.methods import FITTERS
from ..model.model import Model
from ..progress import step, tracked
from ..solvers.blocks import one_blas_thread
from ..specs.spec import method_of
from .coding import tied_levels
from .collinearity import collinearity
from .counts import count_response, extra_zeros, missing_exposure, overdispersion
from .curvature import curvature
from .grouping import grouped_rows
from .influential import influential_rows
from .leakage import leakage
from .normality import normality
from .order import row_order
from .remedies import can_be_fitted, has_residuals
from .residuals import SAMPLE, Residuals
from .results import Check
from .size import sample_size
from .spread import unequal_variance

# A family names those that apply to it, and a method may leave some out.
RESIDUAL_CHECKS: dict[str, Callable[[Residuals], Check | None]] = {
    "counts": count_response,
    "exposure": missing_exposure,
    "dispersion": overdispersion,
    "zeros": extra_zeros,
    "groups": grouped_rows,
    "curvature": curvature,
    "variance": unequal_variance,
    "normality": normality,
    "order": row_order,
    "influence": influential_rows,
}


@one_blas_thread()
def run_checks(model: Model) -> tuple[Check, ...]:
    require_memory(30 * 8 * model.n, "Running the checks")
    with step("Running the checks"):
        with step(stop=0.6):
            checks = _residual_checks(model)
        with step(start=0.6, stop=0.8):
            checks += [check(model) for check in tracked((collinearity, sample_size, leakage))]
        with step(start=0.8):
            offered = {remedy for check in checks if check for remedy in check.remedies}
            working = {remedy for remedy in tracked(offered) if can_be_fitted(model, remedy)}
    return tuple(
        replace(check, remedies=tuple(remedy for remedy in check.remedies if remedy in working))
        for check in checks
        if check
    )


def _residual_checks(model: Model) -> list[Check | None]:
    plain = _stand_in(model)
    if not has_residuals(plain):
        return []
    residuals, allowed = Residuals(plain), model.method.residual_checks
    keys = [key for key in model.family.residual_checks if allowed is None or key in allowed]
    own: list[Check | None] = []
    if (
        model.discounts_outliers
    ):  # the stand-in has them pulled in, so there a far-out row would look ordinary
        keys.remove("influence")
        own.append(influential_rows(Residuals(model)))
    if model.spec.frequencies is None:
        checks = [
            check(residuals) for check in tracked([*(RESIDUAL_CHECKS[key] for key in keys), tied_levels])
        ]
    else:
        checks = _case_checks(residuals, keys)
    return checks if plain is model else [*(_for_method(check, model) for check in checks if check), *own]


def _case_checks(residuals: Residuals, keys: list[str]) -> list[Check | None]:
    """Patterns are judged with the rows repeated. Cases have no order, and it is a row that is left out."""
    model, frequencies = residuals.model, residuals.model.matrix.frequencies()
    assert frequencies is not None
    checks = [RESIDUAL_CHECKS["influence"](residuals)] if "influence" in keys else []
    cases = model.matrix.rows.subset(case_positions(frequencies, max(model.n, SAMPLE)))
    try:
        repeated = Residuals(fit_rows(replace(model.spec, frequencies=None), cases))
    except FitlineError:  # a sample of the cases can lose a rare outcome
        return checks
    if not has_residuals(repeated.model):
        return checks
    patterns = [RESIDUAL_CHECKS[key] for key in keys if key not in ("order", "groups", "influence")]
    found = filter(None, (check(repeated) for check in tracked((*patterns, tied_levels))))
    return [*(_with_options(check, frequencies=model.spec.frequencies) for check in found), *checks]


def _with_options(check: Check, **options: Any) -> Check:
    """For a check of a stand-in: its remedies, with what the stand-in lacks."""
    remedies = []
    for remedy in check.remedies:
        with suppress(FitlineError):
            remedies.append(replace(remedy, spec=replace(remedy.spec, **options)))
    return replace(check, remedies=tuple(remedies))


def _stand_in(model: Model) -> Model:
    """The plain fit whose residuals speak for the model's. Shrinkage itself would leave a pattern."""
    spec, rows = model.spec, model.matrix.rows
    if model.is_shrunk and model.matrix.n >= 5 * model.design.width:
        return fit_rows(replace(spec, penalty=None), rows)
    if (steadied := FITTERS[model.method].steadied) is None:
        return model
    frame = rows.columns.frame.copy(deep=False)
    response = np.full(len(frame), np.nan)
    response[rows.take(np.arange(len(frame)))] = model.family.in_own_units(steadied(model))
    frame[model.response] = response
    return fit_rows(replace(spec, method=None, group=None), replace(rows, columns=Columns(frame)))


def _for_method(check: Check, model: Model) -> Check:
    spec = model.spec
    # The stand-in may offer another method, which cannot join the model's own.
    plain = tuple(each for each in check.remedies if method_of(each.spec).maximises_likelihood)
    check = replace(check, remedies=plain)
    check = _with_options(check, penalty=spec.penalty, method=spec.method, group=spec.group)
    return replace(check, finding=f"{check.finding} {model.method.check_note}")
