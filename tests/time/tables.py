"""R's answers and the tables behind them. reference.R holds the commands that made reference.json."""

import json
from pathlib import Path

import pandas as pd

from tests.models.tables import bundled

R = json.loads(Path(__file__).with_name("reference.json").read_text())
AUTO = bundled("auto").assign(count=lambda auto: auto.year % 4)
SERIES, STANDARDS = pd.DataFrame(R["series"]), pd.DataFrame(R["standards"])
MONTHLY = pd.DataFrame(R["monthly"]).assign(date=lambda table: pd.to_datetime(table.date))
BAND = ["estimate", "conf_low", "conf_high", "pred_low", "pred_high"]


def table_of(model):
    return model.coefficients[["estimate", "std_error"]]


def days(dates):
    return ((pd.DatetimeIndex(dates) - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)).to_numpy()
