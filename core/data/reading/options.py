"""What the user can overrule when a file is read."""

import codecs
from dataclasses import dataclass

from ...messages import FitlineError, quoted

COLUMN_TYPES = ("number", "category", "date")


@dataclass(frozen=True)
class ReadOptions:
    """`None` leaves a choice to the reader. `ReadOptions(**json.loads(...))` restores saved options."""

    sheet: str | None = None
    header_row: int | None = None  # the file's own row number; 0 for no header
    header_depth: int | None = None  # how many rows the header takes
    separator: str | None = None  # one character; " " for any run of spaces
    encoding: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    column_types: tuple[tuple[str, str], ...] = ()
    missing_codes: tuple[str, ...] = ()
    keep_totals: bool = False
    keep_footer: bool = False
    merge_levels: bool = True

    def __post_init__(self) -> None:
        # JSON gives lists, which cannot be hashed.
        object.__setattr__(self, "column_types", tuple(dict(self.column_types).items()))
        object.__setattr__(self, "missing_codes", tuple(str(code).strip() for code in self.missing_codes))
        for name, kind in self.column_types:
            if kind not in COLUMN_TYPES:
                raise FitlineError(f"{quoted(name)} can be a number, category or date, not {quoted(kind)}.")
        if self.decimal not in (None, ".", ","):
            raise FitlineError(f"The decimal mark is a point or a comma, not {quoted(self.decimal)}.")
        separator = self.separator
        if separator is not None and (
            len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'
        ):
            raise FitlineError(f"The separator is one character such as , or ; and not {quoted(separator)}.")
        if (self.header_row or 0) < 0 or (self.header_depth is not None and self.header_depth < 1):
            raise FitlineError(
                "A header starts at row 1 or later and takes at least one row. Use 0 for none."
            )
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
                codecs.lookup(self.encoding)
            except (LookupError, ValueError):
                raise FitlineError(
                    f"{quoted(self.encoding)} is not a known encoding. Try utf-8, cp1252 or cp949."
                ) from None
