"""How well a model predicts rows that it was not fitted to."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import logit

from .arrays import Array
from .design.matrix import DesignMatrix
from .folds import TEN_FOLDS, Folds, Split, split_rows
from .messages import FitlineError, Note
from .model.fitting import solve_matrix
from .model.model import Model
from .path import PenaltyPath, training_problem
from .progress import Progress, tracked
from .solvers.blocks import Block, one_blas_thread, stored, sum_blocks
from .solvers.least_squares import Solution, solve_columns
from .solvers.newton import newton_from
from .solvers.roots import roots_by_label
from .specs.families import FAMILIES
from .specs.spec import Spec, Tuning
from .specs.terms import Log

_MOST_INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Validation:
    """Errors are in the response's own units. The baseline predicts the training rows' mean."""

    predictions: "pd.Series[float]"  # NaN for the earliest rows of folds in time order
    measure: str  # "RMSE" or "log loss"
    error: float
    std_error: float
    baseline_error: float
    baseline_std_error: float
    r_squared: float  # the share of the baseline's squared error, or log loss, that the model removes
    fold_losses: Array  # each fold's mean squared error or log loss
    notes: tuple[Note, ...]


def cross_validate(model: Model, folds: Folds = TEN_FOLDS, progress: Progress = None) -> Validation:
    """Refit without each fold in turn. Scaling, and a tuned alpha, come from the training rows alone."""
    return validate_on(model, split_rows(model.matrix, folds), progress)


def validate_on(model: Model, split: Split, progress: Progress = None) -> Validation:
    matrix, penalty = model.matrix, model.spec.penalty if model.spec.penalised else None
    parts = tracked(split.tested, progress)
    with one_blas_thread():
        if penalty and penalty.tuned:
            fits = [
                _tuned(matrix.subset(split.training_rows(part)), split.folds, penalty.tuned, own)
                for part, own in parts
            ]
        elif model.spec.family == "gaussian" or not penalty:
            roots = roots_by_label(matrix, split.labels, split.parts)
            fits = [_from_roots(model, split, roots, part) for part, _ in parts]
        else:
            fits = [solve_matrix(matrix.subset(split.training_rows(part))) for part, _ in parts]
    return assess(matrix, split, fits, _cautions(model, fits))


def assess(matrix: DesignMatrix, split: Split, fits: list[Solution], notes: tuple[Note, ...]) -> Validation:
    """The errors of one fit per tested part, each on its own part."""
    coefficients = np.full((matrix.width, split.parts), np.nan)
    coefficients[:, split.tested.start :] = np.column_stack([fit.coefficients for fit in fits])

    spec, observed = matrix.design.spec, own_units(matrix)
    gaussian, means, predictions = (
        spec.family == "gaussian",
        split.training_means(observed),
        np.empty(matrix.n),
    )

    def work(block: Block) -> tuple[Array, ...]:
        parts, y = split.labels[block.where].astype(np.intp), observed[block.where]
        every_fit = block.times(coefficients).T.ravel()
        linear = every_fit.take(parts * len(parts) + np.arange(len(parts))) + matrix.design.response_centre
        predictions[block.where] = predicted = mean_in_own_units(spec, linear)
        with np.errstate(over="ignore", invalid="ignore"):
            if gaussian:
                losses = [np.square(y - each) for each in (predicted, means.take(parts))]
            else:
                losses = [
                    FAMILIES[spec.family].pointwise(y, each)[2] / 2 for each in (linear, logit(means)[parts])
                ]
            return tuple(np.bincount(parts, block.weighted(each), split.parts) for each in losses)

    own, baseline = (
        total[split.tested.start :] / split.sizes for total in sum_blocks(matrix, work, narrow=True)
    )
    measure = "RMSE" if gaussian else "log loss"
    r_squared = float(1 - split.pooled(own)[0] / split.pooled(baseline)[0])
    figures = (*_error(split, measure, own), *_error(split, measure, baseline))
    series = pd.Series(predictions, matrix.rows.index, name="held_out", copy=False)
    return Validation(series, measure, *figures, r_squared, own, notes)


def difference(split: Split, measure: str, losses: Array, others: Array) -> tuple[float, float]:
    """One error minus another on the same folds, and the standard error of that paired difference."""
    with np.errstate(invalid="ignore"):
        gap, std_error = split.pooled(losses - others)
    if measure != "RMSE":
        return float(gap), float(std_error)
    error, other = (_error(split, measure, each)[0] for each in (losses, others))
    return error - other, float(std_error) / (error + other or 1)  # √a - √b = (a - b) / (√a + √b)


def _error(split: Split, measure: str, losses: Array) -> tuple[float, float]:
    mean, std_error = map(float, split.pooled(losses))
    if measure != "RMSE":
        return mean, std_error
    return mean**0.5, std_error / (2 * mean**0.5 or 1)  # the delta method


def own_units(matrix: DesignMatrix) -> Array:
    """The response before any logarithm."""
    response = matrix.design.spec.response
    return matrix.rows.numbers(response.column) if isinstance(response, Log) else matrix.observed()


def mean_in_own_units(spec: Spec, linear: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.exp(linear) if isinstance(spec.response, Log) else FAMILIES[spec.family].mean(linear)


def _from_roots(model: Model, split: Split, roots: list[Array], part: int) -> Solution:
    matrix, spec = model.matrix, model.spec
    if spec.penalty and spec.penalised:
        return training_problem(matrix, split, roots, part).solution(spec.penalty.alpha)
    root = split.training_root(roots, part)
    rounding = matrix.rounding(np.linalg.norm(root[:, :-1], axis=0))
    solution = solve_columns(root, np.arange(matrix.width), rounding)
    if spec.family == "gaussian":
        return solution
    # A likelihood has one maximum, so starting from the whole table's fit saves steps and leaks nothing.
    near = np.array_equal(solution.kept, model.solution.kept) and not model.solution.separated
    start = replace(solution, coefficients=model.internal * near)
    return newton_from(stored(matrix.subset(split.training_rows(part))), model.family.pointwise, start)


def _tuned(training: DesignMatrix, folds: Folds, rule: Tuning, progress: Progress) -> Solution:
    inner = replace(folds, count=min(folds.count, _MOST_INNER_FOLDS))
    try:
        split_rows(training, inner)
    except FitlineError:  # a single group or time is left, which only random folds can divide
        inner = replace(inner, scheme="random", column=None)
    path = PenaltyPath(training, inner)
    path.validate(progress)
    return path.tuned_model(rule).solution


def _cautions(model: Model, fits: list[Solution]) -> tuple[Note, ...]:
    notes = []
    if short := sum(len(fit.kept) < len(model.solution.kept) for fit in fits):
        text = (
            f"In {short} of {len(fits)} folds the training rows could not estimate every coefficient, as "
            "when a level occurs only among the held-out rows. Those coefficients counted as zero."
        )
        notes.append(Note("validation", text))
    if separated := sum(fit.separated for fit in fits):
        text = (
            f"In {separated} of {len(fits)} folds the training rows were separable, so some held-out "
            "probabilities are 0 or 1 and the log loss says little. A ridge penalty avoids this."
        )
        notes.append(Note("separation", text))
    return tuple(notes)
