"""A fitted model as one line of text."""

import numpy as np

from ..formatting import number
from ..model.solved import Fitted


def modelled(fitted: Fitted) -> str:
    """What the right-hand side adds up to."""
    response, event = fitted.spec.response, fitted.design.event
    return str(response) if event is None else f"log-odds({response} = {event})"


def equation(fitted: Fitted, most: int = 12) -> str:
    if fitted.solution.separated:
        return f"{modelled(fitted)} has no finite estimate"
    pieces = []
    for column, estimate in zip(fitted.design.columns, fitted.estimates.tolist(), strict=True):
        constant = not (column.powers or column.levels)
        if not np.isnan(estimate) and (estimate or constant or fitted.has_inference):
            sign = "−" if estimate < 0 else "+"
            pieces.append(f"{sign} {number(abs(estimate))}{'' if constant else f' × {column.name}'}")
    if len(pieces) > most:
        pieces[most - 1 :] = [f"+ {len(pieces) - most + 1:,} more terms"]
    sign, _, right = (" ".join(pieces) or "+ 0").partition(" ")
    return f"{modelled(fitted)} = {sign.removeprefix('+')}{right}"
