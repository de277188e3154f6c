"""The pairs bootstrap, by rows, clusters or runs in time, with many resamples solved at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array
from ..memory import require_memory
from ..messages import FitlineError
from ..model.clusters import cluster_codes, group_sums
from ..model.covariance import check_level
from ..model.model import Model
from ..model.sandwich import time_order
from ..progress import Progress, checkpoint, reporting_to, step, tracked
from ..solvers.absorbed import Coordinates
from ..solvers.blocks import Block, one_blas_thread
from ..solvers.serial import usual_lag
from ..solvers.triangular import row_norms
from .requirements import require_regular

MOST_DRAWS = 20_000
_LEAST_USABLE = 0.95
_REFITTED = "{units} were resampled {draws:,} times, and the model refitted to each resample."
_STEPPED = "{units} were resampled {draws:,} times, and the model moved by one Newton step for each resample."
_BAGS = 4_000
_CELLS_PER_BATCH = 400_000
# A direction that keeps less of the full fit's information than this is one that the resample lost.
_LOST = 1e-7

# From counts (resamples × units) to how far each coefficient moves (resamples × coefficients).
_Solver = Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """`intervals` has term, estimate, std_error, conf_low, conf_high and usable, the share of draws.

    A draw is NaN where its resample lacks a level or is separated. An interval needs 95% of the draws.
    """

    draws: pd.DataFrame
    intervals: pd.DataFrame
    method: str


@one_blas_thread()
def bootstrap(
    model: Model,
    draws: int = 1000,
    seed: int = 0,
    level: float = 0.95,
    progress: Progress = None,
) -> Bootstrap:
    require_regular(model, "bootstrap intervals")
    check_level(level)
    if not 20 <= draws <= MOST_DRAWS or seed < 0:
        raise FitlineError(f"A bootstrap takes 20 to {MOST_DRAWS:,} draws and a seed of zero or more.")
    require_memory(40 * draws * model.design.width, "This bootstrap")
    generator, n, rank = np.random.default_rng(seed), model.matrix.n, len(model.solution.kept)
    clusters, unit_name = _clusters(model)
    units = np.arange(n) if clusters is None else clusters
    # A row's cases are drawn one by one, unless their whole cluster is.
    frequencies = model.matrix.frequencies() if clusters is None else None
    most_rows, most_cells = model.family.refit_limits
    if n <= most_rows and n * rank**2 <= most_cells:
        solver, how, cells = _refitter(model, units), _REFITTED, max(n, rank**2)
    else:
        # Random bags of independent units are independent too, and far fewer.
        units = generator.permutation(units.max() + 1)[units] % _BAGS
        solver, how, cells = _stepper(model, units, clusters is None), _STEPPED, _BAGS
        frequencies = None

    count, batch, moves = units.max() + 1, max(_CELLS_PER_BATCH // cells, 16), []
    with reporting_to(progress), step("Resampling"):
        for done in tracked(range(0, draws, batch)):
            moves.append(solver(_counts(generator, min(batch, draws - done), count, frequencies)))
    names = model.coefficient_names
    method = how.format(units=unit_name, draws=draws)
    moved = np.vstack(moves)
    return Bootstrap(
        pd.DataFrame(model.estimates + moved, columns=names), _intervals(model, names, moved, level), method
    )


def _clusters(model: Model) -> tuple[Array | None, str]:
    """What is drawn whole, unless that is single rows, and its name."""
    if model.spec.errors != "HAC":
        codes = cluster_codes(model.matrix)
        return codes, "Rows" if codes is None else "Clusters"
    # Neighbours in time stay together, as in Carlstein (1986).
    length, order = max(usual_lag(model.n) + 1, round(model.n ** (1 / 3))), time_order(model, model.spec.time)
    places = np.arange(model.n) if order is None else np.argsort(order)
    return places // length, f"Runs of {length} consecutive rows"


def _counts(generator: np.random.Generator, draws: int, units: int, frequencies: Array | None) -> Array:
    """How many times over each unit is in each resample."""
    if frequencies is None:
        picks = generator.integers(units, size=(draws, units))
        return np.array([np.bincount(row, minlength=units) for row in picks], np.float64)
    total = frequencies.sum()
    return np.asarray(
        generator.multinomial(min(round(total), 2**62), frequencies / total, draws) / frequencies
    )


def spread_of(draws: Array) -> Array:
    """Each column's standard deviation, also where its squares would overflow."""
    scale = np.nanmax(np.abs(draws), axis=0, initial=np.finfo(np.float64).tiny)
    return np.asarray(scale * np.nanstd(draws / scale, axis=0, ddof=1))


def _intervals(model: Model, names: list[str], moved: Array, level: float) -> pd.DataFrame:
    usable = np.isfinite(model.estimates + moved).mean(axis=0)
    enough, figures = usable >= _LEAST_USABLE, np.full((3, len(names)), np.nan)
    if enough.any():
        figures[0, enough] = spread_of(moved[:, enough])
        figures[1:, enough] = np.nanquantile(moved[:, enough], [(1 - level) / 2, (1 + level) / 2], axis=0)
    return pd.DataFrame(
        {
            "term": names,
            "estimate": model.estimates,
            "std_error": figures[0],
            "conf_low": model.estimates + figures[1],
            "conf_high": model.estimates + figures[2],
            "usable": usable,
        }
    )


def _refitter(model: Model, units: Array) -> _Solver:
    """Newton's method in the fit's orthonormal coordinates, where the normal equations are accurate."""
    block = model.matrix.block(slice(0, model.matrix.n))
    coordinates, linear = block.coordinates(model.whitening).toarray(), block.linear(model.internal)
    rank, to_user = coordinates.shape[1], model.user_coordinates.toarray()
    upper = np.triu_indices(rank)
    outer = coordinates[:, upper[0]] * coordinates[:, upper[1]]
    places = np.zeros((rank, rank), np.intp)
    places[upper] = places[upper[::-1]] = np.arange(len(upper[0]))
    directions = to_user / np.maximum(row_norms(to_user), 1e-300)[:, None]
    quadratic = model.family.is_quadratic

    def solve(counts: Array) -> Array:
        weights = block.weighted(counts[:, units])
        shifts, hessians = np.zeros((len(counts), rank)), np.zeros((len(counts), rank, rank))
        active = np.arange(len(counts))
        for attempt in range(80):
            checkpoint()
            here = linear + shifts[active] @ coordinates.T if attempt else linear
            residual, variance, _ = model.family.pointwise(block.response, here)
            gradient = (weights[active] * residual) @ coordinates
            hessians[active] = ((weights[active] * variance) @ outer)[:, places]
            move = np.linalg.solve(hessians[active] + 1e-11 * np.eye(rank), gradient[..., None])[..., 0]
            gain = np.abs(np.einsum("ij,ij->i", move, gradient))
            shifts[active] += move if quadratic else move / np.maximum(np.sqrt(gain / rank) / 2, 1)[:, None]
            active = active[(gain > 1e-9) & (not quadratic)]
            if not len(active):
                break
        moves = shifts @ to_user.T
        moves[active] = np.nan
        for at in np.flatnonzero(np.linalg.eigvalsh(hessians).min(axis=1, initial=1) < _LOST):
            information, axes = np.linalg.eigh(hessians[at])
            moves[at, row_norms(directions @ axes[:, information < _LOST]) > 1e-4] = np.nan
        return np.asarray(moves)

    return solve


def _stepper(model: Model, units: Array, by_case: bool) -> _Solver:
    """The score bootstrap: the full fit's curvature serves for every resample."""
    to_user = model.user_coordinates
    undefined, lengths = np.zeros(len(to_user), bool), to_user.lengths()
    if not by_case:
        undefined = model.covariance.rests_on_one_unit(to_user)

    def scores(block: Block) -> tuple[Coordinates, Array]:
        coordinates, residual, leverage = model.working(block)
        if len(lone := coordinates[np.flatnonzero(leverage == 1)]):
            directions = lone.scaled(1 / lone.lengths()).toarray()
            undefined[np.abs(to_user @ directions.T).max(axis=1) > 1e-7 * lengths] = True
        if by_case:
            residual = model.as_one_score(block, residual)
        return coordinates, residual / np.sqrt(np.where(leverage < 1, 1 - leverage, 1))

    pulls = (to_user @ group_sums(model, units, scores).toarray().T).T
    pulls[:, undefined] = np.nan
    return lambda counts: (counts - 1) @ pulls
