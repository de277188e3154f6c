"""The dashboard, in which some jobs go on for as long as a file in $HELD says so.

While a job is held, a file named after it and its thread shows that it is running.
"""

import os
import sys
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

import dashboard
import pages.report
import ui.panels.model.tabs
import ui.state.models
import ui.state.opening
from core.progress import advance, step

FOLDER = Path(os.environ["HELD"])


def hold(module, function, job):
    real = getattr(module, function)
    if real.__name__ == "held":
        return

    def held(*arguments, **options):
        running = FOLDER / f"{job}.{threading.get_ident()}"
        try:
            with step(f"The {job}"):
                while (FOLDER / job).exists():
                    running.touch()
                    advance(0.4)
                    time.sleep(0.02)
        finally:
            running.unlink(missing_ok=True)
        return real(*arguments, **options)

    setattr(module, function, held)


hold(ui.state.models, "fit_spec", "fit")
hold(ui.state.opening, "import_table", "import")
hold(ui.state.opening, "read_again", "reading")
hold(ui.panels.model.tabs, "_most_influential", "influence")
hold(pages.report, "workbook", "workbook")
dashboard.main()
