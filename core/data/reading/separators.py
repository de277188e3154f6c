"""What parts the cells of a text file, if it holds a table at all."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from ...messages import Note, quoted
from ..questions import Answer, LayoutError, Question
from .aligned import find_alignment, is_table

# On a tie the earlier one wins: a comma may be a decimal mark.
_SEPARATORS = "\t;|,"
_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_ONE_NUMBER = re.compile(r"[^\w,]*\d[\d. ]*(,\d+|(,\d{3})*(\.\d+)?)[^\d,]?\s*|[^\d,]*")
# In prose a space follows each comma, unless it lies within a number.
_CELL_BORDER = re.compile(
    r"\S\t+\S|[;|,](?![\s\d”’')]|\"(\s|$)|$)|\D[;|,]\d|\d[;|]\d|,(?!\d{3}\b)\d|\S {3,}\S|^\d+[,;]"
)


def padded_quote(separator: str) -> str:
    """A pattern for the space in `a, "b, c"`, which would hide the quotes. Other spaces mark a sentence."""
    mark = re.escape(separator)
    return f'(?m) (?<={mark} ) *(?="[^"{mark}\\s][^"\\r\\n]*" *(?:{mark}|\\r|$))'


def split_lines(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    padded = re.compile(padded_quote(separator))
    lines = (padded.sub("", line) if ' "' in line and separator != " " else line for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator == " ")


def find_separator(sample: list[str]) -> str:
    """The one that splits the most of a file's first lines alike."""
    if sample and (declared := re.match(r'"?sep=([\t -!#-~])', sample[0], re.IGNORECASE)):
        return declared[1]
    lines = [line for line in sample if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if _is_prose(lines):
        raise LayoutError(
            "The file holds sentences, not a table. Save the table as CSV or xlsx.",
            [Answer("Read each line as a row", {"separator": "\t"})],
        )
    best = max(_SEPARATORS, key=lambda separator: _score(lines, separator))
    if _is_aligned(sample, best):
        return " "
    if best == "," and lines and "," not in lines[0] and all(map(_ONE_NUMBER.fullmatch, lines[1:])):
        best = "\t"
    if _score(lines, best):
        return best
    if (
        any(re.search(r"(^|\s)-?[\d.]+(\s|$)", line) for line in lines)
        and _score(lines, " ") >= 2 * len(lines) - (len(lines) > 2) - len(lines) // 10
        and " " in lines[0].strip()
    ):
        return " "
    # One column. Commas that had to be quoted show that the comma is the separator.
    quoted_commas = any(re.match(r'"[^"]*,', line) for line in lines)
    return "," if quoted_commas else "\t"


def about_separator(sample: list[str], separator: str, *, is_chosen: bool) -> Note | Question:
    """Words with single spaces between them may be one column, as in "Ann Lee", or several."""
    lines = [line for line in sample if line.strip()]
    widths = {len(line.split()) for line in lines}
    if is_chosen or separator != "\t" or "\t" in "".join(lines) or len(widths) != 1 or widths == {1}:
        return Note("separator", f"Cells are separated by {_NAMES.get(separator, quoted(separator))}.")
    text = f"Each line has {widths.pop()} words, and was read as one cell. Are the words separate columns?"
    answers = (
        Answer("Split at the spaces", {"separator": " "}),
        Answer("It is one column", {"separator": "\t"}),
    )
    return Question(Note("separator", text), answers)


def _score(lines: list[str], separator: str) -> int:
    try:
        lengths = [len(record) for record in split_lines(lines, separator)]
    except csv.Error:
        return 0
    split = [length for length in lengths if length > 1]
    if not split or (lengths[0] == 1 and 2 * len(split) <= len(lengths) - lengths.index(split[0]) + 1):
        return 0
    return len(split) + max(Counter(split).values())


def _is_aligned(sample: list[str], rival: str) -> bool:
    """Whether spaces part a table in which the best other separator is only punctuation."""
    if rival == "\t" and _mixes_tabs_and_spaces(sample):
        return True
    border = re.compile(r"(?<!\d),|,(?!\d)" if rival == "," else re.escape(rival))
    separated = sum(bool(border.search(line)) for line in sample)
    if 2 * separated > len(sample) or not (alignment := find_alignment(sample)):
        return False
    rows = [sample[at] for at in alignment.body if sample[at].strip()]
    names = "".join(sample[at] for at in alignment.header)
    is_punctuation = 2 * sum(bool(border.search(row)) for row in rows) < len(rows) and separated <= 2 * len(
        rows
    )
    if (
        rival == ","
        and all("," in row for row in rows)
        and not all(re.search(r"\S {2,}\S", row) for row in rows)
    ):
        is_punctuation &= bool(names) and "," not in names
    return is_punctuation and is_table(sample, alignment)


def _mixes_tabs_and_spaces(sample: list[str]) -> bool:
    """Whether the rows have equally many words, but tabs alone do not part them alike."""
    rows = [line.strip() for line in sample if line.strip()][1:]
    is_mixed = any(re.search(r"\S {2,}-?\d", row) for row in rows) and any("\t" in row for row in rows)
    return is_mixed and len({len(row.split()) for row in rows}) == 1


def _is_prose(lines: list[str]) -> bool:
    """Whether sentences make up much of the text, and no lines in a row look like those of a table."""

    def is_sentence(line: str) -> bool:
        words = line.split()
        lettered = sum(any(map(str.isalpha, word)) for word in words)
        is_wordy = (
            len(words) >= 5
            and lettered > 0.6 * len(words)
            and len(words) > 2 * len(re.findall("[,;|]", line))
        )
        return (is_wordy or "。" in line) and not _CELL_BORDER.search(line.strip())

    def likeness_to_a_row(line: str) -> int:
        words = line.split()
        if is_sentence(line):
            return 0
        if _CELL_BORDER.search(line.strip()):
            return 3
        return 2 if 2 * sum(any(map(str.isdigit, word)) for word in words) >= len(words) else 0

    if 3 * sum(len(line) for line in lines if is_sentence(line)) <= sum(map(len, lines)):
        return False
    pieces = {line.count(",") for line in lines}
    if len(lines) > 2 and len(pieces) == 1 and pieces != {0}:
        return False
    return all(sum(run) < 6 for _, run in groupby(map(likeness_to_a_row, lines), bool))
