"""A table, with what the user should know about it."""

from dataclasses import dataclass

import pandas as pd

from ..messages import Note
from .reading.options import ReadOptions

# `frame.attrs[UNSETTLED]` maps each column that could be read two ways to the question that settles it.
# It travels with the frame, so `fit` can refuse the column without seeing the Dataset.
UNSETTLED = "fitline_unsettled"


@dataclass(frozen=True, eq=False)
class Dataset:
    """`frame` is indexed by the file's own row numbers. Never change it in place."""

    name: str
    frame: pd.DataFrame
    notes: tuple[Note, ...] = ()
    settled: ReadOptions | None = None  # what a file was read with, the reader's own choices filled in
    sheets: tuple[str, ...] = ()
