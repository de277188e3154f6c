"""A tidy frame as a table, with decimals that suit each column."""

import math
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from ..characters import distinct
from ..design.rows import level_label
from ..formatting import digits_to_tell_apart, p_value, percent
from .cells import Cell, Number, column_decimals, degrees, fixed, p_text, visible
from .contents import Row
from .table import Table

_ESTIMATE = ("estimate", "conf_low", "conf_high")
# Keys of a frame's attrs.
COLUMN_IDS = "fitline_column_ids"  # each heading's column in the tidy table
READ_TOGETHER = (
    "fitline_read_together"  # headings of an estimate and its limits, and what they are read against
)
FOR_PAPER = "fitline_for_paper"  # p has three decimals, and its size below 0.001 is not given
NOTES = "fitline_notes"


def headed(frame: pd.DataFrame, headings: Mapping[str, str], against: Sequence[float] = ()) -> pd.DataFrame:
    """These columns under the headings that people read."""
    labels = dict(zip(headings, distinct(headings.values()), strict=True))
    shown = pd.DataFrame({label: frame[name].array for name, label in labels.items()})
    shown.attrs[COLUMN_IDS] = {label: name for name, label in labels.items()}
    shown.attrs[READ_TOGETHER] = [([labels[name] for name in _ESTIMATE if name in labels], list(against))]
    return shown


def limit_headings(level: float) -> dict[str, str]:
    return {"conf_low": f"{percent(level)} low", "conf_high": f"{percent(level)} high"}


def tabulated(title: str, frame: pd.DataFrame, notes: Iterable[str] = (), digits: int = 4) -> Table:
    """Each estimate and its limits have the digits that tell them apart."""
    attrs, frame = frame.attrs, pd.DataFrame(frame)  # or pandas copies them for every column
    headings = [str(name) for name in frame.columns]
    ids = tuple(attrs.get(COLUMN_IDS, {}).get(heading, "") for heading in headings)
    series = [column for _, column in frame.items()]
    values = {
        at: column.to_numpy(float, na_value=math.nan).tolist()
        for at, column in enumerate(series)
        if column.dtype.kind == "f"
    }
    decimals = {at: column_decimals(each, digits) for at, each in values.items()}
    for names, against in attrs.get(READ_TOGETHER, ()):
        together = [at for at in values if headings[at] in names]
        shared = column_decimals([value for at in together for value in values[at]], digits)
        needed = [
            _to_tell_apart([*row, *against]) for row in zip(*(values[at] for at in together), strict=True)
        ]
        # A column stays even, unless one row would cost all the others many digits.
        usual = min(shared, default=0)
        even = max((each for each in needed if each <= usual + 2), default=0)
        for place, at in enumerate(together):
            decimals[at] = [
                max(*pair, even) for pair in zip(shared[place * len(frame) :], needed, strict=False)
            ]

    def cells(at: int) -> list[Cell]:
        if at not in values:
            return _labels(series[at])
        if ids[at] == "p_value":
            text = p_text if attrs.get(FOR_PAPER) else _exact_p_text
            return [Number(text(value), exact=value) for value in values[at]]
        if ids[at] == "statistic":
            return [Number(visible(value, 2), exact=value) for value in values[at]]
        if ids[at] in ("df", "df_residual", "df_error"):
            return [Number(degrees(value), exact=value) for value in values[at]]
        pairs = zip(values[at], decimals[at], strict=True)
        return [Number(fixed(value, places), exact=value) for value, places in pairs]

    rows = tuple(map(Row, zip(*map(cells, range(len(series))), strict=True)))
    return Table(title, tuple(headings), rows, (*attrs.get(NOTES, ()), *notes), ids=ids)


def _labels(column: pd.Series) -> list[Cell]:
    texts = ["" if pd.isna(value) else level_label(value) for value in column.tolist()]
    return [Number(text) if column.dtype.kind in "iu" else text for text in texts]


def _exact_p_text(value: float) -> str:
    return fixed(value, 4) if value >= 0.0001 else p_value(value)


def _to_tell_apart(values: list[float]) -> int:
    """The decimals of one row, which keeps three digits however large the other rows are."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0)
    return digits_to_tell_apart(values, 3) - 1 - math.floor(math.log10(largest)) if largest else 0
