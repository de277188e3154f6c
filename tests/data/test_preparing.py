"""Edits of columns, made columns, reshaping and descriptive tables."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import Dataset, FitlineError, compute
from core.data.describing import is_yes_no, missing_costs, missing_map, possible_codes, table_one
from core.data.preparing import menus
from core.data.preparing.codebook import codebook_of
from core.data.preparing.editing import Editor
from core.data.preparing.replay import completed, prepared, with_columns
from core.data.preparing.reshaping import numbered_run
from core.data.preparing.steps import Column, Preparation, Reshaping, ToGroups, ToLong
from core.data.samples import load_sample
from core.data.selection import Between, KeepLevels
from core.memory import guarded_by
from core.progress import watching

PEOPLE = Dataset(
    "people",
    pd.DataFrame({"age": [20, 30, -99, 70], "race": [1, 2, 3, 1], "pay": [1.0, 2.0, 4.0, 8.0]}, [2, 3, 4, 5]),
    labels={"pay": "Weekly pay"},
)
RACES = (("1", "white"), ("2", "black"), ("3", "other"))


def add(columns, name, formula):
    return Editor(PEOPLE, columns).adding(name, formula)


def change(columns, column, **changes):
    editor = Editor(PEOPLE, columns)
    return editor.changing(column, replace(editor.column(column), **changes))[0]


def frame_of(columns):
    return with_columns(PEOPLE, columns).frame


def test_a_missing_code_reaches_what_was_made_before_it():
    before = PEOPLE.frame.copy()
    columns = change(add((), "centred", "age - mean(age)"), "age", missing=("-99", "n/a"))
    np.testing.assert_array_equal(frame_of(columns).centred, [-20, -10, np.nan, 30])
    pd.testing.assert_frame_equal(PEOPLE.frame, before)
    assert not PEOPLE.frame.attrs


def test_levels_are_named_and_ordered():
    columns = change((), "race", kind="category", levels=RACES, order=("3",))
    assert list(frame_of(columns).race) == ["white", "black", "other", "white"]
    assert list(frame_of(columns).race.cat.categories) == ["other", "white", "black"]
    partly_named = change((), "race", kind="category", levels=RACES[1:2])
    assert list(frame_of(partly_named).race.cat.categories) == ["1", "black", "3"]


def test_new_names_reach_formulas_and_filters():
    columns = add(change((), "race", kind="category"), "w", "if(race = 1, pay, 0)")
    columns = add(add(columns, "common", "lump(race, 2)"), "usual", 'common = "1"')
    editor = Editor(PEOPLE, columns)
    columns, renaming = editor.changing(
        "race", replace(editor.column("race"), name="ethnic group", levels=RACES)
    )
    assert list(frame_of(columns).w) == [1, 0, 0, 8]
    assert list(frame_of(columns).common) == ["white", "Other", "Other", "white"]
    assert list(frame_of(columns).usual) == [1, 0, 0, 1]
    assert columns[1].formula == 'if([ethnic group] = "white", pay, 0)'
    assert renaming.filter(KeepLevels("race", ("1",))) == KeepLevels("ethnic group", ("white",))


@pytest.mark.parametrize(
    ("column", "changes", "words"),
    [
        ("age", {"name": "pay"}, "is taken"),
        ("age", {"name": " "}, "needs a name"),
        ("age", {"kind": "category"}, "“half” could no longer be made"),
        ("race", {"kind": "date"}, "No value"),
        ("race", {"kind": "category", "levels": (("1", "2"),)}, "Another level"),
        ("half", {"formula": "half + 1"}, "no column “half”"),
    ],
)
def test_an_edit_that_would_break_something_is_refused(column, changes, words):
    with pytest.raises(FitlineError, match=words):
        change(add((), "half", "age / 2"), column, **changes)


def test_new_rows_come_as_in_the_file_or_as_prepared():
    columns = change(change((), "race", kind="category", levels=RACES), "age", name="years", missing=("-99",))
    fitted = frame_of(add(columns, "score", 'center(years) + (race = "black")'))
    as_in_file = pd.DataFrame({"age": [50, -99], "race": [2, 1]})
    as_prepared = pd.DataFrame({"years": [50, None], "race": ["black", "white"], "score": 0})
    for new in (as_in_file, as_prepared):
        np.testing.assert_array_equal(completed(new, fitted, ["score"]).score, [11, np.nan])


def test_the_codebook_knows_labels_and_inputs():
    columns = add(add(add((), "rate", "pay / age"), "twice", "2 * rate + race"), "before", "lag(rate)")
    book = codebook_of(frame_of(change(columns, "pay", name="wage", unit="€")))
    assert (book.title("wage"), book.title("age")) == ("Weekly pay (€)", "age")
    assert book.inputs("twice") == ("wage", "age", "race")
    assert book.inputs("twice", response="wage") == ("rate", "race")
    assert book.inputs("before") == ("before",)
    assert book.are_related("before", "wage")
    assert not book.are_related("rate", "race")


def test_menus_write_formulas():
    assert menus.cut_at("x", "2,000, 500 10,20").formula == "bins(x, 10, 20, 500, 2000)"
    assert menus.lagged("diff", "a b", 1, None, ["g"]).formula == "diff([a b], 1, row(), g)"
    merged = menus.recoded("race", {"1": "white", "2": "not", "3": "not"}, numeric=True)
    assert list(compute(PEOPLE.frame, merged.formula)) == ["white", "not", "not", "white"]
    dated = pd.DataFrame({"d": pd.to_datetime(["2024-04-07", "2024-01-01"])})
    assert list(compute(dated, menus.date_part("month", "d").formula).cat.categories) == ["Jan", "Apr"]


def test_wide_to_long_and_back():
    wide = pd.DataFrame(
        {"country": ["A", "B", "C"], "1960 [YR1960]": [1, None, 5], "1961 [YR1961]": [3, None, 9]}
    )
    table, years = Dataset("bank", wide), tuple(numbered_run(wide.columns))
    long = Preparation((), Reshaping(ToLong(years, "year", "gdp"), Preparation(), excluded=(2,)))
    expected = {"country": list("AABB"), "year": [1960.0, 1961] * 2, "gdp": [1, 3, None, None]}
    pd.testing.assert_frame_equal(prepared(table, long).frame, pd.DataFrame(expected, range(1, 5)))
    for summary, values in {"mean": [2, np.nan], "sum": [4, np.nan], "count": [2, 0]}.items():
        back = Preparation((), Reshaping(ToGroups(("country",), summary, ("gdp",), "rows"), long))
        np.testing.assert_array_equal(prepared(table, back).frame[["gdp", "rows"]].T, [values, [2, 2]])


def test_descriptive_figures_match_r():
    frame = load_sample("penguins").frame
    table = table_one(frame, ["body_mass_g", "sex"], by="species")
    # R: x <- with(palmerpenguins::penguins, body_mass_g[species == "Adelie"]); summary(x); sd(x, TRUE)
    assert list(table["species: Adelie (n = 152)"]) == [
        *("151 (1)", "3,701 (459)", "3,700 [3,350 to 4,000]", "2,850 to 4,775"),
        *("146 (6)", "73 (50.0%)", "73 (50.0%)"),
    ]


def test_table_one_is_as_short_as_a_journals():
    frame = pd.DataFrame({"sex": [1, 2, 2, 2] * 2, "age": [20.0, 30, 40, 50] * 2, "arm": list("aabb") * 2})
    # R: sd(rep(2:5 * 10, 2)); sd(rep(2:3 * 10, 2))
    assert table_one(frame, ["sex", "age"], "arm").iloc[:3].to_numpy().tolist() == [
        ["sex", "1, n (%)", "2 (25.0%)", "2 (50.0%)", "0 (0.0%)"],
        ["", "2, n (%)", "6 (75.0%)", "2 (50.0%)", "4 (100.0%)"],
        ["age", "Mean (SD)", "35.0 (12.0)", "25.0 (5.8)", "45.0 (5.8)"],
    ]


@pytest.mark.parametrize("kind", ["str", "category"])
def test_table_one_pools_the_rarest_levels(kind):
    names = pd.Series([None, "z", "z", *(f"n{at:02}" for at in range(30))], dtype=kind)
    table = table_one(names.to_frame("name"), ["name"]).iloc[:, 1:].to_numpy().tolist()
    assert len(table) == 21
    assert table[0] == ["n (missing)", "32 (1)"]
    assert table[-2:] == [["z, n (%)", "2 (6.2%)"], ["(12 other levels), n (%)", "12 (37.5%)"]]


def test_preparing_says_what_it_does_and_asks_for_memory():
    frame = pd.DataFrame({"a": np.arange(600_000.0), "b": 1.0, "c": 2.0})
    made = Preparation((Column("d", None, "a + 1", "a + 1"),))
    preparation = Preparation((), Reshaping(ToLong(("b", "c"), "name", "value"), made, (Between("a", 1),)))
    heard, asked = [], {}
    with (
        watching(lambda job: heard.append((job.words, job.done or 0))),
        guarded_by(lambda size, what: asked.update({what: size})),
    ):
        long = prepared(Dataset("table", frame), preparation).frame
    words, done = zip(*heard, strict=True)
    assert set(words) == {"Preparing the table", "Filtering the rows", "Reshaping the table"}
    assert list(done) == sorted(done)
    assert list(asked) == ["Preparing the table", "Filtering the rows", "Stacking these columns"]
    assert 1 < asked["Stacking these columns"] / long.memory_usage().sum() < 2


def test_what_missing_values_cost():
    frame = pd.DataFrame({"a": [None, None, 1, 1], "b": [None, 1, 1, 1], "c": [1, 1, None, 1]}, [5, 6, 8, 9])
    table, complete = missing_costs(frame, ["a", "b", "c"])
    assert (list(table.missing), list(table.cost), complete) == ([2, 1, 1], [1, 0, 1], 1)
    assert missing_map(frame, ["b", "c"], 2).to_numpy().tolist() == [["b", 5, 6, 0.5], ["c", 8, 9, 0.5]]


def test_codes_are_told_from_measurements():
    assert possible_codes(pd.Series([1, 2, 3, None] * 5)) == [1, 2, 3]
    assert not any(
        possible_codes(pd.Series(each * 5)) for each in ([0, 1], [1.5, 2], [2007, 2008], list(range(30)))
    )
    assert is_yes_no(pd.Series([0, 1, None]))
    assert not is_yes_no(pd.Series([0, 1] * 100 + [2]))
