"""The search for the coefficients that are not zero (Osborne, Presnell and Turlach, 2000).

Given the signs, the minimum solves one linear system. Move towards it, drop a coefficient that reaches
zero on the way, and admit those whose gradient beats the penalty.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas

from ..arrays import Array
from ..messages import FitlineError
from ..progress import checkpoint
from .active_systems import LassoSystem, RidgeSystem, prefers_dual, thin_product

# Columns have unit length, so these are relative to the largest pull and the coefficients.
_ROUNDING, _BALANCED = 1e-14, 2e-14
# Among many columns, only those nearest to entering are watched, and the rest checked after a few alphas.
_LEAST_WATCHED, _ALPHAS_PER_CHECK = 150, 10


@dataclass(frozen=True, eq=False)
class UnitColumns:
    """Columns of unit length, one array row each, with their two penalties at an alpha of 1."""

    values: Array
    l1: Array
    l2: Array
    most_rank: int

    def products(self, chosen: Array) -> Array:
        count, length = self.values.shape
        if count <= length and 3 * len(chosen) > count:
            return np.asarray(self._gram.take(chosen, axis=0).take(chosen, axis=1))
        columns = self.values.take(chosen, axis=0)
        return np.asarray(columns @ columns.T)

    def rough_products(self, fits: Array) -> tuple[Array, Array]:
        """Of each fit with every column, and a bound on their error. Single precision halves the reading."""
        lengths = np.linalg.norm(fits, axis=1, keepdims=True) + np.finfo(np.float64).tiny
        products = thin_product((fits / lengths).astype(np.float32), self._single) * lengths
        return products, lengths * (fits.shape[1] + 3) * 2.0**-24

    @cached_property
    def _single(self) -> Array:
        return self.values.astype(np.float32)

    @cached_property
    def _gram(self) -> Array:
        return np.asarray(self.values @ self.values.T)


def ridge_minima(columns: UnitColumns, target: Array, alphas: Array) -> Iterator[tuple[Array, Array]]:
    """Without the lasso's penalty every column is active, and there is nothing to search."""
    every, values, l2 = np.arange(len(target)), columns.values, columns.l2
    system = RidgeSystem(lambda _: columns.products(every))
    for alpha in alphas.tolist():
        point = system.solve(values, l2, alpha, target)
        if prefers_dual(values, alpha * l2):
            point += system.solve(values, l2, alpha, target - values @ (point @ values) - alpha * l2 * point)
        yield every, point


def sparse_minima(
    columns: UnitColumns, target: Array, alphas: Array, start: Array
) -> Iterator[tuple[Array, Array]]:
    """For each alpha, the active columns and their coefficients. Each search starts from the last."""
    search, values = _Search(columns, target, start), columns.values
    latest = earlier = target - values @ search.fit
    nearness, least, done = np.abs(latest) / columns.l1, _LEAST_WATCHED, 0
    while done < len(alphas):
        waiting = np.ones(len(target), bool)
        waiting[search.active] = False
        watched, count = waiting.nonzero()[0], least + len(search.active) // 2
        if len(watched) <= 2 * count:
            search.watch(watched, earlier)
            yield from map(search.settle, alphas[done:].tolist())
            return
        search.watch(watched[np.argpartition(nearness[watched], -count)[-count:]], earlier)
        some = alphas[done : done + _ALPHAS_PER_CHECK]
        found, fits = zip(*((search.settle(alpha), search.fit) for alpha in some.tolist()), strict=True)
        products, errors = columns.rough_products(np.array(fits))
        gradients = np.subtract(target, products, out=products)
        excess = np.abs(gradients)
        excess -= some[:, None] * columns.l1
        breaches = excess > -errors
        breaches[:, search.watched] = False
        passed = int(np.append(breaches.any(axis=1), True).argmax())
        yield from found[:passed]
        done, least = done + passed, least if passed == len(some) else 2 * least
        earlier, latest = gradients[-2] if len(some) > 1 else latest, gradients[-1]
        nearness = np.abs(latest + (len(some) - 1) * 0.5 * (latest - earlier)) / columns.l1
        nearness[breaches.any(axis=0)] = np.inf


class _Search:
    """Among the watched columns. The active ones are kept in front, so that they are a slice."""

    def __init__(self, columns: UnitColumns, target: Array, start: Array) -> None:
        self._all, self._target, self._is_lasso = columns, target, not columns.l2.any()
        active = start.nonzero()[0]
        self._count, self._length = len(active), columns.values.shape[1]
        self._ids, self._columns = np.empty(len(target), np.intp), np.empty(columns.values.shape)
        self._facts = np.empty((7, len(target)))  # `_place` names its rows
        self._place(0, active)
        self._point[:], self._signs[:] = start[active], np.sign(start[active])
        self.fit: Array = self._point @ self._columns[: self._count]
        self._largest_pull = self._scale = float(np.abs(target).max())
        # Were it to refer to the search, the cycle would keep both in memory.
        ids, system = self._ids, LassoSystem if self._is_lasso else RidgeSystem
        self._system = system(lambda count: columns.products(ids[:count]))
        self._alphas: list[float] = []  # the last two

    @property
    def active(self) -> Array:
        return self._ids[: self._count]

    def watch(self, waiting: Array, earlier: Array) -> None:
        """Beside the active columns. `earlier` is every column's gradient at the last alpha but one."""
        self._place(self._count, waiting)
        self._earlier[:] = earlier[self.watched]
        self._update_gradient()

    def settle(self, alpha: float) -> tuple[Array, Array]:
        foretold = self._foretold(alpha)
        entering, last_imbalance = self._entering(foretold, alpha), np.inf
        for attempt in range(100 + 10 * len(self.watched)):
            checkpoint()
            before = self.active.copy() if attempt else None
            self._admit(entering, foretold if before is None else self._gradient)
            self._move_within_signs(alpha)
            self._update_gradient()
            entering = self._entering(self._gradient, alpha)
            if len(entering) and (before is None or set(before.tolist()) != set(self.active.tolist())):
                continue
            # Otherwise only rounding asks for more. It may also have crept into the updated system.
            slack = self._slack(alpha)
            imbalance = abs(float(slack[blas.idamax(slack)])) if len(slack) else 0.0
            if not _BALANCED * self._scale < imbalance < last_imbalance / 2:
                return self.active.copy(), self._point[: self._count].copy()
            if last_imbalance < np.inf:
                self._system.forget()
            last_imbalance = imbalance
        raise FitlineError("The penalised fit did not settle. Use a larger alpha or fewer similar columns.")

    def _place(self, first: int, ids: Array) -> None:
        stop = first + len(ids)
        self._ids[first:stop], self.watched = ids, self._ids[:stop]
        self._all.values.take(ids, axis=0, out=self._columns[first:stop], mode="clip")  # "raise" would copy
        facts = self._facts[:, :stop]
        self._pull, self._l1, self._l2, self._point, self._signs, self._gradient, self._earlier = facts
        facts[:3, first:], facts[3:, first:] = (self._target[ids], self._all.l1[ids], self._all.l2[ids]), 0

    def _foretold(self, alpha: float) -> Array:
        """The gradient at this alpha. A lasso path is linear between its turns."""
        gradient: Array = self._gradient
        alphas = self._alphas
        if len(alphas) == 2 and alphas[0] != alphas[1]:
            gradient = gradient + (alpha - alphas[1]) / (alphas[1] - alphas[0]) * (gradient - self._earlier)
        self._earlier[:], self._alphas = self._gradient, [*alphas[-1:], alpha]
        return gradient

    def _entering(self, gradient: Array, alpha: float) -> Array:
        """Positions, in ascending order."""
        count = self._count
        excess = np.abs(gradient[count:]) - alpha * self._l1[count:]
        entering: Array = (excess > _ROUNDING * self._scale).nonzero()[0]
        if not len(entering):
            return entering
        room = max(count // 2, 8)
        if self._is_lasso:  # which never needs more columns than there are rows
            room = max(min(room, self._all.most_rank - count), 1)
        if len(entering) > room:
            entering = np.sort(entering[np.argsort(-excess[entering], kind="stable")[:room]])
        return np.asarray(entering + count)

    def _admit(self, entering: Array, gradient: Array) -> None:
        if not len(entering):
            return
        before, signs = self._count, np.sign(gradient[entering])
        for place, position in enumerate(entering.tolist(), before):
            self._swap(place, position)
        stop = before + len(entering)
        self._signs[before:stop] = signs
        if not self._activate(stop):
            self._admit_independent(stop)

    def _activate(self, stop: int) -> bool:
        if is_regular := self._system.admit(self._columns[:stop], self._l2[:stop], self._count):
            self._count = stop
        return is_regular

    def _admit_independent(self, stop: int) -> None:
        """Of twins that enter together only the earlier is needed, and a singular system is slow to solve."""
        before = self._count
        for column in np.sort(self._ids[before:stop]).tolist():
            self._swap(self._count, self._count + int((self._ids[self._count : stop] == column).argmax()))
            self._activate(self._count + 1)
        if self._count == before:  # then they must take the places of active columns
            self._system.forget()
            self._activate(stop)

    def _move_within_signs(self, alpha: float) -> None:
        """To the best point whose coefficients have their signs or are zero."""
        slack = self._slack(alpha)
        while count := self._count:
            here, columns, l2 = self._point[:count], self._columns[:count], self._l2[:count]
            move = self._system.solve(columns, l2, alpha, slack[:count])
            crossing = ((here + move) * self._signs[:count] <= 0).nonzero()[0]
            if not len(crossing):
                here += move
                return
            checkpoint()
            shares = np.abs(here[crossing]) / (np.abs(move[crossing]) + 1e-300)
            share = shares[shares.argmin()]
            here += share * move
            slack *= 1 - share
            for position in crossing[shares == share][::-1].tolist():
                self._system.drop(self._columns[: self._count], self._l2[: self._count], position)
                self._count -= 1
                self._point[position], slack[position] = 0, slack[self._count]
                self._swap(position, self._count)

    def _slack(self, alpha: float) -> Array:
        """What the penalty leaves of each active column's gradient: zero at the minimum."""
        count = self._count
        penalty = self._l1[:count] * self._signs[:count]
        if not self._is_lasso:
            penalty += self._l2[:count] * self._point[:count]
        slack: Array = self._gradient[:count] - alpha * penalty
        return slack

    def _update_gradient(self) -> None:
        point = self._point[: self._count]
        self.fit = point.dot(self._columns[: self._count])
        np.subtract(self._pull, self._columns[: len(self.watched)].dot(self.fit), out=self._gradient)
        self._scale = self._largest_pull + float(point.dot(self._signs[: self._count]))

    def _swap(self, first: int, second: int) -> None:
        if first != second:
            self._ids[first], self._ids[second] = self._ids[second], self._ids[first]
            # BLAS swaps two runs of one flat array in a single call: count, then each one's start and stride.
            length, kinds, room = self._length, len(self._facts), len(self._ids)
            columns, facts = self._columns.ravel(), self._facts.ravel()
            blas.dswap(columns, columns, length, first * length, 1, second * length, 1)
            blas.dswap(facts, facts, kinds, first, room, second, room)
