"""The manual's table of what goes with what, and the reasons for the rest."""

import re
from itertools import combinations

from core import FitlineError, adjusted_means
from core.export import python_script
from tests.crossing.cases import ALLOWED, CASES, WAYS, Case, fitted, pairs_in, refusal
from tests.reference import ROOT

ROWS = {
    "Least squares": Case(),
    "Logged response": Case("logged response"),
    "Logistic": Case("logistic"),
    "Poisson": Case("Poisson"),
    "Negative binomial": Case("negative binomial"),
    "Penalised": Case(method="penalised"),
    "Firth": Case("logistic", "Firth"),
    "Huber": Case(method="Huber"),
    "Random intercept": Case(method="random intercept"),
}


def answers(ask, case):
    try:
        return ask(fitted(case)[2]) is not None
    except FitlineError:
        return False


def allows(case, **choices):
    """In one family or another, where the row is a method."""
    families = {way.family for way in WAYS} if case.method != "plain" else {case.family}
    return any(refusal(case._replace(family=family, **choices)) is None for family in families)


def line(case):
    model = fitted(case)[2]
    methods = dict.fromkeys(
        way.method for way in ALLOWED if way.family == case.family and way.method != "plain"
    )
    return [
        (", ".join(methods) or "none") if case.method == "plain" else "",
        allows(case, weights="frequency"),
        allows(case, exposure=True),
        model.has_tests and all(allows(case, errors=errors) for errors in {way.errors for way in WAYS}),
        answers(lambda model: adjusted_means(model, "g"), case),
        model.has_prediction_intervals,
    ]


def test_the_manuals_table():
    section = (ROOT / "docs" / "models.md").read_text("utf-8").partition("## What combines with what")[2]
    rows = [row.split("|")[1:-1] for row in section.split("\n## ")[0].splitlines() if row.startswith("| ")]
    words = {"yes": True, "no": False}
    found = {
        name.strip(): [words.get(each.strip(), each.strip()) for each in rest] for name, *rest in rows[1:]
    }
    assert found == {name: line(case) for name, case in ROWS.items()}


def test_only_a_penalised_model_of_counts_lacks_a_python_script():
    lacking = [case for case in CASES if not answers(python_script, case)]
    assert {(case.family, case.method) for case in lacking} == {("Poisson", "penalised")}


def test_the_cases_hold_every_pair_that_is_allowed():
    covered = set().union(*map(pairs_in, CASES))
    assert covered >= {pair for way in ALLOWED for pair in combinations(enumerate(way[:5]), 2)}
    choices = {choice for case in CASES for choice in enumerate(case)}
    assert covered >= {(one, other) for one in choices for other in choices if one[0] < other[0] >= 5}


def test_every_refusal_says_what_to_do():
    for reason in set(map(refusal, WAYS)) - {None}:
        assert re.search(r"(\. |, or )(Remove|remove|Choose|Switch) ", reason), reason
