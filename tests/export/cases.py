"""Every kind of model, and some whose names, levels and numbers are awkward to export."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from core import Dataset, Factor, Interaction, Log, Penalty, Poly, fit
from core.data.preparing.editing import Editor
from core.data.preparing.replay import with_columns
from core.data.preparing.steps import Column
from tests.models.tables import KINDS, mixed_table, model_of

NAMES = ["=1+1", "<b>x</b>", 'a"b', "면적 (m²)", "two\nlines", "back\\", "Intercept", "row"]
LEVELS = [
    "=1+1",
    "'=1+1",
    "<r>x</r>",
    'a"b',
    "면적",
    "two\nlines",
    "two\r\nlines",
    "NA",
    "a*",
    "A*",
    " 007",
    "c\\",
    "Köln\uffff\x01",
    "😀a",
]
NOTES = ["Filter: g is not\nprint('out of the comment')", "=1+1"]
# Terms drawn at random, many without their margins, where each language has rules of its own.
SHUFFLED = [f"random terms {seed}" for seed in range(16)]
FRACTIONAL = {
    "fractional HC1": {"response": "y", "errors": "HC1", "weights": "w"},
    "fractional HC3": {"response": "count", "family": "poisson", "errors": "HC3"},
    "fractional clustered": {"response": "y", "cluster": "wide"},
}


def awkward(kind):
    d = mixed_table()
    if kind == "names":
        columns = [d.y, d.x, np.resize(LEVELS, len(d)), d.z, d.h.replace("v", "@v"), d.w, d.year, d.wide]
        frame = pd.DataFrame(dict(zip(NAMES, columns, strict=True)))
        terms = [
            NAMES[1],
            Factor(NAMES[2], "NA"),
            Log(NAMES[3]),
            NAMES[4],
            NAMES[6],
            Interaction(NAMES[1], NAMES[4]),
        ]
        return fit(frame, NAMES[0], terms, weights=NAMES[5], cluster=NAMES[7])
    if kind == "reserved names":
        names = {"x": "C", "z": "np", "g": "if", "w": "fit", "y": "X", "h": "it's `h`\\", "year": "."}
        terms = ["C", Log("np"), "if", names["h"], Poly(".", 1), Interaction("C", "if")]
        return fit(d.rename(columns=names), "X", terms, weights="fit")
    if kind == "coded levels":
        frame = d.assign(size=(d.year // 20) * 100_000, half=(d.year % 3) / 2)
        return fit(frame, "high", [Factor("size"), Factor("half", 0.5), "z"], family="binomial")
    if kind in SHUFFLED:
        rng = np.random.default_rng(SHUFFLED.index(kind))
        parts = ["x", Poly("z", 2), "g", "h"]
        crossed = [Interaction(*some) for count in (2, 3) for some in combinations(parts, count)]
        terms = [term for term in parts if rng.random() < 0.7]
        terms += [crossed[at] for at in rng.choice(len(crossed), 2, replace=False)]
        return fit(d, "y", terms, intercept=bool(rng.random() < 0.7))
    if kind == "dates spelled out":
        return fit(d, "y", [Poly("day", 2), "x", "twin"])
    if kind == "dates under a penalty":
        return fit(d, "y", ["day", "x"], penalty=Penalty(0.1, 0, standardize=False))
    if kind in FRACTIONAL:
        return fit(d.assign(f=d.z / 3), terms=["x", "g"], frequencies="f", **FRACTIONAL[kind])
    if kind == "event":
        return fit(d.assign(b=d.b.replace("yes", "=yes")), "b", ["x"], family="binomial", event="=yes")
    if kind == "large weights":
        return fit(d.assign(w=300 + d.w.round()), "b", ["x", "z"], family="binomial", weights="w")
    if kind == "accents":
        towns = np.resize(["Bonn", "Köln", "Zürich", "서울", "Łódź", "Évry", "Århus", "Nîmes"], len(d))
        frame = d.assign(Städte=towns, b=d.b.replace("yes", "sí"), h=d.h.replace("v", "ü"))
        return fit(frame, "b", ["Städte", "h"], family="binomial", event="sí")
    if kind == "curves by group":
        return fit(d, "y", [Poly("year", 6), "h", Interaction(Poly("year", 6), "h"), Poly(Log("z"), 2)])
    if kind == "units":
        frame = d.assign(
            x=d.x + 1.7e9, z=d.z * 1e15, w=d.w.astype("float32"), year=(d.year * 10).astype("int16")
        )
        return fit(frame, "y", ["x", "z", "w", Poly("year", 2)])
    if kind == "times":
        stamps = (d.day + pd.to_timedelta(d.z, "h").dt.round("s")).dt.tz_localize("Asia/Seoul")
        return fit(d.assign(day=stamps, x=d.x.mask(d.index % 9 == 0)), "y", ["day", "x"])
    frame = d[(d.g != "c") | (d.h != "v")].assign(decade=d.year // 10)
    return fit(frame, "y", ["g", "h", Interaction("g", "h"), Factor("decade"), Interaction("decade", "x")])


# tests/crossing exports these in every combination.
CROSSED = {"Newey-West", "logistic Newey-West", "frequencies", "logistic frequencies", "HC1", "clustered"}
CROSSED |= {"logistic weighted", "logistic HC3", "counts", "counts weighted", "overdispersed", "Huber"}
CROSSED |= {"overdispersed HC3", "groups"}
CASES = [
    *(kind for kind in KINDS if kind not in CROSSED),
    "names",
    "event",
    "large weights",
    "accents",
    "curves by group",
    "units",
    "times",
    "empty cell",
]
SCRIPT_CASES = [*CASES, "reserved names", "coded levels", "dates spelled out", "dates under a penalty"]
SCRIPT_CASES += [*SHUFFLED, *FRACTIONAL]


FORMULAS = [
    "-x^2 + (-2)^z - (x - z) * -(z + 1) / 3 + z^0",
    "1 / (x / z)",
    "log(z) + log(x, 2) + ln(x) + log10(x) + log2(x) + exp(z) + sqrt(x - 2)",
    "abs(x) + sign(x) + floor(-x) + ceiling(x) + sin(x) + cos(x) + tan(x) + pi()",
    "round(z / 2) + round(x, 1) + mod(-x, z)",
    "sum(x, z, 1) + mean(x, z) * min(x, z) - max(x, 3) + standardize(x)",
    'if(x >= 3 and g <> "a", "=1+1 ""é""", if(not z = 0 or x < 2, "mid", missing()))',
    '(x > z) * 2 + (x <= 4) + (g = "A") + oneof(z, 1, 2)',
    'oneof(g, "a", "c") + contains(g, "B") + ismissing(x)',
    'ifmissing(g, "none")',
    "quantile_bins(x, 3)",
    'recode(z, 0, "none", 1, "one")',
    'recode(g, "a", 1, "b", 2)',
    "recode(z, 0, 10, x) + recode(z, 1, 5)",
    "lump(g, 34)",
    'number(concat(z, ".5")) + number(when)',
    "year(when) + quarter(when) * month(when) - day(when) / weekday(when) + hour(when)",
    'if(when > "2021-03-01", when - min(when), when - date(2020, z + 1, 30))',
    'max(date(z + 2000), date(concat(z + 1999, "-07")), date(20010101 + z))',
    "date(category(when)) + lagged - changed",
    "[made 1] + [made 0]",
]


@cache
def computed_model():
    """Its columns use every function. Of the last, one value is missing and its levels are renamed."""
    rng, n = np.random.default_rng(1), 150
    frame = pd.DataFrame(
        {
            "x": rng.uniform(0.5, 9, n).round(2),
            "z": np.resize([1, 2, 3, 0], n),
            "g": pd.Categorical(rng.choice(["a", "b", "c", "A"], n)),
            "when": pd.Timestamp("2020-06-01") + pd.to_timedelta(rng.integers(0, 2400, n) * 6, "h"),
            "y": rng.normal(size=n),
        },
        index=range(2, n + 2),
    )
    for at, name in enumerate(["x", "g", "when"]):
        frame.loc[frame.index[at::9], name] = None
    data, columns = Dataset("table", frame), ()
    formulas = {"lagged": "lag(y, 1, row())", "changed": "diff(z)"}
    for name, formula in (formulas | {f"made {at}": each for at, each in enumerate(FORMULAS)}).items():
        columns = Editor(data, columns).adding(name, formula)
    edits = {"missing": ("2",), "kind": "category", "levels": (("4", "four"),)}
    columns += (Column("edited", None, "z + 1", "z + 1", **edits),)
    names = [column.name for column in columns[2:]]
    return fit(with_columns(data, columns).frame, "y", names, penalty=Penalty(1, 0))


@cache
def case(kind):
    return model_of(kind) if kind in KINDS else awkward(kind)
