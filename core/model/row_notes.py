"""A column of notes, with each distinct text built once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Array


class RowNote(NamedTuple):
    rows: Array  # positions, in order
    texts: list[str]
    chosen: Array | int = 0  # each row's text


def noted_rows(notes: Sequence[RowNote]) -> Array:
    """The rows with any of these notes, in order."""
    rows = np.sort(np.concatenate([note.rows for note in notes]), kind="stable")
    return np.asarray(rows[np.diff(rows, prepend=-1) > 0])


def note_column(notes: Sequence[RowNote], count: int) -> "pd.api.extensions.ExtensionArray":
    """Each row's notes as one text, built once per distinct combination."""
    combination, texts = np.zeros(count, np.intp), [""]
    for own, options, chosen in (note for note in notes if len(note.rows)):
        local, pairs = pd.factorize(combination[own] * len(options) + chosen)
        combination[own] = len(texts) + local
        texts += [_joined(texts[pair // len(options)], options[pair % len(options)]) for pair in pairs]
    return pd.array(texts, dtype="str").take(combination)


def _joined(earlier: str, note: str) -> str:
    """One input may spoil several predictors, and is named once."""
    return earlier if note in earlier else f"{earlier} {note}".lstrip()
