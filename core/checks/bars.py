"""Bar plots of the largest few values."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..arrays import Array
from .results import CheckPlot

_MOST_BARS = 15


def largest_bars(
    labels: Iterable[object], values: Array, x_title: str, y_title: str, limit: float
) -> CheckPlot:
    table = pd.DataFrame({"label": list(map(str, labels)), "value": np.nan_to_num(values)})
    caption = f"The {_MOST_BARS} largest of {len(table):,} are drawn." if len(table) > _MOST_BARS else ""
    shown = table.nlargest(_MOST_BARS, "value").reset_index(drop=True)
    return CheckPlot("bars", shown, x_title, y_title, limit, caption)
