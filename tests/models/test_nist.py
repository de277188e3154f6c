"""NIST's Statistical Reference Datasets. The certified values are read from each file's header."""

import re

import numpy as np
import pandas as pd
import pytest

from core import Factor, Poly, fit
from tests.reference import reference_file

DEGREES = {"Norris": 1, "Pontius": 2, "NoInt1": 1, "NoInt2": 1, "Filip": 10, "Longley": None}
DEGREES |= {f"Wampler{number}": 5 for number in range(1, 6)}


def read(name):
    lines = reference_file(f"nist/{name}.dat").read_text().splitlines()
    return "\n".join(lines[:60]), np.array([line.split() for line in lines[60:] if line.strip()], float)


def correct_digits(found, certified):
    found, certified = np.asarray(found, float), np.asarray(certified, float)
    error = np.abs(found - certified) / np.where(certified == 0, 1, np.abs(certified))
    return float(-np.log10(np.maximum(error, 1e-15)).max())


def fitted_and_certified(name, copies=1):
    header, data = read(name)
    frame = pd.DataFrame(np.tile(data, (copies, 1))).add_prefix("c")
    terms = [Poly("c1", DEGREES[name])] if DEGREES[name] else list(frame.columns[1:])
    certified = np.array(re.findall(r"^\s+B\d+\s+(\S+)\s+(\S+)", header, re.M), float)
    r_squared = float(re.search(r"R-Squared\s+(\S+)", header)[1])
    return fit(frame, "c0", terms, intercept=not name.startswith("NoInt")), certified, r_squared


@pytest.mark.parametrize("name", DEGREES)
def test_every_standard_error_has_seven_digits(name):
    model, certified, r_squared = fitted_and_certified(name)
    assert correct_digits(model.coefficients.std_error, certified[:, 1]) >= 7
    assert correct_digits(model.summary.r_squared, r_squared) >= 11


@pytest.mark.parametrize("name", DEGREES)
def test_every_coefficient_has_thirteen_digits(name):
    model, certified, _ = fitted_and_certified(name)
    digits = correct_digits(model.coefficients.estimate, certified[:, 0])
    print(f"{name}: {digits:.1f}")
    assert digits >= 13


@pytest.mark.parametrize("name", ["Filip", "Longley", "Pontius", "Wampler3"])
def test_the_blocked_path_is_accurate_too(name):
    model, certified, _ = fitted_and_certified(name, copies=5000)
    assert correct_digits(model.coefficients.estimate, certified[:, 0]) >= 7


def test_filip_given_as_ten_separate_columns_keeps_them_all():
    _, certified, _ = fitted_and_certified("Filip")
    y, x = read("Filip")[1].T
    powers = pd.DataFrame({f"x{power}": x**power for power in range(1, 11)})
    model = fit(powers.assign(y=y), "y", powers.columns)
    assert correct_digits(model.coefficients.estimate, certified[:, 0]) >= 7


# Storing the data as float64 already costs the harder sets their other digits.
@pytest.mark.parametrize(
    ("name", "digits"), [("SiRstv", 12.5), ("SmLs01", 14), ("AtmWtAg", 10), ("SmLs04", 10), ("SmLs07", 4)]
)
def test_one_way_anova(name, digits):
    header, data = read(name)
    df, between, _, f = re.search(r"^Between \w+\s+(\d+)\s+(\S+)\s+(\S+)\s+(\S+)", header, re.M).groups()
    anova = fit(pd.DataFrame(data, columns=["group", "y"]), "y", [Factor("group")]).anova
    assert anova.df[0] == int(df)
    assert correct_digits([anova.statistic[0], anova.sum_sq[0]], [f, between]) >= digits
