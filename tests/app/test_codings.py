"""On the Categorical page, the coding on screen is the model."""

import pytest

from core import Factor
from core.work.encoding import _term_from_json, _term_to_json
from tests.app.driver import App


@pytest.mark.parametrize(("coding", "column"), [("integer", "type code"), ("binary", "type[not ")])
def test_keep_the_tabs_and_the_report_take_the_coding(coding, column):
    app = App("categorical").pick("Coding", coding)
    equation = app.equation
    assert column in equation
    assert app.set(tab="tests").tables["Tests of terms"].df.tolist()[:-1] == [1, 1]
    assert app.keep("Coded").document.kept[0].spec.codings == {"type": coding}
    assert app.visit("report").equation == equation


@pytest.mark.parametrize("trap", [False, True])
def test_every_tab_of_one_hot_with_separate_slopes(trap):
    for app in App("categorical", coding="one_hot", separate=True, trap=trap).each_tab():
        assert not app.refused
        assert app.document.page("categorical").spec.intercept == trap


def test_the_remedy_for_forced_steps_stays_on_the_page():
    app = App("categorical", coding="integer", tab="checks").click("Use dummy coding")
    assert (app.address, app.equation) == ("categorical", App("categorical").equation)


def test_a_coding_is_saved_and_dummy_where_absent():
    factor = Factor("g", "b", "binary")
    assert _term_from_json(_term_to_json(factor)) == factor
    assert _term_from_json({"factor": "g", "baseline": "b"}) == Factor("g", "b")
