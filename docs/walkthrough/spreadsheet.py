"""Simulated sales of flats, with the untidiness of a real spreadsheet."""

from pathlib import Path

import numpy as np
from openpyxl import Workbook
from openpyxl.styles import Font

DISTRICTS = {"Centre": 60, "Harbour": 25, "Suburb": 0}
FLATS, MISTYPED, UNKNOWN_AGE, MISSPELT = 80, 33, 11, 5


def write(path: Path) -> None:
    random = np.random.default_rng(3)
    area, age = random.integers(35, 131, FLATS), random.integers(0, 61, FLATS)
    district = random.choice(list(DISTRICTS), FLATS)
    premium = np.array([DISTRICTS[each] for each in district])
    price = np.round(70 + 3 * area - 1.2 * age + premium + random.normal(0, 18, FLATS))
    rows = [
        list(row) for row in zip(district.tolist(), area.tolist(), age.tolist(), price.tolist(), strict=True)
    ]
    rows[MISTYPED][3] = rows[MISTYPED][3] // 10  # a digit was dropped
    rows[UNKNOWN_AGE][2] = "n/a"
    rows[MISSPELT][0] = rows[MISSPELT][0].lower()

    book = Workbook()
    sheet = book.active
    sheet.append(["Flats sold last year (simulated). Area in m², age in years, price in thousands."])
    sheet.append([])
    sheet.append(["District", "Area", "Age", "Price"])
    for row in rows:
        sheet.append(row)
    sheet.append(["Total", int(area.sum()), None, sum(row[3] for row in rows)])
    for cell in (sheet["A1"], *sheet[3]):
        cell.font = Font(bold=True)
    book.save(path)
