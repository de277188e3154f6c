"""A model's results in plain words, by rule. They speak of association, and never of "no effect"."""

from .coefficients import explain_coefficients
from .fit import explain_fit

__all__ = ["explain_coefficients", "explain_fit"]
