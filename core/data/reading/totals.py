"""Rows that sum up the others."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .cells import Cells

_TOTAL = (
    r"\b(sub-?)?(totals?|totale|totaal|totaux|sum|summe|gesamt\w*|insgesamt)\b"
    r"|합\s*계|총\s*계|소\s*계|^(all|overall|world|계|전체|전국)$|[合总總][計计]"
)
_MEAN = r"^(average|mean|mittelwert|durchschnitt|평균)\b"
SUMMARY_PATTERN = f"{_TOTAL}|{_MEAN}"
SUMMARY_LABEL = re.compile(SUMMARY_PATTERN, re.IGNORECASE)


def total_rows(numbers: Sequence[NDArray[np.float64]], labels: Sequence[Cells]) -> list[int]:
    """Positions of a grand total and of an average beside it. `labels` are the columns with words."""
    height = len(numbers[0]) if numbers else 0
    if height < 3:
        return []
    with np.errstate(all="ignore"):
        # A total stands at either end or, in a sorted table, anywhere as its largest row.
        largest = {int(np.argmax(values == np.fmax.reduce(values))) for values in numbers[:8]}
        candidates = sorted(largest | {0, 1, height - 3, height - 2, height - 1})
        words = {row: [str(cells[row].as_py() or "").strip() for cells in labels] for row in candidates}
        labelled = [row for row in candidates if any(map(SUMMARY_LABEL.search, words[row]))]
        sums = np.array([_sum(values) for values in numbers])
        found = []
        for row in candidates:
            aside = sorted({row, *labelled})
            own = np.array([values[row] for values in numbers])
            others = sums - np.array([np.nansum(values[aside]) for values in numbers])
            if any(re.search(_MEAN, word, re.IGNORECASE) for word in words[row]):
                others /= [np.isfinite(values).sum() - np.isfinite(values[aside]).sum() for values in numbers]
            present = np.isfinite(own) & (own != 0)
            error = np.where(present, np.abs(own - others) / np.abs(own), np.inf)
            if row in labelled:
                # Rates do not add up and rounded parts add up roughly, so one column is proof enough.
                if height - len(aside) >= 2 and (error < 0.01).any():
                    found.append(row)
            elif _is_unlabelled_total(numbers, error, int(present.sum()), words[row]):
                found.append(row)
    return found


def _sum(values: NDArray[np.float64]) -> float:
    total = float(values.sum())
    return float(np.nansum(values)) if np.isnan(total) else total


def _is_unlabelled_total(
    numbers: Sequence[NDArray[np.float64]], error: NDArray[np.float64], present: int, words: list[str]
) -> bool:
    """In 1, 2, 3 the last sums the others by chance, so this takes many parts in most columns."""
    close = np.flatnonzero(error < 1e-3).tolist()
    parts = {at: int(np.count_nonzero(np.nan_to_num(numbers[at]))) - 1 for at in close}
    summed = [at for at in close if parts[at] >= 3]
    if not summed or 2 * len(summed) < present:
        return False
    # A label left blank, or a number left out, sets the row apart from the records.
    set_apart = "" in words or present < len(numbers)
    if len(summed) == 1:
        return bool(
            error[summed[0]] < 1e-9 and (set_apart or words) and parts[summed[0]] >= (5 if set_apart else 8)
        )
    return sum(parts[at] for at in summed) >= (6 if set_apart or words else 12)
