"""What a prepared table says about its columns: labels, units, and how the made ones come about."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import msgspec
import pandas as pd

from ..formulas.evaluation import is_rowwise
from .steps import Column, lineage

# `frame.attrs[CODEBOOK]` travels with the rows, so a model knows its columns without seeing the Dataset.
# It is JSON text because pandas copies `attrs` at every step, and Arrow writes them as JSON.
CODEBOOK = "fitline_codebook"


@dataclass(frozen=True)
class Codebook:
    columns: tuple[Column, ...] = ()

    @cached_property
    def _named(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _uses(self) -> Counter[str | None]:
        return Counter(text for column in self.columns for text in {column.name, column.label})

    def column(self, name: str) -> Column:
        return self._named.get(name) or Column(name, name)

    def label(self, name: str) -> str:
        """What to call a column: its label, unless another has the same, or else its name."""
        label = self.column(name).label
        return label if label and self._uses[label] == 1 else name

    def unit(self, name: str) -> str:
        return self.column(name).unit

    def title(self, name: str) -> str:
        """For an axis or a table."""
        label, unit = self.label(name), self.unit(name)
        return f"{label} ({unit})" if unit and not label.endswith(f"({unit})") else label

    def lineage(self, names: Iterable[str]) -> set[str]:
        return lineage(self.columns, names)

    def are_related(self, first: str, second: str) -> bool:
        """One is made from the other, or both from a third."""
        return bool(self.lineage([first]) & self.lineage([second]))

    def inputs(self, name: str, response: str | None = None) -> tuple[str, ...]:
        """What must be known of one row to give it this column.

        A lag needs other rows, and the response is not known, so a column made with either is an input.
        """
        found = {name: None}
        for column in reversed(self.columns):
            follows = column.inputs and is_rowwise(column.tree) and response not in column.inputs
            if column.name in found and follows:
                found = dict.fromkeys(
                    part for each in found for part in (column.inputs if each == column.name else [each])
                )
        return tuple(found)

    def as_text(self) -> str:
        return msgspec.json.encode(self.columns).decode()


def codebook_of(frame: pd.DataFrame) -> Codebook:
    return _decoded(frame.attrs.get(CODEBOOK, "[]"))


@lru_cache(maxsize=32)
def _decoded(text: str) -> Codebook:
    return Codebook(msgspec.json.decode(text, type=tuple[Column, ...]))
