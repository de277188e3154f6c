"""What a table or a report says, before it is given any file's form."""

from dataclasses import dataclass
from typing import NamedTuple

from .cells import Cell, Number


class Row(NamedTuple):
    cells: tuple[Cell, ...]
    starts_group: bool = False  # a rule is drawn above it
    is_heading: bool = False  # its first cell names the rows below
    # Stands for an empty first cell in a file whose rows may be sorted.
    description: str = ""


class Span(NamedTuple):
    """A heading over several columns. `text` is empty over those that have none."""

    text: str
    columns: int


@dataclass(frozen=True)
class Contents:
    title: str
    headings: tuple[str, ...]
    rows: tuple[Row, ...]
    notes: tuple[str, ...] = ()
    spans: tuple[Span, ...] = ()
    ids: tuple[str, ...] = ()  # of the tidy columns behind the headings, where there are any

    def column(self, at: int) -> list[Cell]:
        return [row.cells[at] for row in self.rows]

    def is_text(self, at: int) -> bool:
        return not any(isinstance(cell, Number) for cell in self.column(at))

    @property
    def full_headings(self) -> list[str]:
        """Each column's heading with the one that spans it."""
        above = [span.text for span in self.spans for _ in range(span.columns)] or [""] * len(self.headings)
        return [": ".join(filter(None, pair)) for pair in zip(above, self.headings, strict=True)]


class Heading(NamedTuple):
    text: str
    level: int = 1  # 0 for the title


class Paragraph(NamedTuple):
    text: str


class Bullets(NamedTuple):
    items: tuple[str, ...]


class Picture(NamedTuple):
    png: bytes
    caption: str


Block = Heading | Paragraph | Bullets | Picture | Contents
