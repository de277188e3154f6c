"""A model's results in plain words, by rule. They speak of association, and never of "no effect"."""

from .accuracy import explain_fit
from .coefficients import explain_coefficients
from .finding import explain_finding
from .method import describe_errors, describe_method

__all__ = ["describe_errors", "describe_method", "explain_coefficients", "explain_finding", "explain_fit"]
