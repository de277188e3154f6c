"""A missing exposure sets off other checks, so it must stand before them."""

import numpy as np
import pandas as pd

from core import fit
from core.checks import run_checks


def test_a_missing_exposure_is_the_first_problem():
    random = np.random.default_rng(0)
    holders = np.exp(random.uniform(2, 8, 64)).round()
    frame = pd.DataFrame(
        {"holders": holders, "x": random.normal(size=64), "claims": random.poisson(holders / 8)}
    )
    checks = run_checks(fit(frame, "claims", ["x"], family="poisson"))
    assert [check.key for check in checks if check.verdict == "problem"][:2] == ["exposure", "dispersion"]
