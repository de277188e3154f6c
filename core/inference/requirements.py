"""Refusals shared by the methods that some models cannot support."""

from ..messages import FitlineError
from ..model.solved import Fitted


def require_unpenalised(fitted: Fitted, what: str) -> None:
    if not fitted.has_inference:
        raise FitlineError(f"A penalty shrinks the estimates, so {what} would mislead. Remove the penalty.")


def require_regular(fitted: Fitted, what: str) -> None:
    """Finite, unpenalised estimates with rows to spare."""
    require_unpenalised(fitted, what)
    if fitted.solution.separated:
        raise FitlineError(f"Separation leaves some estimates infinite, so {what} cannot be computed.")
    if fitted.df_residual <= 0:
        raise FitlineError(f"There are no more rows than coefficients, so {what} cannot be computed.")
