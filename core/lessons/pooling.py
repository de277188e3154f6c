"""How far each group's line is drawn towards the common one, for any spread between the groups."""

import numpy as np
import pandas as pd

from ..model.groups import group_solution
from ..model.model import Model

MOST_DRAWN = 24


def pooled(model: Model, group_sd: float) -> pd.DataFrame:
    """The model's `groups`, or some of every size, with the share that each `keeps` and so its `effect`."""
    table, ratio = model.groups, (group_sd / model.summary.sigma) ** 2
    precision = ratio * group_solution(model).sizes
    table = table.assign(keeps=precision / (1 + precision), effect=table.gap * precision / (1 + precision))
    by_size = np.argsort(table["rows"].to_numpy(), kind="stable")
    return table.take(by_size[np.unique(np.linspace(0, len(table) - 1, MOST_DRAWN).round().astype(int))])
