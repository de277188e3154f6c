"""Both scripts are run for each kind of model, and their tables compared with the screen's."""

import io
import json
import os
import runpy
import shutil
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core import Factor, Interaction, Log, Poly, fit
from core.export import python_script, r_script, script_data
from core.model.dates import in_periods
from tests.export.cases import NOTES, SCRIPT_CASES, case
from tests.models.tables import mixed_table
from tests.reference import require

LEVEL = 0.99
FIGURES = {"R-squared": "r_squared", "sigma": "sigma", "AIC": "aic", "deviance": "deviance"}
FIGURES |= {"theta": "theta", "group SD": "group_sd"}
# One R process runs them all, since starting it takes longer than any script.
RUN_ALL = """
for (folder in list.dirs(recursive = FALSE)) {
  found <- new.env()
  sys.source(file.path(folder, "model.R"), found, chdir = TRUE)
  result <- list(names = rownames(found$table), table = as.list(as.data.frame(found$table)),
                 figures = as.list(found$figures))
  jsonlite::write_json(result, file.path(folder, "r.json"), digits = I(15), na = "null")
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("exported scripts")
    for kind in SCRIPT_CASES:
        model = case(kind)
        (root / kind).mkdir()
        (root / kind / "data.csv").write_bytes(script_data(model))
        (root / kind / "model.py").write_text(python_script(model, NOTES, LEVEL), "utf-8")
        (root / kind / "model.R").write_text(r_script(model, NOTES, LEVEL), "utf-8")
    return root


def run(*command, cwd, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def folder_after_r(folder):
    require(shutil.which("Rscript"), "R is not installed")
    run("Rscript", "-e", RUN_ALL, cwd=folder)
    return folder


def compare(model, table, figures):
    expected = (
        in_periods(model, model.coefficients_at(LEVEL))
        .iloc[model.solution.kept]
        .drop(columns="df", errors="ignore")
    )
    # A variance is found by a search, and Satterthwaite's df by differences.
    slack = 1 if model.spec.group is None and np.isnan(model.summary.theta) else 100
    # Each language names and orders a formula's columns in its own way.
    table = table.set_axis(expected.columns[1 : 1 + table.shape[1]], axis=1).astype(float)
    if [str(name).removesuffix(" (2)") for name in table.index] != expected.term.tolist():
        table, expected = table.sort_values("estimate"), expected.sort_values("estimate")
    for column in expected.columns[1:] if model.has_tests else ["estimate"]:
        # An interval's end can lie near zero, so it is judged as a distance from the estimate.
        ends = column.startswith("conf_")
        assert_allclose(
            table[column].astype(float) - (table.estimate.astype(float) if ends else 0),
            expected[column] - (expected.estimate if ends else 0),
            rtol=slack * (1e-5 if column == "p_value" else 1e-6),
            atol=1e-100,
        )
    assert figures or not model.has_tests
    if model.df_residual > 0:
        for name, value in figures.items():
            assert_allclose(
                value, getattr(model.summary, FIGURES[name]), rtol=slack * 1e-6, atol=slack * 1e-6
            )


@pytest.mark.parametrize("kind", SCRIPT_CASES)
def test_python(kind, folder, capsys):
    model = case(kind)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore" if model.solution.separated or model.df_residual <= 0 else "error")
        found = runpy.run_path(str(folder / kind / "model.py"))
    compare(model, found["table"], found.get("figures", {}))
    assert "out of the comment" not in capsys.readouterr().out


@pytest.mark.parametrize("kind", SCRIPT_CASES)
def test_r(kind, folder_after_r):
    found = json.loads((folder_after_r / kind / "r.json").read_text("utf-8"))
    compare(case(kind), pd.DataFrame(found["table"], found["names"]), dict(found["figures"]))


@pytest.mark.parametrize(("program", "script"), [(sys.executable, "model.py"), ("Rscript", "model.R")])
def test_a_script_finds_its_data_from_another_folder(program, script, folder, tmp_path):
    require(shutil.which(program), "R is not installed")
    printed = run(program, folder / "names" / script, cwd=tmp_path)
    assert "면적 (m²)" in printed
    assert "out of the comment" not in printed


@pytest.mark.parametrize("kind", ["accents", "names"])
def test_r_in_a_locale_without_unicode(kind, folder, tmp_path):
    require(shutil.which("Rscript"), "R is not installed")
    script = (folder / kind / "model.R").read_text("utf-8") + 'write(table[, 1], "estimates", 1)\n'
    (tmp_path / "model.R").write_text(script, "utf-8")
    shutil.copy(folder / kind / "data.csv", tmp_path)
    run("Rscript", "model.R", cwd=tmp_path, LC_ALL="C")
    assert_allclose(np.sort(np.loadtxt(tmp_path / "estimates")), np.sort(case(kind).estimates), rtol=1e-6)


def test_python_pasted_into_a_notebook(folder, monkeypatch):
    monkeypatch.chdir(folder / "event")
    found = {}
    exec((folder / "event" / "model.py").read_text("utf-8"), found)
    compare(case("event"), found["table"], found["figures"])


def test_the_data_keeps_row_numbers_and_no_formula():
    model = case("times")
    assert pd.read_csv(io.BytesIO(script_data(model))).row.tolist() == model.rows.index.tolist()
    cells = pd.read_csv(io.BytesIO(script_data(case("names"))), header=None, dtype=str, keep_default_na=False)
    assert not np.any([cells[column].str.match("[=@]").any() for column in cells])


def test_many_levels_keep_a_script_short():
    model = case("weighted")
    assert max(script(model).count("\n") for script in (python_script, r_script)) < 50


def test_a_model_is_written_as_its_formula():
    model = fit(mixed_table(), Log("y"), [Poly("x", 2), Factor("g", "b"), "z", Interaction("z", "g")])
    assert 'data$g <- factor(data$g, c("b", "a", "c"))' in r_script(model)
    assert "lm(log(y) ~ x + I(x^2) + g + z + z:g, data)" in r_script(model)
    assert 'smf.ols("np.log(y) ~ x + I(x ** 2) + g + z + z:g", data)' in python_script(model)


@pytest.mark.parametrize("script", [python_script, r_script])
def test_columns_are_spelled_out_only_where_a_formula_cannot_say_them(script):
    spelled = {kind for kind in SCRIPT_CASES if "spelled out" in script(case(kind))}
    assert {"years", "redundant", "integer"} <= spelled
    assert not spelled & {"rich", "crossed", "nested", "cell means", "logistic", "lasso", "rates", "names"}
