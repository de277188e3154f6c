"""Tables in the programs that open them."""

import io
import shutil
import subprocess

import docx
import openpyxl
import pandas as pd
import pytest

from core import Interaction, Log, Poly, fit, regression_table
from core.reporting.frames import tabulated
from core.reporting.model_tables import anova_table
from core.reporting.word import word_file
from tests.reference import require
from tests.reporting.cases import seats

ODD = r"<b>a&b</b> 100% $x_1^2$ #{\input{x}} ~ [é] -- µ"


def tables():
    frame = seats().rename(columns={"Age": ODD, "Income": "=1+1"})
    terms = [
        "Price",
        ODD,
        "ShelveLoc",
        Poly("Advertising", 2),
        Log("=1+1"),
        Interaction("Price", "ShelveLoc"),
    ]
    models = {f"Model {n}": fit(frame, "Sales", terms[:n], errors="HC3") for n in (1, 2, 3, 5, 6)}
    yes_or_no = {"*": fit(frame, "High", ["=1+1", "US", "Price"], family="binomial")}
    long = fit(frame.assign(k=frame.Population.astype(str).str[:2]), "Sales", ["k"])
    return [
        regression_table(models, stars=True),
        regression_table(dict(list(models.items())[:3]), style="apa"),
        regression_table(yes_or_no, crude=True, intervals=True),
        anova_table(models["Model 6"]),
        regression_table(models, intervals=True),
        regression_table({"Long": long}),
    ]


def run(*command, folder):
    require(shutil.which(command[0]), f"{command[0]} is not installed")
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


def office(*arguments, folder):
    run(
        "soffice",
        f"-env:UserInstallation={(folder / 'profile').as_uri()}",
        "--headless",
        *arguments,
        folder=folder,
    )


def test_a_word_table_is_a_real_table():
    table = tables()[0]
    (found,) = docx.Document(io.BytesIO(table.to_docx())).tables
    cells = [[cell.text for cell in row.cells] for row in found.rows]
    assert cells == [list(table.headings), *table.frame.to_numpy().tolist()]


def test_libreoffice_opens_the_word_file(tmp_path):
    (tmp_path / "tables.docx").write_bytes(word_file(tables()[:4]))
    office("--convert-to", "pdf", "tables.docx", folder=tmp_path)
    text = run("pdftotext", "-layout", "tables.pdf", "-", folder=tmp_path)
    assert "<b>a&b</b>" in text
    assert all(cell in text for cell in tables()[0].frame["Model 6"])


def test_no_number_breaks_across_lines_in_a_crowded_word_table(tmp_path):
    columns = {f"c{at}": [2.8321, 0.0831] for at in range(10)}
    table = tabulated("", pd.DataFrame({"Term": ["Intercept", "day (per year)"], **columns}))
    (tmp_path / "crowded.docx").write_bytes(table.to_docx())
    office("--convert-to", "pdf", "crowded.docx", folder=tmp_path)
    assert run("pdftotext", "-layout", "crowded.pdf", "-", folder=tmp_path).count("0.0831") == 10


def test_the_latex_compiles_within_the_margins(tmp_path):
    preamble = (
        r"\documentclass{article}\usepackage[margin=1in]{geometry}\usepackage{booktabs,graphicx,longtable}"
    )
    body = "\\clearpage\n".join(table.to_latex() for table in tables())
    (tmp_path / "tables.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\\end{{document}}\n", "utf-8")
    log = run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "tables.tex", folder=tmp_path)
    assert "Overfull" not in log
    text = run("pdftotext", "-layout", "tables.pdf", "-", folder=tmp_path)
    assert "100%" in text
    assert "input{x}" in text


def test_a_pasted_table_keeps_numbers_and_text_apart(tmp_path):
    table = tables()[2]
    html, text = regression_table(
        {"A": fit(seats(), "Sales", ["Price"])}, labels={"Price": "=1+1"}
    ).to_clipboard()
    (tmp_path / "pasted.html").write_text(html, "utf-8")
    office("--infilter=HTML (StarCalc)", "--convert-to", "xlsx", "pasted.html", folder=tmp_path)
    sheet = openpyxl.load_workbook(tmp_path / "pasted.xlsx").active
    assert (sheet["A4"].value, sheet["A4"].data_type) == ("=1+1", "s")
    assert [sheet["B4"].value, sheet["B5"].value] == [pytest.approx(-0.053), "(0.005)"]
    assert "'=1+1\t-0.053" in text
    assert "<b>" not in tables()[0].to_html() + table.to_clipboard()[0]
