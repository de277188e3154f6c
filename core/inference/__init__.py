"""Further questions to ask of a model, each answered with a tidy table."""

from .comparisons import pairwise
from .inflation import variance_inflation
from .resampling import Bootstrap, bootstrap
from .rowwise import AddedVariable, added_variable, leave_one_out
from .shares import variance_shares
from .standardizing import STANDARDIZED_CONVENTION, standardized

__all__ = [
    "STANDARDIZED_CONVENTION",
    "AddedVariable",
    "Bootstrap",
    "added_variable",
    "bootstrap",
    "leave_one_out",
    "pairwise",
    "standardized",
    "variance_inflation",
    "variance_shares",
]
