"""A column of notes, made at a cost that follows the few rows which have one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from .solvers.blocks import Array


class Remark(NamedTuple):
    rows: Array  # positions, in order
    texts: list[str]
    chosen: Array | int = 0  # each row's text


def remarked(remarks: Sequence[Remark]) -> Array:
    """The rows with any of these remarks, in order."""
    rows = np.sort(np.concatenate([remark.rows for remark in remarks]), kind="stable")
    return np.asarray(rows[np.diff(rows, prepend=-1) > 0])


def joined(remarks: Sequence[Remark], count: int) -> "pd.api.extensions.ExtensionArray":
    """Each row's remarks as one text, built once per distinct combination."""
    rows = remarked(remarks)
    combination, texts = np.zeros(len(rows), np.intp), [""]
    for own, options, chosen in (remark for remark in remarks if len(remark.rows)):
        at = np.searchsorted(rows, own)
        local, pairs = pd.factorize(combination[at] * len(options) + chosen)
        combination[at] = len(texts) + local
        texts += [f"{texts[pair // len(options)]} {options[pair % len(options)]}".lstrip() for pair in pairs]
    _, starts, letters = pa.array(texts, pa.large_string()).take(combination).buffers()
    # An empty note starts where the next one does.
    spread = np.frombuffer(starts, np.int64, len(rows) + 1).repeat(np.diff(rows, prepend=-1, append=count))
    return pd.array(pa.LargeStringArray.from_buffers(count, pa.py_buffer(spread), letters), dtype="str")
