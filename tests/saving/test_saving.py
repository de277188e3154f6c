import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core import FitlineError, fit, open_work
from core.work.archive import save
from core.work.desk import sample_document
from core.work.importing import carry_over
from core.work.tables import File
from tests.saving import example

# Written once, by save(example.document()). It must open unchanged in every later release.
FORMAT_1 = Path(__file__).with_name("format-1.fitline").read_bytes()


def estimates(work):
    return [work.fit(name).coefficients for name in work.names]


def steps(work):
    rows = {(each.selection.filters, each.selection.excluded) for each in (work, *work.kept)}
    return work.table.options, rows, {model.name: model.spec for model in work.kept}


STEPS = example.OPTIONS, {(example.FILTERS, example.EXCLUDED)}, example.SPECS


def rewritten(change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(FORMAT_1)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return file.getvalue()


@pytest.mark.parametrize("data", [FORMAT_1, save(example.document())], ids=["format 1", "current"])
def test_a_saved_file_opens_whole_with_the_same_numbers(data):
    opened, original = open_work(data), example.document()
    assert (steps(opened), opened.table.source.content, opened.name) == (STEPS, example.source(), "sales.csv")
    assert {"header", "day_first"} <= {note.kind for note in opened.table.data.notes}
    pd.testing.assert_frame_equal(opened.table.data.frame, original.table.data.frame)
    for found, expected in zip(estimates(opened), estimates(original), strict=True):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
    with pytest.raises(FitlineError, match="either"):
        fit(opened.table.data.frame, "price", "either")


def test_a_sample_keeps_its_order_of_levels():
    houses = sample_document("houses")
    pd.testing.assert_frame_equal(open_work(save(houses)).table.data.frame, houses.table.data.frame)


def test_steps_carry_over_to_next_months_file_without_the_exclusions():
    carried = carry_over(open_work(FORMAT_1), File("february.csv", example.source(seed=1)))
    assert steps(carried) == (example.OPTIONS, {(example.FILTERS, ())}, example.SPECS)
    assert carried.table.data.frame[example.AREA].isna().sum() == 1
    assert not estimates(carried)[0].equals(estimates(example.document())[0])
    with pytest.raises(FitlineError, match="lacks “rooms”"):
        carry_over(example.document(), File("march.csv", example.source().replace(b"rooms", b"beds")))


def test_a_newer_file_says_so():
    with pytest.raises(FitlineError, match="format 99, from a newer Fitline"):
        open_work(rewritten(lambda _, content: content.replace(b'"format": 1', b'"format": 99')))


def places(node, path=()):
    yield path, node
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield from places(node[key], (*path, key))


def with_value(path, value):
    def change(name, content):
        if name != "fitline.json":
            return content
        manifest = node = json.loads(content)
        for key in path[:-1]:
            node = node[key]
        node[path[-1]] = value
        return json.dumps(manifest)

    return rewritten(change)


def test_every_field_refuses_a_value_of_another_type():
    manifest = json.loads(zipfile.ZipFile(io.BytesIO(FORMAT_1)).read("fitline.json"))
    wrong = {bool: [7, 1, "true"], int: [True, "1"], float: [True, "1"], str: [True, ["x"], "\ud83d"]}
    wrong |= {list: ["", {}], dict: [[], 0], type(None): [[], {"a": 1}]}
    for path, value in list(places(manifest))[1:]:
        for other in wrong[type(value)]:
            with pytest.raises(FitlineError):
                open_work(with_value(path, other))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("models", 0, "intercept"), None),
        (("models", 0, "weights"), 7),
        (("excluded", 0), 7.5),
        (("columns", 1, "name"), "day"),
        (("options", "shet"), "Sheet 2"),
        (("format",), 0),
    ],
)
def test_a_manifest_that_fitline_could_not_have_written(path, value):
    with pytest.raises(FitlineError, match="damaged"):
        open_work(with_value(path, value))


def test_damaged_bytes_open_the_same_or_are_refused():
    random, refused = np.random.default_rng(0), 0
    for trial in range(400):
        data = bytearray(FORMAT_1)
        for at in random.integers(len(data), size=random.integers(1, 4)):
            data[at] = random.integers(256)
        try:
            opened = open_work(bytes(data[: random.integers(len(data))] if trial % 5 == 0 else data))
        except FitlineError:
            refused += 1
        else:
            assert steps(opened) == STEPS
            assert opened.table.data.frame.equals(open_work(FORMAT_1).table.data.frame)
    assert refused > 300


def test_an_edited_manifest_gives_a_model_or_a_message():
    random, outcomes = np.random.default_rng(1), set()

    def mutate(name, content):
        if name != "fitline.json":
            return content
        manifest = node = json.loads(content)
        while True:
            keys = list(node) if isinstance(node, dict) else range(len(node))
            key = keys[random.integers(len(keys))]
            if not (isinstance(node[key], dict | list) and node[key] and random.random() < 0.85):
                junk = [None, -1, 1e308, "x", [], [[1]], {}, {"log": 1}, True]
                node[key] = junk[random.integers(len(junk))]
                return json.dumps(manifest)
            node = node[key]

    for _ in range(500):
        try:
            outcomes.add(bool(estimates(open_work(rewritten(mutate)))))
        except FitlineError:
            outcomes.add("refused")
    assert {True, "refused"} <= outcomes
