"""How well a model predicts rows that it was not fitted to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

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
from .relearning import Relearning
from .solvers.blocks import Block, map_blocks, map_slices, one_blas_thread, stored
from .solvers.least_squares import Solution, solve_factor
from .solvers.newton import newton_from
from .solvers.roots import PartRoots
from .specs.families import Loss
from .specs.spec import Tuning

# Given a matrix of all the rows, it gives the function that fits without a part.
FoldFitter = Callable[[DesignMatrix], Callable[[int], Solution]]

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
    with reporting_to(progress), step("Cross-validating"):
        return validate_on(model, split_rows(model.matrix, folds))


def validate_on(model: Model, split: Split) -> Validation:
    with one_blas_thread():
        linear, fits = held_out(model.matrix, split, partial(_fitter, model, split))
    return assess(model.matrix, split, linear, _cautions(model, fits))


def held_out(matrix: DesignMatrix, split: Split, fitter: FoldFitter) -> tuple[Array, list[Solution]]:
    """Each row's linear predictor from the fit that did not see it, NaN if there is none, and those fits."""
    if not (relearning := Relearning(matrix)):
        with step(stop=0.15):
            fit_without = fitter(matrix)
        with step(start=0.15, stop=0.95):
            fits = {part: fit_without(part) for part in tracked(split.tested)}
        return _linear(matrix, split, fits), list(fits.values())
    linear, fits = np.full(matrix.n, np.nan), {}
    for part in tracked(split.tested):
        with step(stop=0.5):
            own = relearning.matrix(split.training_rows(part))
            fit_without = fitter(own)
        with step(start=0.5):
            fits[part], tested = fit_without(part), split.test_rows(part)
        linear[tested] = _linear(own, split, {part: fits[part]})[tested]
    return linear, list(fits.values())


def _fitter(model: Model, split: Split, matrix: DesignMatrix) -> Callable[[int], Solution]:
    penalty = model.spec.penalty if model.is_shrunk else None

    def training(part: int) -> DesignMatrix:
        return matrix.subset(split.training_rows(part))

    if penalty and penalty.tuned:
        rule = penalty.tuned
        return lambda part: _tuned(training(part), split.folds, rule)
    # Theta would carry what the held-out rows show into a fit that started from the whole table's.
    has_one_maximum = model.method.maximises_likelihood and not model.family.shape_parameters
    if matrix is not model.matrix or not (has_one_maximum or (penalty and model.family.is_quadratic)):
        return lambda part: solve_matrix(training(part))
    return partial(_from_roots, model, split, PartRoots(matrix, split.labels, split.parts))


def _linear(matrix: DesignMatrix, split: Split, fits: Mapping[int, Solution]) -> Array:
    """Each row's, by the fit for its own part."""
    coefficients, linear = np.full((matrix.width, split.parts), np.nan), np.empty(matrix.n)
    coefficients[:, list(fits)] = np.column_stack([fit.coefficients for fit in fits.values()])

    def work(block: Block) -> None:
        own = _times_own(block, coefficients, split.labels[block.where].astype(np.intp))
        np.add(block.with_offset(own), matrix.design.response_centre, out=linear[block.where])

    map_blocks(matrix, work, narrow=True)
    if matrix.design.spec.group is not None:
        for part, fit in fits.items():
            tested = split.test_rows(part)
            linear[tested] += held_out_effects(matrix, fit, tested)
    return linear


def _times_own(block: Block, coefficients: Array, parts: Array) -> Array:
    """Each row of Z times the column of coefficients that `parts` names for it."""
    rows = np.arange(len(parts))
    own = (coefficients[block.dense_at[:-1]].T @ block.dense[:-1]).ravel().take(parts * len(parts) + rows)
    if (coded := block.coded) is not None:
        rows = np.repeat(rows, np.diff(coded.indptr))
        places = block.coded_at.take(coded.indices) * coefficients.shape[1] + parts.take(rows)
        own += np.bincount(rows, coded.data * coefficients.take(places), len(parts))
    return np.asarray(own)


def assess(matrix: DesignMatrix, split: Split, linear: Array, notes: tuple[Note, ...]) -> Validation:
    """The errors of held-out linear predictors, which it overwrites with the predictions."""
    family, observed = matrix.design.family, matrix.in_own_units()
    means, weights = split.training_means(observed), split.weights
    if (exposures := matrix.exposures()) is not None:
        means = means / split.training_means(exposures)

    @np.errstate(over="ignore", invalid="ignore")
    def totals(where: slice) -> list[Array]:
        parts, y = split.labels[where].astype(np.intp), observed[where]
        expected = means.take(parts) if exposures is None else means.take(parts) * exposures[where]
        losses = family.losses(y, linear[where]), family.baseline_losses(y, expected)
        linear[where] = family.in_own_units(linear[where])
        return [
            np.bincount(parts, each if weights is None else each * weights[where], split.parts)
            for each in losses
        ]

    own, baseline = np.sum(map_slices(matrix.n, totals), axis=0)[:, split.tested.start :] / split.sizes
    loss = family.loss
    r_squared = float(1 - split.pooled(own)[0] / split.pooled(baseline)[0])
    figures = (*_error(split, loss, own), *_error(split, loss, baseline))
    predictions = pd.Series(linear, matrix.rows.index, name="held_out", copy=False)
    return Validation(predictions, loss, *figures, r_squared, own, notes)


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


def _from_roots(model: Model, split: Split, roots: PartRoots, part: int) -> Solution:
    matrix, spec = model.matrix, model.spec
    if spec.penalty and model.is_shrunk:
        return training_problem(matrix, split, roots, part).solution(spec.penalty.alpha)
    root = roots.root(split.training_parts(part))
    solution = replace(solve_factor(root, matrix.rounding(root.norms[:-1])), whole=None)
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
    if short := sum(len(fit.redundant) > len(model.solution.redundant) for fit in fits):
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
