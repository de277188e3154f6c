"""All the checks that apply to a model."""

from collections.abc import Callable
from dataclasses import replace

from ..model.fitting import fit_rows
from ..model.model import Model
from ..solvers.blocks import one_blas_thread
from .coding import tied_levels
from .collinearity import collinearity
from .curvature import curvature
from .influential import influential_rows
from .leakage import leakage
from .normality import normality
from .order import row_order
from .remedies import fits, has_residuals
from .residuals import Residuals
from .results import Check
from .size import sample_size
from .spread import unequal_variance

# A family names those that apply to it, and a method may leave some out.
RESIDUAL_CHECKS: dict[str, Callable[[Residuals], Check | None]] = {
    "curvature": curvature,
    "variance": unequal_variance,
    "normality": normality,
    "order": row_order,
    "influence": influential_rows,
}


@one_blas_thread()
def run_checks(model: Model) -> tuple[Check, ...]:
    checks = [*_residual_checks(model), collinearity(model), sample_size(model), leakage(model)]
    offered = {remedy for check in checks if check for remedy in check.remedies}
    working = {remedy for remedy in offered if fits(model, remedy)}
    return tuple(
        replace(check, remedies=tuple(remedy for remedy in check.remedies if remedy in working))
        for check in checks
        if check
    )


def _residual_checks(model: Model) -> list[Check | None]:
    # Shrinkage itself leaves a pattern in the residuals, so a penalised model is judged by its plain twin.
    plain = model
    if model.is_shrunk and model.matrix.n >= 5 * model.design.width:
        plain = fit_rows(replace(model.spec, penalty=None), model.matrix.rows)
    if not has_residuals(plain):
        return []
    residuals, allowed = Residuals(plain), model.method.residual_checks
    checks = [
        RESIDUAL_CHECKS[key](residuals)
        for key in model.family.residual_checks
        if allowed is None or key in allowed
    ]
    checks.append(tied_levels(residuals))
    return checks if plain is model else [_for_penalised(check, model) for check in checks if check]


def _for_penalised(check: Check, model: Model) -> Check:
    remedies = (replace(each, spec=replace(each.spec, penalty=model.spec.penalty)) for each in check.remedies)
    return replace(
        check, finding=f"{check.finding} This is judged without the penalty.", remedies=tuple(remedies)
    )
