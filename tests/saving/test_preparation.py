"""Preparing the table as steps of the document: what follows along, what never changes, and what is saved."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from core import Factor, FitlineError, Interaction, Log, Poly, ReadOptions, open_work
from core.data.preparing.steps import ToGroups, ToLong
from core.data.roles import roles_in
from core.data.selection import KeepLevels
from core.model.fitting import fit_spec
from core.specs.spec import Spec
from core.work.archive import save
from core.work.document import Kept, document_of
from core.work.importing import carry_over, read_again
from core.work.preparing import add_column, edit_column, on_rows_of, remove_column, reshape, undo_reshaping
from core.work.ranking import rank_models
from core.work.tables import File, import_table


def file_of(frame):
    return File("table.csv", frame.to_csv(index=False).encode())


def people(seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": random.integers(20, 70, 60), "race": random.integers(1, 4, 60)})
    return frame.assign(town=random.choice(["a", "b", "c"], 60), pay=frame.age + random.uniform(1, 9, 60))


def work(spec=None):
    document = document_of(import_table(file_of(people())))
    document = add_column(document, "centred", "age - mean(age)")
    return document.with_model("multiple", spec or Spec("pay", ("centred", "town")))


def on_page(document):
    return Kept("kept", document.page("multiple").spec, document.selection, "multiple")


def estimates(document):
    return fit_spec(document.selection.rows().frame, document.page("multiple").spec).estimates


def test_new_names_carry_models_filters_and_recipes_but_not_kept_models():
    terms = (Poly(Log("age"), 2), Factor("town", "b"), Interaction("centred", Factor("town", "b")))
    before = work(Spec(Log("pay"), terms, weights="age", cluster="race"))
    before = before.with_rows(filters=(KeepLevels("town", ("a", "b")),)).with_settings(
        "multiple", {"vary": "age"}
    )
    after = before = before.keeping(on_page(before))
    for name in ("age", "pay", "race", "centred"):
        after = edit_column(after, name, name=name.upper())
    after = edit_column(after, "town", name="TOWN", levels=(("b", "Bree"),))
    assert all(name.isupper() for name in after.page("multiple").spec.columns)
    assert after.selection.filters == (KeepLevels("TOWN", ("a", "Bree")),)
    assert after.page("multiple").settings == {"vary": "AGE"}
    np.testing.assert_allclose(estimates(after), estimates(before))
    assert after.kept == before.kept


def test_a_kept_model_keeps_its_own_recipe_and_can_be_opened_again():
    before = work().keeping(on_page(work()))
    after = add_column(edit_column(before, "age", name="years", label="Age"), "old", "years > 60")
    after = edit_column(after, "centred", formula="years * 2")
    np.testing.assert_array_equal(after.fit("kept").estimates, estimates(before))
    assert not on_page(after).is_same_model(after.kept[0])

    opened = on_rows_of(after, after.kept[0])
    assert on_page(opened).is_same_model(after.kept[0])
    assert opened.selection.preparation.column("old").formula == "age > 60"
    assert opened.selection.preparation.column("age").label == "Age"


def test_constants_come_from_the_rows_in_use():
    document = add_column(work().with_rows(filters=(KeepLevels("town", ("a",)),)), "z", "standardize(pay)")
    assert document.selection.rows().frame.z.agg(["mean", "std"]).tolist() == pytest.approx([0, 1])


def test_a_removed_column_leaves_the_model():
    assert remove_column(work(), "centred").page("multiple").spec == Spec("pay", ("town",))
    with pytest.raises(FitlineError, match="used to make “twice”"):
        remove_column(add_column(work(), "twice", "2 * centred"), "centred")


def test_categories_lose_their_powers():
    document = edit_column(work(Spec("pay", (Poly("race", 2), "age"))), "race", kind="category")
    assert document.page("multiple").spec.terms == (Factor("race"), "age")


def test_it_is_saved_whole():
    document = edit_column(
        work(), "race", kind="category", levels=(("1", "x"),), order=("2",), label="", unit="u"
    )
    document = document.keeping(on_page(document)).with_rows(
        filters=(KeepLevels("race", ("x",)),), excluded=(3,)
    )
    grouped = reshape(document, ToGroups(("town",), "mean", ("centred",), "rows"))
    opened = open_work(save(grouped))
    assert opened.selection == grouped.selection
    assert undo_reshaping(opened).selection == document.selection
    np.testing.assert_array_equal(opened.fit("kept").estimates, document.fit("kept").estimates)


def test_next_months_file_gets_the_same_constants():
    document = edit_column(work(), "age", name="years")
    rows = carry_over(document, file_of(people(1))).selection.rows().frame
    np.testing.assert_allclose(rows.centred, people(1).age - people().age.mean())
    with pytest.raises(FitlineError, match="It lacks “age”"):
        carry_over(document, file_of(people(1).drop(columns="age")))


def test_next_years_column_is_stacked_too():
    wide = pd.DataFrame({"country": ["A", "B"], "2019": [1.5, 2], "2020": [2.5, 3], "2021": [3.5, 4]})
    document = reshape(document_of(import_table(file_of(wide))), ToLong(("2020", "2021"), "year", "gdp"))
    rows = carry_over(document, file_of(wide.assign(**{"2022": [8.5, 9]}))).selection.rows().frame
    assert list(rows.year) == [2020, 2021, 2022] * 2


def test_defaults_avoid_what_is_made_from_the_response_and_open_questions():
    roles = roles_in(add_column(work(), "rate", "pay / age").selection.prepared().frame)
    assert roles.default_response() == "pay"
    assert "rate" not in roles.ranked("pay")
    assert set(roles.ranked("rate")) == {"race", "town"}
    assert "race" not in roles.first_model("pay")


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_models_from_before_and_after_an_edit_are_ranked_together(family):
    response = "pay" if family == "gaussian" else "odd"
    before = add_column(work(Spec(response, ("race", "age"), family)), "odd", "mod(round(pay), 2)")
    after = edit_column(edit_column(before, "race", kind="category"), "age", name="years")
    named = {"kind": "category", "levels": (("1", "yes"),)} if family == "binomial" else {}
    after = edit_column(after, response, name="result", **named)
    entries = [
        (name, data := each.selection.rows(), fit_spec(data.frame, each.page("multiple").spec))
        for name, each in {"before": before, "after": after}.items()
    ]
    ranked = rank_models(entries).comparison.models
    for name, _, model in entries:
        np.testing.assert_allclose(ranked[name].estimates, model.estimates)


def test_another_reading_of_the_file_is_learned_from():
    document = read_again(work(), ReadOptions(missing_codes=(str(people().age.max()),)))
    centred = document.selection.rows().frame.centred
    assert centred.isna().any()
    assert centred.mean() == pytest.approx(0)


def test_spss_labels_fill_in_labels_and_level_names(tmp_path):
    frame, path = pd.DataFrame({"q1": [1.0, 2, 2, 1], "y": [1.5, 2, 3, 4]}), tmp_path / "survey.sav"
    pyreadstat.write_sav(
        frame, path, column_labels=["Sex", None], variable_value_labels={"q1": {1: "m", 2: "f"}}
    )
    document = document_of(import_table(File(path.name, path.read_bytes())))
    rows = edit_column(document, "q1", name="sex", kind="category").selection.rows()
    assert list(rows.frame.sex.cat.categories) == ["m", "f"]
    assert rows.labels == {"sex": "Sex"}
