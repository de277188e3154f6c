"""Cells that look like one thing and mean another."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from core import fit
from core.data.dataset import UNSETTLED
from core.data.reading.options import ReadOptions, typed_codes
from tests.data.reading import answered, asked, column, levels, read


@pytest.mark.parametrize(
    ("no", "yes", "mark"),
    [("FALSE", "TRUE", "NA"), ("no", "Yes", "n/a"), ("N", "Y", "?"), ("nein", "ja", "-")],
)
def test_a_mark_among_yes_and_no_is_missing(no, yes, mark):
    rows = "".join(f"{x},{ok}\n" for x, ok in enumerate([no, no, yes, no, yes, yes, mark], 1))
    frame = read(f"x,ok\n{rows}").frame
    assert frame["ok"].count() == 6
    # coef(glm(c(0,0,1,0,1,1) ~ I(1:6), binomial))
    assert abs(fit(frame, "ok", ["x"], family="binomial").estimates[1]) == pytest.approx(1.2140276)


@pytest.mark.parametrize("padding", [0, 400])
def test_a_mark_without_the_quotes_of_the_words_is_missing(padding):
    words = ['"DE"', '"FR"'] * (1 + padding)
    assert column([*words, "NA"]).frame["v"].isna().sum() == 1
    assert column([*words, '"NA"', "NA"]).frame["v"].tolist()[-2:] == ["NA", np.nan]
    assert levels(column([*words, "NA"], missing_marks=[("v", False)])) == ["DE", "FR", "NA"]


def test_elsewhere_a_mark_is_a_level_and_the_other_reading_is_offered():
    text = 'alley,x\nPave,1\nNA,2\n"Gravel, loose",4\n'
    assert "NA" in levels(read(text), "alley")
    assert answered(text, "Treat as missing").frame["alley"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["26:30:00", "0:45:00", "-1:15:00", "1 day, 2:00:00"], [26.5, 0.75, -1.25, 26]),
        (["26:30", "8:15"], [26.5, 8.25]),
        (["1:02:06", "58:30"], [1.035, 0.975]),
    ],
)
def test_durations(cells, hours):
    data = column([f'"{cell}"' for cell in cells])
    assert data.frame["v"].tolist() == pytest.approx(hours)
    assert any("hours" in note.text for note in data.notes)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Sales to date", [30706.91, 44120.5]),
        ("sales_to_date", [30706, 44120]),
        ("Due date", [30706.91, 44120.5]),
    ],
)
def test_a_name_that_mentions_a_date_leaves_numbers_alone(name, cells):
    assert column(cells, name).frame[name].tolist() == cells


def test_a_date_guessed_from_its_name_is_a_question():
    text = "Order date,x\n45730,1\n45731,3\n"
    assert read(text).frame["Order date"].iloc[0] == pd.Timestamp("2025-03-14")
    assert answered(text, "It is a number").frame["Order date"].iloc[0] == 45730


def test_two_digit_years():
    text = "born,seen\n14/02/62,14/02/24\n21/09/85,21/09/25\n"
    data = read(text)
    assert data.frame["born"].dt.year.tolist() == [1962, 1985]
    assert data.frame["seen"].dt.year.tolist() == [2024, 2025]
    assert len(asked(data)) == 1
    later = answered(text, "2062 to 2085")
    assert (later.frame["born"].dt.year.tolist(), asked(later)) == ([2062, 2085], [])
    assert answered(text, "1924 to 1925").frame["seen"].dt.year.tolist() == [1924, 1925]


def test_births_over_many_decades_are_all_in_the_past():
    assert column(["14-Feb-62", "03-Mar-41", "1-Jan-05"]).frame["v"].dt.year.tolist() == [1962, 1941, 2005]


def test_plans_stay_in_the_future_but_not_silently():
    years = [date.today().year + ahead for ahead in (-1, 0, 2)]
    data = column([f"14/02/{year % 100}" for year in years])
    assert (data.frame["v"].dt.year.tolist(), len(asked(data))) == (years, 1)


@pytest.mark.parametrize(
    "cells",
    [
        ["2", '"1,3"', "1"],
        ['"2,4"', '"1,3"'],
        ["41.2S", "12.5S"],
        ["12B", "7B"],
        ["007", "07", "7"],
        ["3.5 N", "1 N"],
    ],
)
def test_codes_that_look_like_numbers_wait_for_an_answer(cells):
    assert "v" in column(cells).frame.attrs[UNSETTLED]
    assert len(levels(column(cells, column_types=[("v", "category")]))) == len(cells)


def test_decimal_commas_in_a_comma_file_are_still_numbers():
    assert read('a,b\n2,"0,5"\n"1,3",7\n').frame["a"].tolist() == [2, 1.3]
    assert column(["2", '"1,3"'], column_types=[("v", "number")]).frame["v"].tolist() == [2, 1.3]


@pytest.mark.parametrize("cells", [["2009-10", "2010-11"], ["1999/00", "2011/12", "2012/13"]])
def test_seasons_are_categories(cells):
    assert levels(column(cells)) == cells
    assert column(["2009-10", "2009-11"]).frame["v"].dtype.kind == "M"


def test_names_that_look_alike_merge_only_on_request():
    text = "v,x\nWestside,1\nWest Side,2\n westside ,4\nEast,3\n"
    assert levels(read(text)) == ["East", "West Side", "Westside"]
    assert levels(answered(text, "Merge them")) == ["East", "Westside"]


@pytest.mark.parametrize(
    "ordered",
    [
        ["Jan", "Feb", "Mar", "Dec"],
        ["April", "May", "August"],
        ["Monday", "Friday", "Sunday"],
        ["tue", "thu", "NA"],
    ],
)
def test_months_and_weekdays_are_in_calendar_order(ordered):
    assert levels(column(sorted(ordered))) == ordered


def test_other_spellings():
    np.testing.assert_array_equal(column(["1", "***", "#####", "7.5*"]).frame["v"], [1, np.nan, np.nan, 7.5])
    stamps = ["2021/03/04 9:15:02 PM GMT+1", "2021/03/04 3:15:02 p.m. EST", "2021-03-05 01:45:02 UTC+5:30"]
    assert set(column(stamps).frame["v"]) == {pd.Timestamp("2021-03-04 20:15:02")}


def test_times_of_one_place_keep_their_clock():
    stamps = ["2025-03-01T00:00:00+01:00", "2025-07-01 23:30 CEST"]
    assert list(column(stamps).frame["v"]) == [pd.Timestamp("2025-03-01"), pd.Timestamp("2025-07-01 23:30")]


def test_gaps_under_labels_are_a_question():
    text = "group,y\ncontrol,1\n,2\n,4\ntreated,3\n,7\n,5\n"
    assert (read(text).frame["group"].count(), len(asked(read(text)))) == (2, 1)
    assert answered(text, "Repeat").frame["group"].tolist() == ["control"] * 3 + ["treated"] * 3
    assert not asked(answered(text, "Leave them empty"))


@pytest.mark.parametrize("typed", ["-99, -98", "-99,-98", "-99; -98", "-99 -98", " -99 ,-98, "])
def test_codes_for_missing_as_people_list_them(typed):
    assert typed_codes(typed) == typed_codes(typed, ",") == ("-99", "-98")
    data = column(["-99", "4", "-98"], missing_codes=typed)
    assert (data.frame["v"].count(), asked(data)) == (1, [])


def test_a_decimal_comma_is_no_list_of_codes():
    assert typed_codes("-200,0", ",") == ReadOptions(missing_codes=["-200,0"]).missing_codes == ("-200,0",)


def test_a_code_that_matches_nothing_is_said():
    [text] = asked(read("a,b\n-99,refused\n4,ok\n5,fine\n", missing_codes=["-99", "refused", "-97"]))
    assert "“-97”" in text
    assert "-99" not in text
    assert "refused" not in text


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("gbk", "地区,收入"), ("shift_jis", "地域,収入"), ("cp1251", "город,доход"), ("cp1250", "Město,příjem")],
)
def test_another_encoding_is_picked_by_sight(encoding, names):
    data = f"{names}\na,1\nb,2\n".encode(encoding)
    assert read(data).frame.columns[0] in asked(read(data))[0]
    right = answered(data, names.split(",")[0])
    assert (list(right.frame), asked(right)) == (names.split(","), [])


def test_a_spreadsheets_day_numbers_under_the_name_day():
    data = column(["45296", "45299"], "day")
    assert data.frame["day"].tolist() == [pd.Timestamp("2024-01-05"), pd.Timestamp("2024-01-08")]
    assert len(asked(data)) == 1
    assert column(["1", "2"], "day").frame["day"].tolist() == [1, 2]
