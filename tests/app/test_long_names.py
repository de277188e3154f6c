"""Long names stay distinct, and leave a small chart its room."""

from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest

from core.characters import text_width
from tests.export.test_pictures import words_of
from ui.charts import categories, images
from ui.charts.labels import told_apart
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
    labels = [word for word in words_of(svg) if "…" in word]
    assert len(set(labels)) == len(NAMES)


def test_long_names_leave_a_low_chart_its_plot():
    points = Layer("points", {"x": range(5), "y": range(5)})
    x, y = category_axis(NAMES[:5], QUESTIONS[0], downward=False), Axis(QUESTIONS[1], 0, 5)
    [svg] = images.pictures([Chart("Low", x, y, [points], height=165)], "svg", Look())
    [plot, *_] = ElementTree.fromstring(svg).findall(".//{*}path[@class='background']")
    assert float(plot.get("d").partition("v")[2].partition("h")[0]) > 60
