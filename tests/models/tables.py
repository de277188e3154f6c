"""The textbook and bundled tables, and small models of every awkward kind."""

from functools import cache

import numpy as np
import pandas as pd

from core import Factor, Interaction, Log, Penalty, Poly, Season, Spline, fit
from tests.reference import ROOT, reference_file


@cache
def textbook(name):
    if name == "Ames":
        path = reference_file("textbook/AmesHousing.txt")
        return pd.read_csv(path, sep="\t", keep_default_na=False, na_values=[""])
    return pd.read_csv(reference_file(f"textbook/{name}.csv"), na_values="?").dropna()


@cache
def bundled(name):
    return pd.read_csv(ROOT / "core" / "data" / "bundled" / f"{name}.csv").dropna()


def mixed_table(n=240, seed=0):
    rng = np.random.default_rng(seed)
    x, z = rng.normal(5, 2, n), rng.lognormal(1, 0.5, n)
    g = rng.permutation(np.resize(["a", "b", "c"], n))
    signal = 0.5 * x - 0.3 * z + (g == "b")
    columns = {
        "x": x,
        "z": z,
        "g": g,
        "h": rng.choice(["u", "v"], n),
        "wide": rng.permutation(np.resize([f"k{at:02}" for at in range(15)], n)),
        "year": rng.integers(1950, 2020, n),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1500, n), "D"),
        "w": rng.uniform(0.5, 3, n),
        "y": 20 + signal + rng.normal(size=n),
        "b": np.where(signal - 2 + rng.logistic(size=n) > 0, "yes", "no"),
        "twin": 2 * x + 1,
        "high": x > 5,
        "few": np.resize([1.0, 2.3, 4.1, 7.0], n),
        "same": 3.0,
        "only": "one",
        "lone": np.where(np.arange(n) == 1, "rare", g),
        "count": rng.poisson(np.exp(signal / 2)),
    }
    groups, noise = pd.factorize(columns["wide"])[0], rng.normal(size=n)
    columns |= {
        "claims": rng.poisson(np.exp(signal / 2) * rng.gamma(2, 0.5, n)),
        "steady": rng.binomial(5, 0.5, n),
        "none_in_c": rng.poisson(2, n) * (g != "c"),
        "wild": signal + rng.standard_t(2, n),
        "nested": 20 + signal + rng.normal(size=n)[groups] + noise,
        "level": x + noise - pd.Series(noise).groupby(groups).transform("mean").to_numpy(),
    }
    return pd.DataFrame(columns, index=np.arange(n) + 2)


_LOGISTIC = {"family": "binomial"}
_COUNTS = {"family": "poisson"}
_NEGATIVE_BINOMIAL = {"family": "negative_binomial"}
KINDS = {
    "plain": ("y", ["x", "z", "g"], {}),
    "rich": (Log("y"), [Poly("x", 2), Log("z"), Factor("g", "b"), "h", Interaction("g", Log("z"))], {}),
    "crossed": ("y", ["x", "z", "g", "h", Interaction("g", "h"), Interaction("x", "z")], {}),
    "nested": ("y", ["g", Interaction("g", "x"), Interaction("z", "w")], {}),
    "years": ("y", [Poly("year", 8), "g"], {}),
    "dates": ("y", [Poly("day", 2), "x", "high"], {}),
    "weighted": ("y", ["x", "g", "wide"], {"weights": "w", "errors": "HC3"}),
    "Newey-West": ("y", ["x", "g"], {"errors": "HAC", "time": "day", "weights": "w"}),
    "logistic Newey-West": ("b", ["x"], _LOGISTIC | {"errors": "HAC"}),
    "frequencies": ("y", ["x", "g"], {"frequencies": "count", "errors": "HC3", "weights": "w"}),
    "fractional frequencies": ("y", ["x", "g"], {"frequencies": "w"}),
    "logistic frequencies": ("b", ["x", "g"], _LOGISTIC | {"frequencies": "count"}),
    "over x squared": ("y", ["z"], {"weights": "z", "weight_power": -2}),
    "splines": ("y", [Spline("x", 4), Spline(Log("z"), 1), "h", Interaction(Spline("x", 4), "h")], {}),
    "tied knots": ("y", [Spline("count", 6)], {}),
    "seasons": (Log("y"), ["day", Season("day", "month"), Season("day", "weekday")], {}),
    "waves": ("y", [Spline("day", 2), Season("day", "day_of_year"), Season("day", "quarter")], {}),
    "HC1": ("y", ["x", "day"], {"errors": "HC1"}),
    "clustered": ("y", ["x", "g"], {"cluster": "wide", "weights": "w"}),
    "cancelled": ("y", ["g"], {"cluster": "g"}),
    "partly cancelled": ("y", ["lone"], {"errors": "HC1"}),
    "too many bends": ("y", [Poly("few", 5), "x"], {}),
    "lone row": ("y", ["x", "lone"], {"errors": "HC3"}),
    "redundant": ("y", ["x", "twin", "z", "same", "only", "g"], {}),
    "nothing to fit": ("y", ["only"], {}),
    "no intercept": ("y", ["x", Poly("z", 2)], {"intercept": False}),
    "cell means": ("y", ["x", "g", "h"], {"intercept": False}),
    "no terms": ("y", [], {}),
    "no residual df": ("y", ["x", "z"], {"rows": 3}),
    "one residual df": ("y", ["x", "z"], {"rows": 4}),
    "too wide": ("y", ["x", "wide", "g"], {"rows": 10}),
    "logistic": ("b", ["x", "z", "g", Interaction("x", "g")], _LOGISTIC),
    "logistic weighted": ("b", ["x", "g"], _LOGISTIC | {"weights": "w", "errors": "HC1", "event": "no"}),
    "logistic HC3": ("b", [Poly("x", 2), "g"], _LOGISTIC | {"errors": "HC3"}),
    "logistic clustered": ("g", ["x", "h"], _LOGISTIC | {"cluster": "wide", "event": "b"}),
    "logistic no terms": ("b", [], _LOGISTIC),
    "separated": ("high", ["x", "g"], _LOGISTIC),
    "quasi-separated": ("b", ["x", "lone"], _LOGISTIC),
    "ridge": ("y", [Poly("x", 2), "z", "g"], {"penalty": Penalty(0.1, 0)}),
    "lasso": ("y", ["x", "z", "w", "g", Interaction("x", "g")], {"penalty": Penalty(0.05, 1)}),
    "net": (Log("y"), ["x", "z", "g"], {"penalty": Penalty(0.002, 0.5, False), "weights": "w"}),
    "lone lasso": ("y", ["x"], {"penalty": Penalty(0.1, 1)}),
    "ridge through zero": ("y", ["x", "z"], {"penalty": Penalty(0.1, 0), "intercept": False}),
    "logistic net": ("b", ["x", "z", "g"], _LOGISTIC | {"penalty": Penalty(0.02, 0.5), "weights": "w"}),
    "emptied lasso": ("b", ["x", "g"], _LOGISTIC | {"penalty": Penalty(5, 1), "weights": "w"}),
    "ridge with twins": ("y", ["x", Poly("x", 2)], {"penalty": Penalty(0.1, 0)}),
    "separated ridge": ("high", ["x", "g"], _LOGISTIC | {"penalty": Penalty(0.01, 0)}),
    "counts": ("count", ["x", Log("z"), "g", Interaction("x", "g")], _COUNTS),
    "counts weighted": ("count", ["x", "g"], _COUNTS | {"weights": "w", "errors": "HC3"}),
    "rates": ("count", ["x", "g"], _COUNTS | {"exposure": "w", "cluster": "wide"}),
    "counts ridge": ("count", ["x", "z"], _COUNTS | {"penalty": Penalty(0.1, 0)}),
    "overdispersed": ("claims", ["x", "z", "g"], _NEGATIVE_BINOMIAL | {"exposure": "w"}),
    "overdispersed HC3": ("claims", ["x", "g"], _NEGATIVE_BINOMIAL | {"weights": "w", "errors": "HC3"}),
    "infinite theta": ("steady", ["x", "g"], _NEGATIVE_BINOMIAL),
    "level of zeros": ("none_in_c", ["x", "g"], _COUNTS),
    "Firth": ("b", ["x", "lone", "twin"], _LOGISTIC | {"method": "firth", "weights": "w"}),
    "Firth separated": ("high", ["x", "h"], _LOGISTIC | {"method": "firth"}),
    "Huber": ("wild", ["x", "g", Interaction("x", "g")], {"method": "huber"}),
    "Huber weighted": (Log("z"), [Poly("year", 4), "h"], {"method": "huber", "weights": "w"}),
    "groups": ("nested", ["x", "g", Interaction("x", "g")], {"group": "wide"}),
    "groups weighted": (Log("nested"), [Poly("year", 4), "twin", "x"], {"group": "wide", "weights": "w"}),
    "groups alike": ("level", ["x"], {"group": "wide"}),
    "one-hot": ("y", [Factor("g", coding="one_hot"), Interaction("g", "x")], {"intercept": False}),
    "one-hot trap": ("y", [Factor("g", coding="one_hot"), "x", Interaction("g", "x")], {}),
    "one-hot ridge": ("y", [Factor("g", coding="one_hot"), "x"], {"penalty": Penalty(0.1, 0)}),
    "integer": (
        "y",
        [Factor("g", "c", "integer"), "x", "wide", Interaction("g", "x"), Interaction("g", "wide")],
        {},
    ),
    "binary": ("b", [Factor("g", "b", "binary"), "x", Interaction("g", "x")], _LOGISTIC),
}


def model_of(kind):
    response, terms, options = KINDS[kind]
    options = dict(options)
    return fit(mixed_table().head(options.pop("rows", 240)), response, terms, **options)
