"""The `fitline` command of an installed copy. Its arguments go to `streamlit run`."""

import sys
from pathlib import Path

from streamlit.web import cli


def main() -> None:
    cli.main(["run", str(Path(__file__).with_name("dashboard.py")), *sys.argv[1:]], prog_name="fitline")
