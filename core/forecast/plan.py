"""A whole forecast: how far the user looks ahead and what they expect, and all that follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..arrays import Array
from ..formatting import percent
from ..model.curves import typical_values
from ..model.model import Model
from ..work.document import as_number
from . import outlook, wording
from .backtest import Backtest
from .terms import others_of
from .timeline import Timeline

_USUAL_HORIZONS = {"hour": 24, "day": 28, "week": 13, "month": 12, "quarter": 8}
_LONGEST_HORIZON = 730


def horizons(line: Timeline) -> tuple[int, int]:
    """The usual one and the longest."""
    period = line.spacing and line.spacing.period
    usual = _USUAL_HORIZONS.get(period.unit, 5) if period and period.count == 1 else 5
    return min(usual, max(line.periods // 2, 2)), min(max(line.periods, 2 * usual), _LONGEST_HORIZON)


def typed_values(settings: Mapping[str, object], name: str) -> dict[float, object]:
    """Of one predictor, by time. A link can hold anything, so the rest is ignored."""
    saved = settings.get(f"future:{name}")
    pairs = (
        [each for each in saved if isinstance(each, list) and len(each) == 2]
        if isinstance(saved, list)
        else []
    )
    return {float(time): value for time, value in pairs if isinstance(time, int | float)}


@dataclass(frozen=True, eq=False)
class Forecast:
    """`settings` are the page's: `horizon`, and for each other predictor `at:name` and `future:name`."""

    model: Model
    line: Timeline
    settings: Mapping[str, object]
    level: float
    tested: Backtest | None = None  # it widens a band that held too few

    @cached_property
    def times(self) -> Array:
        (usual, longest), wanted = horizons(self.line), as_number(self.settings.get("horizon"))
        return self.line.following(usual if wanted is None else round(min(max(wanted, 1), longest)))

    @cached_property
    def future(self) -> pd.DataFrame:
        """What the user typed, or else what the table says, or else the slider's value."""
        model, names = self.model, others_of(self.model.spec)
        held = typical_values(model) | outlook.latest_values(model)
        in_table = outlook.planned_in_table(model, self.times, self.line.step) if names else {}
        planned = {}
        for name in names:
            if (value := self._suited(name, self.settings.get(f"at:{name}"))) is not None:
                held[name] = value
            typed = {
                time: self._suited(name, each) for time, each in typed_values(self.settings, name).items()
            }
            planned[name] = {
                **in_table[name],
                **{time: each for time, each in typed.items() if each is not None},
            }
        return outlook.future_rows(model, self.times, held, planned)

    def _suited(self, name: str, value: object) -> float | str | None:
        if name in self.model.levels:
            return str(value) if str(value) in self.model.levels[name] else None
        return as_number(value)

    @cached_property
    def _by_the_model(self) -> pd.DataFrame:
        return self.model.predict(self.future, self.level)

    @cached_property
    def predicted(self) -> pd.DataFrame:
        return self._by_the_model if self.tested is None else self.tested.widened(self._by_the_model)

    @property
    def finding(self) -> str:
        return wording.explain_forecast(
            self.model, self.line, self.times[-1], self.predicted.iloc[-1], self.level
        )

    @cached_property
    def labels(self) -> list[str]:
        return [wording.time_label(self.line, time) for time in self.times.tolist()]

    @property
    def table(self) -> pd.DataFrame:
        shown = {
            "Date" if self.line.spacing else "Time": self.labels,
            "Forecast": self.predicted.estimate,
            f"{percent(self.level)} low": self.predicted.pred_low,
            f"{percent(self.level)} high": self.predicted.pred_high,
        }
        if self.tested is not None and self.tested.stretch > 1:
            shown["Low, before widening"] = self._by_the_model.pred_low
            shown["High, before widening"] = self._by_the_model.pred_high
        return pd.DataFrame(shown)
