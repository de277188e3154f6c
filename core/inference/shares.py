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
from ..progress import step, tracked
from ..solvers.blocks import in_parallel, one_blas_thread
from ..solvers.triangular import independent_columns, is_well_conditioned, triangulate
from .requirements import require_maximum

_MOST_EXACT_TERMS, _MOST_ORDERS, _FEWEST_ORDERS = 12, 2000, 16
_WORK = 4e9  # decompositions × width³: about a second
_NO_TERM = -1
_NARROW = 300  # columns, up to which threads gain nothing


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
    inside = np.zeros((len(terms), len(terms)), bool)
    for at, outer in enumerate(terms):
        if len(outer.variables) > 1:
            inside[at] = [inner.variables < outer.variables for inner in terms]
    with one_blas_thread(), step("Sharing out R²"):
        entries = _Entries(model)
        affordable = int(max(_WORK / entries.width**3, _FEWEST_ORDERS))
        if len(terms) <= _MOST_EXACT_TERMS and 2 ** len(terms) <= affordable:
            orders, gains = None, _over_all_orders(entries, inside)
        else:
            orders = min(affordable, _MOST_ORDERS) // 2 * 2
            each = in_parallel(entries.gains, list(_random_orders(inside, orders)), entries.width > _NARROW)
            gains = np.mean([next(each) for _ in tracked(range(orders))], axis=0)
            each.close()
    table = pd.DataFrame({"term": [str(term.term) for term in terms], "share": gains / model.summary.tss})
    table.attrs["orders"] = orders
    return table


class _Entries:
    """What terms add as they enter, from the fit's root alone.

    A term that is absorbed needs no column: those before it use the whole root, and later ones its corner.
    """

    def __init__(self, model: Model) -> None:
        whole = model.solution.whole
        assert whole is not None
        rest = np.flatnonzero(~whole.is_absorbed)
        owners = np.full(len(whole), _NO_TERM)
        for at, term in enumerate(model.design.terms):
            owners[term.span] = at
        self.width, self._count, self._owners = len(rest), len(model.design.terms), owners[rest[:-1]]
        self._absorbed = int(owners[whole.is_absorbed][0]) if whole.absorbed else None
        self._roots = whole.of_columns(rest).corner if whole.absorbed else whole.corner, whole.corner
        self._norms, self._rounding = whole.norms[rest], model.matrix.rounding(whole.norms[:-1])[rest[:-1]]
        self._has_redundant = bool(len(model.solution.redundant))
        # Cross-products are several times as quick to factorise, in any order of the columns.
        is_quick = (
            self.width > _NARROW
            and not self._has_redundant
            and is_well_conditioned(whole.corner / self._norms)
        )
        self._products = [root.T @ root for root in self._roots[: 1 + bool(whole.absorbed)] if is_quick]

    def gains(self, order: Array) -> Array:
        """The sum of squares that each term adds when these enter in this order."""
        places = np.full(self._count + 1, len(order))  # the intercept's owner indexes the last
        places[order], places[_NO_TERM] = np.arange(len(order)), -1
        if self._absorbed is None or self._absorbed not in order:
            return self._in_turn(places, len(order), within=False)[0]
        place = int(places[self._absorbed])
        (before, left), (after, left_at_end) = (
            self._in_turn(places, place, within=False),
            self._in_turn(places, len(order), within=True),
        )
        gains = np.where(places[:-1] < place, before, after)
        gains[self._absorbed] = max(left - left_at_end - after[places[:-1] > place].sum(), 0)
        return gains

    def _in_turn(self, places: Array, stop: int, *, within: bool) -> tuple[Array, float]:
        """The gains of the terms that are placed before `stop`, and the sum of squares that they leave."""
        own = places[self._owners]
        columns = np.append(np.argsort(own, kind="stable")[: np.count_nonzero(own < stop)], self.width - 1)
        if self._products:
            r = np.linalg.cholesky(self._products[within].take(columns, axis=0).take(columns, axis=1)).T
        else:
            r = triangulate(self._roots[within][:, columns])
        if self._has_redundant:
            kept = independent_columns(r[:, :-1], self._rounding[columns[:-1]], self._norms[columns[:-1]])
            r, columns = triangulate(r[:, np.append(kept, -1)]), columns[np.append(kept, -1)]
        gains = np.bincount(self._owners[columns[:-1]] + 1, r[:-1, -1] ** 2, self._count + 1)[1:]
        return gains, float(r[-1, -1] ** 2)


def _over_all_orders(entries: _Entries, inside: Array) -> Array:
    """By subsets, as bit masks: a step's weight is the ways to reach it times the ways to finish."""
    count = len(inside)
    needs = [sum(1 << int(at) for at in np.flatnonzero(row)) for row in inside]
    steps, reach, finish = [], np.zeros(1 << count), np.zeros(1 << count)
    reach[0] = finish[-1] = 1
    explained = np.zeros(1 << count)
    for subset in tracked(range(1 << count)):
        if not reach[subset]:
            continue
        explained[subset] = entries.gains(np.flatnonzero(subset >> np.arange(count) & 1)).sum()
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
