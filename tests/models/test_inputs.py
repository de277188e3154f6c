"""Models with made predictors: predictions come from the original columns, and labels reach the words."""

import numpy as np
import pandas as pd
import pytest

from core import (
    FitlineError,
    Interaction,
    Log,
    Poly,
    ReadOptions,
    adjusted_means,
    fit,
    marginal_effects,
    simple_slopes,
)
from core.checks import run_checks
from core.model.curves import effect_curve, typical_values
from core.model.labels import with_labels
from core.model.scoring import score_file
from core.wording import explain_coefficients
from core.work.document import document_of
from core.work.preparing import add_column, edit_column
from core.work.tables import File, import_table

RANDOM = np.random.default_rng(0)
RAW = pd.DataFrame(
    {
        "age": RANDOM.integers(20, 70, 80),
        "size": RANDOM.uniform(1, 9, 80).round(2),
        "race": RANDOM.integers(1, 4, 80),
        "town": RANDOM.choice(["north", "south", "east"], 80, p=[0.6, 0.35, 0.05]),
        "smoke": RANDOM.integers(0, 2, 80),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(RANDOM.integers(0, 365, 80), "D"),
        "pay": RANDOM.normal(50, 5, 80).round(2),
    }
)
FORMULAS = {
    "square": "(years - mean(years))^2",
    "rate": "years / size",
    "big": "lump(town, 10)",
    "late": "month(day) > 6",
    "before": "lag(pay)",
}


def model_of(*terms):
    document = document_of(import_table(File("raw.csv", RAW.to_csv(index=False).encode())))
    document = edit_column(document, "age", name="years", missing=("-99",), label="Age", unit="years")
    document = edit_column(document, "pay", label="Weekly pay", unit="€")
    document = edit_column(document, "race", kind="category", levels=(("1", "white"), ("2", "black")))
    for name, formula in FORMULAS.items():
        document = add_column(document, name, formula)
    return fit(document.selection.rows().frame, "pay", terms)


def test_rows_as_in_the_file_get_their_fitted_values():
    model = model_of("years", "square", "rate", "race", "big", "late")
    new = RAW.drop(columns="pay")[:5]
    np.testing.assert_allclose(model.predict(new).estimate, model.predicted()[:5])
    untidy = new.rename(columns={"age": "Age"}).assign(town=new.town.str.upper(), Age=[*new.age[:4], -99])
    scored = score_file(model, untidy.to_csv(index=False).encode(), "new.csv", ReadOptions(), 0.95)
    np.testing.assert_allclose(scored.predictions.iloc[:, 0], [*model.predicted()[:4], np.nan])
    with pytest.raises(FitlineError, match="lack “size”"):
        model.predict(new.drop(columns="size"))


def test_a_column_and_what_is_made_from_it_move_together():
    model = model_of("years", "square", "big", "late", "before")
    assert model.inputs.varied == model.inputs.originals == ("years", "town", "day", "before")
    curve = effect_curve(model, "years", typical_values(model, model.inputs.varied))
    assert np.polyfit(curve.x, curve.estimate, 2)[0] == pytest.approx(model.estimates[2])
    by_day = effect_curve(model, "day", typical_values(model, model.inputs.varied))
    assert by_day.estimate.iloc[-1] - by_day.estimate.iloc[0] == pytest.approx(
        model.estimates[model.coefficient_names.index("late")]
    )
    assert any("change together" in sentence for sentence in explain_coefficients(model))


def test_a_ratio_alone_is_drawn_whole_but_predicted_from_its_parts():
    inputs = model_of("rate").inputs
    assert (inputs.varied, inputs.originals) == (("rate",), ("years", "size"))


def test_labels_units_and_two_groups_reach_the_sentences():
    model = model_of("years", "smoke")
    age, smoke, *_ = explain_coefficients(model)
    assert age.startswith("An increase of 1 in “Age” (years) goes with “Weekly pay” being")
    assert " € " in age
    assert smoke.startswith("“smoke” = 1 (rather than 0) goes with")
    assert list(effect_curve(model, "smoke", typical_values(model)).x) == [0, 1]


def test_labels_reach_every_kind_of_term():
    model = model_of("years", Poly(Log("years"), 2), Interaction("town", "years"))
    labels = list(with_labels(model, model.coefficients).term)
    assert labels[1:5] == ["Age (years)", "log(Age)", "log(Age)²", "town[north] × Age"]
    assert list(with_labels(model, model.anova).term)[1:] == ["log(Age) (degree 2)", "town × Age"]


def test_predictors_that_are_made_from_one_column_have_no_effect_of_their_own():
    model = model_of("years", "square", "smoke", Interaction("years", "smoke"))
    assert marginal_effects(model).term.tolist() == ["smoke"]
    with pytest.raises(FitlineError, match="none can move alone"):
        simple_slopes(model, "years", by="smoke")


def test_adjusted_means_keep_a_made_column_with_its_input():
    model = model_of("town", "years", "square", "rate", Interaction("town", "square"))
    at_means = pd.DataFrame(
        {"town": model.levels["town"], "years": RAW.age.mean(), "size": RAW["size"].mean()}
    )
    columns = ["estimate", "conf_low", "conf_high"]
    assert adjusted_means(model, "town")[columns].to_numpy() == pytest.approx(
        model.predict(at_means)[columns].to_numpy()
    )


def test_a_made_category_follows_the_level_it_is_made_from():
    model = model_of("town", "size", Interaction("size", "big"))
    at_mean = pd.DataFrame({"town": model.levels["town"], "size": RAW["size"].mean()})
    assert adjusted_means(model, "town").estimate.tolist() == pytest.approx(
        model.predict(at_mean).estimate.tolist()
    )
    with pytest.raises(FitlineError, match="made from the same columns"):
        adjusted_means(model, "big")


def test_other_means_are_averaged_over_possible_rows_only():
    model = model_of("race", "town", "size", Interaction("size", "big"))
    grid = pd.MultiIndex.from_product(
        [model.levels["race"], model.levels["town"]], names=["race", "town"]
    ).to_frame(index=False)
    expected = (
        model.predict(grid.assign(size=RAW["size"].mean())).estimate.groupby(grid.race, sort=False).mean()
    )
    assert adjusted_means(model, "race").estimate.tolist() == pytest.approx(expected.tolist())


def test_the_checks_call_columns_by_their_labels():
    findings = {check.key: check.finding for check in run_checks(model_of("years", "size"))}
    assert findings["leakage"] == "No predictor is a copy or a transform of “Weekly pay”."
