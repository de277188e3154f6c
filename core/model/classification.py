"""How well probabilities sort events from the rest, at every threshold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ..arrays import Array


@dataclass(frozen=True)
class Confusion:
    true_positives: float
    false_positives: float
    false_negatives: float
    true_negatives: float

    @property
    def accuracy(self) -> float:
        return _share(self.true_positives + self.true_negatives, self.false_positives + self.false_negatives)

    @property
    def precision(self) -> float:
        return _share(self.true_positives, self.false_positives)

    @property
    def recall(self) -> float:
        return _share(self.true_positives, self.false_negatives)

    @property
    def specificity(self) -> float:
        return _share(self.true_negatives, self.false_positives)

    @property
    def false_positive_rate(self) -> float:
        return _share(self.false_positives, self.true_negatives)


def _share(part: float, rest: float) -> float:
    return part / (part + rest) if part + rest else np.nan


@dataclass(frozen=True, eq=False)
class _Scores:
    """Sorted once, so that a threshold costs a search."""

    values: Array
    cases: Array  # that each stands for

    @cached_property
    def _running(self) -> Array:
        return np.append(0, self.cases.cumsum())

    @property
    def total(self) -> float:
        total: float = self._running[-1].item()
        return total

    def below(self, cuts: Array | float, side: Literal["left", "right"] = "left") -> Array:
        return np.asarray(self._running[np.searchsorted(self.values, cuts, side)])


@dataclass(frozen=True, eq=False)
class Ranking:
    """The scores of events and of other rows."""

    events: _Scores
    others: _Scores

    def confusion(self, threshold: float) -> Confusion:
        """A row is called an event when its score is at least the threshold."""
        missed, cleared = (scores.below(threshold).item() for scores in (self.events, self.others))
        return Confusion(self.events.total - missed, self.others.total - cleared, missed, cleared)

    @cached_property
    def auc(self) -> float:
        """The chance that an event outscores another row, with ties counting half."""
        below = self.others.below(self.events.values) + self.others.below(self.events.values, "right")
        return float(self.events.cases @ (below / (2 * self.events.total * self.others.total)))

    def roc(self, most: int | None = None) -> pd.DataFrame:
        """A point for every distinct score, or for `most` of them evenly spread, after (0, 0)."""
        cuts = np.unique(np.concatenate([self.events.values, self.others.values]))[::-1]
        if most is not None and len(cuts) > most:
            cuts = cuts[np.linspace(0, len(cuts) - 1, most).astype(int)]
        cuts = np.append(np.inf, cuts)
        recall, false = (1 - scores.below(cuts) / scores.total for scores in (self.events, self.others))
        return pd.DataFrame({"threshold": cuts, "false_positive_rate": false, "recall": recall})

    def calibration(self, bins: int = 10) -> pd.DataFrame:
        """The mean probability against the share of events, in bins of equal width."""
        scores = np.concatenate([self.events.values, self.others.values])
        cases = np.concatenate([self.events.cases, self.others.cases])
        at = np.minimum((scores * bins).astype(int), bins - 1)
        rows = np.bincount(at, cases, bins)
        totals = {
            "predicted": np.bincount(at, scores * cases, bins),
            "observed": np.bincount(at[: len(self.events.cases)], self.events.cases, bins),
        }
        shares = {name: total[rows > 0] / rows[rows > 0] for name, total in totals.items()}
        return pd.DataFrame({**shares, "rows": rows[rows > 0]}, np.flatnonzero(rows))


def rank(scores: Array, outcomes: Array, frequencies: Array | None = None) -> Ranking:
    """Rows without a score are left out."""

    def of(outcome: int) -> _Scores:
        own = ~np.isnan(scores) & (outcomes == outcome)
        if frequencies is None:
            return _Scores(np.sort(scores[own]), np.ones(np.count_nonzero(own), np.int64))
        order = np.argsort(scores[own])
        return _Scores(scores[own][order], frequencies[own][order])

    return Ranking(of(1), of(0))
