"""Where a slope of one variable passes through zero."""

from collections.abc import Callable


def downward_crossing(
    slope: Callable[[float], float], guess: float, step: float, lowest: float, highest: float
) -> float:
    """The maximum that lies uphill from `guess`, or the bound at which the slope still rises."""
    from scipy.optimize import brentq  # slow to import

    here = min(max(guess, lowest), highest)
    rising = slope(here) > 0
    while here != (highest if rising else lowest):
        there = min(here + step, highest) if rising else max(here - step, lowest)
        if (slope(there) > 0) != rising:
            return float(brentq(slope, here, there, xtol=1e-9))
        here, step = there, 3 * step
    return here
