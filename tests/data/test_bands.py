"""Levels that are ranges of a number come in that number's order."""

import pandas as pd
import pytest

from core import read_table


def order_read(levels):
    frame = pd.DataFrame({"band": levels[::-1] * 2, "y": range(2 * len(levels))})
    return list(read_table(frame.to_csv(index=False).encode(), name="t.csv").frame["band"].cat.categories)


@pytest.mark.parametrize(
    "levels",
    [
        ["<25", "25-29", "30-35", ">35"],
        ["<1l", "1-1.5l", "1.5-2l", ">2l"],
        ["Under 5", "5 to 9", "10 to 14", "15 and over", "Unknown"],
        ["0", "1-2", "3-9", "10+"],
        ["< 4", "4 to < 10", "≥ 10"],
        ["$999 or less", "$1,000 - $9,999", "$10,000 or more"],
        ["<500", "500-1k", "1-5k", "5k-10k", "10k+"],
        ["up to 1 year", "2-9 years", "10+ years"],
        ["(-10, -5]", "(-5, 5]", "(5, 10]", "(10, 20]"],
    ],
)
def test_bands_are_in_numeric_order(levels):
    assert order_read(levels) == levels


@pytest.mark.parametrize("levels", [["1-2 kg", "100-500 g"], ["10-2", "3-1", "9-4"], ["10-12", "5-9", "B2"]])
def test_what_is_no_set_of_bands_is_in_the_order_of_text(levels):
    assert order_read(levels) == levels
