"""Four ways to turn a category into numbers, fitted to the same rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..formatting import number
from ..messages import listed, quoted
from ..model.fitting import fit_spec
from ..model.model import Model
from ..specs.terms import Interaction, Term, column_of

CODINGS = ("Dummy", "One-hot", "Integer", "Binary")
MOST_LEVELS = 50
_REDUNDANT = "adds nothing that the other columns do not already say, so it has no estimate."


@dataclass(frozen=True, eq=False)
class Coded:
    model: Model
    coding: str
    group: str
    codes: pd.DataFrame  # one row per level, baseline first; one column per number that stands for it
    numeric: str | None

    def predict(self, xs: Array, level: float = 0.95) -> pd.DataFrame:
        """Every level's prediction at each x."""
        levels = np.repeat(self.codes.index, len(xs))
        new = self.codes.loc[levels].reset_index(drop=True).assign(**{self.group: levels})
        x = np.tile(xs, len(self.codes))
        if self.numeric is not None:
            new[self.numeric] = x
        return self.model.predict(new, level).assign(group=levels, x=x)


def recode(dummy: Model, group: str, numeric: str | None, coding: str, intercept: bool = True) -> Coded:
    """Refit a dummy-coded model of one group and at most one number under another coding."""
    levels = dummy.design.levels[group]
    one_hot = pd.DataFrame(np.eye(len(levels)), list(levels), [f"{group}[{level}]" for level in levels])
    other = levels[1] if len(levels) == 2 else f"not {levels[0]}"
    codes = {
        "Dummy": one_hot.iloc[:, 1:],
        "One-hot": one_hot,
        "Integer": pd.DataFrame({f"{group} code": np.arange(len(levels), dtype=float)}, list(levels)),
        "Binary": pd.DataFrame({f"{group}[{other}]": 1 - one_hot.iloc[:, 0]}),
    }[coding]
    if coding == "Dummy":
        return Coded(dummy, coding, group, codes, numeric)

    rows = dummy.matrix.rows
    stored, names = rows.columns.categories(group)
    lookup = codes.reindex(list(names), fill_value=0).astype(np.int8)
    row_codes = rows.take(stored)
    frame = rows.frame(dummy.spec.columns).assign(
        **{name: lookup[name].to_numpy()[row_codes] for name in codes.columns}
    )
    terms: list[Term] = list(codes.columns)
    if numeric is not None:
        separate = any(isinstance(term, Interaction) for term in dummy.spec.terms)
        slopes: list[Term] = [Interaction(name, numeric) for name in codes.columns] if separate else []
        terms += slopes if separate and not intercept else [numeric, *slopes]
    model = fit_spec(frame, replace(dummy.spec, terms=tuple(terms), intercept=intercept))
    return Coded(replace(model, row_notes=dummy.row_notes), coding, group, codes, numeric)


def read_out(coded: Coded) -> list[str]:
    """What each coefficient means under this coding."""
    model, levels = coded.model, list(coded.codes.index)
    response, numeric = quoted(column_of(model.spec.response)), quoted(coded.numeric)
    trapped = coded.coding == "One-hot" and model.spec.intercept
    # In the trap the last column is dropped, which makes its level the baseline.
    base = quoted(levels[-1] if trapped else levels[0])
    sentences = []
    for column, estimate in zip(model.design.columns, model.estimates, strict=True):
        names = [str(variable) for variable, _ in column.powers] + [f"{a}[{b}]" for a, b in column.levels]
        code = next((name for name in names if name in coded.codes), None)
        members = base if code is None else listed(map(quoted, coded.codes.index[coded.codes[code] == 1]), 3)
        meaning = _meaning(coded, has_code=code is not None, sloped=coded.numeric in names)
        text = (_REDUNDANT if np.isnan(estimate) else meaning).format(
            response=response,
            numeric=numeric,
            base=base,
            members=members,
            steps=" → ".join(levels if len(levels) <= 6 else [*levels[:6], "…"]),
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
    stepped = coded.coding == "Integer" and len(coded.codes) > 2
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
