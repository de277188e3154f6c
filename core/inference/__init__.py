"""Further questions to ask of a model, each answered with a tidy table."""

from .comparisons import pairwise
from .inflation import variance_inflation
from .marginal import marginal_effects
from .means import adjusted_means
from .resampling import Bootstrap, bootstrap
from .rowwise import AddedVariable, added_variable, leave_one_out
from .shares import variance_shares
from .slopes import johnson_neyman, simple_slopes
from .standardizing import STANDARDIZED_CONVENTION, standardized

__all__ = [
    "STANDARDIZED_CONVENTION",
    "AddedVariable",
    "Bootstrap",
    "added_variable",
    "adjusted_means",
    "bootstrap",
    "johnson_neyman",
    "leave_one_out",
    "marginal_effects",
    "pairwise",
    "simple_slopes",
    "standardized",
    "variance_inflation",
    "variance_shares",
]
