"""The regression table: checks its options and picks the style that lays it out."""

from collections.abc import Mapping, Sequence
from typing import Literal

from ..inference.steps import Steps
from ..messages import FitlineError, quoted
from ..model.model import Model
from ..progress import step
from .apa import Apa
from .cells import MOST_DECIMALS
from .side_by_side import SideBySide
from .table import Table

Style = Literal["economics", "apa"]
USUAL_STARS = (0.05, 0.01, 0.001)
_DECIMALS = {"economics": 3, "apa": 2}


def regression_table(
    models: Mapping[str, Model],
    *,
    style: Style = "economics",
    decimals: int | None = None,
    intervals: bool = False,
    level: float = 0.95,
    stars: bool | Sequence[float] = False,
    terms: Sequence[str] | None = None,
    labels: Mapping[str, str] | None = None,
    ratios: bool = True,
    steps: Steps | None = None,
    crude: bool = False,
    notes: Mapping[str, Sequence[str]] | None = None,
) -> Table:
    """docs/reporting.md describes the options."""
    if not (isinstance(models, Mapping) and models and all(isinstance(m, Model) for m in models.values())):
        raise FitlineError('A regression table needs one or more named models, as in {"Model 1": model}.')
    if style not in _DECIMALS:
        raise FitlineError(f'The style is "economics" or "apa", not {quoted(style)}.')
    if decimals is not None and decimals not in range(MOST_DECIMALS + 1):
        raise FitlineError(f"A table has 0 to {MOST_DECIMALS} decimals, not {decimals}.")
    layout = (Apa if style == "apa" else SideBySide)(
        models={str(name): model for name, model in models.items()},
        decimals=_DECIMALS[style] if decimals is None else int(decimals),
        intervals=intervals,
        level=level,
        stars=sorted(USUAL_STARS if stars is True else stars or (), reverse=True),
        wanted=terms,
        labels=labels or {},
        ratios=ratios,
        steps=steps or {},
        crude=crude,
        own_notes=notes or {},
    )
    with step("Making the regression table"):
        return layout.table()
