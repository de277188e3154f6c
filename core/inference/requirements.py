"""Refusals shared by the methods that some models cannot support."""

from ..messages import FitlineError
from ..model.solved import Solved


def require_tests(solved: Solved, what: str) -> None:
    if not solved.has_tests:
        raise FitlineError(solved.method.refusal.format(what=what))


def require_maximum(solved: Solved, what: str) -> None:
    """For what is worked out from the likelihood's own curvature."""
    if not solved.method.maximises_likelihood:
        raise FitlineError(solved.method.refusal.format(what=what))


def require_regular(solved: Solved, what: str) -> None:
    """A finite maximum with rows to spare."""
    require_maximum(solved, what)
    if solved.solution.separated:
        raise FitlineError(f"Separation leaves some estimates infinite, so {what} cannot be computed.")
    if solved.df_residual <= 0:
        raise FitlineError(f"There are no more rows than coefficients, so {what} cannot be computed.")
