"""Separate fits for each group of rows, as a sentence and a table."""

import math
from dataclasses import replace

from ..formatting import number, p_value
from ..inference.separate import SeparateFits
from ..messages import quoted
from .regression import Style, regression_table
from .table import Table

_MOST_SIDE_BY_SIDE = 6


def slopes_verdict(found: SeparateFits, level: float) -> str:
    if (test := found.slope_test) is None:
        return "These groups do not allow a test of whether the slopes differ."
    df = f"{test.df}, {number(test.df_residual)}" if math.isfinite(test.df_residual) else str(test.df)
    result = f"{test.test} test: {number(test.statistic)} on {df} df, p-value {p_value(test.p_value)}"
    if test.p_value < 1 - level:
        return f"The slopes differ between the groups of {quoted(found.by)} ({result})."
    return f"The slopes show no clear difference between the groups of {quoted(found.by)} ({result})."


def separate_table(found: SeparateFits, level: float) -> Table:
    style: Style = "economics" if len(found.models) <= _MOST_SIDE_BY_SIDE else "apa"
    table = regression_table(found.models, style=style, decimals=3, level=level)
    refusals = (f"There is no model for {quoted(group)}. {why}" for group, why in found.refusals.items())
    notes = (*table.notes, *map(str, found.notes), *refusals)
    return replace(table, title=f"{table.title}, separately by {found.by}", notes=notes)
