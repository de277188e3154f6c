"""A first or last period that the rows cover only in part, so that its total would be too low."""

import numpy as np

from ..arrays import Array
from ..data.calendar import Period

_COUNT_NEIGHBOURS, _CLOCK_NEIGHBOURS, _FEWEST_NEIGHBOURS = 14, 60, 2
_SLACK = 0.02  # of a period


def incomplete_ends(times: Array, period: Period | None) -> list[float]:
    """The starts of such periods. Without `period`, each distinct time is one.

    Each end is held against the periods next to it, since a series may grow.
    """
    times = np.sort(times)
    numbers = times if period is None else period.numbers(times)
    distinct, firsts, counts = np.unique(numbers, return_index=True, return_counts=True)
    if len(distinct) < _FEWEST_NEIGHBOURS + 2:
        return []
    starts, begins_late, ends_early = distinct, False, False
    if period is not None:
        starts, stops = period.starts(distinct), period.starts(distinct + 1)
        begins_late = _is_idle_too_long((times[firsts] - starts) / period.days)
        ends_early = _is_idle_too_long((stops - times[firsts + counts - 1])[::-1] / period.days)
    ends = (starts[0], begins_late, counts), (starts[-1], ends_early, counts[::-1])
    return [float(start) for start, is_cut, inward in ends if is_cut or _has_too_few(inward)]


def _is_idle_too_long(shares: Array) -> bool:
    """`shares` of each period pass without a row, counted from one end of the series."""
    return bool(shares[0] > shares[1:-1][:_CLOCK_NEIGHBOURS].max() + _SLACK)


def _has_too_few(counts: Array) -> bool:
    """Below the least of its neighbours, by more than that one is below their lower quartile."""
    least, quartile = np.quantile(counts[1:-1][:_COUNT_NEIGHBOURS], [0, 0.25])
    return bool(counts[0] < least - (quartile - least))
