"""Four ways to turn a category into numbers, fitted to the same rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..fitting import fit_spec
from ..formatting import number
from ..messages import listed, quoted
from ..model import Model
from ..solvers.blocks import Array
from ..terms import Interaction, Term, column_of

CODINGS = ("Dummy", "One-hot", "Integer", "Binary")
MOST_LEVELS = 50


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
    separate = any(isinstance(term, Interaction) for term in model.spec.terms)
    trapped = coded.coding == "One-hot" and model.spec.intercept
    # In the trap the last column is dropped, which makes its level the baseline.
    base = quoted(levels[-1] if trapped else levels[0])
    at_zero = f" when {numeric} is 0" if coded.numeric else ""
    at_same = f" at the same {numeric}" if coded.numeric and not separate else at_zero

    sentences = []
    for column, estimate in zip(model.design.columns, model.estimates, strict=True):
        names = [str(variable) for variable, _ in column.powers] + [f"{a}[{b}]" for a, b in column.levels]
        code = next((name for name in names if name in coded.codes), None)
        sloped, size = coded.numeric in names, number(abs(estimate))
        direction = "higher" if estimate >= 0 else "lower"
        members = "" if code is None else listed(map(quoted, coded.codes.index[coded.codes[code] == 1]), 3)
        contrast = f"for {members} than for {base}"
        if coded.coding == "Integer":
            contrast = f"at each step along {' → '.join(levels[:6])}{' → …' * (len(levels) > 6)}"
        if np.isnan(estimate):
            text = "adds nothing that the other columns do not already say, so it has no estimate."
        elif code is None and not sloped:
            text = f"{response} averages {number(estimate)} for {base}{at_zero}."
        elif code is None:
            scope = f"for {base}" if separate else "in every group"
            text = f"{response} is {size} {direction} per unit of {numeric}, {scope}."
        elif not model.spec.intercept:
            quantity = f"the slope in {numeric} is" if sloped else f"{response} averages"
            text = f"{quantity} {number(estimate)} for {members}{'' if sloped else at_zero}."
        elif sloped:
            text = f"the slope in {numeric} is {size} {direction} {contrast}."
        else:
            text = f"{response} is {size} {direction} {contrast}{at_same}."
        sentences.append(f"{column.name}: {text}")
    return sentences
