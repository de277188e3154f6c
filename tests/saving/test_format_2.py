"""What was saved in format 2, as a file or by autosave, opens whole and with the same numbers."""

import json
import shutil

import pytest

from core import FitlineError, open_work
from core.work.desk import Desk
from core.work.manifest import document_to_json
from core.work.store import Storage, Store
from tests.saving.format_2 import HERE, document


def autosaved(folder):
    shutil.unpack_archive(HERE / "format-2-autosave.zip", folder)
    desk = Desk(Store(Storage(folder), "secret"))
    desk.resume()
    return desk.chosen.history


def without_digests(value):
    """A later reader may describe the same table in other words, which changes its digest."""
    if isinstance(value, dict):
        return {key: without_digests(each) for key, each in value.items() if key != "table"}
    return list(map(without_digests, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("kind", ["file", "autosave"])
def test_it_opens_whole_with_the_same_numbers(kind, tmp_path):
    opened = open_work(HERE / "format-2.fitline") if kind == "file" else autosaved(tmp_path).document
    assert without_digests(document_to_json(opened)) == without_digests(document_to_json(document()))
    assert opened.table.source.content == document().table.source.content
    assert opened.table.data.questions
    for name, estimates in json.loads((HERE / "format-2-estimates.json").read_text()).items():
        assert opened.fit(name).coefficients.estimate.tolist() == pytest.approx(estimates, rel=1e-5), name


def test_an_autosaved_step_can_still_be_undone(tmp_path):
    history = autosaved(tmp_path)
    assert (history.document.settings, history.undone().document.settings) == ({"data.level": 0.99}, {})


def test_a_model_that_was_not_kept_is_refused_with_the_names_of_those_that_were():
    with pytest.raises(FitlineError, match=r"No model is kept as “Hubert”.*“Huber”"):
        open_work(HERE / "format-2.fitline").fit("Hubert")
