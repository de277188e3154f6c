"""What a text file's quotation marks say: R writes the word "NA" with them, and a missing cell without."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import Grid, Mask, Positions, as_mask
from .decoding import Content, contains
from .delimited import read_delimited
from .limits import require_room
from .options import ReadOptions


class Quoting:
    """Parsing drops the quotation marks, so the few questions about them go back to the text."""

    def __init__(self, text: Content, options: ReadOptions) -> None:
        self.text, self.options = text, options
        self._without_quoted: dict[str, Grid | None] = {}

    def quotes(self, words: Sequence[str]) -> bool:
        """Whether words that need no quotation marks have them."""
        special = {*'"\r\n', self.options.separator}
        plain = [word for word in words[:50] if special.isdisjoint(word)][:3]
        return bool(plain) and all(contains(self.text[: 2**24], f'"{word}"'.encode()) for word in plain)

    def is_bare(self, mark: str, column: int, rows: Positions) -> Mask:
        """Which of these cells, which all read `mark`, have no quotation marks."""
        if mark not in self._without_quoted:
            written, grid = f'"{mark}"'.encode(), None
            if contains(self.text, written):
                grid = read_delimited(
                    _replaced(self.text, written, b'"word"'), self.options, parse_numbers=False
                )
            self._without_quoted[mark] = grid
        if (grid := self._without_quoted[mark]) is None:
            return np.ones(len(rows), dtype=bool)
        return as_mask(pc.equal(grid.columns[column].take(rows - 1).cast(pa.string()), mark))


def _replaced(text: Content, old: bytes, new: bytes) -> bytes:
    """Arrow does this without holding up other threads."""
    require_room(2 * len(text))
    offsets = pa.py_buffer(np.array([0, len(text)]))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(text)])
    return bytes(pc.replace_substring(whole, old, new)[0].as_py())
