"""Is a predictor only the response in another form?"""

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..messages import listed
from ..model.labels import quoted_label, term_label
from ..model.model import Model
from ..progress import tracked
from ..specs.terms import Variable, column_of
from .bars import largest_bars
from .remedies import dropping, is_exact
from .results import Check, Verdict
from .sampling import random_positions

_SAMPLE, _SCREENED_ROWS, _MOST_UNSCREENED = 20_000, 1_000, 100
_NEARLY = 0.9999
_MOST_STANDARDS, _LEAST_SCATTER, _MOST_SCATTER = 60, 1e-8, 0.05
# How unlikely a perfect match must be by luck, as minus its log chance.
_BEYOND_LUCK = 12
# By whether there is one such predictor, and whether the match is exact.
_FINDINGS = {
    (True, True): "{names} follows {response} perfectly, as a copy or a transform of it would.",
    (True, False): "{names} follows {response} almost perfectly, as a copy or a transform of it would.",
    (False, True): "{names} follow {response} perfectly, as a copy or a transform of it would.",
    (False, False): "{names} follow {response} almost perfectly, as a copy or a transform of it would.",
}


def leakage(model: Model) -> Check | None:
    design = model.design
    # A total that rises every month follows its date exactly, and is no copy of it.
    numbers = [
        each for each in design.numbers if not model.is_date(column_of(each)) or model.is_date(model.response)
    ]
    variables: list[Variable] = [*numbers, *design.levels]
    if not variables:
        return None
    positions = random_positions(model.matrix.n, _SAMPLE)
    matrix, few = model.matrix.subset(positions), model.matrix.subset(positions[:_SCREENED_ROWS])
    rows, y, few_y = matrix.rows, _Ranked(matrix.observed()), _Ranked(few.observed())

    def number_match(variable: Variable) -> tuple[float, bool]:
        """Among many predictors, a few rows clear nearly all."""
        if len(numbers) > _MOST_UNSCREENED:
            x = _Ranked(few.rows.numbers(variable))
            if (
                min(x.arrangements, few_y.arrangements) > _BEYOND_LUCK
                and (rough := _match(x, few_y))[0] < 0.5
            ):
                return rough
        return _match(_Ranked(rows.numbers(variable)), y)

    matches = list(map(number_match, tracked(numbers)))
    matches += [_level_match(rows.take(rows.columns.categories(name)[0]), y) for name in design.levels]
    closeness, exact = np.array(matches).T
    found = np.flatnonzero(closeness >= _NEARLY)
    culprits = [variables[at] for at in found]

    response, one = quoted_label(model, model.response), len(culprits) == 1
    verdict: Verdict = "ok"
    finding = f"No predictor is a copy or a transform of {response}."
    caveat = ""
    if (
        culprits
        and len(variables) == len(numbers) == 1
        and model.n <= _MOST_STANDARDS
        and _is_a_close_line(model)
    ):
        culprits, caveat = [], "A very close line, as in a calibration"
        finding = f"{response} follows its one predictor very closely. Unless it should, look for a copy."
    elif culprits:
        verdict = "problem" if exact.any() else "caution"
        finding = _FINDINGS[one, bool(exact.any())].format(
            names=listed(quoted_label(model, each) for each in culprits), response=response
        )
    elif model.has_tests and model.df_residual >= 3 and is_exact(model):
        verdict = "problem"
        finding = f"Together the predictors give {response} exactly, so it was probably computed from them."
    labels = [term_label(model.codebook, variable) for variable in variables]
    return Check(
        "leakage",
        "A copy of the response",
        "No sign of a copy of the response",
        verdict,
        finding,
        "A predictor made from the response flatters the fit, and is not known when a prediction is needed.",
        largest_bars(labels, closeness, "Predictor", "Closeness to the response (1 is a copy)", _NEARLY),
        tuple(dropping(model, *culprits[:3])),
        "multiple",
        tuple(dict.fromkeys(map(column_of, culprits))),
        caveat,
    )


def _is_a_close_line(model: Model) -> bool:
    """With the scatter of a measurement, which a copy lacks."""
    return model.has_sums_of_squares and _LEAST_SCATTER < 1 - model.summary.r_squared < _MOST_SCATTER


class _Ranked:
    def __init__(self, values: Array) -> None:
        _, self.codes, self.counts = np.unique(values, return_inverse=True, return_counts=True)
        self.ranks = (np.cumsum(self.counts) - self.counts / 2)[self.codes] - len(values) / 2
        self.order = np.argsort(self.codes, kind="stable")
        self.squares = float(self.ranks @ self.ranks)
        # The log of the number of distinct ways to deal these values to the rows.
        self.arrangements = float(special.gammaln(len(values) + 1) - special.gammaln(self.counts + 1).sum())


def _match(x: _Ranked, y: _Ranked, choices: float = 0) -> tuple[float, bool]:
    """Closeness from 0 to 1, and whether the ranks agree exactly. `choices` is the log of orders tried."""
    if not (x.squares and y.squares):
        return 0.0, False
    closeness = abs(x.ranks @ y.ranks) / np.sqrt(x.squares * y.squares)
    if min(x.arrangements, y.arrangements) - choices < _BEYOND_LUCK:
        return min(closeness, 0.99), False
    for fine, coarse in ((x, y), (y, x)):
        # A rising or falling transform, perhaps rounded: one column never steps back along the other.
        steps, tied = np.diff(coarse.codes[fine.order]), np.diff(fine.codes[fine.order]) == 0
        if not steps[tied].any() and (steps.min() >= 0 or steps.max() <= 0):
            # A few groups may simply lie far apart, so only a fine match is certain.
            return 1.0, len(coarse.counts) >= min(len(y.counts), 10)
    # A transform that turns, such as a square, still changes little from one response to the next.
    steps = np.diff(x.ranks[y.order])
    turns = closeness < 0.9 and steps @ steps < 0.02 * x.squares
    return _NEARLY if turns else float(closeness), False


def _level_match(codes: Array, y: _Ranked) -> tuple[float, bool]:
    """With the levels put in the order of their responses."""
    means = pd.Series(y.ranks).groupby(codes).transform("mean").to_numpy()
    levels = np.count_nonzero(np.bincount(codes))
    choices = min(special.gammaln(levels + 1), levels * np.log(len(y.counts)))
    return _match(_Ranked(means), y, float(choices))
