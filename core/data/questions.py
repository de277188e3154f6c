"""What the reader asks its user, and the other readings that it offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..messages import FitlineError, Note
from .reading.options import ReadOptions


@dataclass(frozen=True)
class Answer:
    """Read the file again with `replace(options, **changes)`."""

    label: str
    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Question:
    """A guess that can change a result. An offer is another reading of something that is not in doubt."""

    note: Note
    answers: tuple[Answer, ...]
    is_offer: bool = False


class LayoutError(FitlineError):
    """A refusal that other import choices may lift."""

    def __init__(self, message: str, answers: Sequence[Answer] = ()) -> None:
        super().__init__(message)
        self.answers = tuple(answers)
        self.settled = ReadOptions()  # as far as the reader had come
        self.sheets: tuple[str, ...] = ()
        self.lines: tuple[str, ...] = ()  # how a text file begins
