"""A penalised model at every strength of its penalty, and the strength that cross-validation prefers."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from .arrays import Array
from .design.layout import build_design
from .design.matrix import DesignMatrix
from .design.rows import usable_rows
from .folds import TEN_FOLDS, Folds, Split, split_rows
from .memory import require_memory
from .messages import FitlineError, Note
from .model.fitting import as_terms, fit_rows
from .model.methods import penalised_problem, shape_of
from .model.model import Model
from .progress import Progress, reporting_to, step, tracked
from .relearning import Relearning
from .solvers.blocks import Block, one_blas_thread, sum_blocks
from .solvers.penalised import LikelihoodProblem, SquaresProblem, squared_errors
from .solvers.roots import PartRoots
from .solvers.tracking import each_in_parallel
from .solvers.training_paths import Training, training_paths
from .specs.families import DEFAULT_FAMILY, Loss
from .specs.spec import Penalty, Spec, Tuning
from .specs.terms import Term, Variable

ALPHAS = 100
_ROOTS_HELD = 12  # dense copies of a root: about four each for all the rows and for two folds at once
# With fewer rows or columns than these a path is mostly Python, which threads only slow down.
_THREADED_LASSO, _THREADED_RIDGE = 300, 150


class PenaltyPath:
    """The coefficients are computed at once, and the cross-validation on first use."""

    def __init__(self, matrix: DesignMatrix, folds: Folds, notes: tuple[Note, ...] = ()) -> None:
        self.matrix, self.folds, self._notes = matrix, folds, notes
        require_memory(8 * _ROOTS_HELD * min(matrix.n, matrix.width) * matrix.width, "This penalty path")
        self._problem = penalised_problem(matrix)
        self.alphas = self._problem.alphas(ALPHAS)
        self._found = self._problem.path(self.alphas)
        self._errors: pd.DataFrame | None = None

    @property
    def spec(self) -> Spec:
        return self.matrix.design.spec

    @property
    def loss(self) -> Loss:
        return self.matrix.design.family.loss

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """One row per alpha and one column per coefficient, in the user's units."""
        design, estimates = self.matrix.design, self._found.copy()
        if design.spec.intercept:  # a penalty's columns are only shifted, which moves nothing else
            rows, columns, values = design.expansion
            shifted = self._found.take(columns[rows == 0], axis=1) @ values[rows == 0].astype(np.float64)
            estimates[:, 0] = shifted + design.response_centre
        return pd.DataFrame(estimates, pd.Index(self.alphas, name="alpha"), self.scales.index, copy=False)

    @cached_property
    def scales(self) -> "pd.Series[float]":
        """The population standard deviation of each coefficient's column; 0 for the intercept."""
        names = [column.name for column in self.matrix.design.columns]
        return pd.Series(self._problem.scaling.spreads, names, name="scale")

    @property
    def errors(self) -> pd.DataFrame:
        """Per alpha: the held-out mean loss on the model's scale, with its SE."""
        return self.validate()

    def validate(self, progress: Progress = None) -> pd.DataFrame:
        """`errors`, reporting progress if they are still to be computed."""
        if self._errors is None:
            split = split_rows(self.matrix, self.folds)
            with one_blas_thread(), reporting_to(progress), step("Testing each alpha on held-out rows"):
                totals = np.array(self._held_out_losses(split))
            error, std_error = split.pooled(totals / split.sizes[:, None])
            self._errors = pd.DataFrame({"alpha": self.alphas, "error": error, "std_error": std_error})
        return self._errors

    def _held_out_losses(self, split: Split) -> list[Array]:
        """For each tested part, its total loss at each alpha."""
        if relearning := Relearning(self.matrix):
            return [self._relearned_losses(relearning, split, part) for part in tracked(split.tested)]
        if isinstance(self._problem, SquaresProblem):
            return self._squared_errors(self._problem, split)
        assert isinstance(self._problem, LikelihoodProblem)
        return self._likelihood_losses(self._problem, split)

    def _relearned_losses(self, relearning: Relearning, split: Split, part: int) -> Array:
        training = split.training_rows(part)
        matrix = relearning.matrix(training)
        found = penalised_problem(matrix.subset(training)).path(self.alphas)
        return _losses(matrix.subset(split.test_rows(part)), found)

    def _squared_errors(self, whole: SquaresProblem, split: Split) -> list[Array]:
        matrix = self.matrix
        with step(stop=0.2):  # few rows are their own root
            roots = PartRoots(
                matrix, split.labels, split.parts, whole.root if matrix.n <= matrix.width else None
            )

        def errors(part: int) -> Array:
            found = training_problem(matrix, split, roots, part).path(self.alphas)
            return squared_errors(roots.array([part]), found)

        least = _THREADED_LASSO if whole.scaling.shape.l1_ratio == 1 else _THREADED_RIDGE
        with step(start=0.2):
            return each_in_parallel(errors, split.tested, worthwhile=min(matrix.n, matrix.width) > least)

    def _likelihood_losses(self, whole: LikelihoodProblem, split: Split) -> list[Array]:
        parts = [self.matrix.subset(split.test_rows(part)) for part in range(split.parts)]
        trainings = [
            Training(split.training_parts(part), partial(_training_rows, self.matrix, split, part))
            for part in split.tested
        ]
        with step(stop=0.9):
            paths = training_paths(whole, trainings, parts, self.alphas, self._found)

        def losses(part: int) -> Array:
            return _losses(parts[part], paths[part - split.tested.start])

        with step(start=0.9):
            return each_in_parallel(losses, split.tested)

    @property
    def best_alpha(self) -> float:
        return float(self.alphas[self.errors["error"].argmin()])

    @property
    def one_se_alpha(self) -> float:
        """The largest alpha whose error is within one standard error of the least."""
        best = self.errors.iloc[self.errors["error"].argmin()]
        return float(self.alphas[self.errors["error"] <= best["error"] + best["std_error"]][0])

    def model_at(self, alpha: float, tuned: Tuning | None = None) -> Model:
        """The exact fit at any alpha. Least squares reads no rows for it, unless alpha is 0."""
        design, rows = self.matrix.design, self.matrix.rows
        assert design.spec.penalty is not None
        spec = replace(design.spec, penalty=replace(design.spec.penalty, alpha=float(alpha), tuned=tuned))
        if not alpha:
            return fit_rows(spec, rows, self._notes)
        nearest = np.abs(np.log(self.alphas) - np.log(alpha)).argmin()
        solution = self._problem.solution(alpha, self._found[nearest])
        return Model(DesignMatrix(replace(design, spec=spec), rows), solution, self._notes)

    def tuned_model(self, rule: Tuning) -> Model:
        """The fit at the best or the one-SE alpha, with a spec that says how alpha was chosen."""
        return self.model_at(self.best_alpha if rule == "best" else self.one_se_alpha, rule)


def penalty_path(
    frame: pd.DataFrame,
    response: Variable,
    terms: Term | Iterable[Term],
    *,
    l1_ratio: float,
    folds: int | Folds = 10,
    standardize: bool = True,
    family: str = DEFAULT_FAMILY,
    event: object = None,
    intercept: bool = True,
    weights: str | None = None,
    seed: int = 0,
    progress: Progress = None,
) -> PenaltyPath:
    """Fit at 100 alphas. `progress` follows those fits; `validate` takes its own."""
    penalty = Penalty(1.0, l1_ratio, standardize)
    spec = Spec(response, as_terms(terms), family, intercept, event, weights, penalty=penalty)
    return path_of_spec(frame, spec, folds if isinstance(folds, Folds) else Folds(folds, seed=seed), progress)


def path_of_spec(
    frame: pd.DataFrame, spec: Spec, folds: Folds = TEN_FOLDS, progress: Progress = None
) -> PenaltyPath:
    """The path for a spec's mix and standardising. Its alpha plays no part."""
    if spec.penalty is None or not spec.terms:
        raise FitlineError("A penalty path needs a penalty and at least one predictor.")
    if (penalty := replace(spec.penalty, alpha=1.0, tuned=None)) != spec.penalty:
        spec = replace(spec, penalty=penalty)
    rows, notes = usable_rows(frame, spec)
    with reporting_to(progress), step("Fitting at each alpha"):
        return PenaltyPath(DesignMatrix(build_design(spec, rows), rows), folds, notes)


def training_problem(matrix: DesignMatrix, split: Split, roots: PartRoots, part: int) -> SquaresProblem:
    root = roots.array(split.training_parts(part))
    return SquaresProblem(root, shape_of(matrix), partial(_training_rows, matrix, split, part))


def _losses(matrix: DesignMatrix, coefficients: Array) -> Array:
    """The total over a matrix's rows, for each row of coefficients."""
    family = matrix.design.family

    def work(block: Block) -> tuple[Array]:
        linear = np.ascontiguousarray(block.linear(coefficients.T).T)
        return (
            np.array([block.weighted(family.pointwise(block.response, each)[2]).sum() for each in linear]),
        )

    return np.asarray(sum_blocks(matrix, work)[0] * family.loss.per_deviance)


def _training_rows(matrix: DesignMatrix, split: Split, part: int) -> DesignMatrix:
    return matrix.subset(split.training_rows(part))
