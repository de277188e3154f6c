"""What the screen decides by ids and types rather than by words, and curves that the rows leave open."""

import numpy as np
import pandas as pd
import pytest

from core import fit
from core.data.dataset import UNSETTLED
from core.messages import UnsettledError
from tests.app.driver import App
from tests.models.tables import mixed_table
from ui.render import markup, tables


def test_a_users_column_is_not_taken_for_a_term_of_art():
    own = markup.table(pd.DataFrame({"p": [1e-20], "AIC": [1.0]}))
    assert "1e-20" in own
    assert "<abbr" not in own
    ours = markup.table(tables.coefficient_table(fit(mixed_table(), "y", "x"), 0.95))
    assert "&lt; 1e-16" in ours
    assert ours.count("<abbr") == 4


@pytest.mark.parametrize("vary", ["few", "x"])
def test_a_curve_with_too_many_bends_is_drawn_through_the_rows_own_values(vary):
    frame = mixed_table()[["y", "few", "x"]]
    app = App("multiple", frame, y="y", xs=["few", "x"], powers=["few"], **{"degree:few": 5})
    app.set(vary=vary, tab="effects")
    assert "support degree 3 at most" in app.text
    for title in ("Prediction", "Effect of few", "Effect of x"):
        (line,) = (layer.table for layer in app.charts[title].layers if layer.kind == "line")
        assert len(line["y"]) >= 4
        assert np.isfinite(line["y"]).all()


def test_an_unsettled_column_is_refused_as_one():
    frame = mixed_table()
    frame.attrs[UNSETTLED] = {"x": "Is the comma a decimal mark?"}
    with pytest.raises(UnsettledError, match="decimal mark"):
        fit(frame, "y", "x")
    assert fit(frame, "y", "z").n == len(frame)
