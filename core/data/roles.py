"""Sensible first choices for a table that Fitline has never seen."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array
from .columns import column_kinds, varies
from .describing import possible_codes
from .preparing.codebook import Codebook, codebook_of

_LIKE_A_RESPONSE = re.compile(
    r"(?i)^y$|target|outcome|response|price|sales|revenue|score|mpg|yield|가격|매출"
)
_LIKE_AN_OUTCOME = re.compile(r"(?i)^y$|target|outcome|default|churn|surviv|class|label|diagnos|pass")
# Whole numbers under these names say who or which, and not how much.
_LIKE_A_CODE = re.compile(
    r"(?i)(subj(ect)?|participant|respondent|patient|person|household|occupation|occ|industry|region|district"
    r"|state|county|school|clinic|site|cent(er|re)|cluster|batch|block|plot|firm|store)([\W_]?(number|num|husb))?"
)
_SAMPLE_ROWS = 4000
_FEW_LEVELS = 12
# Beyond this a predictor is likelier to be the response in disguise than a finding.
_TOO_GOOD = 0.9995


@dataclass(frozen=True, eq=False)
class Roles:
    """Which columns can play which part, each list in the table's order."""

    kinds: Mapping[str, str]
    numbers: list[str]  # with dates, and with columns whose reading is still to be settled
    level_counts: Mapping[str, int]  # of categories, and of numbers with few values
    sample: pd.DataFrame
    case_weight: str | None = None  # never a default response or predictor
    _rankings: dict[str, list[str]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def codebook(self) -> Codebook:
        return codebook_of(self.sample)

    def codes(self, name: str) -> list[int]:
        """A column's few whole numbers, until the user says whether they are amounts or stand for groups."""
        column = self.codebook.column(name)
        if name not in self.level_counts or column.kind is not None or column.is_made:
            return []
        return possible_codes(self.sample[name])

    @property
    def predictors(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind != "empty"]

    @cached_property
    def counts(self) -> list[str]:
        """The columns of whole numbers, zero or more."""
        plain = (self.sample[name] for name in self.numbers if self.kinds[name] == "number")
        return [str(each.name) for each in plain if each.min() >= 0 and not (each.dropna() % 1).any()]

    def with_levels(self, most: int) -> list[str]:
        return [name for name, count in self.level_counts.items() if 2 <= count <= most]

    @cached_property
    def label(self) -> str | None:
        """The text column that best names a row."""
        texts = [name for name in self.kinds if self.sample[name].dtype.kind not in "iufM"]
        naming = (name for name in texts if self.level_counts.get(name, np.inf) > len(self.sample) / 2)
        ids = (name for name, kind in self.kinds.items() if kind == "id" and not name.startswith("Column "))
        return next((name for name in naming if self.kinds[name] in ("id", "category")), next(ids, None))

    def is_measure(self, name: str) -> bool:
        """A column of amounts, as far as one can tell."""
        return self.kinds[name] == "number" and not self.codes(name) and not self._is_named_code(name)

    def _is_named_code(self, name: str) -> bool:
        if (
            self.kinds[name] != "number"
            or not _LIKE_A_CODE.fullmatch(name)
            or self.level_counts.get(name) == 2
        ):
            return False
        return self.codebook.column(name).kind is None and not (self.sample[name].dropna() % 1).any()

    def default_response(self) -> str | None:
        plain = [name for name in self.numbers if self.kinds[name] == "number" and name != self.case_weight]
        plain = plain or self.numbers
        measured = [name for name in plain if self.level_counts.get(name) != 2] or plain
        likely = [name for name in measured if self.is_measure(name) or _LIKE_A_RESPONSE.search(name)]
        return _named_or_last(self._own(likely or measured), _LIKE_A_RESPONSE)

    def default_outcome(self) -> str | None:
        """A response for a logistic model."""
        pairs = self.with_levels(2)
        natural = [
            name
            for name in pairs
            if self.kinds[name] == "category" or set(self.sample[name].dropna()) == {0, 1}
        ]
        few = [name for name in self.with_levels(_FEW_LEVELS) if self.kinds[name] == "category"]
        candidates = natural or pairs or few[:1] or self.with_levels(_FEW_LEVELS)
        return _named_or_last(self._own(candidates), _LIKE_AN_OUTCOME)

    def _own(self, names: list[str]) -> list[str]:
        """The table's own columns if there are any, so that making a column changes no default response."""
        return [name for name in names if not self.codebook.column(name).is_made] or names

    def ranked(self, response: str) -> list[str]:
        """Predictors worth a default, the most related first: no IDs, constants, copies or gappy ones.

        Nor any that is made from the response, or that the response is made from.
        """
        if response not in self._rankings:
            self._rankings[response] = self._ranked(response)
        return list(self._rankings[response])

    def _ranked(self, response: str) -> list[str]:
        target = _as_numbers(self.sample[response], last_level=True)
        complete = ~np.isnan(target)
        scores = {}
        for name, kind in self.kinds.items():
            usable = kind in ("number", "date") or (
                kind == "category" and self.level_counts[name] <= _FEW_LEVELS
            )
            if (
                usable
                and name != self.case_weight
                and not self._is_named_code(name)
                and not self.codebook.are_related(name, response)
            ):
                values = _as_numbers(self.sample[name])
                filled = float(np.mean(~np.isnan(values[complete]))) if complete.any() else 0.0
                if filled <= 0.5:
                    continue
                if kind == "category":
                    values = pd.Series(target).groupby(values).transform("mean").to_numpy()
                strength = _strength(values, target)
                if 0 <= strength < _TOO_GOOD or len(self.kinds) == 2:
                    scores[name] = strength * filled**4 * (0.8 if kind == "category" else 1)
        return sorted(scores, key=lambda name: -round(scores[name], 12))  # ties stay in order

    def complete(self, names: list[str], response: str) -> list[str]:
        """Those with next to no gaps, or all of them where every one has some."""
        gaps = self.sample.loc[self.sample[response].notna(), names].isna().mean()
        return [name for name in names if gaps[name] < 0.005] or names

    def _separates(self, name: str, response: str) -> bool:
        """Whether a level has only one outcome of a yes/no response, which leaves it no finite estimate."""
        if self.level_counts.get(response) != 2 or self.kinds[name] != "category":
            return False
        return bool((self.sample.groupby(name, observed=True)[response].nunique() == 1).any())

    def first_model(self, response: str, most: int = 4) -> list[str]:
        """The strongest few that do not merely repeat one another, and that raise no question of codes."""
        chosen: list[str] = []
        ranked = self.ranked(response)[:30]
        ranked = [name for name in ranked if not self._separates(name, response)] or ranked
        for name in [name for name in ranked if len(self.codes(name)) < 3] or ranked:
            if len(chosen) < min(most, max(len(self.sample) // 8, 1)) and not any(
                _strength(_as_numbers(self.sample[name]), _as_numbers(self.sample[other])) > 0.85
                for other in chosen
            ):
                chosen.append(name)
        return chosen


def roles_in(frame: pd.DataFrame, case_weight: str | None = None) -> Roles:
    kinds = column_kinds(frame)
    sample = frame
    if len(frame) > _SAMPLE_ROWS:
        sample = frame.iloc[np.sort(np.random.default_rng(0).choice(len(frame), _SAMPLE_ROWS, replace=False))]
    counts = {
        name: sample[name].nunique()
        for name, kind in kinds.items()
        if kind == "category" or (kind == "number" and not varies(sample[name], _FEW_LEVELS))
    }
    return Roles(
        kinds,
        [
            name
            for name, kind in kinds.items()
            if kind == "unsettled" or (kind != "empty" and frame[name].dtype.kind in "iufM")
        ],
        {
            name: max(count, 2)
            for name, count in counts.items()
            if kinds[name] == "category" or count <= _FEW_LEVELS
        },
        sample,
        case_weight,
    )


def _named_or_last(names: list[str], pattern: re.Pattern[str]) -> str | None:
    return next(reversed([name for name in names if pattern.search(name)] or names), None)


def _as_numbers(column: "pd.Series[float]", last_level: bool = False) -> Array:
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    codes = column.factorize(sort=True)[0]
    return np.where(codes < 0, np.nan, codes == codes.max(initial=0) if last_level else codes)


def _strength(first: Array, second: Array) -> float:
    """The size of the correlation, or -1 where there is none to compute."""
    both = np.isfinite(first) & np.isfinite(second)
    if np.count_nonzero(both) < 2:
        return -1.0
    with np.errstate(all="ignore"):
        x, y = (values - values.mean() for values in (first[both], second[both]))
        strength = abs(x @ y) / np.sqrt(x @ x) / np.sqrt(y @ y)
    return min(float(strength), 1.0) if np.isfinite(strength) else -1.0
