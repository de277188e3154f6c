"""Does an integer or binary coding force gaps between levels that the data contradict?"""

import numpy as np

from ..formatting import percent
from ..messages import FitlineError
from ..model.fitting import fit_rows
from ..model.labels import quoted_label
from ..model.model import Model
from ..model.nesting import nested_tests
from ..specs.editing import with_coding
from .bars import largest_bars
from .residuals import Residuals
from .results import Check, Remedy, graded

_ALPHA = 0.02


def tied_levels(residuals: Residuals) -> Check | None:
    model = residuals.model
    tied = filter(model.ties_levels, model.spec.codings)
    trials = {name: trial for name in tied if (trial := _trial(model, name))}
    if not trials:
        return None
    name = max(trials, key=lambda each: (trials[each][0] * len(trials) < _ALPHA, trials[each][1]))
    p_value, gain = trials[name]
    verdict = graded(gain, *model.family.curvature_limits, clear=p_value * len(trials) < _ALPHA)
    finding, remedies = (
        "The levels show no clear, sizeable departure from the gaps that their coding forces.",
        [],
    )
    if verdict != "ok":
        finding = (
            f"The levels of {quoted_label(model, name)} do not have the gaps that their coding forces: "
            f"dummy coding would explain about {percent(gain, 2)} of what the model leaves unexplained."
        )
        remedies = [
            Remedy(
                f"Use dummy coding for {quoted_label(model, name)}", with_coding(model.spec, name, "dummy")
            )
        ]
    positions = model.matrix.rows.positions_among(name, model.levels[name])
    misses = np.abs(np.bincount(positions, residuals.raw) / np.bincount(positions))
    return Check(
        "coding",
        "Gaps forced by the coding",
        "No sign of gaps forced by the coding",
        verdict,
        finding,
        "A coding that ties levels together makes predictions too high for some and too low for others.",
        largest_bars(model.levels[name], misses, "Level", "Size of the mean residual", 0.0),
        tuple(remedies),
        "categorical",
        (name,),
    )


def _trial(model: Model, name: str) -> tuple[float, float] | None:
    """The p-value of dummy coding against this one, and the share of the deviance that it removes."""
    try:
        free = fit_rows(with_coding(model.spec, name, "dummy"), model.matrix.rows)
    except FitlineError:  # too many levels for a column each
        return None
    tests = nested_tests({"tied": model, "free": free}).dropna(subset="p_value")
    if tests.empty:
        return None
    return float(tests["p_value"].iloc[0]), 1 - free.solution.deviance / model.solution.deviance
