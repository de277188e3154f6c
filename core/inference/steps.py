"""Coefficients for a step of the user's choice, such as 10 years, and crude estimates."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..messages import FitlineError, quoted
from ..model.dates import periods_of, slope_units, step_size
from ..model.fitting import fit_rows
from ..model.labels import column_label
from ..model.model import Model
from ..progress import tracked
from ..specs.terms import Interaction, Term, column_of

Steps = Mapping[str, float]


def level_terms(model: Model, columns: Collection[str]) -> list[str]:
    """The coefficients that belong to a level of any of these columns."""
    return [each.name for each in model.design.columns if any(code.column in columns for code in each.codes)]


def per_step(model: Model, steps: Steps, level: float = 0.95) -> pd.DataFrame:
    """The coefficient table as if each column were divided by its step, which `label` and `per` state."""
    for name, step in steps.items():
        if not (math.isfinite(step) and step > 0):
            raise FitlineError(f"The step of {quoted(name)} must be above zero, not {step}.")
    table, scales, labels, pers = model.coefficients_at(level), [], [], []
    codebook = model.codebook
    units = {name: unit for name, unit in slope_units(model).items() if steps.get(name, 1) == 1}
    for column in model.design.columns:
        periods, per_period = periods_of(column, units)
        own = {
            name: steps[name] for name in column.powers if isinstance(name, str) and steps.get(name, 1) != 1
        }
        scales.append(per_period * math.prod(step ** column.powers[name] for name, step in own.items()))
        sizes = " × ".join(
            filter(None, [*(step_size(model, name, step) for name, step in own.items()), periods])
        )
        labels.append(with_step(column_label(codebook, column), sizes))
        pers.append(sizes)
    for name in ("estimate", "std_error", "conf_low", "conf_high"):
        table[name] *= np.array(scales)
    return table.assign(label=labels, per=pers)


def with_step(name: str, per: str) -> str:
    return f"{name} (per {per})" if per else name


def crude_models(model: Model) -> list[Model]:
    """Each predictor alone, on the same rows and with the same options."""
    terms: dict[str, list[Term]] = {}
    for term in model.spec.terms:
        if not isinstance(term, Interaction):
            terms.setdefault(column_of(term), []).append(term)
    return [
        fit_rows(replace(model.spec, terms=tuple(own)), model.matrix.rows) for own in tracked(terms.values())
    ]
