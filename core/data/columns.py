"""What each column of a frame is, and how its values are spread."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..messages import FitlineError, quoted
from ..progress import checkpoint, step, stoppable, tracked
from .dataset import UNSETTLED

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|pid|uid|uuid|key|code|nr|serial|zip|postcode|phone)\W*$|^id[\W_]|[\W_]no\W*$)"
    r"|[a-z](ID|Id)$|번호$|코드$"
)
_COUNTER_NAME = re.compile(
    r"(?i)(column \d+|unnamed: \d+|#|no\.?|order|index|rows?|row.?(names?|number)|obs(ervation)?|case|record"
    r"|subject|participant|respondent|__index_level_0__|순번|연번)"
)
_MEASURE_NAME = re.compile(
    r"(?i)^[xyztn]\d?$|year|day|week|month|time|period|trend|dose|age|step|trial|size|rank|년|연도"
)
_CODE = re.compile(r"-\d+|-?99+(\.9+)?")
_FIRST_ROWS, _SAMPLE = 50, 2_000
_BLOCK_ROWS = 20_000


def column_kinds(frame: pd.DataFrame) -> dict[str, str]:
    """Each column is a "number", "date", "category", "id", "constant", "empty" or "unsettled"."""
    unsettled = frame.attrs.get(UNSETTLED, {})
    return {
        str(name): "unsettled" if name in unsettled else _kind(str(name), column, position)
        for position, (name, column) in enumerate(frame.items())
    }


def row_bytes(frame: pd.DataFrame) -> float:
    """What a copy of one row takes. The levels of a category are shared."""
    arrays = (column.array for _, column in frame.items())
    return sum(getattr(array, "codes", array).nbytes for array in arrays) / max(len(frame), 1)


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.search(name) or _COUNTER_NAME.fullmatch(name))


def varies(numbers: pd.Series, count: int) -> bool:
    """Whether the first few rows already show more than so many different numbers."""
    first = numbers.iloc[:_FIRST_ROWS].to_numpy(np.float64, na_value=np.nan)
    return len(np.unique(first[~np.isnan(first)])) > count


def _kind(name: str, column: pd.Series, position: int) -> str:
    checkpoint()
    if column.dtype.kind == "f" and varies(column, 1) and not is_named_as_id(name) and position:
        return "number"
    # A sample nearly always decides; the whole column is read only to confirm something unusual.
    sample = column.iloc[:: max(1, len(column) // _SAMPLE)].dropna()
    if sample.nunique() < 2:
        sample = column.dropna()
        if sample.empty:
            return "empty"
        if (sample == sample.iloc[0]).all():
            return "constant"
    if column.dtype.kind == "M":
        return "date"
    if column.dtype.kind in "iuf":
        return "id" if _is_numeric_id(name, column, sample, position) else "number"
    if sample.nunique() < 0.9 * len(sample) or (len(sample) < 10 and not _ID_NAME.search(name)):
        return "category"
    if isinstance(column.dtype, pd.CategoricalDtype) and column.nunique() < 0.9 * column.count():
        return "category"
    return "id"


def _is_numeric_id(name: str, column: pd.Series, sample: pd.Series, position: int) -> bool:
    values = sample.to_numpy(float)
    if not (values == np.round(values)).all():
        return False
    if _ID_NAME.search(name):
        return True
    if _COUNTER_NAME.fullmatch(name):
        return sample.is_unique and (not name.startswith("Column ") or (position == 0 and _ascends(sample)))
    # Under any other name, only a long count from 0 or 1 in the first column.
    if position or len(column) < 30 or _MEASURE_NAME.search(name) or values[0] not in (0, 1):
        return False
    return bool((np.diff(_floats(column)) == 1).all())


def _ascends(sample: pd.Series) -> bool:
    """Like row names, of which a filter may have left only some."""
    return bool(
        sample.is_monotonic_increasing
        and len(sample) > 2
        and (np.diff(sample).min() == 1 or len(sample) >= 30)
    )


def _floats(column: pd.Series) -> NDArray[np.float64]:
    """Dates count microseconds."""
    if column.dtype.kind == "M":
        stamps = column.to_numpy("datetime64[us]")
        return np.where(np.isnat(stamps), np.nan, stamps.astype(np.int64))
    return column.to_numpy(np.float64, na_value=np.nan)


def _column(frame: pd.DataFrame, name: str) -> pd.Series:
    if name not in frame.columns:
        raise FitlineError(f"The data has no column {quoted(name)}.")
    return frame[name]


def _sorted_values(column: pd.Series) -> NDArray[np.float64]:
    values = np.sort(_floats(column))
    return values[np.searchsorted(values, -np.inf, "right") : np.searchsorted(values, np.inf)]


def _histogram(ordered: NDArray[np.float64], bins: int) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Edges and counts. Values on a grid get bins of whole steps, so that no bin catches more of them."""
    if not len(ordered):
        return np.zeros(1), np.zeros(0, dtype=np.intp)
    low, high = float(ordered[0]), float(ordered[-1])
    if unit := _grid_step(ordered):
        points = round((high - low) / unit) + 1
        width = np.ceil(points / bins)
        edges = low + unit * (width * np.arange(np.ceil(points / width) + 1) - 0.5)
    else:
        share = np.linspace(0, 1, bins + 1)
        edges = np.maximum.accumulate(low * (1 - share) + high * share)  # high - low may overflow
    return edges, np.diff([0, *np.searchsorted(ordered, edges[1:-1]), len(ordered)])


def _grid_step(ordered: NDArray[np.float64]) -> float | None:
    """1 for whole numbers, or another round step that all values keep to, if it gives few enough points."""
    low, high = float(ordered[0]), float(ordered[-1])
    if low == high and abs(low) < 1e15:
        return 1.0
    for unit in (1.0, 0.5, 0.25, 0.1):
        # The first values nearly always decide.
        steps = (part / unit for part in (ordered[:50], ordered))
        is_small = unit / 2 < high - low < 1e4 * unit and max(-low, high) < 1e15 * unit
        if is_small and all((np.abs(each - np.round(each)) < 1e-6).all() for each in steps):
            return unit
    return None


def suspected_missing_codes(frame: pd.DataFrame) -> list[str]:
    """Numbers such as -200 or 9999 that recur at one end of a column, far from all its other values."""
    votes = Counter[str]()
    for _, column in frame.iloc[:: max(1, len(frame) // _BLOCK_ROWS)].select_dtypes("number").items():
        checkpoint()
        if not any(_CODE.fullmatch(f"{end:.12g}") for end in (column.min(), column.max())):  # spares a sort
            continue
        values, counts = np.unique(_sorted_values(column), return_counts=True)
        for end, rest in ((0, values[1:]), (-1, values[:-1])) if len(values) > 4 else ():
            code, gap = f"{values[end]:.12g}", abs(values[end] / 2 - rest[end] / 2)
            far = gap > rest[-1] / 2 - rest[0] / 2 or values[end] <= -9 < 0 <= rest[0]
            if far and counts[end] >= 3 and _CODE.fullmatch(code):
                votes[code] += 1 + bool(re.fullmatch(r"-?99[9.]*", code))
    return [code for code, count in votes.most_common(3) if count > 1]


def column_profile(frame: pd.DataFrame) -> pd.DataFrame:
    """A row for each column. `min`, `mean` and `max` are of finite numbers, and NaN for other kinds."""
    with step("Summarising the columns"):
        rows = [
            {"column": name, "kind": kind} | _summary(frame[name])
            for name, kind in tracked(column_kinds(frame).items())
        ]
    return pd.DataFrame(
        rows, columns=["column", "kind", "missing", "distinct", "min", "mean", "max", "histogram"]
    )


def _summary(column: pd.Series) -> dict[str, Any]:
    row: dict[str, Any] = {"missing": int(column.isna().sum())}
    if column.dtype.kind not in "iufM":
        counts = level_counts(column)
        return row | {"distinct": len(counts), "histogram": counts.head(16).tolist()}
    ordered = _sorted_values(column)
    row["distinct"] = int((ordered[1:] != ordered[:-1]).sum()) + bool(len(ordered))
    row["histogram"] = _histogram(ordered, 16)[1].tolist()
    if len(ordered) and column.dtype.kind != "M":
        row |= {"min": ordered[0], "mean": (ordered / len(ordered)).sum(), "max": ordered[-1]}
    return row


def level_counts(column: pd.Series) -> pd.Series:
    """The commonest first. pandas would hash a column of text once more for each step on its counts."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, levels = column.cat.codes.to_numpy(), column.cat.categories
    else:
        codes, levels = cast(Any, stoppable(column.factorize))
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return pd.Series(counts[order], levels.take(order))


def distribution(frame: pd.DataFrame, column: str, most: int = 30) -> pd.DataFrame:
    """`low, high, count` for numbers and dates. Otherwise `level, count`, the rarest pooled at the end."""
    values = _column(frame, column)
    if values.dtype.kind in "iufM":
        edges, heights = _histogram(_sorted_values(values), most)
        bounds = edges.astype(np.int64).astype("datetime64[us]") if values.dtype.kind == "M" else edges
        return pd.DataFrame({"low": bounds[:-1], "high": bounds[1:], "count": heights})
    counts = level_counts(values)
    shown = counts if len(counts) <= most else counts.head(most - 1)
    rows = [(str(level), count) for level, count in shown.items()]
    if len(shown) < len(counts):
        rows.append((f"({len(counts) - len(shown):,} other levels)", counts.sum() - shown.sum()))
    return pd.DataFrame(rows, columns=["level", "count"])


def correlations(frame: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Pearson's r over the rows where both columns are finite; NaN where either is constant there."""
    names = list(columns)
    for name in names:
        if _column(frame, name).dtype.kind not in "iufbM":
            raise FitlineError(f"{quoted(name)} does not hold numbers, so it has no correlation.")
    values = [_floats(frame[name]) for name in names]
    centres, scales = np.array([_centre_and_scale(column) for column in values]).reshape(-1, 2).T
    counts, sums, squares, products = np.zeros((4, len(names), len(names)))
    height = min(_BLOCK_ROWS, 2_000_000 // max(len(names), 1) + 1)
    with np.errstate(all="ignore"), step("Finding the correlations"):
        for start in tracked(range(0, len(frame) if names else 0, height)):
            block = np.array([column[start : start + height] for column in values])
            block = (block - centres[:, None]) / scales[:, None]
            present = np.isfinite(block)
            if present.all():
                counts += block.shape[1]
                sums += block.sum(axis=1, keepdims=True)
                squares += np.square(block).sum(axis=1, keepdims=True)
            else:
                block[~present] = 0
                weights = present.astype(float)
                counts += weights @ weights.T
                sums += block @ weights.T
                squares += np.square(block) @ weights.T
            products += block @ block.T
        variation = squares - sums**2 / counts
        variation[variation <= 1e-13 * squares] = np.nan
        r = (products - sums * sums.T / counts) / np.sqrt(variation * variation.T)
    return pd.DataFrame(np.clip(r, -1, 1), index=names, columns=names)


def _centre_and_scale(values: NDArray[np.float64]) -> tuple[float, float]:
    """Rough ones are enough to keep sums of squares from cancelling or overflowing."""
    for sample in (values[:: max(1, len(values) // _SAMPLE)], values):
        finite = np.sort(sample[np.isfinite(sample)])
        if len(finite) and finite[0] < finite[-1]:
            return finite[len(finite) // 2], finite[-1] / 2 - finite[0] / 2
    return finite[0] if len(finite) else 0.0, 1.0
