"""What a check reports. All text is plain and may hold the user's own names."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ..specs.spec import Spec

Verdict = Literal["ok", "caution", "problem"]


@dataclass(frozen=True, eq=False)
class CheckPlot:
    """Points have x, y and row; bars have label and value, which `x_title` and `y_title` name in that order.

    The guide is a line through x and y, or a threshold on y or the value.
    """

    kind: Literal["points", "bars"]
    table: pd.DataFrame
    x_title: str
    y_title: str
    guide: pd.DataFrame | float
    caption: str = ""  # says how many of how many are drawn, where that is not all
    is_dated: bool = False  # x counts days from 1970


@dataclass(frozen=True)
class Remedy:
    """The spec to fit instead, and the labels of further rows to leave out."""

    label: str
    spec: Spec
    exclude: tuple[Hashable, ...] = ()


@dataclass(frozen=True, eq=False)
class Check:
    """`lesson` is the address of the page that teaches the matter, and `columns` the predictors concerned.

    `title` names the fault and `all_clear` its absence. A `caveat` replaces `all_clear` where the check
    passes although the fault is there, or could not be looked for.
    """

    key: str
    title: str
    all_clear: str
    verdict: Verdict
    finding: str
    consequence: str
    plot: CheckPlot
    remedies: tuple[Remedy, ...]
    lesson: str
    columns: tuple[str, ...] = ()
    caveat: str = ""

    @property
    def heading(self) -> str:
        return (self.caveat or self.all_clear) if self.verdict == "ok" else self.title


def graded(size: float, caution: float, problem: float, *, clear: bool = True) -> Verdict:
    """An alarm needs both: a size that matters, and a result that is clear of chance."""
    if not (clear and size >= caution):
        return "ok"
    return "problem" if size >= problem else "caution"
