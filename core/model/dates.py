"""Slopes along a date, per the period that suits its range. A model itself counts days."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..data.calendar import DAYS_IN, Unit, slope_unit
from ..design.columns import Column
from ..formatting import exact
from .solved import Solved

_IN_UNITS = ("estimate", "std_error", "conf_low", "conf_high")


def slope_units(solved: Solved) -> dict[str, Unit]:
    rows = solved.matrix.rows
    dates = (name for name in solved.design.numbers if isinstance(name, str) and rows.columns.is_date(name))
    return {name: slope_unit(float(np.ptp(rows.numbers(name)))) for name in dates}


def step_size(solved: Solved, name: str, step: float) -> str:
    """What follows "per": a date's usual period by its name, and its other steps in days."""
    if not solved.matrix.rows.columns.is_date(name):
        return exact(step)
    return next((unit for unit, days in DAYS_IN.items() if math.isclose(days, step)), f"{exact(step)} days")


def in_periods(solved: Solved, coefficients: pd.DataFrame) -> pd.DataFrame:
    """A coefficient table as people read it."""
    if not (units := slope_units(solved)):
        return coefficients
    names, factors = [], []
    for column, name in zip(solved.design.columns, coefficients["term"], strict=True):
        periods, factor = periods_of(column, units)
        names.append(f"{name} (per {periods})" if periods else name)
        factors.append(factor)
    return coefficients.assign(term=names, **{name: coefficients[name] * factors for name in _IN_UNITS})


def in_calendar_units(column: Column, estimate: float, units: Mapping[str, Unit]) -> tuple[str, float]:
    """A column's name and coefficient in an equation, which still adds up."""
    periods, factor = periods_of(column, units)
    return f"{column.name} (in {periods}s from 1970)" if periods else column.name, estimate * factor


def periods_of(column: Column, units: Mapping[str, Unit]) -> tuple[str, float]:
    """Those of the column's dates, and what turns its coefficient into a slope per them."""
    powers = [
        (units[name], power)
        for name, power in column.powers.items()
        if isinstance(name, str) and name in units
    ]
    factor = math.prod(DAYS_IN[unit] ** power for unit, power in powers)
    return " and ".join(dict.fromkeys(unit for unit, _ in powers)), factor
