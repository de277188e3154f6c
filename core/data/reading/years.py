"""The century of two-digit years."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from ...messages import Note, quoted
from ..questions import Answer, Question
from .dates import POSIX_FIRST_YEAR
from .options import ReadOptions

_PLANNED_YEARS = 10


def years_of(dates: NDArray[np.datetime64]) -> NDArray[np.int64]:
    return np.unique(dates[~np.isnat(dates)].astype("datetime64[Y]").astype(np.int64)) + 1970


def likely_first_year(dates: NDArray[np.datetime64]) -> int | None:
    """Where the hundred years should start, or `None` if the usual rule puts no date in the future."""
    ahead = years_of(dates[dates > np.datetime64(date.today(), "D") + 1])
    if not len(ahead):
        return None
    # Plans reach a few years ahead, and join on to the dates before them. Births do neither.
    usual, past = years_of(dates), int(ahead[0]) - 100
    is_near = ahead[-1] <= date.today().year + _PLANNED_YEARS
    joins_on = usual[0] < ahead[0] and np.diff(usual).max() <= _PLANNED_YEARS
    longer = np.ptp(_moved(usual, past)) - np.ptp(usual)
    return POSIX_FIRST_YEAR if (is_near and longer >= 0) or (joins_on and longer > 0) else past


def _moved(years: NDArray[np.int64], first_year: int) -> NDArray[np.int64]:
    return first_year + (years - first_year) % 100


def century_question(
    name: str, years: NDArray[np.int64], options: ReadOptions, *, is_guess: bool
) -> Question:
    spans: dict[tuple[int, int], int] = {}
    for first_year in (int(years[0]), date.today().year - 99, 1900, 2000):
        moved = _moved(years, first_year)
        spans.setdefault((moved.min(), moved.max()), first_year)
    answers = [
        Answer(_span(*span), options.for_columns("first_years", [name], first_year))
        for span, first_year in spans.items()
    ]
    if is_guess:
        text = f"{quoted(name)} has two-digit years, read as {answers[0].label}. Which years are they?"
        return Question(Note("century", text, (name,)), tuple(answers))
    text = f"Read the two-digit years of {quoted(name)} as {answers[0].label}."
    return Question(Note("century", text, (name,)), tuple(answers[1:]), is_offer=True)


def _span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first} to {last}"
