"""Any text reaches a chart, a report and a workbook, and a renderer that dies takes nothing with it."""

import base64
import io
import re
import sys
from xml.etree import ElementTree

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest

from core import FitlineError, Interaction, fit, regression_table
from core.characters import shortened, xml_safe
from core.data.dataset import Dataset
from core.export import workbook
from core.work.tables import Selection, Table
from ui.charts import fits, images, vega
from ui.charts.plot import Axis, Chart, Layer, category_axis
from ui.charts.standalone import Look
from ui.render.documents import html_file, word_file
from ui.render.report import Report, Reported

# Emoji at both odd and even offsets, so that any limit on length falls inside one.
TEXTS = [
    "end\uffff",
    "\ufffe",
    "a\x01",
    "a\x02",
    "nul\0",
    "Very satisfied 😀😀😀",
    "😀" * 70,
    "a" + "😀" * 70,
]


def chart_of(text):
    table = {"x": [0], "y": [0], "group": [0], "row": [1], "name": [text]}
    layers = [Layer("points", table), Layer("text", {"x": [0], "y": [0], "text": [text]}, label=text + "!")]
    return Chart(text, category_axis([text], text), Axis(text, -1, 1), layers, groups=(text,))


def words_of(svg):
    texts = ("".join(node.itertext()) for node in ElementTree.fromstring(svg).findall(".//{*}text"))
    return [text.rstrip("\u200b") for text in texts if text]


def test_any_text_in_every_place_of_a_chart():
    texts = [*TEXTS, "half \ud83d"]
    drawn = images.pictures(list(map(chart_of, texts)), "svg", Look(title=texts[0], notes=tuple(texts)))
    for text, svg in zip(texts, drawn, strict=True):
        # The legend twice, the tick, both titles, and the mark.
        assert sum(word.startswith(xml_safe(text)[:3]) for word in words_of(svg)) >= 6
    assert images.png(chart_of(" ".join(texts)), Look(title=" ".join(texts))).startswith(b"\x89PNG")


def test_a_long_label_is_cut_between_characters():
    assert [shortened(text, 6) for text in ("abcdef", "abcdefg", "😀😀😀", "a😀😀😀")] == [
        "abcdef",
        "abcde…",
        "😀😀😀",
        "a😀😀…",
    ]


@pytest.fixture(scope="module")
def report():
    x, noise = np.random.default_rng(0).normal(size=(2, 160))
    frame = pd.DataFrame({"y\uffff": x + noise, "x\x01": x, TEXTS[-1]: np.resize(TEXTS, 160)})
    data, model = Dataset("table", frame), fit(frame, "y\uffff", list(frame.columns[1:]))
    entries = (Reported("Model", data, model, Selection(Table(data))),)
    return Report(entries, entries, regression_table({"Model": model}, intervals=True, level=0.99), 0.99)


def test_the_report_in_word(report):
    document = docx.Document(io.BytesIO(word_file(report.title, list(report.parts()))))
    assert "Very satisfied 😀😀😀" in " ".join(document.element.body.itertext())
    assert len(document.inline_shapes) > 5


def test_the_report(report):
    page = html_file(report.title, list(report.parts()))
    assert page == xml_safe(page)
    assert "99%" in page
    assert "95%" not in page
    pictures = re.findall(r"base64,([^\"]+)", page)
    assert any("Very satisfied 😀😀😀" in words_of(base64.b64decode(each)) for each in pictures)
    captions = re.findall(r'<p class="fl-quiet">([^.<]*)\.[^<]*</p></figure>', page)
    assert {"No sign of collinearity", "Enough rows"} <= set(captions)
    assert not {"Collinearity", "Too few rows"} & set(captions)


def test_the_workbook(report):
    book = openpyxl.load_workbook(io.BytesIO(workbook(report.entries[0].model, TEXTS)))
    levels = [cell.value for cell in book["Levels"]["A"][1:]]
    assert len(set(levels)) == len(TEXTS)
    assert "Very satisfied 😀😀😀" in levels


def test_a_renderer_that_is_killed_names_the_chart(monkeypatch):
    dying = "import os; print('AAAA'); print('AA', end='', flush=True); os._exit(134)"
    monkeypatch.setattr(images, "_RENDERER", (sys.executable, "-c", dying))
    with pytest.raises(FitlineError, match="stopped at the chart “second”"):
        images.pictures([chart_of("first"), chart_of("second")], "svg", Look())


def test_a_legend_names_its_column():
    names = ["prefer", "Whether the house stands in a preferred part of town"]
    charts = []
    for name in names:
        frame = pd.DataFrame({"x": range(8), name: ["no", "yes"] * 4, "y": [1, 3, 2, 7, 4, 9, 4, 15]})
        charts.append(fits.typical_effect(fit(frame, "y", ["x", name, Interaction("x", name)]), "x", 0.95))
    for name, svg in zip(names, images.pictures(charts, "svg", Look()), strict=True):
        assert words_of(svg).count(f"{name}:") == 1
    on_screen = [name in str(vega.spec_of(chart)) for name, chart in zip(names, charts, strict=True)]
    assert on_screen == [True, False]
