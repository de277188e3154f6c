"""Three textbook routes to the same coefficients, and where they part."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..design.sources import RowSource
from ..messages import FitlineError
from ..model.fitting import fit_spec
from ..model.model import Model
from ..solvers.least_squares import reduce_rows
from ..solvers.triangular import triangulate

MOST_COLUMNS = 60


def plain_factor(model: Model) -> Array:
    """The triangular factor of [X, y] in the user's own, uncentred columns."""
    factor = reduce_rows(model.matrix) if model.solution.factor is None else model.solution.factor
    columns = factor[:, :-1] @ np.linalg.inv(model.design.to_user)
    response = factor[:, -1] + model.design.response_centre * factor[:, 0]
    return triangulate(np.column_stack([columns, response]))


def first_rows(model: Model, count: int = 8) -> pd.DataFrame:
    """The top of the design matrix X."""
    rows = model.matrix.rows.subset(np.arange(min(count, model.matrix.n)))
    source, values = RowSource(model.design, rows), np.empty((rows.n, model.design.width))
    with np.errstate(over="ignore"):
        for at, column in enumerate(model.design.columns):
            values[:, at] = column.value(source)
    return pd.DataFrame(values, rows.index, model.coefficient_names)


def with_near_copy(model: Model, difference: float) -> Model:
    """The model refitted with a twin of its first numeric predictor, `difference` SDs away from it."""
    rows, name = model.matrix.rows, next(iter(model.ranges))
    values, twin = rows.numbers(name), f"near copy of {name}"
    noise = np.random.default_rng(0).standard_normal(rows.n)
    frame = rows.frame(model.spec.columns).assign(**{twin: values + difference * values.std() * noise})
    return fit_spec(frame, replace(model.spec, terms=(*model.spec.terms, twin)))


@dataclass(frozen=True)
class Routes:
    cross_products: pd.DataFrame
    singular_values: Array
    kept_by_svd: int
    coefficients: pd.DataFrame  # a column per route
    excess_rss: dict[str, float]  # each route's RSS above the least, as a share of the least
    condition: float


def three_routes(model: Model, rcond: float) -> Routes:
    """X = QR, and Q changes no length, so each route applied to R behaves as it does on X."""
    if model.design.width > MOST_COLUMNS:
        raise FitlineError(f"The matrices are shown for models of up to {MOST_COLUMNS} coefficients.")
    names, factor = [column.name for column in model.design.columns], plain_factor(model)
    r, target, least = factor[:-1, :-1], factor[:-1, -1], factor[-1, -1] ** 2
    with np.errstate(all="ignore"):
        products = r.T @ r
        if not np.isfinite(products).all():
            raise FitlineError("These columns are too large for XᵀX to be held in float64.")
        left, singular, right = np.linalg.svd(r)
        kept = singular > rcond * singular[0]
        routes = {
            "Normal equation": _solved(products, r.T @ target),
            "QR": _solved(r, target),
            "SVD": right[kept].T @ (left[:, kept].T @ target / singular[kept]),
        }
        excess = {name: float(np.sum((r @ found - target) ** 2) / least) for name, found in routes.items()}
        condition = float(singular[0] / singular[-1])
    table = pd.DataFrame({"term": names, **routes, "Fitline": model.estimates})
    return Routes(pd.DataFrame(products, names, names), singular, int(kept.sum()), table, excess, condition)


def _solved(matrix: Array, values: Array) -> Array:
    try:
        return np.linalg.solve(matrix, values)
    except np.linalg.LinAlgError:
        return np.full(len(values), np.nan)
