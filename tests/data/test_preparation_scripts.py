"""R and Python, running the lines that Fitline writes, arrive at Fitline's own table."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from core import Dataset
from core.data.formulas.functions import FUNCTIONS
from core.data.formulas.spelling import Speller
from core.data.formulas.tree import Call, nodes
from core.data.formulas.values import days_of
from core.data.preparing.editing import Editor
from core.data.preparing.replay import prepared
from core.data.preparing.scripts import preparation_script
from core.data.preparing.steps import Column, Preparation, Reshaping, ToGroups, ToLong
from core.data.selection import Between, Contains, DropLevels, KeepLevels, NotMissing, select
from tests.reference import require

FORMULAS = [
    "-x^2 + (-2)^z - (x - z) * -(z + 1) / 3 - -1",
    "1 / (x / z) + x^0",
    "log(z) + log(x, 2) + ln(x) + log10(x) + log2(x) + exp(z) + sqrt(x - 2)",
    "abs(x) + sign(x) + floor(x) + ceiling(x) + sin(x) + cos(x) + tan(x) + pi()",
    "round(z / 2) + round(x, 1) + mod(-x, z)",
    "sum(x, z, 1) + mean(x, z) * min(x, z) - max(x, 3)",
    "standardize(x)",
    'if(x >= 3 and g <> "a", "hi \\ ""é""", if(not z = 0 or x < 2, "mid", missing()))',
    "(x > z) * 2 + (x <= 4) - (not z)",
    'oneof(g, "a", "c") + contains(g, "B") + ismissing(x)',
    'ifmissing(g, "none")',
    "quantile_bins(x, 3)",
    "bins(x, 4)",
    'recode(z, 0, "none", 1, "one")',
    'recode(g, "a", 1, "b", missing())',
    "recode(z, 0, 10, x)",
    "lump(g, 12)",
    'number(concat(z, ".5"))',
    "lag(x) + lag(x, -2, row(), g)",
    "diff(x, 1, when, g, z > 1)",
    "lag(g, 2, x)",
    "year(when) + quarter(when) * month(when) - day(when) / weekday(when) + hour(when)",
    'if(when > "2021-03-01", when - min(when), when - date(2020, z + 1, 1))',
    "date(z + 2000)",
]


def table():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "x": random.uniform(0.5, 9, 40).round(2),
            "z": random.integers(0, 4, 40),
            "g": pd.Categorical(random.choice(["a", "b", "c"], 40)),
            "when": pd.Timestamp("2020-06-01") + pd.to_timedelta(random.integers(0, 2400, 40) * 6, "h"),
            "y1": random.normal(size=40),
            "y2": random.normal(size=40),
        },
        index=range(2, 42),
    )
    for at, name in enumerate(["x", "g", "when", "y1"]):
        frame.loc[frame.index[at::9], name] = None
    return Dataset("test", frame)


def made():
    columns = ()
    for at, formula in enumerate(FORMULAS):
        columns = Editor(table(), columns).adding(f"made {at}", formula)
    return Preparation(columns)


EDITS = Preparation(
    (
        Column("zone", "z", missing=("3",), kind="category", levels=(("0", "north"), ("1", "south"))),
        Column("g", "g", missing=("c",), levels=(("a", "A"),)),
        Column("day", "when", kind="category"),
    )
)
LONG = Preparation((), Reshaping(ToLong(("y1", "y2"), "wave", "y"), EDITS, (NotMissing("x"),), (4, 9)))
FILTERS = (
    Between("x", 1, 8.5),
    Between("when", None, "2021-12"),
    DropLevels("g", ("c",)),
    KeepLevels("z", (0, 1, 2)),
)
CASES = {
    "formulas": (made(), (), ()),
    "edits": (EDITS, (Contains("zone", "NOR", wanted=False),), (5,)),
    "filters": (Preparation(), FILTERS, ()),
    "long": (LONG, (), (3,)),
    **{
        summary: (
            Preparation((), Reshaping(ToGroups(("g", "zone"), summary, ("y", "x"), "rows"), LONG)),
            (),
            (2,),
        )
        for summary in ("mean", "sum", "count")
    },
}


def plain(frame):
    """As the scripts hold a table."""
    days = {name: days_of(frame[name]) for name in frame.select_dtypes("datetime")}
    return frame.assign(**days).astype(dict.fromkeys(frame.select_dtypes("category"), "str"))


def script_and_expected(case, language):
    preparation, filters, excluded = CASES[case]
    expected = select(prepared(table(), preparation), filters, excluded).frame
    script = preparation_script(table(), preparation, filters, excluded, expected.columns, language)
    return plain(table().frame[list(script.reads)]), "\n".join(script.lines), plain(expected)


def check(found, expected):
    assert list(found.index) == list(expected.index)
    for name, wanted in expected.items():
        if wanted.dtype.kind in "if":
            np.testing.assert_allclose(found[name].astype(float), wanted, rtol=1e-12, err_msg=name)
        else:
            assert list(found[name].fillna("")) == list(wanted.fillna("")), name


def test_the_cases_use_every_function():
    used = {
        node.function for column in made().columns for node in nodes(column.tree) if isinstance(node, Call)
    }
    assert used == set(FUNCTIONS)


@pytest.mark.parametrize("case", CASES)
def test_python(case):
    data, code, expected = script_and_expected(case, "python")
    scope = {"data": data, "np": np, "pd": pd}
    with np.errstate(all="ignore"):
        exec(code, scope)
    check(scope["data"], expected)


@pytest.mark.parametrize("case", CASES)
def test_r(case, tmp_path):
    require(shutil.which("Rscript"), "R is not installed")
    data, code, expected = script_and_expected(case, "r")
    data.to_csv(tmp_path / "in.csv")
    reading = 'data <- read.csv("in.csv", row.names = 1, na.strings = "")'
    writing = 'write.csv(data, "out.csv", na = "", fileEncoding = "UTF-8")'
    (tmp_path / "run.R").write_text(
        f'Sys.setlocale("LC_ALL", "C.UTF-8")\n{reading}\n{code}\n{writing}\n', "utf-8"
    )
    subprocess.run(["Rscript", "run.R"], cwd=tmp_path, check=True)
    check(pd.read_csv(tmp_path / "out.csv", index_col=0, dtype=str).rename(index=int), expected)


def test_steps_that_the_model_does_not_need_are_left_out():
    script = preparation_script(table(), made(), (), (), ["made 6"], "r")
    assert script.reads == ("x",)
    assert len(script.lines) == 2


def each_alone(language):
    """The lines for every call in the formulas, with only the helpers that it asks for."""
    calls = {node for column in made().columns for node in nodes(column.tree) if isinstance(node, Call)}
    for call in calls:
        speller = Speller(language)
        line = speller.assign("result", call)
        yield "\n".join([*speller.helpers(), line])


def test_each_function_brings_its_own_helpers_to_python():
    data = plain(table().frame)
    for code in each_alone("python"):
        with np.errstate(all="ignore"):
            exec(code, {"data": data, "np": np, "pd": pd})
        assert data.pop("result").size == 40


def test_each_function_brings_its_own_helpers_to_r(tmp_path):
    require(shutil.which("Rscript"), "R is not installed")
    plain(table().frame).to_csv(tmp_path / "in.csv")
    blocks = [f"local({{\n{code}\ncat(length(data$result), '')\n}})" for code in each_alone("r")]
    (tmp_path / "run.R").write_text(
        "\n".join(['data <- read.csv("in.csv", na.strings = "")', *blocks]), "utf-8"
    )
    ran = subprocess.run(["Rscript", "run.R"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.stdout.split() == ["40"] * len(blocks), ran.stderr
