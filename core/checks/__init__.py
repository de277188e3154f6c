"""Whether a model can be trusted: what is wrong, what that does to the answer, and how to fix it."""

from .results import Check, CheckPlot, Remedy
from .running import run_checks
from .sampling import drawn_caption, drawn_positions

__all__ = ["Check", "CheckPlot", "Remedy", "drawn_caption", "drawn_positions", "run_checks"]
