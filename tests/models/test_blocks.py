"""The shortcuts of a pass over the rows, against the plain computation."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from core import FitlineError, Log, Penalty, fit


@pytest.mark.parametrize("rows", [2047, 2048, 2049, 70_001])
@pytest.mark.parametrize("columns", [0, 1, 22, 23])
def test_thin_and_wide_tables_of_any_length_agree_with_lstsq(rows, columns):
    rng = np.random.default_rng(rows + columns)
    x, y, weights = rng.normal(3, 1, (rows, columns)), rng.normal(size=rows), rng.uniform(1, 4, rows)
    frame = pd.DataFrame(x).add_prefix("x")
    for name, root in ((None, np.ones(rows)), ("w", np.sqrt(weights))):
        expected = np.linalg.lstsq(np.column_stack([np.ones(rows), x]) * root[:, None], y * root)[0]
        model = fit(frame.assign(y=y, w=weights), "y", frame.columns, weights=name)
        assert model.estimates == approx(expected, abs=1e-11)


def test_predictions_and_notes_stay_with_their_rows_across_blocks():
    rng = np.random.default_rng(0)
    known = pd.DataFrame({"u": rng.uniform(1, 2, 300), "g": rng.choice(list("ab"), 300)})
    known = known.assign(v=known.u + rng.normal(0, 0.01, 300), y=rng.normal(size=300))
    model = fit(known, "y", [Log("u"), "v", "g"])
    odd = pd.DataFrame(
        {"u": [np.nan, -1, 3, 1.1, 1.5, 9], "v": [1.5, 1.5, 1.5, 1.9, 1.5, np.inf], "g": [*"aaaac", None]}
    )
    few = pd.concat([known[:4].drop(columns="y"), odd], ignore_index=True)
    alone = pd.concat([model.predict(few[at : at + 1]) for at in few.index])
    assert alone.note.nunique() == 7
    for choices in (few.index, few.index[alone.estimate.notna()]):
        picks = rng.choice(choices, 150_000)
        pd.testing.assert_frame_equal(model.predict(few.loc[picks]), alone.loc[picks])


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("flaw", [None, np.nan, np.inf])
def test_columns_read_together_give_the_fit_of_columns_read_one_by_one(intercept, flaw):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(5, 1, (40, 121))).add_prefix("x")
    if flaw is not None:
        frame.loc[[3, 17], "x9"] = flaw
    names = list(frame.columns[:0:-1])
    # Repeated labels, even of unused columns, turn the shortcut off.
    apart = pd.concat([frame, pd.DataFrame(0, frame.index, ["unused"] * 2)], axis=1)
    for terms in (names, [*names[1:], Log("x120")]):
        quick, plain = (
            fit(each, "x0", terms, intercept=intercept, penalty=Penalty(0.05, 1)) for each in (frame, apart)
        )
        assert quick.summary.n == plain.summary.n == (40 if flaw is None else 38)
        assert quick.estimates == approx(plain.estimates, abs=1e-12)
        assert quick.predict(frame).estimate.tolist() == approx(
            plain.predict(apart).estimate.tolist(), nan_ok=True
        )


def test_an_extreme_column_among_many_is_refused():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 121))).add_prefix("x")
    with pytest.raises(FitlineError, match="“x7” reaches"):
        fit(frame.assign(x7=frame.x7 * 1e200), "x0", frame.columns[1:], penalty=Penalty(0.1, 1))
