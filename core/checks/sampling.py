"""Which rows stand in for all of them."""

import numpy as np

from ..arrays import Array
from ..model.model import Model


def random_positions(n: int, most: int) -> Array:
    """Seeded, and in random order."""
    return np.random.default_rng(0).choice(n, min(n, most), replace=False)


def drawn_caption(drawn: int, n: int) -> str:
    if drawn >= n:
        return ""
    return f"{drawn:,} of {n:,} rows are drawn, the most influential among them. The fit uses all."


def drawn_positions(model: Model, most: int = 1000) -> Array:
    """Sorted positions among the used rows: the most influential, up to a twentieth, and a seeded sample."""
    n = model.matrix.n
    if n <= most:
        return np.arange(n)
    influence = model.rows["cooks_distance"].to_numpy()
    if np.isnan(influence).all():
        influence = np.abs(model.rows["residual"].to_numpy())
    count = -(-most // 20)
    # A row with leverage 1 has no Cook's distance, and ranks after those that have a large one.
    first = np.argpartition(-np.nan_to_num(influence, nan=4 / n), count)[:count]
    others = random_positions(n, most)
    return np.sort(np.append(first, others[~np.isin(others, first)][: most - count]))
