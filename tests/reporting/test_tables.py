"""The regression table, the other tables and the paragraphs. r_reference.R made R's values."""

import io
import re

import pandas as pd
import pytest
from scipy import stats

from core import FitlineError, Interaction, Log, fit, regression_table
from core.reporting.cells import Number, paddings
from core.reporting.frames import headed, tabulated
from core.reporting.model_tables import anova_frame, anova_table, marginal_table, ratios_table
from core.reporting.paragraphs import methods_paragraph, results_paragraphs
from core.version import version
from tests.models import tables
from tests.reporting.cases import R, seats

LARGE = ["Price", "Advertising", "ShelveLoc", "Age"]


def pair(**options):
    return {"A": fit(seats(), "Sales", LARGE[:2], **options), "B": fit(seats(), "Sales", LARGE, **options)}


def lines(table):
    return {row[0]: list(row[1:]) for row in table.frame.itertuples(index=False)}


def test_models_stand_side_by_side_with_errors_in_brackets():
    models = pair()
    table = regression_table(models)
    assert list(table.frame.columns) == ["Term", "A", "B"]
    price = [model.coefficients.iloc[1] for model in models.values()]
    assert table.frame.iloc[2].tolist() == ["Price", *(f"{row.estimate:.3f}" for row in price)]
    assert table.frame.iloc[3].tolist() == ["", *(f"({row.std_error:.3f})" for row in price)]
    statistic, df, df_residual, _ = R["change"]
    gain = models["B"].summary.r_squared - models["A"].summary.r_squared
    found = lines(table)
    assert found["N"] == ["400", "400"]
    assert found["Age"][0] == ""
    assert found["ΔR²"] == ["", f"{gain:.3f}"]
    assert found["F for the change"] == ["", f"{statistic:.3f}"]
    assert found["df"] == ["", f"{df}, {df_residual}"]
    assert "The reference category is ShelveLoc = Bad." in table.notes


def test_no_change_is_tested_between_different_rows_or_values():
    small = fit(seats(), "Sales", LARGE[:2])
    for frame in (seats().iloc[1:], seats().assign(Price=seats().Price ** 2)):
        assert "ΔR²" not in lines(regression_table({"A": small, "B": fit(frame, "Sales", LARGE)}))


def test_a_change_names_its_model_unless_that_is_the_one_before():
    models = pair() | {"C": fit(seats(), "Sales", [*LARGE[:2], "Income"])}
    assert lines(regression_table(models))["Change from"] == ["", "A", "A"]


def test_each_models_errors_and_rows_are_named():
    gaps = seats().assign(Age=seats().Age.mask(seats().index < 3))
    models = {
        "A": fit(gaps, "Sales", ["Price"], errors="HC3"),
        "B": fit(gaps, "Sales", ["Age"], cluster="US"),
    }
    notes = " ".join(regression_table(models, notes={"A": ["Only shops."]}).notes)
    assert "A: Standard errors are robust (HC3). Only shops." in notes
    assert "B: Standard errors are clustered by “US”. 397 of 400 rows used" in notes


def test_terms_are_ordered_renamed_and_hidden():
    table = regression_table(
        pair(), terms=["Age", "Price"], labels={"Age": "Mean age"}, decimals=2, stars=True
    )
    assert table.frame.Term[:5].tolist() == ["Mean age", "", "Price", "", "N"]
    assert re.fullmatch(r"-0\.0\d+\*\*\*", table.frame.B[0])
    assert "not shown: Intercept, Advertising" in " ".join(table.notes)
    assert table.notes[-1] == "* p < 0.05, ** p < 0.01, *** p < 0.001."


def test_apa_style():
    table = regression_table({"A": fit(seats(), "Sales", ["Price"])}, style="apa")
    assert table.headings == ("Predictor", "B", "SE", "β", "t", "p", "LL", "UL")
    line = stats.linregress(seats().Price, seats().Sales)
    _, _, beta, t, p, *_ = lines(table)["Price"]
    assert [beta, t, p] == [f"{line.rvalue:.2f}", f"{line.slope / line.stderr:.2f}", "< .001"]


def test_crude_and_adjusted_odds_ratios():
    model = fit(seats(), "High", ["US", "Price"], family="binomial")
    (a, b), (c, d) = pd.crosstab(seats().US, seats().High).to_numpy()
    table = regression_table({"A": model}, crude=True, intervals=True, steps={"Price": 10})
    assert table.headings == ("Term", "Crude", "Adjusted")
    assert lines(table)["US[Yes]"][0] == f"{a * d / (b * c):.3f}"
    tens = fit(seats().assign(Price=seats().Price / 10), "High", ["US", "Price"], family="binomial")
    expected = regression_table({"A": tens}, intervals=True).frame.A[4:6].tolist()
    assert table.frame.Adjusted[4:6].tolist() == expected
    assert table.frame.Term[4] == "Price (per 10)"


def test_a_small_estimate_is_never_printed_as_zero():
    model = fit(seats().assign(Price=seats().Price * 1000), "Sales", ["Price"])
    assert regression_table({"A": model}).frame.A[2:4].tolist() == ["-0.0000531", "(0.0000054)"]


def test_decimals_align():
    table = tabulated("", pd.DataFrame({"x": [698, -1.308, -0.79, 4.5e-5]}))
    assert table.frame.x.tolist() == ["698.000", "-1.308", "-0.790", "0.000045"]
    column = [Number("-1,204.5", "**"), Number("0.125", bracketed=True), Number("400"), Number("< .001")]
    padded = [
        before + str(cell) + after for cell, (before, after) in zip(column, paddings(column), strict=True)
    ]
    assert len({"".join(sorted(re.sub(r"\d", "0", text))) for text in padded}) == 1


def test_a_spreadsheet_reads_errors_as_positive_numbers_and_names_as_text():
    model = fit(seats().rename(columns={"Price": "=1+1"}), "Sales", ["=1+1"])
    cells = pd.read_csv(io.BytesIO(regression_table({"A": model}, stars=True).to_csv()))
    assert cells.iloc[2].tolist() == ["'=1+1", -0.053, "***"]
    assert cells.iloc[3, :2].tolist() == ["'=1+1: standard error", 0.005]


def test_the_anova_table_is_that_of_car():
    table = anova_frame(pair()["B"])
    expected = pd.DataFrame(R["anova"]).apply(pd.to_numeric, errors="coerce")
    assert table["Sum of squares"].tolist() == pytest.approx(expected[0])
    assert table["F(df, 394)"][:4].tolist() == pytest.approx(expected[2][:4])
    explained = expected[2] * expected[1]
    assert table["Partial η²"][:4].tolist() == pytest.approx((explained / (explained + 394))[:4])


def test_the_results_paragraph_has_the_usual_form():
    # ISLR, tables 3.1 and 3.2
    (text,) = results_paragraphs({"A": fit(tables.textbook("Advertising"), "Sales", ["TV"])})
    assert "R² = .61, adjusted R² = .61, F(1, 198) = 312.14, p < .001." in text
    assert "with higher Sales, b = 0.048, 95% CI [0.042, 0.053], t(198) = 17.67, p < .001." in text


def test_no_direction_is_told_for_part_of_an_interaction():
    (text,) = results_paragraphs({"A": fit(seats(), "Sales", ["Price", "Age", Interaction("Price", "Age")])})
    assert "For Price, where Age = 0," in text
    assert "associat" not in text


def test_the_methods_paragraph():
    gaps = seats().assign(Age=seats().Age.mask(seats().index < 3))
    text = methods_paragraph({"A": fit(gaps, Log("Price"), ["Age", "US"], errors="HC1")})
    for wanted in ("of log(Price) on Age and US", "397 of 400 rows", "robust (HC1)", f"Fitline {version()}"):
        assert wanted in text


@pytest.mark.parametrize("kind", tables.KINDS)
def test_every_kind_of_model_is_reported(kind):
    model = tables.model_of(kind)
    models = {"A": model, "B": tables.model_of("plain")}
    made = [regression_table(models, stars=True, crude=True), regression_table(models, style="apa")]
    if model.has_tests and model.has_terms:
        made.append(anova_table(model))
    if model.words.ratio and model.has_tests and not model.is_separated:
        made += [ratios_table(model, {"x": 2}), marginal_table(model, {"x": 2})]
    texts = [methods_paragraph(models), *results_paragraphs(models), *map(repr, made)]
    assert not re.search(r"\b(nan|inf|None)\b|= –|\(–", " ".join(texts))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"terms": ["Prices"]}, "No model has the term"),
        ({"style": "mla"}, "economics"),
        ({"decimals": -1}, "0 to 8"),
        ({"steps": {"Price": 0}}, "above zero"),
        ({"level": 95}, "between 0 and 1"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(FitlineError, match=cause):
        regression_table(pair(), **options)


def test_a_slope_keeps_three_digits_beside_a_large_intercept():
    tidy = pd.DataFrame(
        {"estimate": [27_338.586, 4.766], "conf_low": [22_009.6, 3.931], "conf_high": [32_667.6, 5.601]}
    )
    table = tabulated("", headed(tidy, {name: name for name in tidy}))
    assert table.frame.iloc[1].tolist() == ["4.77", "3.93", "5.60"]
