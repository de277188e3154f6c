"""Long names stay distinct, and leave a small chart its room."""

from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest

from core.characters import text_width
from tests.export.test_pictures import words_of
from ui.charts import categories, images
from ui.charts.labels import literal, told_apart
from ui.charts.plot import Axis, Chart, Layer, category_axis
from ui.charts.standalone import Look

QUESTIONS = [
    f"How satisfied are you with the {each} at this hotel overall?" for each in ("food", "staff", "room")
]
LEVELS = [
    f"Highest education[University degree of the {each} cycle, completed]" for each in ("first", "second")
]
NAMES = [
    *QUESTIONS,
    *LEVELS,
    *map(" × ".join, product(QUESTIONS, LEVELS)),
    *("a" * 40 + each + "a" * 40 for each in "xyz"),
    *("고객" * 20 + each + "😀" * 20 for each in "가나"),
]


@pytest.mark.parametrize("letters", [8, 12, 22, 42])
def test_different_names_get_different_labels(letters):
    labels = told_apart(NAMES, letters)
    assert len(set(labels)) == len(NAMES)
    assert max(map(text_width, labels)) <= letters + len(" (10)")


def test_a_label_shows_the_word_that_differs():
    labels = told_apart([*QUESTIONS, *LEVELS], 22)
    for word, label in zip(("food", "staff", "room", "first", "second"), labels, strict=True):
        assert word in label


def test_a_drawn_chart_repeats_no_label():
    [svg] = images.pictures([categories.bars("Bars", NAMES, np.ones(len(NAMES)), "")], "svg", Look())
    labels = [word for word in words_of(svg) if len(word) > 5]  # no tick of the other axis
    assert len(set(labels)) == len(NAMES)


def test_long_names_leave_a_low_chart_its_plot():
    points = Layer("points", {"x": range(5), "y": range(5)})
    x, y = category_axis(NAMES[:5], QUESTIONS[0], downward=False), Axis(QUESTIONS[1], 0, 5)
    [svg] = images.pictures([Chart("Low", x, y, [points], height=165)], "svg", Look())
    [plot, *_] = ElementTree.fromstring(svg).findall(".//{*}path[@class='background']")
    assert float(plot.get("d").partition("v")[2].partition("h")[0]) > 60


def test_categories_with_room_stand_whole_under_their_points():
    names = ["Degree of the first cycle", "Degree of the second cycle"]
    points = Layer("points", {"x": [0, 1], "y": [0, 1]})
    chart = Chart("Wide", category_axis(names, downward=False), Axis("y", 0, 1), [points], height=165)
    [svg] = images.pictures([chart], "svg", Look())
    anchors = {
        node.text: node.get("text-anchor") for node in ElementTree.fromstring(svg).findall(".//{*}text")
    }
    assert [anchors.get(literal(name)) for name in names] == ["middle", "middle"]


def test_a_narrow_picture_cuts_its_title_to_fit():
    chart = categories.bars("Bars", ["a"], [1], QUESTIONS[0])
    wide, narrow = (words_of(images.pictures([chart], "svg", Look(width))[0]) for width in (900, 300))
    assert QUESTIONS[0] in wide
    assert QUESTIONS[0] not in narrow
