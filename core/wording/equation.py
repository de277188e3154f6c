"""A fitted model as one line of text."""

import numpy as np

from ..design.seasons import Place, Wave
from ..formatting import number
from ..model.dates import in_calendar_units, slope_units
from ..model.solved import Solved
from ..specs.terms import SEASONS


def modelled(solved: Solved) -> str:
    """What the right-hand side adds up to."""
    return solved.family.words.modelled.format(response=predicted_amount(solved), event=solved.design.event)


def predicted_amount(solved: Solved) -> str:
    """What the predictors alone predict: with an exposure, a rate."""
    spec = solved.spec
    return spec.response_column if spec.exposure is None else f"{spec.response_column} / {spec.exposure}"


def equation(solved: Solved, most: int = 12) -> str:
    if solved.solution.separated:
        return f"{modelled(solved)} has no finite estimate"
    pieces, units = [], slope_units(solved)
    for column, estimate in zip(solved.design.columns, solved.estimates.tolist(), strict=True):
        if any(isinstance(piece, Place | Wave) for piece in column.pieces):
            continue
        name, estimate = in_calendar_units(column, estimate, units)
        constant = column.is_intercept
        if not np.isnan(estimate) and (estimate or constant or not solved.method.shrinks):
            sign = "−" if estimate < 0 else "+"
            pieces.append(f"{sign} {number(abs(estimate))}{'' if constant else f' × {name}'}")
    pieces += [f"+ effect of the {SEASONS[season.by]}" for season in solved.design.seasons]
    if len(pieces) > most:
        pieces[most - 1 :] = [f"+ {len(pieces) - most + 1:,} more terms"]
    sign, _, right = (" ".join(pieces) or "+ 0").partition(" ")
    return f"{modelled(solved)} = {sign.removeprefix('+')}{right}"
