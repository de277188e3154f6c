"""All the statistics of Fitline. This is the public API; docs/api.md describes it."""

from .fitting import fit
from .messages import FitlineError
from .model import Model
from .path import penalty_path
from .spec import Penalty
from .terms import Factor, Interaction, Log, Poly

__all__ = ["Factor", "FitlineError", "Interaction", "Log", "Model", "Penalty", "Poly", "fit", "penalty_path"]
