"""All the statistics of Fitline. This is the public API; docs/api.md describes it."""

from .data.dataset import Dataset
from .data.formulas.learning import compute
from .data.reading.files import read_table
from .data.reading.options import ReadOptions
from .folds import Folds
from .inference.calibration import solve_for
from .messages import FitlineError
from .model.fitting import fit
from .model.model import Model
from .path import penalty_path
from .specs.spec import Penalty
from .specs.terms import Factor, Interaction, Log, Poly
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
    "compute",
    "cross_validate",
    "fit",
    "open_work",
    "penalty_path",
    "read_table",
    "solve_for",
]
