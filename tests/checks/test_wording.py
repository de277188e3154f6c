"""The sentences carry the right numbers. Figures for Advertising and Default are ISL's."""

import re

import numpy as np
import pandas as pd
import pytest

from core import Interaction, Log, Poly, fit
from core.formatting import number
from core.wording import explain_coefficients, explain_fit
from tests.models.tables import KINDS, mixed_table, model_of, textbook

DATA = mixed_table()


def told(*arguments, **options):
    return " ".join(explain_coefficients(fit(*arguments, **options)))


def test_a_slope_and_the_fit():
    model = fit(textbook("Advertising"), "Sales", ["TV"])
    expected = (
        "An increase of 1 in “TV” goes with “Sales” being 0.0475 higher (95% interval 0.0422 to 0.0528)."
    )
    assert explain_coefficients(model)[0] == expected
    assert "99% interval 0.0405 to 0.0545" in explain_coefficients(model, 0.99)[0]
    assert "miss by 3.24, against 5.2 for simply using the mean" in explain_fit(model)
    assert "61.2%" in explain_fit(model)


def test_odds():
    text = told(textbook("Default"), "default", ["balance", "income", "student"], family="binomial")
    assert "An increase of 100 in “balance” goes with 77.5% higher odds that “default” is “Yes”" in text
    assert "“student” = “Yes” (rather than “No”) goes with 47.6% lower odds" in text
    assert text.count("leave the direction open") == 1


def test_logs():
    assert "“y” being 21% higher" in told(DATA.assign(y=DATA.z**2), Log("y"), [Log("z")])
    assert "A 10% higher “z” goes with “y” being 0.953 higher" in told(
        DATA.assign(y=10 * np.log(DATA.z)), "y", [Log("z")]
    )
    assert "“y” being 50% lower" in told(DATA.assign(y=0.5**DATA.x), Log("y"), ["x"])


def test_interactions_say_where_a_slope_holds():
    frame = DATA.assign(y=np.where(DATA.h == "u", 2, 5) * DATA.x)
    text = told(frame, "y", ["x", "h", Interaction("x", "h")])
    assert "With “h” = “u”, an increase of 1 in “x” goes with “y” being 2 higher" in text
    assert (
        "With “h” = “v” (rather than “u”), the difference in “y” for an increase of 1 in “x” is 3 higher"
        in text
    )


def test_a_slope_is_told_at_its_partners_median():
    frame = pd.DataFrame({"x": np.arange(21) % 4, "year": 1990 + np.arange(21)})
    text = told(frame.assign(y=frame.x * (frame.year - 1997)), "y", ["x", "year", Interaction("x", "year")])
    assert "With “year” = 2000, an increase of 1 in “x” goes with “y” being 3 higher" in text


def test_a_curve_is_read_off_its_predictions():
    model = fit(DATA, "y", [Poly("year", 8), "g", Interaction(Poly("year", 8), "g")])
    sentence = explain_coefficients(model)[1]
    stop, start = map(
        int, re.search(r"With “g” = “a”, “year” at (\d+) \(rather than (\d+)", sentence).groups()
    )
    change = np.diff(model.predict(pd.DataFrame({"year": [start, stop], "g": "a"})).estimate)[0]
    assert f"being {number(abs(change), 3)} {'higher' if change > 0 else 'lower'}" in sentence


def test_hundreds_of_levels_take_a_few_sentences():
    frame = mixed_table(2000).assign(shop=lambda d: (d.index % 400).astype(str))
    sentences = explain_coefficients(fit(frame.assign(y=frame.y + 50 * (frame.shop == "77")), "y", ["shop"]))
    assert len(sentences) == 8
    assert any("“77”" in sentence for sentence in sentences)


def test_twins_get_no_figure():
    assert explain_coefficients(model_of("redundant"))[0].startswith("The data cannot tell “x” apart")


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_is_told_without_gaps_or_causes(kind):
    model = model_of(kind)
    for sentence in [*explain_coefficients(model), explain_fit(model)]:
        assert sentence.endswith(".")
        assert not re.search(r"–|∞|\bnan\b|no effect|\bcauses?\b|leads to|\*", sentence)


def test_an_interaction_under_a_logged_response_is_a_percentage():
    # Alone, each doubles the price. Together they give 4.4 times, which is 10% more than 4.
    frame = pd.DataFrame({"pool": ["no", "yes"] * 4, "view": ["no", "no", "yes", "yes"] * 2})
    frame["price"] = np.outer([1.01, 1 / 1.01], [1, 2, 2, 4.4]).ravel()
    told = explain_coefficients(fit(frame, Log("price"), ["pool", "view", Interaction("pool", "view")]))[2]
    assert told.startswith(
        "On top of their separate effects, “pool” = “yes” (rather than “no”) together with"
    )
    assert "10% higher" in told
