"""The shape of the project: its imports, its wheel and its manual."""

import ast
import doctest
import graphlib
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.util import resolve_name

import pytest

from benchmarks.driving import chromium, chromium_path, serve
from core.export import python, r
from core.model.methods import FITTERS
from core.specs.families import FAMILIES
from core.specs.methods import METHODS
from tests.reference import ROOT, require

PACKAGES = ("core", "ui", "pages")
SOURCES = [
    path
    for package in PACKAGES
    for path in (ROOT / package).rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCES
    if path.suffix == ".py"
}
PEERS = ("statsmodels", "sklearn", "glum", "pyfixest", "tests", "benchmarks", "fitline")
FORBIDDEN = {
    "": PEERS,
    "core": ("streamlit", "altair", "ui", "pages", "dashboard"),
    "ui": ("pages", "dashboard"),
    "ui.charts": ("streamlit", "ui.state"),
    "ui.render.report": ("streamlit", "ui.state"),
    "pages": ("pages", "scipy"),
}


def imports_of(module):
    package = module if MODULES[module].name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            assert node.level or not within(module, "core") or not within(source, "core"), (
                "core imports itself relatively"
            )
            yield from (
                name if (name := f"{source}.{alias.name}") in MODULES else source for alias in node.names
            )


def within(module, package):
    return not package or f"{module}.".startswith(f"{package}.")


def test_imports_run_one_way():
    graph = {module: set(imports_of(module)) for module in MODULES}
    for module, imported in graph.items():
        banned = [name for layer, names in FORBIDDEN.items() if within(module, layer) for name in names]
        assert not [name for name in imported for package in banned if within(name, package)], module
        if within(module, "core.solvers"):
            assert {
                name for name in imported if within(name, "core") and not within(name, "core.solvers")
            } <= {"core.arrays", "core.memory", "core.messages", "core.progress"}
    graphlib.TopologicalSorter(graph).prepare()  # raises on a cycle


def lines_matching(pattern, *, inside, outside=()):
    return [
        f"{module}: {line.strip()}"
        for module, path in MODULES.items()
        if any(within(module, name) for name in inside) and not any(within(module, name) for name in outside)
        for line in path.read_text(encoding="utf-8").splitlines()
        if re.search(pattern, line)
    ]


def test_only_the_seams_know_which_family_or_method_a_model_has():
    families = "|".join([*FAMILIES, *(type(family).__name__ for family in FAMILIES.values())])
    methods = "|".join(method.id.upper() for method in METHODS)
    which_family = (
        rf"[=!]= ?\"({families})\"|\"({families})\":|\.family (==|!=|is|in)\b|\[\w*\.?spec\.family\]"
        r"|isinstance\([\w.]*(response|family)\b|design\.event is\b|model\.event is\b"
    )
    which_method = rf"\.method(\.id)? ?(==|!=|is|in) |(==|!=|is|is not) ({methods})\b|\.r is None"
    seams = ("core.specs", "core.solvers")
    assert not lines_matching(f"{which_family}|{which_method}", inside=PACKAGES, outside=seams)
    assert lines_matching(which_family, inside=seams)  # so the pattern can match


def test_the_screen_asks_a_model_only_its_named_questions():
    inner = r"\.(matrix|design|solution|linear|internal|whitening|covariance)\b(?!\.\w+ import| import)"
    assert not lines_matching(rf"{inner}|model\.(family|method)\b|spec\.columns\[0\]", inside=["ui", "pages"])
    assert lines_matching(inner, inside=["core"])


def test_text_and_lists_are_chosen_by_if_and_not_by_multiplying():
    def is_condition(node):
        called = isinstance(node, ast.Call) and getattr(node.func, "id", None) == "bool"
        return (
            called
            or isinstance(node, ast.Compare | ast.BoolOp)
            or isinstance(getattr(node, "op", None), ast.Not)
        )

    def is_text_or_list(node):
        return isinstance(node, ast.JoinedStr | ast.List) or isinstance(getattr(node, "value", None), str)

    assert not [
        f"{module}: {ast.unparse(node)}"
        for module, path in MODULES.items()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        if is_text_or_list(node.left) and is_condition(node.right)
    ]


def test_every_method_has_a_fitter_and_scripts():
    assert set(METHODS) == set(FITTERS) == set(r.FITTINGS) == set(python.FITTINGS)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, built from a copy of the checkout and unpacked as pip would."""
    folder = tmp_path_factory.mktemp("wheel")
    shutil.copytree(
        ROOT, folder / "source", ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache", "build")
    )
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, folder / "source"],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_everything_under_one_name(installed):
    assert sorted(path.name.partition("-")[0] for path in installed.iterdir()) == ["fitline", "fitline"]
    wanted = [*SOURCES, ROOT / "dashboard.py", ROOT / ".streamlit" / "config.toml"]
    assert not [path for path in wanted if not (installed / "fitline" / path.relative_to(ROOT)).is_file()]
    assert "fitline = fitline.launcher:main" in next(installed.glob("*/entry_points.txt")).read_text()
    script = (
        "from fitline.core import fit, read_table; print(fit(read_table(b'x,y\\n1,3\\n2,5\\n4,9').frame, "
        "'y', 'x').estimates)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=installed, text=True).strip() == "[1. 2.]"
    )


def test_the_installed_command_serves_a_deep_link(installed):
    require(chromium_path(), "no Chromium on PATH or in $CHROMIUM")
    command = [sys.executable, "-c", "from fitline.launcher import main; main()"]
    with serve(command, installed) as server, chromium() as browser:
        page = browser.new_page()
        page.goto(f"{server.url}/multiple")
        assert "519.8 × bmi" in page.locator(".fl-equation").inner_text()
        assert page.get_by_text("Deploy").count() == 0  # so the packaged settings were read


@pytest.mark.parametrize("page", ["api.md", "models.md", "time.md"])
def test_the_manuals_examples(page):
    outcome = doctest.testfile(
        str(ROOT / "docs" / page), False, optionflags=doctest.NORMALIZE_WHITESPACE, encoding="utf-8"
    )
    assert outcome.attempted > 5
    assert not outcome.failed


def test_the_manuals_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^a-z0-9_ -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            assert not anchor or anchor in anchors(target), (page.name, name, anchor)
