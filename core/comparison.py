"""Several models of one response side by side, on the same rows and the same folds."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .design.rows import Rows, usable_rows
from .folds import TEN_FOLDS, Folds, split_rows
from .messages import FitlineError, Note, listed, quoted
from .model.dates import in_periods
from .model.fitting import fit_rows
from .model.model import Model
from .model.nesting import nested_tests
from .progress import Progress, reporting_to, step, tracked
from .specs.families import simplest_family
from .specs.families.family import Loss, Totals
from .specs.spec import Spec
from .specs.terms import column_of
from .validation import Validation, difference, validate_on

BASELINE = "Mean only"
_UNCENTRED = (
    "R² is measured against the mean here, like the others', so it is lower than the model's own "
    "uncentred R² and can be negative."
)
_SEPARATED = "Some rows are separable, so some coefficients have no finite estimate and no test applies."


@dataclass(frozen=True, eq=False)
class Comparison:
    """`table`, `models` and `validations` end with the baseline."""

    table: pd.DataFrame
    coefficients: pd.DataFrame  # a row per coefficient, a column per model
    tests: pd.DataFrame
    models: Mapping[str, Model]
    validations: Mapping[str, Validation]
    best: str  # the least cross-validated error
    loss: Loss
    notes: tuple[Note, ...]

    @property
    def measure(self) -> str:
        return self.loss.label


def compare(
    frame: pd.DataFrame, specs: Mapping[str, Spec], folds: Folds = TEN_FOLDS, progress: Progress = None
) -> Comparison:
    with reporting_to(progress):
        return compare_on_own_tables(dict.fromkeys(specs, frame), specs, folds)


@step("Comparing the models")
def compare_on_own_tables(
    frames: Mapping[str, pd.DataFrame], specs: Mapping[str, Spec], folds: Folds
) -> Comparison:
    """The frames have the same rows in the same order. Each tells how its own computed columns come about."""
    _refuse_unlike(specs)
    rows, row_notes = _shared_rows(frames, specs)
    chosen = {}
    with step(stop=0.15):
        for name in tracked(specs):
            with _naming(name):
                chosen[name] = fit_rows(specs[name], rows[name], row_notes)
    _refuse_differences("events", {name: model.design.event for name, model in chosen.items()})
    first = next(iter(chosen.values()))
    baseline = BASELINE
    while baseline in specs:
        baseline += " (baseline)"
    models = chosen | {baseline: fit_rows(_mean_only(first, specs), first.matrix.rows, row_notes)}

    split = split_rows(first.matrix, folds)
    validations = {}
    with step(start=0.15, stop=0.95):
        for name in tracked(models):
            with _naming(name):
                validations[name] = validate_on(models[name], split)
    best = min(validations, key=lambda name: np.nan_to_num(validations[name].error, nan=np.inf))
    loss, lines = validations[best].loss, []
    for name, validation in validations.items():
        gap, gap_error = difference(split, loss, validation.fold_losses, validations[best].fold_losses)
        held_out = {
            "cv_error": validation.error,
            "cv_std_error": validation.std_error,
            "cv_r_squared": validation.r_squared,
            "difference": gap,
            "difference_std_error": gap_error,
        }
        lines.append({"model": name, **_fitted_figures(models[name], models[baseline]), **held_out})
    notes = (*row_notes, *_notes_on(chosen, validations, folds))
    return Comparison(
        pd.DataFrame(lines),
        side_by_side(chosen),
        nested_tests(chosen),
        models,
        validations,
        best,
        loss,
        notes,
    )


def _mean_only(model: Model, specs: Mapping[str, Spec]) -> Spec:
    """It takes an exposure only if every model has the same, so that their order does not matter."""
    spec = model.spec
    return Spec(
        model.response,
        (),
        simplest_family(spec.family),
        event=model.event,
        weights=spec.weights,
        exposure=spec.exposure if all(other.exposure == spec.exposure for other in specs.values()) else None,
        frequencies=spec.frequencies,
        weight_power=spec.weight_power,
    )


def _fitted_figures(model: Model, baseline: Model) -> dict[str, float]:
    """R² against the mean and likelihoods of the unlogged response, so that every model ranks alike."""
    summary, matrix, family, df = model.summary, model.matrix, model.family, model.solution.df
    n, null = summary.n, baseline.summary.deviance
    deviance = family.deviance_in_own_units(
        summary.deviance, matrix.in_own_units(), lambda: model.linear, matrix.weights()
    )
    adjusted = family.adjusted_r_squared(Totals(n, n, n - df, df - 1, deviance, null))
    counts = 1.0 if (given := matrix.frequencies()) is None else given
    jacobian = -2 * family.log_jacobian(matrix.observed() * counts)
    return {
        "n": n,
        "df": df,
        "r_squared": 1 - deviance / null,
        "adj_r_squared": adjusted,
        "aic": summary.aic + jacobian,
        "bic": summary.bic + jacobian,
    }


def side_by_side(models: Mapping[str, Model]) -> pd.DataFrame:
    columns = {}
    for name, model in models.items():
        estimates = in_periods(model, model.coefficients).set_index("term").estimate
        columns[name] = estimates[~estimates.index.duplicated()]
    return pd.concat(columns, axis=1, sort=False).rename_axis("term")


def _shared_rows(
    frames: Mapping[str, pd.DataFrame], specs: Mapping[str, Spec]
) -> tuple[dict[str, Rows], tuple[Note, ...]]:
    own, gaps = {}, []
    for name, spec in specs.items():
        with _naming(name):
            own[name], notes = usable_rows(frames[name], spec)
        gaps += [column for note in notes for column in note.columns]
    usable = np.ones(len(frames[name]), bool)
    for rows in own.values():
        if rows.positions is not None:
            usable &= np.bincount(rows.positions, minlength=len(usable)) > 0
    if usable.all():
        return own, ()
    columns = tuple(dict.fromkeys(gaps))
    if not usable.any():
        raise FitlineError(f"No row suits every model, given the gaps in {listed(map(quoted, columns))}.")
    text = (
        f"Every model is fitted to the same {usable.sum():,} of {len(usable):,} rows: "
        f"the others have no usable value in {listed(map(quoted, columns))}."
    )
    positions = np.flatnonzero(usable)
    return {name: Rows(rows.columns, positions) for name, rows in own.items()}, (Note("rows", text, columns),)


def _refuse_unlike(specs: Mapping[str, Spec]) -> None:
    if not specs:
        raise FitlineError("There is no model to compare. Keep one first.")
    _refuse_differences("responses", {name: column_of(spec.response) for name, spec in specs.items()})
    _refuse_differences("families", {name: simplest_family(spec.family) for name, spec in specs.items()})
    _refuse_differences("weights", {name: spec.weights_name for name, spec in specs.items()})
    _refuse_differences("frequency weights", {name: spec.frequencies for name, spec in specs.items()})


def _refuse_differences(what: str, values: Mapping[str, str | None]) -> None:
    if len(set(values.values())) > 1:
        each = (
            f"{quoted(name)} has {'none' if value is None else quoted(value)}"
            for name, value in values.items()
        )
        raise FitlineError(
            f"Models with different {what} cannot be ranked: {listed(each)}. Choose models that agree."
        )


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except FitlineError as error:
        raise FitlineError(f"Model {quoted(name)}: {error}") from error


def _held_out_groups(group: str | None, folds: Folds) -> str | None:
    if group is None:
        return None
    if (folds.scheme, folds.column) == ("group", group):
        return f"Each held-out group of {quoted(group)} is predicted as a new group."
    return "Held-out rows use what other rows show of their group. To judge new groups, hold out by group."


def _notes_on(
    models: Mapping[str, Model], validations: Mapping[str, Validation], folds: Folds
) -> Iterator[Note]:
    sharing: dict[tuple[str, str], list[str]] = {}
    for name, model in models.items():
        texts = {
            "scale": model.family.words.comparison_note,
            "uncentred": None if model.summary.centred else _UNCENTRED,
            "method": model.method.comparison_note,
            "groups": _held_out_groups(model.spec.group, folds),
            "separation": _SEPARATED if model.is_separated else None,
        }
        for kind, text in texts.items():
            if text is not None:
                sharing.setdefault((kind, text), []).append(name)
    for (kind, text), names in sharing.items():
        yield Note(kind, f"{listed(map(quoted, names))}: {text}")
    for name, validation in validations.items():
        yield from (Note(note.kind, f"{quoted(name)}: {note}") for note in validation.notes)
