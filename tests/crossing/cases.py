"""Models in which every two choices that can go together occur at least once.

With FITLINE_CROSSING=all there is also one for each whole way of fitting.
"""

import os
from dataclasses import replace
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from core import Dataset, FitlineError, Interaction, Log, Penalty, Spline
from core.data.preparing.editing import Editor
from core.data.preparing.steps import Preparation
from core.data.selection import Between, DropLevels
from core.model.fitting import fit_spec
from core.specs.spec import Spec
from core.work.tables import Selection, Table

MODELS = {
    "least squares": {"response": "y"},
    "logged response": {"response": Log("y")},
    "logistic": {"response": "b", "family": "binomial"},
    "Poisson": {"response": "count", "family": "poisson"},
    "negative binomial": {"response": "count", "family": "negative_binomial"},
}
METHODS = {
    "plain": {},
    "penalised": {"penalty": Penalty(0.01, 1)},
    "Firth": {"method": "firth"},
    "Huber": {"method": "huber"},
    "random intercept": {"group": "site"},
}
WEIGHTS = {
    "unweighted": {},
    "precision": {"weights": "w"},
    "frequency": {"frequencies": "f"},
    "both weights": {"weights": "w", "frequencies": "f"},
}
ERRORS = {
    "classical": {},
    "HC1": {"errors": "HC1"},
    "HC3": {"errors": "HC3"},
    "clustered": {"cluster": "site"},
    "Newey-West": {"errors": "HAC", "time": "day"},
}
FORMULAS = {"ratio": "x / u", "size": 'if(z > 3, "large", "small")'}
FILTERS = (DropLevels("g", ("d",)), Between("z", None, 6))
EXCLUDED = (3, 10, 11, 57)


@cache
def table():
    """With gaps, zero frequencies, and groups and counts that vary more than chance."""
    rng, n = np.random.default_rng(20), 260
    x, site, g = rng.normal(5, 2, n), rng.integers(24, size=n), rng.choice(list("abcd"), n)
    t, signal = rng.uniform(0.5, 3, n), 0.3 * (x - 5) + 0.6 * (g == "b") + rng.normal(0, 0.5, 24)[site]
    columns = {
        "y": 12 + 2 * signal + rng.standard_t(6, n),
        "b": pd.Categorical(np.where(signal + rng.logistic(size=n) > 0, "yes", "no")),
        "count": rng.poisson(t * np.exp(1 + signal / 2) * rng.gamma(3, 1 / 3, n)),
        "x": np.where(np.arange(n) % 50 == 7, np.nan, x),
        "u": rng.uniform(1, 2, n),
        "z": rng.lognormal(1, 0.5, n),
        "g": pd.Categorical(g),
        "h": pd.Categorical(rng.choice(["east", "west"], n)),
        "site": pd.Categorical([f"s{each:02}" for each in site]),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.permutation(1500)[:n], "D"),
        "w": rng.uniform(0.5, 2, n),
        "f": rng.choice(4, n, p=[0.05, 0.45, 0.3, 0.2]),
        "t": t,
    }
    return Table(Dataset("survey", pd.DataFrame(columns, np.arange(n) + 2)))


class Case(NamedTuple):
    family: str = "least squares"
    method: str = "plain"
    weights: str = "unweighted"
    errors: str = "classical"
    exposure: bool = False
    computed: bool = False
    spline: bool = False
    interaction: bool = False
    date: bool = False
    filtered: bool = False
    excluded: bool = False

    def __str__(self):
        usual = self._field_defaults
        chosen = (
            name if value is True else value for name, value in self._asdict().items() if value != usual[name]
        )
        return ", ".join(chosen) or self.family

    @property
    def number(self):
        """The predictor whose slope is asked for."""
        return "ratio" if self.computed else "x"

    @property
    def spec(self):
        main = Spline(self.number, 3) if self.spline else self.number
        optional = {"size": self.computed, "day": self.date, Interaction(main, "g"): self.interaction}
        options = MODELS[self.family] | METHODS[self.method] | WEIGHTS[self.weights] | ERRORS[self.errors]
        terms = (main, "g", *(term for term, is_in in optional.items() if is_in))
        return Spec(terms=terms, exposure="t" if self.exposure else None, **options)

    @property
    def smaller(self):
        """A spec that is a special case of this one."""
        return replace(self.spec, terms=self.spec.terms[:1])

    @property
    def selection(self):
        columns = ()
        for name, formula in FORMULAS.items() if self.computed else ():
            columns = Editor(table().data, columns).adding(name, formula)
        rows = FILTERS if self.filtered else (), EXCLUDED if self.excluded else ()
        return Selection(table(), *rows, Preparation(columns))


@cache
def fitted(case):
    """The selection, its rows and the model."""
    selection = case.selection
    data = selection.rows()
    return selection, data, fit_spec(data.frame, case.spec)


def new_rows(case):
    """Some of the rows used, with only the file's own columns."""
    return table().data.frame.loc[fitted(case)[2].row_labels[:6]]


def assert_close(found, expected, tolerance=2e-5):
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance / 100 * np.abs(expected).max())


def refusal(case):
    """Why these choices cannot go together, or None."""
    try:
        case.spec  # noqa: B018
    except FitlineError as error:
        return str(error)
    return None


# The choices that can rule each other out come first.
WAYS = [Case(*choices) for choices in product(MODELS, METHODS, WEIGHTS, ERRORS, (False, True))]
SWITCHES = list(product((False, True), repeat=len(Case._fields) - 5))
EXTREMES = SWITCHES[0], SWITCHES[-1]


def pairs_in(case):
    return set(combinations(enumerate(case), 2))


def covering(ways):
    """Greedily: the way of fitting that adds the most new pairs, and then the switches that do."""
    with_extremes = {
        case: pairs_in(case) for way in ways for on in EXTREMES for case in [Case(*way[:5], *on)]
    }
    missing = set().union(*with_extremes.values(), *(pairs_in(Case(*ways[0][:5], *on)) for on in SWITCHES))
    while missing:
        way = max(with_extremes, key=lambda case: len(with_extremes[case] & missing))
        best = max((Case(*way[:5], *on) for on in SWITCHES), key=lambda case: len(pairs_in(case) & missing))
        missing -= pairs_in(best)
        yield best


ALLOWED = [way for way in WAYS if refusal(way) is None]
CASES = list(covering(ALLOWED))
if os.environ.get("FITLINE_CROSSING") == "all":
    CASES += [Case(*way[:5], *SWITCHES[at * 37 % len(SWITCHES)]) for at, way in enumerate(ALLOWED)]
    CASES = list(dict.fromkeys(CASES))
