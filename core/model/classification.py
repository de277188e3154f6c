"""How well probabilities sort events from the rest, at every threshold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array


@dataclass(frozen=True)
class Confusion:
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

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
    def false_positive_rate(self) -> float:
        return _share(self.false_positives, self.true_negatives)


def _share(part: int, rest: int) -> float:
    return part / (part + rest) if part + rest else np.nan


@dataclass(frozen=True, eq=False)
class Ranking:
    """The scores of events and of other rows, each sorted once so that a threshold costs a search."""

    events: Array
    others: Array

    def confusion(self, threshold: float) -> Confusion:
        """A row is called an event when its score is at least the threshold."""
        missed, cleared = (int(np.searchsorted(scores, threshold)) for scores in (self.events, self.others))
        return Confusion(len(self.events) - missed, len(self.others) - cleared, missed, cleared)

    @cached_property
    def auc(self) -> float:
        """The chance that an event outscores another row, with ties counting half."""
        below = sum(np.searchsorted(self.others, self.events, side).sum() for side in ("left", "right"))
        return float(below / (2 * len(self.events) * len(self.others)))

    def roc(self, most: int | None = None) -> pd.DataFrame:
        """A point for every distinct score, or for `most` of them evenly spread, after (0, 0)."""
        cuts = np.unique(np.concatenate([self.events, self.others]))[::-1]
        if most is not None and len(cuts) > most:
            cuts = cuts[np.linspace(0, len(cuts) - 1, most).astype(int)]
        cuts = np.append(np.inf, cuts)
        recall, false = (
            1 - np.searchsorted(scores, cuts) / len(scores) for scores in (self.events, self.others)
        )
        return pd.DataFrame({"threshold": cuts, "false_positive_rate": false, "recall": recall})

    def calibration(self, bins: int = 10) -> pd.DataFrame:
        """The mean probability against the share of events, in bins of equal width."""
        scores = np.concatenate([self.events, self.others])
        at = np.minimum((scores * bins).astype(int), bins - 1)
        rows = np.bincount(at, minlength=bins)
        totals = {
            "predicted": np.bincount(at, scores, bins),
            "observed": np.bincount(at[: len(self.events)], None, bins),
        }
        return pd.DataFrame({name: total / np.maximum(rows, 1) for name, total in totals.items()}).assign(
            rows=rows
        )[rows > 0]


def rank(scores: Array, outcomes: Array) -> Ranking:
    """Rows without a score are left out."""
    scored = ~np.isnan(scores)
    return Ranking(np.sort(scores[scored & (outcomes == 1)]), np.sort(scores[scored & (outcomes == 0)]))
