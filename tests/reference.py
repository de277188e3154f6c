"""Outside data with known answers, read in place."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
REFERENCE = ROOT.parent / "shared" / "reference"


def require(available, reason):
    """Skip on a developer's machine; under CI a missing prerequisite is a failure."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def reference_file(name):
    require(REFERENCE.is_dir(), "the reference data is not at ../shared/reference")
    return REFERENCE / name
