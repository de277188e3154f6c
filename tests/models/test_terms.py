"""Codings and bases, against the same columns made by hand."""

import runpy
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from core import Factor, FitlineError, Interaction, Poly, fit
from core.checks import run_checks
from core.design import layout
from core.design.basis import Power
from core.export import python_script, script_data, workbook
from core.inference import pairwise
from core.lessons.routes import first_rows
from core.wording import explain_coefficients
from tests.models.tables import mixed_table

approx = pytest.approx
DATA = mixed_table()


def by_hand(*columns):
    x = np.column_stack([np.ones(len(DATA)), *columns]).astype(float)
    return x, np.linalg.lstsq(x, DATA.y)[0]


@pytest.mark.parametrize(
    ("coding", "numbers"), [("integer", {"b": 0, "a": 1, "c": 2}), ("binary", {"b": 0, "a": 1, "c": 1})]
)
def test_a_coding_is_its_column_of_numbers(coding, numbers):
    code, wide = DATA.g.map(numbers), pd.get_dummies(DATA.wide, drop_first=True).to_numpy()
    terms = [Factor("g", "b", coding), "x", "wide", Interaction("g", "x"), Interaction("g", "wide")]
    model = fit(DATA, "y", terms)
    x, estimates = by_hand(code, DATA.x, wide, code * DATA.x, wide * code.to_numpy()[:, None])
    assert model.estimates == approx(estimates)
    assert first_rows(model).to_numpy() == approx(x[:8])
    assert model.predict(DATA[DATA.g == "c"]).estimate.to_numpy() == approx((x @ estimates)[DATA.g == "c"])


def test_one_hot_beside_an_intercept_is_told_against_its_last_level():
    rest = ["x", Interaction("g", "x")]
    trapped, dummy = (fit(DATA, "y", [g, *rest]) for g in (Factor("g", coding="one_hot"), Factor("g", "c")))
    assert trapped.coefficients.dropna().estimate.tolist() == approx(dummy.estimates)
    assert np.isnan(trapped.estimates).sum() == 2
    assert set(explain_coefficients(dummy)) < set(explain_coefficients(trapped))


def test_a_gap_allows_for_the_slope_of_the_baseline_too():
    nested, crossed = (fit(DATA, "y", ["g", *x, Interaction("g", "x")]) for x in ([], ["x"]))
    assert explain_coefficients(nested)[:2] == explain_coefficients(crossed)[:2]


def test_tied_levels_are_told_compared_and_checked_as_such():
    steps, lumped = (fit(DATA, "y", [Factor("g", coding=each), "x"]) for each in ("integer", "binary"))
    assert explain_coefficients(steps)[0].startswith("Each step in “g” along a → b → c goes with")
    assert explain_coefficients(lumped)[0].startswith("Any “g” other than “a” goes with")
    assert pairwise(lumped, "g").p_value.tolist() == approx([lumped.coefficients.p_value[1]] * 2)
    assert pairwise(steps, "g").estimate.tolist() == approx(steps.estimates[1] * np.array([1, 2, 1]))
    (check,) = (each for each in run_checks(steps) if each.key == "coding")
    assert (check.verdict, check.remedies[0].spec.terms) == ("problem", (Factor("g"), "x"))
    true_lump = fit(DATA, "y", [Factor("g", "b", "binary"), "x", "z"])
    assert [each.verdict for each in run_checks(true_lump) if each.key == "coding"] == ["ok"]


def test_a_column_has_one_known_coding():
    with pytest.raises(FitlineError, match="no choice of coding"):
        Factor("g", coding="sum")
    with pytest.raises(FitlineError, match="two codings"):
        fit(DATA, "y", [Factor("g", coding="binary"), Interaction(Factor("g", coding="integer"), "x")])


class Beyond(NamedTuple):
    variable: str
    name: str
    knot: float

    def of(self, x):
        return (x - self.knot + abs(x - self.knot)) / 2


class Hinge(NamedTuple):
    """The simplest spline: a line with one bend."""

    variable: str
    degree: int = 2
    centre: float = 5.0
    half_range: float = 5.0

    def pieces(self):
        return [Power(self.variable, 1), Beyond(self.variable, "bend", 4.0)]

    def values(self, x, style):
        return [piece.of(x) for piece in self.pieces()]

    def expansions(self, style):
        return [{piece: Decimal(1)} for piece in self.pieces()]


def test_a_new_basis_is_fitted_and_exported_without_other_code(monkeypatch, tmp_path):
    monkeypatch.setattr(layout, "basis_of", lambda part, *_: Hinge(part.variable))
    model = fit(DATA, "y", [Poly("x", 2), "h", Interaction(Poly("x", 2), "h")])
    bend, v = np.maximum(DATA.x - 4, 0), DATA.h == "v"
    x, estimates = by_hand(DATA.x, bend, v, DATA.x * v, bend * v)
    assert model.estimates == approx(estimates)
    assert model.predict(DATA).estimate.to_numpy() == approx(x @ estimates)
    (tmp_path / "data.csv").write_bytes(script_data(model))
    (tmp_path / "model.py").write_text(python_script(model), "utf-8")
    assert sorted(runpy.run_path(str(tmp_path / "model.py"))["table"].estimate) == approx(sorted(estimates))
    (tmp_path / "model.xlsx").write_bytes(workbook(model))
    front = pd.read_excel(tmp_path / "model.xlsx", header=None, index_col=0, engine="openpyxl")
    assert front.loc["Estimate", 1] == approx(x[0] @ estimates)
