"""Formulas of five operations on a million rows, beside the same in numpy."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from core import compute
from core.arrays import Array

from .harness import Line, case, race, versus
from .tables import MILLION

FORMULAS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "(a + b) * c - a / b + 1": lambda a, b, c: (a + b) * c - a / b + 1,
    "log(a + 1) * b^2 - c": lambda a, b, c: np.log(a + 1) * b**2 - c,
    "(a - mean(a)) / sd(a) + b": lambda a, b, c: (a - a.mean()) / a.std(ddof=1) + b,
    "if(a > b, a - b, c * 2) + 1": lambda a, b, c: np.where(a > b, a - b, c * 2) + 1,
}


@case
def computed_columns() -> Iterator[Line]:
    columns = np.random.default_rng(0).uniform(1, 9, (3, MILLION))
    frame = pd.DataFrame(dict(zip("abc", columns, strict=True)))
    for formula, plain in FORMULAS.items():
        ours, peer = race(partial(compute, frame, formula), partial(plain, *columns))
        yield versus(formula, ours, "numpy", peer, 1 / 2)
    columns[1, ::50] = 0
    frame, (formula, plain) = frame.assign(b=columns[1]), next(iter(FORMULAS.items()))
    with np.errstate(divide="ignore"):
        ours, peer = race(partial(compute, frame, formula), partial(plain, *columns))
    ours.answer, peer.answer = (np.nan_to_num(run.answer, posinf=0, neginf=0) for run in (ours, peer))
    yield versus(f"{formula}, with b zero in 2% of rows", ours, "numpy", peer, 1 / 2)
