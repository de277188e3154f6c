"""Are there enough rows, events and clusters for what is estimated?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..formatting import number
from ..messages import counted, quoted
from ..model.covariance import cluster_codes
from ..model.model import Model
from .remedies import dropping, ridge
from .results import Check, CheckPlot, Remedy, graded

_ENOUGH, _TOO_FEW = 5.0, 2.5  # for each coefficient
FEWEST_CLUSTERS = 15


def sample_size(model: Model) -> Check:
    spec, design = model.spec, model.design
    count, what = model.matrix.n, counted(model.matrix.n, "row")
    if design.event is not None:
        events = int(model.matrix.observed().sum())
        count, rarer = min((events, design.event), (count - events, design.non_event))
        what = f"{counted(count, 'row')} of the rarer outcome, {quoted(rarer)},"
    used = max(model.summary.df_model, 1)
    verdict = graded(used / count, 1 / _ENOUGH + 1e-12, 1 / _TOO_FEW) if model.df_residual > 0 else "problem"
    coefficients = (
        f"{number(used, 2)} {'' if model.has_inference else 'effective '}coefficient{'s' * (used != 1)}"
    )
    finding = f"The model has {what} for {coefficients}: {number(count / used, 2)} each."

    remedies: list[Remedy] = []
    if model.solution.separated:
        verdict = "problem"
        finding += " Some rows are predicted without error (separation), so some estimates are infinite."
    if verdict != "ok" and design.terms:
        widest = max(design.terms, key=lambda term: len(term.span))
        remedies = [ridge(spec)] if model.has_inference else []
        if len(widest.span) > max(design.width / 3, 2):
            terms = tuple(term for term in spec.terms if term != widest.term)
            if len(widest.variables) == 1:
                remedies += dropping(spec, *widest.variables)
            elif terms or spec.intercept:
                remedies.append(Remedy(f"Drop {quoted(widest.term)}", replace(spec, terms=terms)))
    if (
        model.has_inference
        and (clusters := cluster_codes(model)) is not None
        and clusters.max() + 1 < FEWEST_CLUSTERS
    ):
        verdict = "caution" if verdict == "ok" else verdict
        finding += f" With only {clusters.max() + 1} clusters, clustered errors tend to be too small."
    bars = pd.DataFrame({"label": ["Available", "Advisable"], "value": [count, np.ceil(_ENOUGH * used)]})
    unit = "Rows" if design.event is None else "Rows of the rarer outcome"
    return Check(
        "size",
        "Too few rows" if design.event is None else "Too few events",
        "Enough rows" if design.event is None else "Enough events",
        verdict,
        finding,
        "With too little data for its terms, a model fits chance, and does worse on new rows.",
        CheckPlot("bars", bars, "", unit, _ENOUGH * used),
        tuple(remedies),
        "bias_variance",
    )
