"""How well a model predicts rows that it was not fitted to."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .arrays import Array
from .design.matrix import DesignMatrix
from .folds import TEN_FOLDS, Folds, Split, split_rows
from .messages import FitlineError, Note
from .model.groups import held_out_effects
from .model.methods import solve_matrix
from .model.model import Model
from .path import PenaltyPath, training_problem
from .progress import Progress, reporting_to, step, tracked
from .solvers.blocks import Block, one_blas_thread, stored, sum_blocks
from .solvers.least_squares import Solution, solve_columns
from .solvers.newton import newton_from
from .solvers.roots import roots_by_label
from .specs.families import Loss
from .specs.spec import Tuning

_MOST_INNER_FOLDS = 5
_SEPARABLE = (
    "In {some} of {folds} folds the training rows were separable, so some held-out probabilities are 0 or 1 "
    "and the log loss says little. Firth's method or a ridge penalty avoids this."
)
_ONLY_ZEROS = (
    "In {some} of {folds} folds a level's training rows had only zeros, so some held-out counts are "
    "predicted as 0 and the deviance says little."
)


@dataclass(frozen=True, eq=False)
class Validation:
    """Errors are in the response's own units. The baseline predicts the training rows' mean."""

    predictions: "pd.Series[float]"  # NaN for the earliest rows of folds in time order
    loss: Loss
    error: float
    std_error: float
    baseline_error: float
    baseline_std_error: float
    r_squared: float  # the share of the baseline's mean loss that the model removes
    fold_losses: Array  # each fold's mean loss
    notes: tuple[Note, ...]

    @property
    def measure(self) -> str:
        return self.loss.label


def cross_validate(model: Model, folds: Folds = TEN_FOLDS, progress: Progress = None) -> Validation:
    """Refit without each fold in turn. Scaling, and a tuned alpha, come from the training rows alone."""
    with reporting_to(progress):
        return validate_on(model, split_rows(model.matrix, folds))


def validate_on(model: Model, split: Split) -> Validation:
    matrix, penalty = model.matrix, model.spec.penalty if model.is_shrunk else None
    parts = tracked(split.tested)
    with one_blas_thread():
        if penalty and penalty.tuned:
            fits = [
                _tuned(matrix.subset(split.training_rows(part)), split.folds, penalty.tuned) for part in parts
            ]
        elif _has_one_maximum(model) or (penalty and model.family.is_quadratic):
            roots = roots_by_label(matrix, split.labels, split.parts)
            fits = [_from_roots(model, split, roots, part) for part in parts]
        else:
            fits = [solve_matrix(matrix.subset(split.training_rows(part))) for part in parts]
    return assess(matrix, split, fits, _cautions(model, fits))


def _has_one_maximum(model: Model) -> bool:
    """Theta would carry what the held-out rows show into the training fit."""
    return model.method.maximises_likelihood and not model.family.shape_parameters


def assess(matrix: DesignMatrix, split: Split, fits: list[Solution], notes: tuple[Note, ...]) -> Validation:
    """The errors of one fit per tested part, each on its own part."""
    coefficients = np.full((matrix.width, split.parts), np.nan)
    coefficients[:, split.tested.start :] = np.column_stack([fit.coefficients for fit in fits])

    family, observed = matrix.design.family, matrix.in_own_units()
    means, predictions = split.training_means(observed), np.empty(matrix.n)
    if (exposures := matrix.exposures()) is not None:
        means = means / split.training_means(exposures)

    shifts = np.broadcast_to(matrix.design.response_centre, matrix.n)
    if matrix.design.spec.group is not None:
        shifts = shifts.copy()
        for part, fit in zip(split.tested, fits, strict=True):
            tested = split.test_rows(part)
            shifts[tested] += held_out_effects(matrix, fit, tested)

    def work(block: Block) -> tuple[Array, ...]:
        parts, y = split.labels[block.where].astype(np.intp), observed[block.where]
        every_fit = block.linear(coefficients).T.ravel()
        linear = every_fit.take(parts * len(parts) + np.arange(len(parts))) + shifts[block.where]
        predictions[block.where] = family.in_own_units(linear)
        expected = means.take(parts) if exposures is None else means.take(parts) * exposures[block.where]
        with np.errstate(over="ignore", invalid="ignore"):
            losses = family.losses(y, linear), family.baseline_losses(y, expected)
            return tuple(np.bincount(parts, block.weighted(each), split.parts) for each in losses)

    own, baseline = (
        total[split.tested.start :] / split.sizes for total in sum_blocks(matrix, work, narrow=True)
    )
    loss = family.loss
    r_squared = float(1 - split.pooled(own)[0] / split.pooled(baseline)[0])
    figures = (*_error(split, loss, own), *_error(split, loss, baseline))
    series = pd.Series(predictions, matrix.rows.index, name="held_out", copy=False)
    return Validation(series, loss, *figures, r_squared, own, notes)


def difference(split: Split, loss: Loss, losses: Array, others: Array) -> tuple[float, float]:
    """One error minus another on the same folds, and the standard error of that paired difference."""
    with np.errstate(invalid="ignore"):
        gap, std_error = split.pooled(losses - others)
    if not loss.rooted:
        return float(gap), float(std_error)
    error, other = (_error(split, loss, each)[0] for each in (losses, others))
    return error - other, float(std_error) / (error + other or 1)  # √a - √b = (a - b) / (√a + √b)


def _error(split: Split, loss: Loss, losses: Array) -> tuple[float, float]:
    mean, std_error = map(float, split.pooled(losses))
    if not loss.rooted:
        return mean, std_error
    return mean**0.5, std_error / (2 * mean**0.5 or 1)  # the delta method


def _from_roots(model: Model, split: Split, roots: list[Array], part: int) -> Solution:
    matrix, spec = model.matrix, model.spec
    if spec.penalty and model.is_shrunk:
        return training_problem(matrix, split, roots, part).solution(spec.penalty.alpha)
    root = split.training_root(roots, part)
    rounding = matrix.rounding(np.linalg.norm(root[:, :-1], axis=0))
    solution = solve_columns(root, np.arange(matrix.width), rounding)
    if model.family.is_quadratic:
        return solution
    # A likelihood has one maximum, so starting from the whole table's fit saves steps and leaks nothing.
    near = np.array_equal(solution.kept, model.solution.kept) and not model.solution.separated
    start = replace(solution, coefficients=model.internal * near)
    return newton_from(stored(matrix.subset(split.training_rows(part))), model.family.pointwise, start)


def _tuned(training: DesignMatrix, folds: Folds, rule: Tuning) -> Solution:
    inner = replace(folds, count=min(folds.count, _MOST_INNER_FOLDS))
    try:
        split_rows(training, inner)
    except FitlineError:  # a single group or time is left, which only random folds can divide
        inner = replace(inner, scheme="random", column=None)
    with step(stop=0.2):
        path = PenaltyPath(training, inner)
    with step(start=0.2):
        return path.tuned_model(rule).solution


def _cautions(model: Model, fits: list[Solution]) -> tuple[Note, ...]:
    notes = []
    if short := sum(len(fit.kept) < len(model.solution.kept) for fit in fits):
        text = (
            f"In {short} of {len(fits)} folds the training rows could not estimate every coefficient, as "
            "when a level occurs only among the held-out rows. Those coefficients counted as zero."
        )
        notes.append(Note("validation", text))
    if model.matrix.frequencies() is not None:
        text = "All the cases of a row are held out together, so with few rows the error is on the high side."
        notes.append(Note("validation", text))
    if separated := sum(fit.separated for fit in fits):
        text = _SEPARABLE if model.has_classes else _ONLY_ZEROS
        notes.append(Note("separation", text.format(some=separated, folds=len(fits))))
    return tuple(notes)
