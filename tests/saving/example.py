"""The work that format-1.fitline holds: every kind of column, filter, term and option."""

import numpy as np
import pandas as pd

from core import Factor, Interaction, Log, Penalty, Poly, ReadOptions
from core.data.selection import Between, Contains, DropLevels, KeepLevels, NotMissing
from core.specs.spec import Spec
from core.work.document import Document, Kept
from core.work.tables import File, Selection, import_table

AREA = "면적 (m²)"
OPTIONS = ReadOptions(missing_codes=("-200",), column_types=(("shop", "category"),))
FILTERS = (
    KeepLevels("type", ("=1+1", "flat", "house")),
    DropLevels("shop", ("9",)),
    Between("day", "2024-01-15"),
    Contains("type", "zzz", wanted=False),
    NotMissing("price"),
)
EXCLUDED = (7, 12)
SPECS = {
    "Rich": Spec(
        Log("price"),
        (Poly(Log(AREA), 2), Factor("type", "house"), Interaction("day", "type")),
        weights="rooms",
        errors="HC3",
    ),
    "Clustered": Spec("price", (AREA, Factor("rooms")), intercept=False, cluster="shop"),
    "Lasso": Spec("sold", (AREA, "rooms"), "binomial", event="no", penalty=Penalty(0.01, 1, False, "best")),
}


def source(seed=0):
    random, count = np.random.RandomState(seed), 80
    area = random.uniform(30, 120, count).round(1)
    frame = pd.DataFrame(
        {
            "day": pd.date_range("2024-01-13", periods=count),
            AREA: np.where(np.arange(count) == 20, -200, area),
            "rooms": random.randint(1, 5, count),
            "type": random.choice(["flat", "house", "=1+1"], count),
            "shop": random.randint(1, 10, count),
            "sold": np.where(random.rand(count) < area / 150, "yes", "no"),
            "either": random.choice(["03/04/2025", "05/06/2025"], count),
            "price": (3 * area * random.lognormal(0, 0.2, count)).round(2),
        }
    )
    return b"Sales so far\n\n" + frame.to_csv(index=False).encode()


def document():
    selection = Selection(import_table(File("sales.csv", source()), OPTIONS), FILTERS, EXCLUDED)
    kept = tuple(Kept(name, spec, selection) for name, spec in SPECS.items())
    return Document(selection, name="sales.csv", kept=kept)
