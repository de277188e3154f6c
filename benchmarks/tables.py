"""Seeded tables to time on. The response is `y` and every other column is a predictor."""

import numpy as np
import pandas as pd

MILLION = 1_000_000


def numbers(rows: int, columns: int, *, binary: bool = False, correlation: float = 0.2) -> pd.DataFrame:
    """Correlated normal columns, of which at most 20 matter."""
    random = np.random.default_rng(rows + columns)
    x = random.standard_normal((columns, rows))
    x *= np.sqrt(1 - correlation)
    x += np.sqrt(correlation) * random.standard_normal(rows)
    signal = random.normal(0, 0.4, min(columns, 20)) @ x[:20] + random.logistic(size=rows)
    frame = pd.DataFrame(x.T, columns=[f"x{at}" for at in range(columns)], copy=False)
    return frame.assign(y=(signal > 0).astype(int) if binary else signal)


def with_factor(frame: pd.DataFrame, name: str, levels: int, dtype: str = "category") -> pd.DataFrame:
    random = np.random.default_rng(levels)
    codes = random.integers(levels, size=len(frame))
    labels = pd.Series(pd.Categorical.from_codes(codes, pd.Index([f"level {at:03}" for at in range(levels)])))
    return frame.assign(
        **{name: labels.astype(pd.api.types.pandas_dtype(dtype))},
        y=frame["y"] + random.normal(size=levels)[codes],
    )


def predictors(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame.columns.tolist() if name != "y"]
