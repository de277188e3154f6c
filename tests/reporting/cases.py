"""The models of r_reference.R."""

import json
from functools import cache
from pathlib import Path

from core import Interaction, Log, Poly, Spline, fit
from tests.models.tables import bundled

R = json.loads(Path(__file__).with_name("r_reference.json").read_text())
TERMS = [
    *("ShelveLoc", "Price", "Advertising", "US", "City", Log("Income")),
    *(Interaction("ShelveLoc", "Price"), Interaction("Price", "Advertising"), Interaction("ShelveLoc", "US")),
]
_CURVED = [
    *("ShelveLoc", Poly("Price", 2), Log("Income"), "Advertising"),
    Interaction("ShelveLoc", Poly("Price", 2)),
    *(Interaction("Price", Log("Income")), Interaction("Price", "Advertising")),
]
_SPLINE = [
    *("ShelveLoc", Spline("Price", 3), "Advertising", "City", Log("Income")),
    *(Interaction("ShelveLoc", Spline("Price", 3)), Interaction(Spline("Price", 3), "Advertising")),
]
CASES = {
    "plain": ("Sales", TERMS, {}),
    "HC3": ("Sales", TERMS, {"errors": "HC3"}),
    "clustered": ("Sales", TERMS, {"cluster": "Age"}),
    "weighted": ("Sales", TERMS, {"weights": "Population"}),
    "logged": (Log("CompPrice"), TERMS, {}),
    "curved": ("Sales", _CURVED, {}),
    "logistic": ("High", TERMS, {"family": "binomial"}),
    "logistic_HC1": ("High", TERMS, {"family": "binomial", "errors": "HC1"}),
    "newey_west": ("Sales", TERMS, {"errors": "HAC"}),
    "frequencies": ("Sales", TERMS, {"frequencies": "Repeats"}),
    "spline": ("Sales", _SPLINE, {}),
    "rates": ("Units", TERMS, {"family": "poisson", "exposure": "Education"}),
    "negative_binomial": ("Units", TERMS, {"family": "negative_binomial", "exposure": "Education"}),
    "firth": ("High", TERMS, {"family": "binomial", "method": "firth"}),
    "huber": ("Sales", TERMS, {"method": "huber"}),
    "grouped": ("Sales", TERMS, {"group": "Band"}),
}


@cache
def seats():
    table = bundled("carseats")
    return table.assign(
        City=(table.Urban == "Yes").astype(int),
        High=(table.Sales > 8).astype(int),
        Units=(table.Sales**2 / 10).round(),
        Band=table.Age // 4,
        Repeats=table.Age % 3 + 1,
    )


@cache
def model_of(case):
    response, terms, options = CASES[case]
    return fit(seats(), response, terms, **options)
