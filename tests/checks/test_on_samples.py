"""Verdicts and warnings on tables whose faults are well known."""

import pandas as pd
import pytest

from core import fit, read_table
from core.checks import run_checks
from core.data.columns import suspected_missing_codes
from core.data.samples import SAMPLES, load_sample
from tests.reference import reference_file


@pytest.mark.parametrize(
    ("number", "alarm"), [(1, None), (2, "curvature"), (3, "influence"), (4, "influence")]
)
def test_anscombes_quartet(number, alarm):
    checks = run_checks(fit(load_sample("anscombe").frame, f"y{number}", f"x{number}"))
    alarms = {check.key for check in checks if check.verdict != "ok"}
    assert alarms & {"curvature", "influence"} == {alarm} - {None}


def test_a_predictor_that_separates_some_rows_is_not_credited_with_all():
    terms = ["island", "flipper_length_mm", "bill_depth_mm"]
    model = fit(load_sample("penguins").frame, "species", terms, family="binomial")
    assert "together can predict every row" in " ".join(map(str, model.notes))


def test_outliers_do_not_make_an_absurd_house_look_ordinary():
    ames = read_table(reference_file("textbook/AmesHousing.txt")).frame
    model = fit(ames, "SalePrice", ["Overall Qual", "Gr Liv Area", "Total Bsmt SF"])
    houses = pd.DataFrame({"Overall Qual": [2, 8], "Gr Liv Area": [4000, 2500], "Total Bsmt SF": 1000})
    assert ["combination" in note for note in model.predict(houses).note] == [True, False]


def test_a_code_for_missing_is_suspected_only_where_there_is_one():
    assert suspected_missing_codes(read_table(reference_file("messy/it_AirQualityUCI.csv")).frame) == ["-200"]
    assert suspected_missing_codes(read_table(reference_file("textbook/AmesHousing.txt")).frame) == []
    assert not any(suspected_missing_codes(load_sample(name).frame) for name in SAMPLES)


def test_a_whole_number_that_is_left_out_of_the_model_is_no_grouping():
    checks = run_checks(fit(load_sample("carseats").frame, "Sales", ["Price"]))  # Advertising has 28 values
    assert [check.verdict for check in checks if check.key == "groups"] == ["ok"]
