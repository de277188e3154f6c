"""Do the predictors say the same thing?"""

from dataclasses import replace

import numpy as np

from ..formatting import number
from ..inference.inflation import main_effect_inflation
from ..messages import listed, quoted
from ..model.fitting import fit_rows
from ..model.labels import term_label
from ..model.model import Model
from ..specs.terms import column_of
from .bars import largest_bars
from .remedies import dropping, ridge
from .results import Check, graded

_CAUTION, _PROBLEM = 5.0, 10.0
_TALLEST_BAR = 100


def collinearity(model: Model) -> Check | None:
    spec, given = model.spec, model
    if model.summary.centred and not spec.intercept:  # else every column overlaps with the hidden constant
        model = fit_rows(replace(spec, intercept=True), model.matrix.rows)
    terms = [term for term in model.design.terms if len(term.variables) == 1]
    if len(terms) < 2:
        return None
    table = main_effect_inflation(model)
    labels = [term_label(model.codebook, term.term) for term in terms]
    inflation = np.nan_to_num(table["se_factor"].to_numpy() ** 2, nan=1, posinf=np.inf)
    # Of twins, the later one is blamed, as in the coefficient table.
    ranked = np.argsort(inflation.astype(np.float32), kind="stable")[::-1]
    worst, high = ranked[0], ranked[inflation[ranked] >= _CAUTION]
    variables = [next(iter(terms[at].variables)) for at in high]
    # Enough rows make up for any inflation.
    settled = all((model.coefficients["p_value"].iloc[terms[at].span] < 0.001).any() for at in high)
    verdict = graded(inflation[worst], _CAUTION, np.inf if settled else _PROBLEM)

    finding = (
        f"The predictors overlap little: the largest variance inflation is {number(inflation[worst], 2)}."
    )
    remedies, caveat = [], ""
    if verdict != "ok":
        name = quoted(labels[worst])
        finding = (
            f"{name} repeats what other predictors say exactly."
            if np.isinf(inflation[worst])
            else f"{name} overlaps with other predictors, which makes its interval "
            f"{number(table['se_factor'][worst], 2)} times as wide."
        )
        if len(high) > 1:
            finding += f" The overlap also affects {listed(quoted(labels[at]) for at in high[1:])}."
        if not model.is_shrunk:
            remedies = [*dropping(given, *variables[:2]), *ridge(spec)]
        else:
            verdict, caveat = "ok", "Collinearity, steadied by the penalty"
            finding = (
                f"{name} overlaps with other predictors. The penalty steadies the predictions, "
                "but which predictor gets the credit remains uncertain."
            )
    plot = largest_bars(labels, np.minimum(inflation, _TALLEST_BAR), "Term", "Variance inflation", _CAUTION)
    if inflation[worst] > _TALLEST_BAR:
        plot = replace(plot, caption=f"{plot.caption} Bars are cut off at {_TALLEST_BAR}.".lstrip())
    return Check(
        "collinearity",
        "Collinearity",
        "No sign of collinearity",
        verdict,
        finding,
        "Overlapping predictors can predict well together, but their separate coefficients are unstable.",
        plot,
        tuple(remedies),
        "multiple",
        tuple(dict.fromkeys(map(column_of, variables))),
        caveat,
    )
