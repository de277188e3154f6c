"""The names that an SPSS or Stata file gives to the codes of a column which was read as numbers."""

from collections import Counter

from .formulas.values import number_text
from .reading.kinds import file_kind
from .reading.statistics_files import read_statistics_file


def level_names(source: bytes, column: str) -> tuple[tuple[str, str], ...]:
    """Pairs of a code and its label. A label that is shared, or is itself a number, would merge levels."""
    if (kind := file_kind(source[:1024])) not in ("SPSS", "Stata"):
        return ()
    found = read_statistics_file(source, kind).value_labels.get(column, {})
    labels = {number_text(code): text.strip() for code, text in found.items() if not isinstance(code, str)}
    uses = Counter(labels.values())
    return tuple(pair for pair in labels.items() if uses[pair[1]] == 1 and any(map(str.isalpha, pair[1])))
