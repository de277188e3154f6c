"""One row given other values, to see what it does to a fit. The table itself never changes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..formatting import day, exact
from ..messages import Note, listed
from .calendar import as_dates
from .dataset import Dataset
from .formulas.spelling import Language, literal

MOVED = "moved"  # the setting in which a page holds its move
_LARGEST = 1e100  # a number that can be cubed


@dataclass(frozen=True)
class Move:
    row: int
    values: tuple[tuple[str, float], ...]  # a column and its value. A date counts days from 1970.

    def is_possible_in(self, frame: pd.DataFrame) -> bool:
        return self.row in frame.index and all(
            name in frame.columns and frame[name].dtype.kind in "iufbmM" for name, _ in self.values
        )

    def told(self, frame: pd.DataFrame) -> str:
        values = (
            f"{name} = {day(value) if frame[name].dtype.kind == 'M' else exact(value)}"
            for name, value in self.values
        )
        return f"Row {self.row} was moved by hand to {listed(values)}."

    def lines(self, names: tuple[str, ...], language: Language) -> list[str]:
        """For a script's `data`, which has the columns with these names."""
        line = 'data["{row}", {name}] <- {value}'
        if language == "python":
            line = "data[{name}] = data[{name}].astype(float).mask(data.index == {row}, {value})"
        return [
            line.format(row=self.row, name=literal(name, ascii_only=True), value=exact(value))
            for name, value in self.values
            if name in names
        ]


def with_move(dataset: Dataset, move: Move | None) -> Dataset:
    if move is None or not move.is_possible_in(dataset.frame):
        return dataset
    frame = dataset.frame.copy(deep=False)
    for name, value in move.values:
        frame[name] = _with_value(frame[name], move.row, value)
    return replace(dataset, frame=frame, notes=(*dataset.notes, Note("moved", move.told(frame))))


def _with_value(column: "pd.Series[Any]", row: int, value: float) -> "pd.Series[Any]":
    if column.dtype.kind == "M":
        dates = pd.to_datetime(column, utc=True).dt.tz_localize(None)
        return dates.mask(dates.index == row, as_dates(np.array([value]))[0])
    if column.dtype.kind == "m":
        column = column.dt.total_seconds() / 86_400
    return column.astype(float).mask(column.index == row, value)


def move_to_json(move: Move) -> list[Any]:
    return [move.row, dict(move.values)]


def move_from_json(value: object) -> Move | None:
    """None for anything else, such as a mangled link."""
    match value:
        case [int(row), dict(values)] if 0 <= row < 2**62 and all(map(_is_usable, values.values())):
            return Move(row, tuple((name, float(number)) for name, number in sorted(values.items())))
    return None


def _is_usable(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) <= _LARGEST
