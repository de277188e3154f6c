import pandas as pd
import pytest

from core.data.responses import response_kinds
from core.data.roles import roles_in


def kind_of(name):
    frame = pd.DataFrame({name: [120, 340, 95, 410, 230, 120, 560, 75]})
    return response_kinds(roles_in(frame))[name]


@pytest.mark.parametrize("name", ["discount", "account_balance", "COUNTY_INCOME", "showcases"])
def test_a_word_inside_another_names_no_count(name):
    assert kind_of(name) == "number"


@pytest.mark.parametrize("name", ["count", "bird_count", "BirdCount", "headcount", "Visits 2024", "n_eggs"])
def test_a_column_named_as_a_count_is_one(name):
    assert kind_of(name) == "count"
