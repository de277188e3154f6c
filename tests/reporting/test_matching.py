"""Models that were kept before and after an edit of the table, side by side."""

from types import SimpleNamespace

import pytest

from core import Factor, Interaction, Poly, Spline, fit, regression_table
from core.model.fitting import fit_spec
from core.reporting.paragraphs import methods_paragraph
from core.reporting.statistics import printed
from core.specs.spec import Spec
from core.work.preparing import add_column, edit_column
from core.work.ranking import rank_models
from tests.saving.test_preparation import people, work

CROSSED = Spec("pay", ("centred", "town", Interaction("town", "centred")))


def entry(name, document):
    data = document.selection.rows()
    return name, data, fit_spec(data.frame, document.page("multiple").spec)


def models(*documents):
    return {name: entry(name, document)[2] for name, document in zip("ABC", documents, strict=False)}


def rows(table):
    found = {row[0]: row[1:] for row in table.frame.itertuples(index=False) if row[0]}
    return {name: found[name] for name in list(found)[1 : list(found).index("N")]}


@pytest.mark.parametrize(
    ("estimate", "error", "decimals", "texts"),
    [
        (5.105e-6, 1.03e-5, 3, ("0.000005", "0.000010")),
        (-1.04e-7, 9.6e-6, 3, ("-0.0000001", "0.0000096")),
        (0.00062, 0.0014, 3, ("0.0006", "0.0014")),
        (0.012, 0.011, 2, ("0.012", "0.011")),
        (12.345, 0.678, 2, ("12.35", "0.68")),
    ],
)
def test_small_figures_keep_two_digits(estimate, error, decimals, texts):
    row = SimpleNamespace(estimate=estimate, std_error=error, conf_low=-1, conf_high=1)
    assert printed(row, decimals, with_error=True)[:2] == texts


def test_renaming_keeps_one_row_with_its_name_and_step():
    before = add_column(work(Spec("pay", ("age", "town", "both"))), "both", 'if(town == "b", age, 0)')
    after = edit_column(edit_column(before, "town", levels=(("b", "central"),)), "age", name="years")
    both = models(before, edit_column(after, "pay", name="wage"))
    table = regression_table(both, labels={"town[b]": "Centre"}, steps={"age": 5, "years": 10})
    assert list(rows(table)) == ["years (per 10)", "Centre", "town[c]", "both"]
    assert all(first == second for first, second in rows(table).values())
    assert table.title == "Regression of wage"
    apa = regression_table(both, style="apa", terms=["age"]).frame
    assert apa.iloc[1].tolist() == apa.iloc[3].tolist()


def test_two_definitions_of_one_name_get_a_row_each():
    before = work(CROSSED)
    table = regression_table(models(before, edit_column(before, "centred", formula="age / 1000")))
    found = rows(table)
    assert found["centred (age - mean(age))"][1] == found["town[b] × centred (age / 1000)"][0] == ""
    assert "differently, so each definition has a row" in " ".join(table.notes)


def test_different_knots_are_told():
    both = {str(df): fit(people(), "pay", [Spline("age", df)]) for df in (2, 3)}
    assert "different knots" in " ".join(regression_table(both).notes)


def test_interactions_and_powers_follow_the_names_of_their_parts():
    model = fit(people(), "pay", [Poly("age", 2), "town", Interaction("town", "age")])
    labels = {"age": "Age", "town[b]": "Centre"}
    assert {"Age²", "Centre × Age", "town[c] × Age"} < set(
        rows(regression_table({"A": model}, labels=labels))
    )
    assert "Own" in rows(regression_table({"A": model}, labels=labels | {"town[b] × age": "Own"}))


def test_only_models_that_become_one_are_said_to_differ_only_in_their_rows():
    whole, other = entry("A", work()), entry("C", work(CROSSED))
    ranking = rank_models([whole, entry("B", work().with_rows(excluded=(3, 4))), other])
    assert ranking.twins == (("A", "B"),)
    assert "“A” and “B” differ only in their rows" in " ".join(map(str, ranking.notes))
    assert not rank_models([whole, entry("B", work()), other]).twins


def test_the_methods_tell_categories_from_numbers():
    terms = {"A": "race", "B": Factor("race"), "C": Factor("race", coding="binary")}
    text = methods_paragraph({name: fit(people(), "pay", [term]) for name, term in terms.items()})
    assert all(f"pay on race{end}" in text for end in (".", " (as categories).", " (as one category"))
    assert "B and C: The reference category is race = 1." in text
