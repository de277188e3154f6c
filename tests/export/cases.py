"""Every kind of model, and some whose names, levels and numbers are awkward to export."""

from itertools import combinations

import numpy as np
import pandas as pd

from core import Factor, Interaction, Log, Poly, fit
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


CASES = [
    *KINDS,
    "names",
    "event",
    "large weights",
    "accents",
    "curves by group",
    "units",
    "times",
    "empty cell",
]
SCRIPT_CASES = [*CASES, "reserved names", "coded levels", *SHUFFLED]


def case(kind):
    return model_of(kind) if kind in KINDS else awkward(kind)
