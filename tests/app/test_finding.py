"""Each row of docs/finding.md is followed in the app, and the classical tests are held to SciPy's."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from google.protobuf.text_format import MessageToString
from scipy import stats

from core.data.samples import load_sample
from tests.app.driver import App, plain
from tests.reference import ROOT

ROWS = {
    wanted: (where, address)
    for wanted, where, address in re.findall(
        r"^\| (.*) \| (.*) \| `(/.*)` \|$", (ROOT / "docs" / "finding.md").read_text("utf-8"), re.M
    )
}


def link_of(wanted):
    address = urlsplit(ROWS[wanted][1])
    return address.path.strip("/"), dict(parse_qsl(address.query))


def example(wanted):
    page, link = link_of(wanted)
    return App(page, link=link)


@pytest.mark.parametrize("wanted", ROWS)
def test_the_example_opens_with_every_control_that_its_row_names(wanted):
    app = example(wanted)
    assert not app.refused
    assert link_of(wanted)[1].items() <= app.link.items()  # a value that the page ignored would be gone
    for menu in ("terms", "intervals"):
        app.test.session_state[f"{app.address}.{menu}"] = True
    parts = [part.proto for part in app.run().test.main if getattr(part, "proto", None) is not None]
    shown = plain(" ".join(MessageToString(part, as_utf8=True) for part in parts))
    labels = re.findall(r"\*\*(.*?)\*\*", ROWS[wanted][0])
    assert labels
    assert not [label for label in labels if not re.search(f'[">]{re.escape(label)}["<]', shown)]


def masses_by(column):
    penguins = load_sample("penguins").frame
    return [masses.dropna() for _, masses in penguins.groupby(column, observed=True).body_mass_g]


def test_two_groups_give_students_t_and_nearly_welchs():
    females, males = masses_by("sex")
    app = example("t test, two groups")
    assert app.tables["Coefficients"].t.iloc[1] == pytest.approx(stats.ttest_ind(males, females).statistic)
    welch = stats.ttest_ind(males, females, equal_var=False).statistic
    assert app.set(errors="HC3").tables["Coefficients"].t.iloc[1] == pytest.approx(welch, rel=0.005)


def test_an_intercept_alone_gives_the_one_sample_t():
    expected = stats.ttest_1samp(load_sample("anscombe").frame.y1, 0).statistic
    assert example("t test, paired or one sample").tables["Coefficients"].t.tolist() == pytest.approx(
        [expected]
    )


def test_a_category_alone_gives_the_one_way_f():
    expected = stats.f_oneway(*masses_by("species")).statistic
    assert f"F(2, 339) = {expected:.2f}" in example("One-way ANOVA, Tukey's post-hoc test").text
