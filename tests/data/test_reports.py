"""Tables as reports and instruments print them."""

import numpy as np
import pytest

from core.data.questions import LayoutError
from core.data.reading import blocks
from tests.data.reading import answered, asked, read

PAIRS = "".join(f"{400 - at}\t{at * at % 11}.25\n" for at in range(20))
SETTINGS = "MAKER\tAcme\nSTEP\t-1\nPOINTS\t20\n"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "region,2023,2023,2024,2024\nregion,old,young,old,young\nN,1,5,3,4\nS,5,2,7,1\n",
            ["region", "2023 old", "2023 young", "2024 old", "2024 young"],
        ),
        (
            ",2023,,2024,\nregion,old,young,old,young\nN,1,5,3,4\nS,5,2,7,1\n",
            ["region", "2023 old", "2023 young", "2024 old", "2024 young"],
        ),
        (
            ",old,old,young,young\nregion,2023,2024,2023,2024\nN,1,5,3,4\nS,5,2,7,1\n",
            ["region", "old 2023", "old 2024", "young 2023", "young 2024"],
        ),
        ("400,410,420\n0.11,0.31,0.2\n0.14,0.35,0.27\n", ["400", "410", "420"]),
        ("id,900.5,902.1,905\nA,0.11,0.31,0.2\nB,0.14,0.35,0.27\n", ["id", "900.5", "902.1", "905"]),
        (
            "400,402,404,406,408\n390,512,377,401,455\n420,380,498,407,366\n",
            ["400", "402", "404", "406", "408"],
        ),
        ("region,2023\nN,5.5\nS,7\n", ["region", "2023"]),
    ],
)
def test_numbers_in_a_header(text, names):
    frame = read(text).frame
    assert (list(frame), len(frame)) == (names, 2)


def test_a_header_of_numbers_alone_is_a_question():
    assert len(answered("400,410,420\n0.11,0.31,0.2\n0.14,0.35,0.27\n", "row of data").frame) == 3


@pytest.mark.parametrize(("months", "years"), [(12, 3), (900, 400)])
@pytest.mark.parametrize("gap", ["\n", ",\n", ""])
def test_stacked_tables(months, years, gap):
    monthly, annual = (
        "period,sales\n" + "".join(f"p{at},{at % 9}.5\n" for at in range(size)) for size in (months, years)
    )
    for text in (f"{monthly}{gap}Annual figures\n{annual}", f"{annual}{gap}Monthly figures\n{monthly}"):
        assert len(read(text).frame) == months
        other = answered(text, "Read the table at")
        assert len(other.frame) == years
        assert len(answered(text, "Read the table at", header_row=other.settled.header_row).frame) == months


@pytest.mark.parametrize(
    "rows",
    [
        "N,a,1,10\nN,b,2,30\nN,Total,3,20\nS,a,4,50\nS,b,7,70\nS,Total,11,60\nAll,Total,14,40\n",
        "N,Subtotal,3,20\nN,a,1,10\nN,b,2,30\nS,Subtotal,11,60\nS,a,4,50\nS,b,7,70\n",
        "N,a,1,10\nN,b,2,30\nN Total,,3,40\nS,a,4,50\nS,b,7,70\nS Total,,11,120\nGrand Total,,14,160\n",
        "N,a,1,10\nN,b,2,30\nS,a,4,50\nS,b,7,70\nTotal,a,5,60\nTotal,b,9,100\n",
    ],
)
def test_subtotals_are_left_out_unless_kept(rows):
    text = f"region,shop,sold,rate\n{rows}"
    assert (read(text).frame["sold"].tolist(), asked(read(text))) == ([1, 2, 4, 7], [])
    assert len(answered(text, "Bring the totals back").frame) == rows.count("\n")


def test_rows_called_totals_that_do_not_add_up_are_a_question():
    text = "firm,x\nShell,4\nBP,9\nTotal,5\nShell,3\nBP,8\nTotal,7\n"
    assert (len(read(text).frame), len(asked(read(text)))) == (6, 1)
    assert len(answered(text, "Leave them out").frame) == 4
    assert not asked(answered(text, "ordinary"))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("#   t   temp\n    0   20.5\n    1   21.0\n", {"t": [0, 1], "temp": [20.5, 21]}),
        ("# Run 4 of the oven\n# t temp\n0 20.5\n1 21.0\n", {"t": [0, 1], "temp": [20.5, 21]}),
        (
            "Oven heat, as measured in 2024\n  t   temp\n  0   20.5\n  1   21.0\n",
            {"t": [0, 1], "temp": [20.5, 21]},
        ),
        (
            "Oven heat\n t  temp\n--  ----\n 0  20.5\n 1  21.0\n\nSource: our lab, 2024\n",
            {"t": [0, 1], "temp": [20.5, 21]},
        ),
        (
            "area       rent\nNorth End  12.5\nDocks       9.0\n",
            {"area": ["North End", "Docks"], "rent": [12.5, 9]},
        ),
        (
            "area      rent\nNorth End 12.5\nSouth End  9.0\n",
            {"area": ["North End", "South End"], "rent": [12.5, 9]},
        ),
        (
            "area  mean rent\nNorth End  12.5\nDocks  9\n",
            {"area": ["North End", "Docks"], "mean rent": [12.5, 9]},
        ),
        (
            "year  rain   sun\n2021  12.5  80.1\n2022        75.0\n2023   9.0  61.2  Provisional\n",
            {
                "year": [2021, 2022, 2023],
                "rain": [12.5, None, 9],
                "sun": [80.1, 75, 61.2],
                "Column 4": [None, None, "Provisional"],
            },
        ),
        ("x y\n1 2\n30 4 E\n5 600\n", {"x": [1, 30, 5], "y": [2, 4, 600], "Column 3": [None, "E", None]}),
        ("weight\n5 kg\n7 kg\n", {"weight": [5, 7]}),
        ("price\n1 200\n3 450\n", {"price": [1200, 3450]}),
    ],
)
def test_text_aligned_with_spaces(text, columns):
    frame = read(text).frame.astype(object)
    assert frame.where(frame.notna(), None).to_dict("list") == columns


@pytest.mark.parametrize(
    "text",
    [
        f"{SETTINGS}XYDATA\n{PAIRS}",
        f"{SETTINGS}\n{PAIRS}",
        f"{SETTINGS}nm\tabs\n{PAIRS}",
        f"{SETTINGS}XYDATA\n{PAIRS}\n[Details]\n"
        + "".join(f"LAMP{at}\t{at}\nMODE{at}\tfast\n" for at in range(15)),
        f"nm\tabs\n{PAIRS}END\nGAIN\t3\n",
    ],
)
@pytest.mark.parametrize("separator", "\t,")
def test_settings_around_a_table(text, separator):
    frame = read(text.replace("\t", separator)).frame
    assert frame.shape == (20, 2)
    assert frame.iloc[:, 0].tolist() == list(range(400, 380, -1))


@pytest.mark.parametrize(
    "footer",
    [
        "Remarks,,\nAll prices are in euros before tax,,\n",
        "Legend\nx = rooms\n",
        "Summary,,\nMean,2.5,15\nSD,0.7,7\n",
    ],
)
def test_a_footer_that_starts_with_one_word(footer):
    assert len(read(f"town,rooms,price\nAyr,3,10\nBath,2,20\n{footer}").frame) == 2


@pytest.mark.parametrize(
    "text",
    [
        "Dear Ann,\n\nThanks for your note of 3 May.\nWe will pay the 1,200 euros, as agreed.\nBo\n",
        "12 High Street\n4 January 2021\n\nDear Sir\nI am writing about the flat that you offer.\nBo Kim\n",
    ],
)
def test_a_letter_is_refused(text):
    with pytest.raises(LayoutError, match="sentences, not a table") as refusal:
        read(text)
    assert read(text, **refusal.value.answers[0].changes).frame.shape[1] == 1


def test_a_refusal_carries_what_the_controls_need():
    text = "a,b\n1,2\n3,4,5\n6,7\n"
    with pytest.raises(LayoutError, match="Row 3 has 3 cells") as refusal:
        read(text)
    assert (refusal.value.settled.separator, refusal.value.lines) == (",", tuple(text.split()))
    assert read(text, **refusal.value.answers[0].changes).frame.index.tolist() == [2, 4]


@pytest.mark.parametrize("seed", range(12))
def test_odd_lines_in_any_block_leave_the_other_rows_alone(seed, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 1)
    chance = np.random.default_rng(seed)
    ending, word = ["\n", "\r\n", "\r"][seed % 3], ["a", '"a,b"', '"a\nb"', '5" a'][seed % 4]
    values = chance.normal(size=(3_000, 2))
    values[chance.random(3_000) < 0.01 * seed, 1] = np.nan
    rows = [f"{at},{word},{x!r},{y!r}".removesuffix(",nan") for at, (x, y) in enumerate(values.tolist(), 3)]
    title = "Title" + "," * 3_000
    frame = read(ending.join([title, "at,word,x,y", *rows, "Source: us, 2024", ""])).frame
    np.testing.assert_array_equal(frame[["x", "y"]], values)
    np.testing.assert_array_equal(frame["at"], frame.index)


def test_the_same_header_after_an_empty_row_is_a_question():
    text = "period,sales\nJan,5\nFeb,6\nMar,7\n\nperiod,sales\n2020,25\n2021,30\n"
    assert [len(answered(text, label).frame) for label in ("one table", "separate")] == [5, 3]


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        (f"MAKER\tAcme\nMODEL\tX\nXYDATA\n{PAIRS}", (20, 2)),
        (SETTINGS + PAIRS, (20, 2)),
        ("state\tn  y\nOhio     37  \t344\nUtah\t9\t\t415\nIowa      6\t358\n", (3, 3)),
        (
            "name     kind   n\nAnn Lee  cat    1\nBo       dog    2\nCy       dog\nDi       cat    4\n",
            (4, 3),
        ),
        ("id, comment\n1, this is a rather long comment\n2, and so is this one as well\n", (2, 2)),
        ("400,500\n0.1,0.2\n0.3,0.1\n0.2,0.5\n0.4,0.4\n", (4, 2)),
        ("5.1,3.5,1.4,0.2\n4.9,3.0,1.4,0.2\n4.7,3.2,1.3,0.2\n", (3, 4)),
    ],
)
def test_shapes(text, shape):
    assert read(text).frame.shape == shape


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("name   pet\nAnn    cat\nBo     dog\n", [["Ann", "cat"], ["Bo", "dog"]]),
        ("name    pet\n-----   ---\nAnn     cat\nBo      dog\n", [["Ann", "cat"], ["Bo", "dog"]]),
        ("name pet\n Ann  ox\n  Bo  ox\nCarl cat\n", [["Ann", "ox"], ["Bo", "ox"], ["Carl", "cat"]]),
        (
            "Pets of the street\n\nname      pet\nAnn Lee   cat\nBo        guinea pig\n\nSource: a survey\n",
            [["Ann Lee", "cat"], ["Bo", "guinea pig"]],
        ),
        (
            "Owners and their animals\nname      pet\nAnn Lee   cat\nBo\nCy        dog\n",
            [["Ann Lee", "cat"], ["Bo", ""], ["Cy", "dog"]],
        ),
        (
            "name   pet\nAnn    cat\nBo     2 dogs\nCy     dog\nDi     ox\n",
            [["Ann", "cat"], ["Bo", "2 dogs"], ["Cy", "dog"], ["Di", "ox"]],
        ),
    ],
)
def test_aligned_text_without_numbers(text, rows):
    frame = read(text).frame
    assert list(frame) == ["name", "pet"]
    assert frame.astype(object).fillna("").to_numpy().tolist() == rows


def test_words_with_single_spaces_are_one_column_until_the_user_says_otherwise():
    text = "name pet\nAnn cat\nBo dog\n"
    assert (read(text).frame.shape, len(asked(read(text)))) == ((2, 1), 1)
    assert list(answered(text, "Split").frame) == ["name", "pet"]
    assert not asked(answered(text, "one column"))
    assert read("name\nAnn  Lee\nBo Li\nCarl  Moe\nDi\nEd Wu\nFlo Ray\n").frame.shape == (6, 1)
