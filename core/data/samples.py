"""The bundled samples and their credits. Licences are in bundled/LICENSES.txt."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from .dataset import Dataset

_ISL = "From An Introduction to Statistical Learning (James, Witten, Hastie, Tibshirani and Taylor)."


@dataclass(frozen=True)
class Sample:
    title: str
    credit: str
    response: str
    predictors: tuple[str, ...]  # a good first model, strongest first; empty for every other column
    level_orders: dict[str, tuple[str, ...]] = field(default_factory=dict)
    exposure: str | None = None  # of a response that is counts


SAMPLES = {
    "houses": Sample(
        "House prices",
        "Simulated: price in thousands = 90 + 45 a room + 25 with parking, 85 less for a studio and "
        "30 less for an apartment than for a town house, plus noise.",
        "price",
        ("rooms", "type", "parking"),
        {"type": ("Town house", "Studio", "Apartment")},
    ),
    "diabetes": Sample(
        "Diabetes",
        "Efron, Hastie, Johnstone and Tibshirani (2004), centred and scaled as scikit-learn ships it.",
        "progression",
        (),
    ),
    "breast_cancer": Sample(
        "Breast cancer",
        "Wisconsin diagnostic data by Wolberg, Street and Mangasarian (1995), as scikit-learn ships it.",
        "diagnosis",
        ("mean radius", "mean texture"),
        {"diagnosis": ("malignant", "benign")},
    ),
    "penguins": Sample(
        "Palmer penguins",
        "Collected by Kristen Gorman and the Palmer Station LTER; published by Horst, Hill and Gorman (CC0).",
        "body_mass_g",
        ("flipper_length_mm", "species", "sex"),
    ),
    "auto": Sample(
        "Auto", f"Fuel use of 392 cars, from StatLib. {_ISL}", "mpg", ("horsepower", "weight", "year")
    ),
    "carseats": Sample(
        "Carseats",
        f"Simulated sales in 400 stores. {_ISL}",
        "Sales",
        ("Price", "CompPrice", "Advertising", "ShelveLoc"),
        {"ShelveLoc": ("Bad", "Medium", "Good")},
    ),
    "claims": Sample(
        "Insurance claims",
        "Simulated: 800 drivers. The yearly rate of claims falls by 2.5% for each year of age, rises by 0.6% "
        "for each kW, and is 1.6 times as high in a city as in the country. Drivers also differ by chance.",
        "claims",
        ("age", "power_kw", "area"),
        {"area": ("Country", "Town", "City")},
        "years",
    ),
    "schools": Sample(
        "Pupils in schools",
        "Simulated: 18 schools of 3 to 30 pupils. Score = 50 + 2 for each hour of homework, plus a shift for "
        "each school, plus noise. Funding has no effect.",
        "score",
        ("homework", "funding"),
    ),
    "cafe": Sample(
        "Café sales",
        "Simulated: eight years by the month. Sales grow by 14% a year, peak in summer and in December, and "
        "rise by 1.5% for each unit of advertising.",
        "sales",
        ("month", "advertising"),
    ),
    "assay": Sample(
        "Calibration standards",
        "Simulated: seven concentrations, each measured three times, and four unknowns. Signal = 0.4 + 21 × "
        "concentration, with 4% noise.",
        "signal",
        ("concentration",),
    ),
    "anscombe": Sample(
        "Anscombe's quartet",
        "Anscombe (1973), Graphs in Statistical Analysis. Pair y1 with x1, y2 with x2, and so on.",
        "y3",
        ("x3",),
    ),
}


@cache
def load_sample(name: str) -> Dataset:
    sample = SAMPLES[name]
    path = Path(__file__).parent / "bundled" / f"{name}.csv"
    simulated = {"houses": _houses, "claims": _claims, "schools": _schools, "cafe": _cafe, "assay": _assay}
    frame = simulated[name]() if name in simulated else pd.read_csv(path)
    for column in frame.select_dtypes(exclude=["number", "datetime"]):
        frame[column] = pd.Categorical(frame[column], sample.level_orders.get(str(column)))
    return Dataset(sample.title, frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row")))


def _houses(count: int = 150) -> pd.DataFrame:
    random = np.random.default_rng(7)
    kind = random.integers(3, size=count)
    rooms = random.integers(np.array([2, 1, 1])[kind], np.array([8, 4, 7])[kind])
    parking = random.random(count) < 0.55
    price = 90 + 45 * rooms + 25 * parking + np.array([0, -85, -30])[kind] + random.normal(0, 14, count)
    return pd.DataFrame(
        {
            "parking": np.where(parking, "Yes", "No"),
            "type": np.array(SAMPLES["houses"].level_orders["type"])[kind],
            "rooms": rooms,
            "price": price.round(1),
        }
    )


def _claims(count: int = 800) -> pd.DataFrame:
    random = np.random.default_rng(4)
    age, area = random.integers(18, 80, count), random.integers(3, size=count)
    power = random.lognormal(4.4, 0.3, count).round()
    years = np.maximum(random.uniform(0.1, 1, count) * np.minimum((age - 14) / 4, 12), 0.2).round(1)
    rate = 0.3 * 0.975 ** (age - 45) * 1.006 ** (power - 85) * np.array([1, 1.25, 1.6])[area]
    return pd.DataFrame(
        {
            "age": age,
            "power_kw": power.astype(int),
            "area": np.array(SAMPLES["claims"].level_orders["area"])[area],
            "years": years,
            "claims": random.poisson(rate * years * random.gamma(2.5, 1 / 2.5, count)),
        }
    )


def _schools(count: int = 18) -> pd.DataFrame:
    random = np.random.default_rng(3)
    school = np.arange(count).repeat(random.permutation(np.geomspace(3, 30, count).round().astype(int)))
    homework = random.uniform(0, 10, len(school)).round(1)
    shifts, funding = random.normal(0, 5, count), random.normal(8, 1.5, count).round(1)
    return pd.DataFrame(
        {
            "school": [f"School {chr(ord('A') + at)}" for at in school],
            "funding": funding[school],
            "homework": homework,
            "score": (50 + 2 * homework + shifts[school] + random.normal(0, 8, len(school))).round(1),
        }
    )


def _cafe(count: int = 96) -> pd.DataFrame:
    random, months = (
        np.random.default_rng(3),
        pd.date_range("2018-01-01", periods=count, freq="MS", unit="us"),
    )
    season = np.array([0.8, 0.78, 0.88, 0.97, 1.08, 1.2, 1.3, 1.27, 1.06, 0.95, 0.9, 1.12])[months.month - 1]
    advertising = random.integers(0, 9, count)
    sales = (
        1800
        * 1.14 ** (np.arange(count) / 12)
        * season
        * 1.015**advertising
        * random.lognormal(0, 0.025, count)
    )
    return pd.DataFrame({"month": months, "advertising": advertising, "sales": sales.round()})


def _assay() -> pd.DataFrame:
    standards, unknowns = np.repeat([0.5, 1, 2, 5, 10, 20, 50], 3), np.array([0.8, 3.1, 12, 37])
    signal = (0.4 + 21 * np.append(standards, unknowns)) * np.random.default_rng(1).normal(1, 0.04, 25)
    return pd.DataFrame({"concentration": np.append(standards, unknowns * np.nan), "signal": signal.round(2)})
