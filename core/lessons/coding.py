"""Four ways to turn a category into numbers, and what the coefficients then mean."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array
from ..formatting import number
from ..messages import listed, quoted
from ..model.model import Model
from ..specs.terms import Factor, Interaction, Term, column_of
from ..wording.phrases import steps

MOST_LEVELS = 50
_REDUNDANT = "adds nothing that the other columns do not already say, so it has no estimate."


@dataclass(frozen=True, eq=False)
class Coded:
    """A model of one group and at most one number."""

    model: Model
    group: str
    numeric: str | None

    @property
    def coding(self) -> str:
        return self.model.spec.codings.get(self.group, "dummy")

    @cached_property
    def codes(self) -> pd.DataFrame:
        """One row per level, baseline first; one column per number that stands for it."""
        levels = list(self.model.levels[self.group])
        codes = next(term.factors[0].codes for term in self.model.design.terms if term.factors)
        return pd.DataFrame({code.name: list(map(code.at, levels)) for code in codes}, levels, dtype=float)

    def predict(self, xs: Array, level: float = 0.95) -> pd.DataFrame:
        """Every level's prediction at each x."""
        levels = np.repeat(self.codes.index, len(xs))
        new = pd.DataFrame({self.group: levels})
        x = np.tile(xs, len(self.codes))
        if self.numeric is not None:
            new[self.numeric] = x
        return self.model.predict(new, level).assign(group=levels, x=x)


def coded_terms(factor: Factor, numeric: str | None, *, separate: bool, intercept: bool) -> tuple[Term, ...]:
    if numeric is None:
        return (factor,)
    if not separate:
        return factor, numeric
    # Without an intercept, each level's own slope takes the place of the common one.
    slopes = Interaction(factor, numeric)
    return (factor, numeric, slopes) if intercept else (factor, slopes)


def read_out(coded: Coded) -> list[str]:
    """What each coefficient means under this coding."""
    model, levels = coded.model, list(coded.codes.index)
    response, numeric = quoted(column_of(model.spec.response)), quoted(coded.numeric)
    base = quoted(model.design.baselines[coded.group])
    sentences = []
    for column, estimate in zip(model.design.columns, model.estimates, strict=True):
        members = listed(map(quoted, column.codes[0].levels), 3) if column.codes else base
        meaning = _meaning(coded, has_code=bool(column.codes), sloped=bool(column.pieces))
        text = (_REDUNDANT if np.isnan(estimate) else meaning).format(
            response=response,
            numeric=numeric,
            base=base,
            members=members,
            steps=steps(levels),
            value=number(estimate),
            size=number(abs(estimate)),
            direction="higher" if estimate >= 0 else "lower",
        )
        sentences.append(f"{column.name}: {text}")
    return sentences


def _meaning(coded: Coded, *, has_code: bool, sloped: bool) -> str:
    """The template for the coefficient of a column made of a code, the number, both or neither."""
    spec = coded.model.spec
    separate = any(isinstance(term, Interaction) for term in spec.terms)
    stepped = coded.coding == "integer" and len(coded.codes) > 2
    is_gap = has_code and spec.intercept
    if sloped:
        if is_gap and stepped:
            return "the slope in {numeric} is {size} {direction} at each step along {steps}."
        if is_gap:
            return "the slope in {numeric} is {size} {direction} for {members} than for {base}."
        if separate:
            return "the slope in {numeric} is {value} for {members}."
        return "the fitted {response} is {size} {direction} per unit of {numeric}, in every group."
    if not is_gap:
        if coded.numeric is not None:
            return "the fitted {response} is {value} for {members} when {numeric} is 0."
        if stepped:
            return "the fitted {response} is {value} for {members}. Equal steps can miss a group's own mean."
        return "{response} averages {value} for {members}."
    if stepped:
        if coded.numeric is None:
            return "the fitted {response} is {size} {direction} at each step along {steps}."
        if separate:
            return (
                "the fitted {response} is {size} {direction} at each step along {steps} when {numeric} is 0."
            )
        return "the fitted {response} is {size} {direction} at each step along {steps} at the same {numeric}."
    if coded.numeric is None:
        return "{response} averages {size} {direction} for {members} than for {base}."
    if separate:
        return (
            "the fitted {response} is {size} {direction} for {members} than for {base} when {numeric} is 0."
        )
    return "the fitted {response} is {size} {direction} for {members} than for {base} at the same {numeric}."
