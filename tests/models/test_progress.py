"""Long work says what it is doing, can be stopped, and asks for its memory first."""

import pytest

from core import FitlineError, fit
from core.checks import run_checks
from core.inference import bootstrap, variance_shares
from core.memory import guarded_by
from core.progress import watching
from tests.models.tables import mixed_table

DATA = mixed_table()
MODEL = fit(DATA, "y", ["x", "z", "wide"])
JOBS = {
    "Fitting the model": lambda: fit(DATA, "y", ["x"], method="huber"),
    "Testing for separation": lambda: fit(
        DATA.assign(b=(DATA.index % 2 == 0) & (DATA.g != "a")), "b", ["x", "g"], family="binomial"
    ),
    "Working out the standard errors": lambda: fit(DATA, "y", ["x"], errors="HC3").coefficients,
    "Testing the terms": lambda: fit(DATA, "b", ["x", "z"], family="binomial").anova,
    "Running the checks": lambda: run_checks(MODEL),
    "Sharing out R²": lambda: variance_shares(MODEL),
    "Resampling": lambda: bootstrap(MODEL, 50),
}


class Stop(BaseException):
    pass


@pytest.mark.parametrize("words", JOBS)
def test_work_names_itself_and_stops_there(words):
    def listen(job):
        if job.words == words:
            raise Stop

    with pytest.raises(Stop), watching(listen):
        JOBS[words]()


def test_the_checks_tell_how_far_they_are():
    told = []
    with watching(lambda job: told.append(job.done) if job.words == "Running the checks" else None):
        run_checks(MODEL)
    shares = [share for share in told if share is not None]
    assert shares == sorted(shares)
    assert len(set(shares)) > 8
    assert shares[-1] >= 0.8


def test_a_wide_fit_asks_for_memory_unless_its_factor_is_absorbed():
    def refuse(_, what):
        raise FitlineError(what)

    frame = mixed_table(3000).assign(many=lambda table: (table.index % 1000).astype(str))
    with guarded_by(refuse):
        model = fit(frame, "y", ["x", "many"], errors="HC1")
        with pytest.raises(FitlineError, match="robust errors"):
            _ = model.coefficients
        with pytest.raises(FitlineError, match="This fit"):
            fit(frame, "y", ["x", "many"], group="wide")
