import json
import shutil
import subprocess
from pathlib import Path

import pytest

from core.export import r_script, script_data
from core.work.scripts import source_of
from tests.crossing.cases import CASES, fitted, new_rows, table
from tests.reference import require


@pytest.fixture(scope="session")
def script_folders(tmp_path_factory):
    """Each case's, with its data.csv and its R script."""
    root, folders = tmp_path_factory.mktemp("crossing"), {}
    for at, case in enumerate(CASES):
        selection, _, model = fitted(case)
        source, folders[case] = source_of(selection, model), root / str(at)
        folders[case].mkdir()
        (folders[case] / "data.csv").write_bytes(script_data(model, source))
        (folders[case] / "model.R").write_text(r_script(model, source=source), "utf-8")
    return folders


@pytest.fixture(scope="session")
def in_r(script_folders):
    """What reference.R finds for each case."""
    require(shutil.which("Rscript"), "R is not installed")
    root = script_folders[CASES[0]].parent
    table().data.frame.to_csv(root / "table.csv")
    asked = [
        case._asdict() | {"new_rows": new_rows(case).index.tolist(), "folder": folder.name}
        for case, folder in script_folders.items()
    ]
    (root / "cases.json").write_text(json.dumps(asked))
    subprocess.run(["Rscript", Path(__file__).with_name("reference.R")], cwd=root, check=True)
    return dict(zip(CASES, json.loads((root / "answers.json").read_text()), strict=True))
