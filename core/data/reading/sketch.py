"""Which rows of a sheet make a table, and which of them are its header."""

import re
from itertools import chain, pairwise

import numpy as np

from .cells import MISSING_MARKS, tidy
from .names import is_ruled

EMPTY, MISSING, VALUE, WORD = range(4)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# Loose on purpose: anything like a number, date or time.
_VALUE = re.compile(
    r"([^\w<>#]|R\$|US\$|(USD|EUR|GBP|CHF|KRW) ?){0,4}"
    rf"\d[\d\s.,:/'’+\-eETZ년월일]*([^\d\s(\[]{{0,6}}[23]?|[AP]M|sq\.? ?ft)"
    rf"|(\d\d?[ -])?{_MONTH}[ .,-]+\d[\d ,:]*|-?inf(inity)?",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"#(?!\w*\d|\S*[!?/])|//|```|\"?sep=", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"(?i)\b(page|seite)\W*\d|\bcontinued\b")
_PERIOD = re.compile(rf"^(19|20)\d\d\b(?![.,]\d+$)|/(19|20)?\d\d$|{_MONTH}", re.IGNORECASE)
_BRACKETED = re.compile(r"[(\[].*[)\]]")


def cell_kind(text: str) -> int:
    if not text.strip(",; "):
        return EMPTY
    return MISSING if text.lower() in MISSING_MARKS else VALUE if _VALUE.fullmatch(text) else WORD


class Sketch:
    """Some non-blank rows of a sheet, with each cell classed as empty, missing, a value or a word."""

    def __init__(self, rows: list[list[str]], numbers: list[int], gaps: list[bool]) -> None:
        self.numbers, self.after_gap = numbers, gaps
        tidied = {cell: tidy(cell) for cell in set(chain.from_iterable(rows))}
        kinds = {cell: cell_kind(text) for cell, text in tidied.items()}
        self.text = [[tidied[cell] for cell in row] for row in rows]
        self.kinds = np.array([[kinds[cell] for cell in row] for row in rows])
        self.comment = np.array([bool(_COMMENT.match(row[0])) for row in self.text])
        # "Sales, by region" is one sentence, unless the whole file has a space after each separator.
        spaced = np.array(
            [len(row) > 1 and all(c[0] == " " for c in row[1:] if c) and any(row[1:]) for row in rows]
        )
        self.cells = (self.kinds != EMPTY).sum(axis=1)
        prose = spaced & (self.kinds[:, 0] == WORD) & (spaced.mean() < 0.4)
        with_values = ~prose & ~self.comment & (self.kinds == VALUE).any(axis=1)
        body = self.kinds[with_values]
        values, words = (body == VALUE).sum(axis=0), (body == WORD).sum(axis=0)
        self.value_columns = (values > 0) & (values >= words)
        self.text_columns = words > values
        self.words = (self.kinds[:, self.value_columns] == WORD).sum(axis=1)
        self.usual = float(np.quantile(self.cells[with_values] if with_values.any() else self.cells, 0.6))
        # A record that was typed in by hand has the spaces of a sentence, but fits the table.
        fits = (self.cells == self.usual) & (self.words == 0)
        fits[0] &= not self.value_columns.any()
        self.prose = prose & ~fits
        self.filled = np.where(self.prose, 1, self.cells)
        plain = ~self.prose & ~self.comment
        self.values = np.where(plain, (self.kinds[:, self.value_columns] == VALUE).sum(axis=1), 0)
        self.wide = plain & (self.filled > self.usual / 2)
        # Words where the other rows have values.
        self.wordy = plain & (self.words > 0) & (self.values == 0)
        self.heading = self.wordy & self.wide & (2 * self.words >= self.value_columns.sum())

    def __len__(self) -> int:
        return len(self.numbers)

    def tables(self, *, at_repeats: bool) -> list[range]:
        """A header after a blank row starts another table. The same header does so only `at_repeats`."""
        starts, seen = [0], 0
        for row in range(len(self)):
            repeated = self.text[row] in self.text[starts[-1] : starts[-1] + 3][: row - starts[-1]]
            unlike_a_slip = self.words[row] > 1 or self.filled[row] > self.filled[:row].max(initial=0)
            fresh = (
                self.heading[row]
                and (seen < 2 or (at_repeats if repeated else unlike_a_slip))
                and self._under_gap(row)
            )
            if (
                row
                and (fresh or (seen and self._is_retitled(row, starts[-1])))
                and self.values[row + 1 : row + 4].any()
            ):
                starts.append(row)
                seen = 0
            seen += bool(self.values[row] and self.wide[row])
        return [range(*ends) for ends in pairwise([*starts, len(self)])]

    def _is_retitled(self, row: int, start: int) -> bool:
        """Whether the header comes again under a new title. Joined files and printed pages have none."""
        names = next((above for above in range(start, row) if self.wide[above]), row)
        if (
            names == row
            or self.text[row][1:] != self.text[names][1:]
            or self.values[row] > self.values[names]
        ):
            return False
        if not (self.heading[row] or self.counts_up(row)) or self.filled[row - 1] > 1 or self.values[row - 1]:
            return False
        title = self.text[row - 1]
        return title not in self.text[:names] and not _PAGE_NUMBER.search(" ".join(title))

    def size(self, table: range) -> float:
        """About how many cells of data the table has."""
        rows = [row for row in table if self.values[row]]
        return (self.numbers[rows[-1]] - self.numbers[rows[0]] + 1) * self.filled[rows].mean() if rows else 0

    def _under_gap(self, row: int) -> bool:
        """Whether only titles lie between this row and a blank one."""
        while row and not self.after_gap[row] and not self.wide[row - 1] and not self.values[row - 1]:
            row -= 1
        return self.after_gap[row]

    def header(self, table: range) -> range:
        """The header's rows. Without a header, an empty range at the first row of data."""
        top = next((row for row in table if self.wide[row]), table.start)
        # Export details and numbering rows are shorter than the header under them.
        for row in table[top - table.start + 1 :][:30]:
            before = slice(top, row)
            fuller = self.filled[row] > self.filled[before].max()
            labelled = all(self.text[above][0].endswith(":") for above in range(top, row))
            # Details such as "Date, 2025-03-04" over a table of two columns.
            labelled |= bool(self.words[row] > 1 and self.values[before].all() and self.words[before].all())
            names = self.heading[row] or self.counts_up(row) or not self.value_columns.any()
            if names and self.wide[row] and (fuller or labelled) and not self._is_record_under(top, row):
                top = row
        if not self._has_names(top):
            # `# x,y`, `x, y`, or a header most of whose names are blank.
            above = top - 1
            if (
                above >= 0
                and self.words[above]
                and (self.cells[above] >= self.usual or self.kinds[above, 0] == EMPTY)
            ):
                return range(above, top)
            # A sparse first row of a file with no header is still data.
            while (
                top > table.start
                and self.values[top - 1]
                and not self.words[top - 1]
                and not self.after_gap[top]
            ):
                top -= 1
            return range(top, top)
        first = top
        while first and top - first < 3 and not self.after_gap[first] and self._is_groups(first - 1):
            first -= 1
        return range(first, self.header_from(top).stop)

    def header_from(self, top: int) -> range:
        end = top + 1
        while end < min(len(self) - 1, top + 5) and self._continues_header(end):
            end += 1
        return range(top, end)

    def _is_record_under(self, top: int, row: int) -> bool:
        """A header with a blank name is shorter than its records, too."""
        blank_corner = self.kinds[top, 0] == EMPTY and self.filled[top] >= self.usual - 1
        return bool(blank_corner and (row > top + 1 or not self._continues_header(row)))

    def _has_names(self, row: int) -> bool:
        if self.words[row] or self.counts_up(row) or self._stands_apart(row):
            return True
        # Names such as "2nd" or "5mg" have letters where the values below have none.
        below = self.text[row + 1 : row + 20]
        for column in np.flatnonzero(self.value_columns):
            lettered = [bool(re.search(r"[^\W\deE]", cells[column])) for cells in [self.text[row], *below]]
            if below and lettered[0] and not any(lettered[1:]):
                return True
        if self.values[row]:
            return False
        recurs = [
            cell in (cells[at] for cells in self.text[row + 1 :]) for at, cell in enumerate(self.text[row])
        ]
        return not all(recurs)

    def counts_up(self, row: int) -> bool:
        """Whether the row's values are years, dates or steps that name columns, unlike the next row's."""

        def is_steps(row: int) -> bool:
            cells = self._value_cells(row)
            if len(cells) < 3 or not all(re.fullmatch(r"[0-9]{1,9}", cell) for cell in cells):
                return False
            steps = set(np.diff([int(cell) for cell in cells]))
            is_labelled = self.kinds[row, 0] != VALUE or (cells[0] == "0" and steps == {1})
            return len(steps) == 1 and steps != {0} and is_labelled

        def is_periods(row: int) -> bool:
            cells = self._value_cells(row)
            return len(cells) > 1 and all(map(_PERIOD.search, cells))

        if row + 1 >= len(self) or is_periods(row + 1):
            return False
        if is_periods(row):
            # Years over a row of words are the upper row of a header, unless that row is a header of its own.
            return bool(not self.heading[row + 1] or self.filled[row] >= self.filled[row + 1] - 1)
        return is_steps(row) and not is_steps(row + 1) and not self.heading[row + 1]

    def _value_cells(self, row: int) -> list[str]:
        return [cell for cell, kind in zip(self.text[row], self.kinds[row], strict=True) if kind == VALUE]

    def _stands_apart(self, row: int) -> bool:
        """Whether the row's numbers are a scale, such as wavelengths, and those below are readings on it."""
        at = np.flatnonzero(self.kinds[row] == VALUE)
        numbers = np.array([[_number(cells[column]) for column in at] for cells in self.text[row : row + 30]])
        scale, below = numbers[0], numbers[1:][np.isfinite(numbers[1:]).all(axis=1)]
        if len(below) < 2 or not len(at):
            return False
        low, high = below.min(axis=0), below.max(axis=0)
        distance = np.maximum(low - scale, scale - high)
        is_far = distance > 2 * (high - low)
        if len(at) < 3:
            is_remote = (
                len(at) == 2 and len(below) > 3 and ((distance > 100 * (high - low)) & (high > low)).all()
            )
            return bool(is_remote or (is_far.all() and all(map(_PERIOD.search, self._value_cells(row)))))
        steps = np.diff(scale)
        if not ((steps > 0).all() or (steps < 0).all()):
            return False
        unevenness = np.ptp(np.diff(numbers), axis=1)
        is_even = (unevenness < 0.1 * np.abs(np.diff(numbers)).max(axis=1)) & (len(at) > 4)
        return bool(is_far.all() or (is_even[0] and is_even[1:].mean() < 0.2))

    def _is_groups(self, row: int) -> bool:
        """Names that each span several columns, unlike a title or "Author, Ann" at the left edge."""
        at = np.flatnonzero(self.kinds[row] != EMPTY)
        if (
            self.prose[row]
            or self.comment[row]
            or len(at) < 2
            or at[-1] < 2
            or len(at) > self.filled[row + 1]
        ):
            return False
        return bool(not self.values[row] or (len(at) <= self.filled[row + 1] / 2 and np.diff(at).min() > 1))

    def _continues_header(self, row: int) -> bool:
        above, cells = self.text[row - 1], self.text[row]
        if is_ruled(cells):
            return True
        used = np.flatnonzero(self.value_columns | self.text_columns)
        spanning = len({above[at] for at in used} - {""}) < len(used) - (not above[0])
        if spanning and self.counts_up(row):
            return True
        words = [at for at in np.flatnonzero(self.value_columns) if self.kinds[row, at] == WORD]
        if not words or self.prose[row] or self.comment[row] or 3 * self.values[row] > len(words):
            return False
        if all(_BRACKETED.fullmatch(cells[at]) for at in words):
            return True
        # "absent" or "<0.1" in the first record is no unit.
        below = self.text[row + 1 : row + 100]
        if any(cells[at][0] in "<>" or sum(cells[at] == other[at] for other in below) > 1 for at in words):
            return False
        if self.values[row] and not spanning:
            return False
        if self.filled[row] == 1 and words == [0] and len(used) > 1:
            return len(cells[0]) < 6
        labels = [at for at in np.flatnonzero(self.text_columns) if self.kinds[row, at] == WORD]
        unlabelled = all(
            cells[at] == above[at] or re.match("(?i)units?$|einheit|단위", cells[at]) for at in labels
        )
        return (unlabelled and len(used) > 1) or spanning or len({cells[at] for at in words}) > 1


def _number(text: str) -> float:
    return (
        float(text.replace(",", "."))
        if re.fullmatch(r"-?\d{1,15}([.,]\d+)?([eE][-+]?\d\d?)?", text)
        else np.nan
    )
