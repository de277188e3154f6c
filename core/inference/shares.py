"""Each term's share of R² (Lindeman, Merenda and Gold): its gain, averaged over the orders of entry.

An interaction enters only after the terms that it contains, so that no share depends on coding.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..messages import FitlineError
from ..model.fitting import fit_rows
from ..model.model import Model
from ..solvers.blocks import one_blas_thread
from ..solvers.triangular import column_norms, independent_columns, triangulate
from .requirements import require_maximum

_MOST_EXACT_TERMS, _MOST_ORDERS, _FEWEST_ORDERS = 12, 2000, 16
_WORK = 4e9  # decompositions × width³: about a second


def variance_shares(model: Model) -> pd.DataFrame:
    """The shares sum to R². `attrs["orders"]` is how many orders were drawn, or None if all were counted."""
    require_maximum(model, "shares of explained variance")
    if not model.family.is_quadratic:
        raise FitlineError("Shares of explained variance need least squares. See the term tests instead.")
    if model.summary.centred and not model.spec.intercept:
        df, model = model.solution.df, fit_rows(replace(model.spec, intercept=True), model.matrix.rows)
        if model.solution.df != df:
            raise FitlineError("Shares of explained variance need an intercept here. Add one to the model.")
    terms = model.design.terms
    inside = np.array([[a.variables < b.variables for a in terms] for b in terms], bool)
    affordable = int(max(_WORK / model.design.width**3, _FEWEST_ORDERS))
    with one_blas_thread():
        if len(terms) <= _MOST_EXACT_TERMS and 2 ** len(terms) <= affordable:
            orders, gains = None, _over_all_orders(model, inside)
        else:
            orders = min(affordable, _MOST_ORDERS) // 2 * 2
            gains = np.mean([_gains(model, order) for order in _random_orders(inside, orders)], axis=0)
    table = pd.DataFrame({"term": [str(term.term) for term in terms], "share": gains / model.summary.tss})
    table.attrs["orders"] = orders
    return table


def _gains(model: Model, order: Array) -> Array:
    """The sum of squares that each term adds when these enter in this order, from the factor alone."""
    factor, terms = model.solution.factor, model.design.terms
    assert factor is not None
    first = int(model.spec.intercept)
    columns = np.concatenate([np.arange(first), *(terms[at].span for at in order)]).astype(int)
    owners = np.repeat(np.append(-1, order), [first, *(len(terms[at].span) for at in order)]) + 1
    r = triangulate(factor[:, np.append(columns, -1)])
    if len(model.solution.redundant):
        kept = independent_columns(r[:, :-1], model.matrix.rounding(column_norms(factor[:, :-1]))[columns])
        r, owners = triangulate(r[:, np.append(kept, -1)]), owners[kept]
    return np.bincount(owners, r[:-1, -1] ** 2, len(terms) + 1)[1:]


def _over_all_orders(model: Model, inside: Array) -> Array:
    """By subsets, as bit masks: a step's weight is the ways to reach it times the ways to finish."""
    count = len(inside)
    needs = [sum(1 << int(at) for at in np.flatnonzero(row)) for row in inside]
    steps, reach, finish = [], np.zeros(1 << count), np.zeros(1 << count)
    reach[0] = finish[-1] = 1
    explained = np.zeros(1 << count)
    for subset in range(1 << count):
        if not reach[subset]:
            continue
        explained[subset] = _gains(model, np.flatnonzero(subset >> np.arange(count) & 1)).sum()
        for at in range(count):
            if not subset >> at & 1 and needs[at] & subset == needs[at]:
                steps.append((subset, at, subset | 1 << at))
                reach[subset | 1 << at] += reach[subset]
    gains = np.zeros(count)
    for before, at, after in reversed(steps):
        finish[before] += finish[after]
        gains[at] += reach[before] * finish[after] * max(explained[after] - explained[before], 0)
    return np.asarray(gains / reach[-1])


def _random_orders(inside: Array, count: int) -> Array:
    """Sorting uniform keys that obey `inside` gives every allowed order the same chance."""
    generator = np.random.default_rng(0)
    keys = generator.random((count, len(inside)))
    keys[count // 2 :] = 1 - keys[: count // 2]  # an order and its reverse cancel most of the noise
    tied = np.flatnonzero(inside.any(axis=0) | inside.any(axis=1))
    inner_terms = inside.sum(axis=1)[tied]
    keys[:, tied] = (keys[:, tied] + inner_terms) / (inner_terms.max(initial=0) + 1)
    for at in np.tile(tied, 30):  # Gibbs sweeps
        low, high = keys[:, inside[at]].max(axis=1, initial=0), keys[:, inside[:, at]].min(axis=1, initial=1)
        keys[:, at] = generator.uniform(low, high)
    return np.argsort(keys, axis=1)
