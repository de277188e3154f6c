"""What a model found, in one sentence."""

from itertools import compress

import numpy as np

from ..arrays import Array
from ..design.columns import EncodedTerm
from ..messages import listed, quoted
from ..model.model import Model
from ..specs.terms import column_of, parts_of
from .coefficients import explain_column


def explain_finding(model: Model, level: float = 0.95) -> str:
    """The clearest of its coefficients, or why there is none to tell."""
    response, terms = (
        quoted(model.codebook.label(model.response)),
        [term for term in model.design.terms if term.span],
    )
    if model.is_separated and (clearness := _clearness(model, terms))[int(model.spec.intercept) :].any():
        names = listed(map(quoted, compress(model.coefficient_names, model.unbounded)), 3)
        return f"{_of_clearest(model, terms, clearness, level)} There is no finite estimate for {names}."
    if model.is_separated and not model.has_classes:
        return f"{response} is 0 in a whole group of rows, so part of the model has no finite answer."
    if model.is_separated:
        return f"Some rows of {response} are predicted without error, so the model has no finite answer."
    if not terms:
        return f"With no predictor, the model gives every row the same {response}."
    if model.has_tests and model.df_residual <= 0:
        return "There are too few rows to tell a pattern from chance."
    clearness = _clearness(model, terms)
    if not model.has_tests and not clearness.any():
        return f"The penalty leaves every predictor of {response} out of the model."
    if len(model.spec.predictors) > 1 and model.summary.p_value > 1 - level:
        return f"Taken together, these predictors show no clear link with {response}."
    return _of_clearest(model, terms, clearness, level)


def _of_clearest(model: Model, terms: list[EncodedTerm], clearness: Array, level: float) -> str:
    term = _clearest(terms, clearness)
    return explain_column(model, term, term.span[int(clearness[term.span].argmax())], level)


def leading_predictor(model: Model) -> str | None:
    """The column that the finding is about."""
    terms = [term for term in model.design.terms if term.span]
    return column_of(parts_of(_clearest(terms, _clearness(model, terms)).term)[0]) if terms else None


def _clearest(terms: list[EncodedTerm], clearness: Array) -> EncodedTerm:
    """A single predictor's sentence is easier to read than an interaction's."""
    alone = [term for term in terms if len(term.variables) == 1] or terms
    return max(alone, key=lambda term: clearness[term.span].max())


def _clearness(model: Model, terms: list[EncodedTerm]) -> Array:
    """Of each coefficient: its test statistic, or else how far it moves the prediction across the data."""
    if model.has_tests:
        return np.nan_to_num(np.abs(model.coefficients["statistic"].to_numpy()))
    sizes = np.zeros(model.design.width)
    for term in terms:
        spans = [np.ptp(model.ranges[column_of(basis.variable)]) for basis in term.bases]
        sizes[term.span] = np.abs(model.estimates[term.span]) * np.prod(spans)
    return np.nan_to_num(sizes)
