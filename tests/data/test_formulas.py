"""The formula language: values, mistakes, and whatever a user may type."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import FitlineError, compute
from core.data.formulas.evaluation import evaluate
from core.data.formulas.functions import FUNCTIONS
from core.data.formulas.learning import LEARNED, learn
from core.data.formulas.parsing import FormulaError, parse
from core.data.formulas.tree import Name, written

NAN = np.nan
FRAME = pd.DataFrame(
    {
        "x": [1.0, 2.0, NAN, 4.0, 8.0],
        "z": [2, 0, 1, 0, 4],
        "Read score": [10.0, 20.0, 30.0, 40.0, 50.0],
        "w [kg]": [1.0] * 5,
        "나이": [20, 70, 65, 64, 30],
        "आयु": [1, 2, 3, 4, 5],
        "Sepal.Length": [5.0] * 5,
        "g": pd.Categorical(["a", "b", "a", None, "a"]),
        "t": [3, 1, 2, 5, 1],
        "when": pd.to_datetime(
            ["2024-02-29", "2025-12-31 23:30", None, "2020-01-06", "1969-07-20"], format="ISO8601"
        ),
    },
    index=[2, 3, 5, 7, 11],
)


def cells(formula, frame=FRAME):
    return [None if pd.isna(value) else value for value in compute(frame, formula)]


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2^-1", 0.5),
        ("(-2)^2", 4),
        ("8 / 4 / 2 - 1 - 1", -1),
        ("= 2 × 3 − 1e1 ÷ 50%", -14),
        ("ROUND(2.5) + Round(-0.5) + round(1.005; 2)", 3.01),
        ("mod(-1, 3)", 2),
        ("log(8, 2) + ln(exp(1)) + log10(100)", 6),
        ("not 1 > 2 and (TRUE or false)", 1),
        ("AND(1, 2 > 1, OR(0, 1))", 1),
        ("[w [kg]] + `w [kg]` + Sepal.Length", 7),
        ("mean(x)", 3.75),
        ("sd(x)", 3.095695936834452),  # R: sd(c(1, 2, 4, 8))
        ("quantile(x, 0.25)", 1.75),  # R: quantile(c(1, 2, 4, 8), 0.25)
        ("count(x) + max(x) + sum(x) + median(x)", 30),
        ('date("2024-03-01") - date(2024, 2, 1)', 29),
    ],
)
def test_constants(formula, value):
    assert cells(formula) == pytest.approx([value] * 5)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("([Read score] + आयु) / 2", [5.5, 11, 16.5, 22, 27.5]),
        ('if(나이 >= 65, "old", “young”)', ["young", "old", "old", "young", "young"]),
        ('if(x > 1, "high", "low")', ["low", "high", None, "high", "high"]),
        ("x^0 + 1^x", [2, 2, None, 2, 2]),
        ("x > 1 or z = 1", [0, 1, None, 1, 1]),
        ('g <> "a"', [0, 1, 0, None, 0]),
        ("1 / (1 / z)", [2, None, 1, None, 4]),
        ("mean(x, z)", [1.5, 1, None, 2, 6]),
        ("max(x, z)", [2, 2, None, 4, 8]),
        ("ifmissing(x, 0) + ismissing(g)", [1, 2, 0, 5, 8]),
        ('if(x > 2, g, "")', [None, None, None, None, "a"]),
        ("lag(x, 1)", [None, 1, 2, None, 4]),
        ("lag(x, -1)", [2, None, 4, 8, None]),
        ("lag(आयु, 1, t, g)", [3, None, 5, None, None]),
        ("diff(आयु, 1, row(), g)", [None, None, 2, None, 2]),
        ("lag(g)", [None, "a", "b", "a", None]),
        ("bins(x, 2, 8)", ["< 2", "2 to < 8", None, "2 to < 8", "≥ 8"]),
        ("quantile_bins(x, 2)", ["< 3", "< 3", None, "≥ 3", "≥ 3"]),
        ("equal_bins(x, 2)", ["< 4.5", "< 4.5", None, "< 4.5", "≥ 4.5"]),
        ('recode(z, 0, "none", 1, "some", 2, "some")', ["some", "none", "some", "none", "4"]),
        ('recode(g, "a", 1, 0)', [1, 0, 1, None, 1]),
        ("lump(g, 2)", ["a", "Other", "a", None, "a"]),
        ('concat(g, "-", z)', ["a-2", "b-0", "a-1", None, "a-4"]),
        ("year(when) * 100 + month(when)", [202402, 202512, None, 202001, 196907]),
        ("weekday(when) * 10 + quarter(when)", [41, 34, None, 11, 73]),
        ('when >= "2024-02-29"', [1, 1, None, 0, 0]),
        ("day(when + 1)", [1, 1, None, 7, 21]),
    ],
)
def test_columns(formula, expected):
    before = FRAME.copy()
    assert cells(formula) == expected
    assert compute(FRAME, formula).index.equals(FRAME.index)
    pd.testing.assert_frame_equal(FRAME, before)


def test_the_result_shares_no_cells_with_the_table():
    frame = FRAME.assign(nullable=FRAME.z.astype("Float64"))
    for formula in ("x", "nullable + 1", "-x", "number(x)"):
        result = compute(frame, formula)
        result.iloc[0] = 99
    assert (frame.x.iloc[0], frame.nullable.iloc[0]) == (1, 2)


def test_undefined_results_are_counted():
    assert compute(FRAME, "x / z").attrs["notes"] == ("Division by zero leaves 2 rows missing.",)
    assert "1 row " in compute(FRAME, "sqrt(x - 2)").attrs["notes"][0]
    assert "too large" in compute(FRAME, "1e308 * x * 10").attrs["notes"][0]
    assert not compute(FRAME, "if(z = 0, 0, x / z)").attrs
    assert "Did you mean “a”?" in compute(FRAME, 'g = "A"').attrs["notes"][0]


def test_what_is_learned_is_frozen():
    tree, _ = learn("x - mean(x)", FRAME)
    assert written(tree) == "x - 3.75"
    assert list(evaluate(tree, pd.DataFrame({"x": [10.0]})).values) == [6.25]
    assert written(learn("center(x)", FRAME, (FRAME.x < 3).to_numpy())[0]) == "x - 1.5"


@pytest.mark.parametrize(
    ("formula", "part", "words"),
    [
        ("x + [read scor]", "[read scor]", "Did you mean “[Read score]”?"),
        ("X + 1", "X", "Did you mean “x”?"),
        ("1 + sqr(x)", "sqr", "Did you mean “sqrt”?"),
        ("Read score + 1", "score", "goes in brackets"),
        ("(x + 1", "", "closing bracket"),
        ("x + * 2", "*", "A value is missing"),
        ("x + 1)", ")", "closes nothing"),
        ("max(x, 2,000)", "000", "no thousands mark"),
        ("x * 1,5", ",", "decimal point"),
        ("1 < x < 3", "<", "two values at a time"),
        ('g = "a', '"', "no closing quotation mark"),
        ("x + g * 2", "g", "holds text"),
        ("if(x > 1, 1)", "if(x > 1, 1)", "Write if(test, yes, no)"),
        ('if(x > 1, "a", 0)', 'if(x > 1, "a", 0)', "mixes text"),
        ("year(x)", "x", "A date is needed"),
        ('when > "1/2/2020"', '"1/2/2020"', "year, month and day"),
        ("bins(x, 3, 2)", "bins(x, 3, 2)", "higher than"),
        ("__import__('os')", "__import__", "no function"),
    ],
)
def test_a_mistake_is_pointed_at(formula, part, words):
    with pytest.raises(FormulaError) as raised:
        compute(FRAME, formula)
    assert words in raised.value.problem
    assert formula[raised.value.start : raised.value.end] == part


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("x + " * 5_000 + "x", "too long"),
        ("(" * 4_000 + "x" + ")" * 4_000, "too deeply"),
        ("-" * 9_000 + "x", "too deeply"),
        ("x" + "^x" * 4_000, "too deeply"),
        ("[" * 9_000, "no closing bracket"),
    ],
    ids=range(5),
)
def test_excess_is_refused(formula, words):
    with pytest.raises(FitlineError, match=words):
        compute(FRAME, formula)


LEAVES = st.sampled_from(
    ["x", "z", "g", "when", "0", "2", "-1", "0.5", "1e308", '"a"', '""', '"2020-01-01"', "row()"]
)
NAMES = st.sampled_from(sorted(filter(str.isidentifier, {*FUNCTIONS, *LEARNED})))
SIGNS = st.sampled_from(["+", "-", "*", "/", "^", "=", "<", ">=", "<>", "and", "or"])
FORMULAS = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds("({} {} {})".format, inner, SIGNS, inner)
        | st.builds(lambda name, values: f"{name}({', '.join(values)})", NAMES, st.lists(inner, max_size=4))
        | inner.map("-{}".format)
    ),
    max_leaves=8,
)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    FORMULAS | st.text(max_size=12) | st.text("xz g()[]`\"'+-*/^<>=,.019e%", max_size=12),
    st.sampled_from([5, 1, 0]),
)
def test_any_text_gives_a_column_or_a_message(formula, rows):
    try:
        tree, result = learn(formula, FRAME[:rows])
    except FitlineError:
        return
    assert len(result.values) == rows
    assert not result.values.isin([np.inf, -np.inf]).any()
    pd.testing.assert_series_equal(evaluate(parse(written(tree)), FRAME[:rows]).values, result.values)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(max_size=8) | st.text("a []`1.", max_size=6) | st.sampled_from(["and", "Not"]))
def test_any_name_can_be_written(name):
    assert parse(written(Name(name))) == Name(name)


@pytest.mark.parametrize(
    ("times", "changes"),
    [
        ([2000, 2001, 2002, 2005, 2006], [NAN, 1, 2, NAN, 8]),
        ([1990, 1995, 2000, 2010, 2015], [NAN, 1, 2, NAN, 8]),
        (["2024-01-31", "2024-02-29", "2024-03-31", "2024-05-31", "2024-06-30"], [NAN, 1, 2, NAN, 8]),
        (["2025-03-01", "2025-03-02", "2025-03-03", "2025-03-07", "2025-03-08"], [NAN, 1, 2, NAN, 8]),
        ([f"2025-03-01 {hour}:00" for hour in (10, 11, 12, 14, 15)], [NAN, 1, 2, NAN, 8]),
        (
            ["2025-03-05", "2025-03-06", "2025-03-07", "2025-03-10", "2025-03-11"],
            [NAN, 1, 2, 4, 8],
        ),  # a weekend
        ([1, 2, 5, 9, 20], [NAN, 1, 2, 4, 8]),  # visits that keep to no period
    ],
)
def test_a_change_does_not_reach_over_a_skipped_period(times, changes):
    frame = pd.DataFrame(
        {"x": [1, 2, 4, 8, 16], "t": pd.to_datetime(times) if isinstance(times[0], str) else times}
    )
    tree, result = learn("diff(x, 1, t)", frame[::-1])
    np.testing.assert_array_equal(result.values[::-1], changes)
    assert ["1 row " in note.text for note in result.notes] == ([True] if np.isnan(changes[3]) else [])
    np.testing.assert_array_equal(evaluate(parse(written(tree)), frame).values, changes)
    # Work that was saved with the plain formula as its frozen one keeps its numbers.
    np.testing.assert_array_equal(evaluate(parse("diff(x, 1, t)"), frame).values, [NAN, 1, 2, 4, 8])


@pytest.mark.parametrize(
    "formula",
    [
        'v = "b"',
        "v <> w",
        'oneof(v, "a", w)',
        'contains(v, "É")',
        "ismissing(v)",
        "category(v)",
        "concat(v, w)",
    ],
)
def test_plain_text_is_calculated_with_as_a_category_is(formula):
    frame = pd.DataFrame({"v": ["b", None, "é", "a", "b"], "w": ["b", "a", None, "c", "a"]})
    pd.testing.assert_series_equal(compute(frame, formula), compute(frame.astype("category"), formula))
