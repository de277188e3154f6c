"""A model to take away: scripts that reproduce it, their data, and a workbook that predicts."""

from .data import Source, script_data
from .python import python_script
from .r import r_script
from .spreadsheet import workbook

__all__ = ["Source", "python_script", "r_script", "script_data", "workbook"]
