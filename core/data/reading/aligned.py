"""Text whose columns are set apart by spaces."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice, pairwise

Span = tuple[int, int]
_WORD = re.compile(r"\S+")
_NUMBER = re.compile(r"[-+−(\[$€£]{0,2}[.,]?\d[\d.,:/eEdD+-]*[)\]%*#]?|NaN|NA|-{1,3}|\.|\?")
_COMMENT = re.compile(r"\s*(#+|%+|//|!)")
_LABEL = re.compile(r"^\s*\w+:\s")  # as in "Data:   y   x"
_RULE = re.compile(r"[\s=_+|-]*")
_GAP = re.compile(r"\s{2,}")
_MOST_HEADER_LINES = 3


@dataclass(frozen=True)
class Alignment:
    header: range  # of lines
    body: range
    width: int
    spans: tuple[Span, ...] = ()  # where each column stands, if splitting at spaces does not find them
    by_gaps: bool = False  # whether single spaces lie within cells

    def records(self, lines: Iterable[str]) -> Iterator[list[str]]:
        for at, line in enumerate(map(_tidy, lines)):
            if at in self.header:
                yield self._cells(_uncommented(line), is_header=True)
            elif _RULE.fullmatch(line) and len(line.split()) < self.width:
                yield [""]
            elif (
                at < self.body.start
                or _COMMENT.match(line)
                or (at >= self.body.stop and _is_sentence(line, self.width))
            ):
                yield [line.strip()]
            else:
                yield self._cells(line, is_header=False)

    def _cells(self, line: str, *, is_header: bool) -> list[str]:
        if is_header and len(line.split()) > self.width:
            line = _LABEL.sub(lambda label: " " * len(label[0]), line)
        if self.by_gaps:
            return _GAP.split(line.strip())
        words = line.split()
        if not self.spans or (is_header and len(words) == self.width):
            return words
        cells: list[list[str]] = [[] for _ in self.spans]
        for word in _WORD.finditer(line):
            cells[_nearest(word.span(), self.spans)].append(word[0])
        return [" ".join(cell) for cell in cells]


def find_alignment(sample: list[str]) -> Alignment | None:
    """From the longest stretch of records, and the names above it. `None` without two columns."""
    lines = list(map(_tidy, sample))
    body, words = _body(lines), _body_of_words(lines)
    if 2 * len(body) <= len(words) and all(words[0] - 1 <= at <= words[-1] for at in body if words):
        body = words
    if not body:
        return None
    rows = [lines[at] for at in body]
    top = _line_above(lines, body[0])
    names = _uncommented(lines[top]) if top is not None else ""
    extent = range(body[0], body[-1] + 1)
    for by_gaps in (True, False):
        split = [_GAP.split(line.strip()) if by_gaps else line.split() for line in [names, *rows]]
        width = len(split[1])
        is_regular = width > 1 and all(len(cells) == width for cells in split[1:])
        if (
            is_regular
            and len(split[0]) == width
            and not any(_numbers(cell) > 1 for cells in split for cell in cells)
        ):
            return Alignment(_header(lines, top, extent, width), extent, width, by_gaps=by_gaps)
    if spans := _columns(rows, names):
        return Alignment(_header(lines, top, extent, len(spans), spans), extent, len(spans), spans)
    width = _commonest(len(row.split()) for row in rows)
    return Alignment(_header(lines, top, extent, width), extent, width) if width > 1 else None


def is_table(sample: list[str], alignment: Alignment) -> bool:
    """Whether the spaces part columns, and not the words of one column: Room 1, 5 kg, 1 200."""
    rows = [sample[at].strip() for at in alignment.body if sample[at].strip()]
    filled = sum(bool(line.strip()) and not _COMMENT.match(line) for line in sample)
    if len(rows) < 3 and 2 * (len(rows) + len(alignment.header)) < filled:
        return False
    if alignment.header:
        return True
    if all(re.fullmatch(r"-?\d{1,3}( \d{3})*([.,]\d+)?", row) for row in rows):
        return False
    all_numbers = all(_numbers(row) == len(row.split()) for row in rows)
    return all_numbers or not alignment.body.start or all(map(_GAP.search, rows))


def _tidy(line: str) -> str:
    return line.rstrip().expandtabs()


def _uncommented(line: str) -> str:
    mark = _COMMENT.match(line)
    return " " * mark.end() + line[mark.end() :] if mark else line


def _numbers(line: str) -> int:
    return sum(bool(_NUMBER.fullmatch(word)) for word in line.split())


def _commonest(counts: Iterable[int]) -> int:
    return Counter(counts).most_common(1)[0][0]


def _is_sentence(line: str, width: int) -> bool:
    cells = line.split()
    # Most lines are settled by their first few numbers.
    if len(cells) == width and any(
        islice((cell for cell in cells if _NUMBER.fullmatch(cell)), width // 4, None)
    ):
        return False
    words, gaps, numbers = len(cells), len(_GAP.findall(line.strip())), _numbers(line)
    if words > 6 and 4 * max(gaps, numbers) < words:
        return True
    return words != width and not gaps and 2 * numbers < min(words, width + 1)


def _body(lines: list[str]) -> list[int]:
    """The lines of the longest stretch that has numbers, less any sentences at its ends."""
    counts = {
        at: _numbers(line)
        for at, line in enumerate(lines)
        if not (_RULE.fullmatch(line) or _COMMENT.match(line))
    }

    def has_numbers(at: int) -> bool:
        """Or is a record whose numbers are all missing, with records on both sides."""
        is_between = all(counts.get(at + step) for step in (-2, -1, 1))
        return bool(counts[at] or (is_between and _GAP.search(lines[at].strip())))

    stretches = [list(group) for has, group in groupby(counts, has_numbers) if has]
    body = max(stretches, key=lambda stretch: sum(counts[at] for at in stretch), default=[])
    if not body:
        return []
    width, numbers = _commonest(len(lines[at].split()) for at in body), _commonest(counts[at] for at in body)
    usual = [at for at in body if len(lines[at].split()) == width and counts[at] == numbers] or body
    spans = _occupied(lines[at] for at in usual)

    def is_record(at: int) -> bool:
        words = lines[at].split()
        if _is_sentence(lines[at], width) and counts[at] < numbers:
            return False
        # A flag may follow the numbers, and a name of two words may precede them.
        if _GAP.search(lines[at].strip()) and len(spans) > 1:
            return not any(_overlaps(word.span(), spans) > 1 for word in _WORD.finditer(lines[at]))
        return len(words) == width or (counts[at] >= numbers and len(words) <= width + 1)

    while body[0] < usual[0] and not is_record(body[0]):
        body.pop(0)
    while body[-1] > usual[-1] and not is_record(body[-1]):
        body.pop()
    return body


def _body_of_words(lines: list[str]) -> list[int]:
    """For a table with few numbers or none: the longest stretch of lines that line up, less its first."""
    filled = [at for at, line in enumerate(lines) if not line or not _RULE.fullmatch(line)]
    stretches = [list(group) for has, group in groupby(filled, lambda at: bool(lines[at])) if has]
    stretch = max(stretches, key=lambda each: sum(bool(_GAP.search(lines[at])) for at in each), default=[])
    gapped = [lines[at] for at in stretch if _GAP.search(lines[at].strip())]
    spans = _occupied(gapped)
    if len(gapped) < 2 or len(spans) < 2:
        return []

    def lines_up(at: int) -> bool:
        words = [word.span() for word in _WORD.finditer(lines[at])]
        is_spread = len({_nearest(word, spans) for word in words}) == len(spans)
        return bool(_GAP.search(lines[at].strip())) or (
            is_spread and all(_overlaps(word, spans) == 1 for word in words)
        )

    ends = [at for at in stretch if lines_up(at)]
    body = [at for at in stretch if ends[0] < at <= ends[-1]]
    return body if 2 * len(gapped) > len(body) else []


def _line_above(lines: list[str], at: int) -> int | None:
    return next(
        (above for above in reversed(range(at)) if not _RULE.fullmatch(_uncommented(lines[above]))), None
    )


def _header(
    lines: list[str], top: int | None, body: range, width: int, spans: tuple[Span, ...] = ()
) -> range:
    """The lines of names and units. Unlike a sentence, their words stand apart or match the columns."""

    def has_names(at: int) -> bool:
        line = _uncommented(lines[at]).strip()
        words = len(line.split())
        return bool(_GAP.search(line) or (words > 1 and width - 1 <= words <= width and line[-1] not in ".:"))

    if top is None or not has_names(top):
        return range(0)
    while (
        top
        and body.start - top < _MOST_HEADER_LINES
        and has_names(top - 1)
        and _GAP.search(_uncommented(lines[top - 1]).strip())
    ):
        top -= 1
    return range(top, body.start)


def _occupied(lines: Iterable[str]) -> tuple[Span, ...]:
    """The stretches of positions at which some line has a character."""
    spans: list[Span] = []
    for start, end in sorted({word.span() for line in lines for word in _WORD.finditer(line)}):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return tuple(spans)


def _overlaps(word: Span, spans: tuple[Span, ...]) -> int:
    return sum(start < word[1] and word[0] < end for start, end in spans)


def _nearest(word: Span, spans: tuple[Span, ...]) -> int:
    """The column that the word overlaps most, or else lies closest to."""
    after = bisect_right(spans, word)
    near = range(max(after - 1, 0), min(after + 2, len(spans)))
    return max(near, key=lambda at: min(word[1], spans[at][1]) - max(word[0], spans[at][0]))


def _columns(rows: list[str], names: str) -> tuple[Span, ...]:
    """Empty if the rows are not aligned."""
    spans = _occupied(rows)
    cells = [[text for row in rows if (text := row[start:end].strip())] for start, end in spans]
    if len(spans) < 2 or any(_numbers(cell) > 1 for column in cells for cell in column):
        return ()
    if len(names.split()) == len(spans) or not any(_GAP.search(row.strip()) for row in [names, *rows]):
        return spans if len(names.split()) == len(spans) else ()
    named = {_nearest(word.span(), spans) for word in _WORD.finditer(names)}
    is_number = [all(re.fullmatch(r"[-+]?[\d.,]+", cell) for cell in column) for column in cells]
    joined, left_is_named = [spans[0]], 0 in named
    for at, (left, right) in enumerate(pairwise(spans), 1):
        # North End over South End leaves a gap of one space, without a name on each side of it.
        is_own = at in named if left_is_named else is_number[at]
        if right[0] - left[1] == 1 and not is_number[at - 1] and not is_own:
            joined[-1], left_is_named = (joined[-1][0], right[1]), left_is_named or at in named
        else:
            joined.append(right)
            left_is_named = at in named
    return tuple(joined) if len(joined) > 1 else ()
