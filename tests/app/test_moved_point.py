"""A dragged point is part of the scene: all that is shown, kept, saved or linked is fitted with it."""

import json
import subprocess
import sys
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from core.export import python_script, script_data
from core.work.importing import carry_over
from core.work.manifest import document_from_json, document_to_json
from core.work.parts import PartReader, parts_of
from core.work.scripts import source_of
from core.work.tables import File
from tests.app.driver import App
from ui.state import keeping, scene

DRAG = {"mode": "drag_a_point"}
TABLE = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 7, 9], "y": [2, 5, 5, 9, 10, 11, 15, 17]})


def slope_of_points(app):
    tables = [layer.table for layer in app.charts["Drag a point"].layers if "row" in layer.table]
    return np.polyfit(*(np.concatenate([table[name] for table in tables]) for name in "xy"), 1)[0]


def slope_of_line(app):
    [line] = (layer.table for layer in app.charts["Drag a point"].layers if layer.label == "Fit")
    return np.diff(line["y"])[0] / np.diff(line["x"])[0]


def kept_with_a_move():
    return App("simple", TABLE, y="y", x="x").set(**DRAG, moved=[9, {"y": -2.5}]).keep("Pulled")


def test_the_fit_is_that_of_the_points_drawn_when_the_truth_changes_and_in_its_link():
    app = App("simple", link={"try": "2"}).set(moved=[6, {"x": 8.7, "y": 30}], **{"data.b1": -3})
    slope = slope_of_points(app)
    assert slope > -2
    assert slope_of_line(app) == pytest.approx(slope)
    assert f"{abs(slope):.4g} × x" in app.equation
    queries = []
    app.do(lambda: queries.append(scene.query()))
    link = dict(parse_qsl(queries[0][1:]))
    assert App("simple", link=link).equation == app.equation


def test_a_kept_model_has_the_move_and_the_table_does_not():
    app = kept_with_a_move()
    expected = np.polyfit(TABLE.x, [*TABLE.y[:-1], -2.5], 1)[0]
    saved = json.loads(json.dumps(document_to_json(app.document)))
    opened = document_from_json(saved, PartReader(bytes, parts_of(app.document)))
    assert opened.fit("Pulled").estimates[1] == pytest.approx(expected)
    assert opened.kept[0].selection.left_out() == ["Row 9 was moved by hand to y = -2.5."]
    app.click("Put the point back")
    assert slope_of_line(app) > 1.5
    app.do(keeping.reopen, app.document.kept[0])
    assert slope_of_line(app) == pytest.approx(expected)
    assert app.document.selection.rows().frame.y.tolist() == TABLE.y.tolist()
    moved = app.equation
    assert app.set(mode="fit").equation != moved


def test_the_script_makes_the_move(tmp_path):
    document = kept_with_a_move().document
    model = document.fit("Pulled")
    source = source_of(document.kept[0].selection, model)
    (tmp_path / "data.csv").write_bytes(script_data(model, source))
    (tmp_path / "model.py").write_text(python_script(model, source=source) + "\nprint(fit.params.iloc[1])")
    printed = subprocess.check_output([sys.executable, "model.py"], cwd=tmp_path, text=True)
    assert float(printed.split()[-1]) == pytest.approx(model.estimates[1])


def test_a_move_stays_behind_with_its_file():
    document = carry_over(kept_with_a_move().document, File("next.csv", TABLE.to_csv(index=False).encode()))
    assert document.kept[0].selection.move is None
    assert "moved" not in {**document.page("simple").settings, **document.kept[0].settings}


def test_a_date_can_be_moved():
    app = App("simple", TABLE.assign(x=pd.date_range("1970-01-02", periods=8)), y="y", x="x")
    app.set(**DRAG, moved=[9, {"x": 30}])
    assert slope_of_line(app) == pytest.approx(np.polyfit([*range(1, 8), 30], TABLE.y, 1)[0])


@pytest.mark.parametrize("moved", ["5", [999, {"y": 1}], [6, {"z": 1}], [6, {"y": "a"}], [6, {"y": 1e300}]])
def test_a_move_that_means_nothing_is_ignored(moved):
    app = App("simple", link={"try": "2"})
    before = app.equation
    assert app.set(moved=moved).equation == before
