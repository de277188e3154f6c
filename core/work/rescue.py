"""Write all autosaved work as saved files, for an owner whose browser has lost its cookie.

Run `python -m core.work.rescue FOLDER`, as the user who runs Fitline.
"""

import argparse
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath

from ..messages import FitlineError
from .archive import SUFFIX, save
from .document import unused_name
from .store import Storage, read_folder, storage_from


def rescue(storage: Storage, target: Path) -> Iterator[str]:
    """Gives a line for each piece of work. It overwrites nothing, and leaves the autosave as it is."""
    target.mkdir(0o700, parents=True, exist_ok=True)
    for folder in storage.work_folders():
        try:
            heading, history = read_folder(folder, {})
            if not heading.is_listed:
                continue
            stem = re.sub(r"[^\w -]+", "_", PurePath(heading.name).stem)[:60]
            name = unused_name(stem, {each.stem for each in target.iterdir()}) + SUFFIX
            content = save(history.document)
            with (target / name).open("xb") as file:
                file.write(content)
            yield f"Wrote {name}"
        except (FitlineError, OSError) as error:
            yield f"Left {folder}: {error}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the files go")
    target = parser.parse_args().folder
    try:
        storage = storage_from({**os.environ, "FITLINE_AUTOSAVE": "on"})
        assert storage is not None
        print("\n".join(rescue(storage, target)) or f"There is no work in {storage.home}.")
    except (FitlineError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
