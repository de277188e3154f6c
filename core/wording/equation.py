"""A fitted model as one line of text."""

import math
from collections.abc import Iterable

from ..design.columns import Column
from ..design.seasons import Place, Wave
from ..formatting import number
from ..model.dates import in_calendar_units, slope_units
from ..model.solved import Solved
from ..specs.terms import SEASONS

_MOST_TERMS = 12


def modelled(solved: Solved) -> str:
    """What the right-hand side adds up to."""
    return solved.family.words.modelled.format(response=predicted_amount(solved), event=solved.design.event)


def predicted_amount(solved: Solved) -> str:
    """What the predictors alone predict: with an exposure, a rate."""
    spec = solved.spec
    return spec.response_column if spec.exposure is None else f"{spec.response_column} / {spec.exposure}"


def equation(solved: Solved) -> str:
    """Short enough for a headline: each season is one term, and of many terms the rest are only counted."""
    columns = zip(solved.design.columns, solved.estimates.tolist(), strict=True)
    plain = [pair for pair in columns if not any(isinstance(each, Place | Wave) for each in pair[0].pieces)]
    terms = _terms(solved, plain, 4)
    terms += [f"+ effect of the {SEASONS[season.by]}" for season in solved.design.seasons]
    if len(terms) > _MOST_TERMS:
        terms[_MOST_TERMS - 1 :] = [f"+ {len(terms) - _MOST_TERMS + 1:,} more terms"]
    return _joined(solved, terms)


def whole_equation(solved: Solved, digits: int = 7) -> str:
    """Every term, with digits enough to calculate with."""
    columns = zip(solved.design.columns, solved.estimates.tolist(), strict=True)
    return _joined(solved, _terms(solved, columns, digits))


def is_abridged(solved: Solved) -> bool:
    return equation(solved) != whole_equation(solved, 4)


def _terms(solved: Solved, columns: Iterable[tuple[Column, float]], digits: int) -> list[str]:
    terms, units = [], slope_units(solved)
    for column, per_day in columns:
        name, estimate = in_calendar_units(column, per_day, units)
        if not math.isnan(estimate) and (estimate or column.is_intercept or not solved.method.shrinks):
            size = f"{'−' if estimate < 0 else '+'} {number(abs(estimate), digits)}"
            terms.append(size if column.is_intercept else f"{size} × {name}")
    return terms


def _joined(solved: Solved, terms: list[str]) -> str:
    if solved.is_separated:
        return f"{modelled(solved)} has no finite estimate"
    sign, _, right = (" ".join(terms) or "+ 0").partition(" ")
    return f"{modelled(solved)} = {sign.removeprefix('+')}{right}"
