"""The functions beyond arithmetic that a term's columns may use, on any kind of number."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.calendar import Period, weekdays_of
from ..solvers.doubled import Doubled

# Each script language and the workbook has a spelling for every one. Dates are days from 1970.
FUNCTIONS: dict[str, Callable[..., Array]] = {
    "positive_part": lambda x: np.maximum(x, 0),
    "equals": lambda x, value: np.asarray(x == value, np.float64),
    "sin": np.sin,
    "cos": np.cos,
    "quarter": lambda days: Period("quarter").numbers(days) % 4 + 1,
    "month": lambda days: Period("month").numbers(days) % 12 + 1,
    "weekday": lambda days: weekdays_of(days) + 1,
    "hour": lambda days: Period("hour").numbers(days) % 24,
}


def is_numeric(x: Any) -> bool:
    """Rather than a formula."""
    return not hasattr(x, "applied")


def applied(name: str, x: Any, *constants: float) -> Any:
    if not is_numeric(x):
        return x.applied(name, *constants)
    if isinstance(x, Doubled):
        return Doubled(FUNCTIONS[name](x.high, *constants).astype(np.float64))
    return FUNCTIONS[name](np.asarray(x), *constants)
