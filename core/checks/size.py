"""Are there enough rows, events and clusters for what is estimated?"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..formatting import number
from ..messages import counted, quoted
from ..model.clusters import cluster_codes
from ..model.labels import quoted_label
from ..model.model import Model
from ..model.notes import levels_of_zeros
from ..specs.editing import with_method
from ..specs.terms import Factor
from .remedies import dropping, offer, ridge
from .results import Check, CheckPlot, Remedy, graded

_ENOUGH, _TOO_FEW = 5.0, 2.5  # for each coefficient
_RARE, _ENOUGH_IF_RARE = 0.05, 10.0  # rare events bias the plain fit (King and Zeng, 2001)
FEWEST_CLUSTERS, FEWEST_GROUPS = 15, 5


class _Words(NamedTuple):
    title: str
    all_clear: str
    unit: str
    finding: str


_ROWS = _Words("Too few rows", "Enough rows", "Rows", "The model has {rows} for {coefficients}: {each} each.")
_EVENTS = _Words(
    "Too few events",
    "Enough events",
    "Rows of the rarer outcome",
    "The model has {rows} of the rarer outcome, {rarer}, for {coefficients}: {each} each.",
)


def sample_size(model: Model) -> Check:
    spec, design = model.spec, model.design
    count, rarer, words = model.summary.n, None, _EVENTS if model.has_classes else _ROWS
    if model.has_classes:
        events = count * float(np.average(model.matrix.observed(), weights=model.matrix.frequencies()))
        count, rarer = min((events, model.event), (count - events, model.non_event))
    used = max(model.summary.df_model, 1)
    enough = _ENOUGH_IF_RARE if count < _RARE * model.summary.n else _ENOUGH
    verdict = graded(used / count, 1 / enough + 1e-12, 1 / _TOO_FEW) if model.df_residual > 0 else "problem"
    noun = "effective coefficient" if model.is_shrunk else "coefficient"
    coefficients = counted(1, noun) if used == 1 else f"{number(used, 2)} {noun}s"
    finding = words.finding.format(
        rows=counted(round(count), "row" if spec.frequencies is None else "case"),
        rarer=quoted(rarer),
        coefficients=coefficients,
        each=number(count / used, 2),
    )

    remedies: list[Remedy] = []
    if model.solution.separated:
        verdict = "problem"
        finding += " Some rows are predicted without error (separation), so some estimates are infinite."
        if not model.has_classes:
            words = words._replace(title="Rows with only zeros")
            finding = str(next(note for note in model.notes if note.kind == "separation"))
    if verdict != "ok" and design.terms:
        widest = max(design.terms, key=lambda term: len(term.span))
        remedies = [] if model.is_shrunk else [*_firth(model), *_without_zeros(model), *ridge(spec)]
        if len(widest.span) > max(design.width / 3, 2):
            terms = tuple(term for term in spec.terms if term != widest.term)
            if len(widest.variables) == 1:
                remedies += dropping(model, *widest.variables)
            elif terms or spec.intercept:
                remedies.append(
                    Remedy(f"Drop {quoted_label(model, widest.term)}", replace(spec, terms=terms))
                )
    if (
        model.has_tests
        and (clusters := cluster_codes(model.matrix)) is not None
        and clusters.max() + 1 < FEWEST_CLUSTERS
    ):
        verdict = "caution" if verdict == "ok" else verdict
        finding += f" With only {clusters.max() + 1} clusters, clustered errors tend to be too small."
    if model.summary.groups < FEWEST_GROUPS:
        verdict = "caution" if verdict == "ok" else verdict
        finding += f" With only {model.summary.groups:.0f} groups, their variance is a rough guess."
        terms = (*spec.terms, Factor(str(spec.group)))
        remedies += offer(
            f"Use {quoted_label(model, str(spec.group))} as a predictor instead",
            spec,
            terms=terms,
            group=None,
        )
    caveat = ""
    if verdict == "caution" and model.method.reduces_bias:
        verdict, caveat, remedies = "ok", "Few events, allowed for by Firth's method", []
    bars = pd.DataFrame({"label": ["Available", "Advisable"], "value": [count, np.ceil(enough * used)]})
    return Check(
        "size",
        words.title,
        words.all_clear,
        verdict,
        finding,
        "With too little data for its terms, a model fits chance, and does worse on new rows.",
        CheckPlot("bars", bars, "", words.unit, enough * used),
        tuple(remedies),
        "bias_variance",
        caveat=caveat,
    )


def _firth(model: Model) -> list[Remedy]:
    if not model.has_classes or model.method.reduces_bias:
        return []
    return [Remedy("Use Firth's method", with_method(model.spec, "firth"))]


def _without_zeros(model: Model) -> list[Remedy]:
    """A level with only zeros has a rate of 0, and tells nothing of the other coefficients."""
    if not (model.is_separated and model.family.takes_exposure):
        return []
    rows, empty = model.matrix.rows, np.zeros(model.n, bool)
    for name, levels in levels_of_zeros(model).items():
        empty |= rows.positions_among(name, levels) >= 0
    labels = tuple(rows.index[empty].tolist())
    label = f"Refit without the levels that have only zeros ({counted(len(labels), 'row')})"
    return [Remedy(label, model.spec, labels)] if labels else []
