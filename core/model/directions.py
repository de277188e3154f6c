"""What a joint test is about, as directions in the fit's orthonormal coordinates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..solvers.blocks import Block, sum_blocks
from ..solvers.triangular import stoppably
from .solved import Solved

_FEW = 100


@dataclass(frozen=True, eq=False)
class Directions:
    """Those that `basis` spans or, where that is the shorter way to say it, all the others."""

    basis: Array  # orthonormal columns
    are_all_others: bool = False

    def __len__(self) -> int:
        rank, count = self.basis.shape
        return int(rank - count if self.are_all_others else count)

    def part_of(self, vectors: Array) -> Array:
        """Of each column."""
        along = self.basis @ (self.basis.T @ vectors)
        return np.asarray(vectors - along if self.are_all_others else along)

    def columns(self) -> Array:
        """Orthonormal, one for each direction."""
        if not self.are_all_others:
            return self.basis
        complete = stoppably(lambda basis: np.linalg.qr(basis, mode="complete")[0], self.basis)
        return np.asarray(complete[:, self.basis.shape[1] :])


def basis_of(columns: Array) -> Array:
    """Orthonormal columns that span what these do."""
    return np.asarray(stoppably(np.linalg.qr, columns)[0])


def directions_of(solved: Solved, columns: Array) -> Directions:
    """Those that the model loses without some of its kept columns."""
    kept = solved.solution.kept
    if len(columns) <= max(_FEW, len(kept) / 2):
        return Directions(basis_of(solved.whitening[columns].toarray().T))
    return Directions(basis_of(solved.root.columns(np.flatnonzero(~np.isin(kept, columns)))), True)


def directions_beyond(solved: Solved, inner: Callable[[Block], Array]) -> Directions:
    """Those that a smaller model lacks. `inner` makes its columns."""

    def work(block: Block) -> tuple[Array]:
        variance = solved.pointwise(block)[1]
        return (block.transposed_times(inner(block) * block.weighted(variance)[:, None]),)

    root, products = solved.solution.columns_root, sum_blocks(solved.matrix, work)[0][solved.solution.kept]
    assert root is not None
    shared = root.solve_transposed(products)
    if root is not solved.root:
        shared = solved.root.times(root.solve(shared))
    return Directions(basis_of(shared), True)
