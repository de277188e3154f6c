"""A random intercept whose group is a column made from the predictors."""

import pandas as pd
import pytest

from core import fit
from core.work.preparing import add_column
from tests.app.driver import App
from tests.app.test_handing_in import pupils
from ui.state.steps import take_step


def test_predict_uses_the_chosen_group_and_not_the_one_that_the_sliders_would_make():
    frame = pupils().assign(
        block=[f"b{at % 4}" for at in range(120)], kind=[f"k{at % 3}" for at in range(120)]
    )
    app = App("multiple", frame).do(
        take_step, "Add", lambda old: add_column(old, "plot", "concat(block, kind)")
    )
    values = {"hrs": 5, "block": "b0", "kind": "k0"}
    app.set(y="score", xs=list(values), group="plot").visit("predict")
    app.set(**{f"at:{name}": value for name, value in values.items()})
    plain, row = (
        fit(frame.assign(plot=frame.block + frame.kind), "score", list(values), group="plot"),
        pd.DataFrame([values]),
    )

    def shown():
        return float(app.equation.partition("=")[2])

    assert shown() == pytest.approx(plain.predict(row).estimate[0], abs=0.01)
    app.set(group="b1k1")
    assert shown() == pytest.approx(plain.predict(row.assign(plot="b1k1")).estimate[0], abs=0.01)
