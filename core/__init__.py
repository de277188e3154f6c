"""All the statistics of Fitline. This is the public API; docs/api.md describes it."""

from .data.dataset import Dataset
from .data.formulas.learning import compute
from .data.reading.files import read_table
from .data.reading.options import ReadOptions
from .folds import Folds
from .inference import adjusted_means, johnson_neyman, marginal_effects, simple_slopes
from .inference.calibration import solve_for
from .messages import FitlineError
from .model.fitting import fit
from .model.model import Model
from .path import penalty_path
from .reporting.regression import regression_table
from .specs.spec import Penalty
from .specs.terms import Factor, Interaction, Log, Poly, Season, Spline
from .validation import cross_validate
from .work.archive import open_work

__all__ = [
    "Dataset",
    "Factor",
    "FitlineError",
    "Folds",
    "Interaction",
    "Log",
    "Model",
    "Penalty",
    "Poly",
    "ReadOptions",
    "Season",
    "Spline",
    "adjusted_means",
    "compute",
    "cross_validate",
    "fit",
    "johnson_neyman",
    "marginal_effects",
    "open_work",
    "penalty_path",
    "read_table",
    "regression_table",
    "simple_slopes",
    "solve_for",
]
