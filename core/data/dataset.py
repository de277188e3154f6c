"""A table, with what the user should know about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from ..messages import Note
from .questions import Question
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
    questions: tuple[Question, ...] = ()  # each is about one of the notes
    labels: Mapping[str, str] = field(default_factory=dict)  # what SPSS or Stata says that a column holds
    case_weight: str | None = None  # the column that the file declares to count its rows
    units: Mapping[str, str] = field(default_factory=dict)  # as the user gave them
