"""What a reader of a table, a paragraph or a Word file must not have to guess."""

import io

import docx
import numpy as np
import pandas as pd
import pytest

from core import Season, fit, regression_table
from core.data.describing import table_one
from core.reporting.contents import Heading, Paragraph
from core.reporting.frames import tabulated
from core.reporting.paragraphs import methods_paragraph, results_paragraphs
from core.reporting.word import word_file
from core.wording import describe_errors, explain_coefficients
from core.wording.method import describe_spec


def people():
    random = np.random.default_rng(0)
    age, law = random.uniform(20, 70, 200), np.arange(200) // 7 % 2
    votes = random.random(200) < 1 / (1 + np.exp((45 - age) / 10))
    frame = pd.DataFrame({"age": age, "law": law, "votes": votes.astype(int), "town": list("abcde") * 40})
    return frame.assign(y=law + random.normal(size=200), when=pd.date_range("2000", periods=200, freq="MS"))


def voting():
    return fit(people(), "votes", ["age"], family="binomial")


@pytest.mark.parametrize("style", ["economics", "apa"])
@pytest.mark.parametrize(
    ("name", "shown"),
    [("Age", "Age (per 10)"), ("Age, per 10 years",) * 2, ("Age per 100", "Age per 100 (per 10)")],
)
def test_a_renamed_term_keeps_its_step(style, name, shown):
    table = regression_table({"A": voting()}, style=style, steps={"age": 10}, labels={"age": name})
    assert shown in table.column(0)


def test_the_words_use_the_chosen_step():
    model = voting()
    ratio = np.exp(10 * model.coefficients.estimate[1])
    sentence = explain_coefficients(model, steps={"age": 10})[0]
    assert sentence.startswith("An increase of 10 in “age”")
    assert f"{ratio:.3g} times" in sentence
    assert "An increase of 10 in age was" in results_paragraphs({"A": model}, steps={"age": 10})[0]


def test_a_trend_a_season_and_a_switch_are_called_so():
    models = {"A": fit(people(), "y", ["when", Season("when", "month"), "law"])}
    assert "on a trend in when, a seasonal effect for each month and law." in methods_paragraph(models)
    assert "Compared with law = 0, law = 1 was associated with higher y" in results_paragraphs(models)[0]


def test_groups_and_exposures_are_named():
    mixed = fit(people(), "y", ["law"], group="town")
    assert describe_spec(mixed.spec) == "A linear model of y on law, with a random intercept for each town."
    assert "same group of “town”" in describe_errors(mixed)
    rates = fit(people(), "votes", ["law"], family="poisson", exposure="age")
    assert describe_spec(rates.spec) == "A Poisson model of votes on law, with the exposure age."


def test_a_mean_next_to_zero_prints_as_zero():
    table = table_one(pd.DataFrame({"z": np.array([-1.0, 0, 1]) - 1.1e-8}), ["z"])
    assert table.iloc[0, 2] == "0.00 (1.00)"


def test_only_a_wide_table_and_its_heading_are_on_a_landscape_page():
    narrow, wide = (
        tabulated("T", pd.DataFrame(np.full((40, count), 1.234)).rename(columns=str)) for count in (3, 20)
    )
    blocks = [Heading("First"), narrow, Heading("Second"), wide, Paragraph("After")]
    document = docx.Document(io.BytesIO(word_file(blocks)))
    assert [each.page_width > each.page_height for each in document.sections] == [False, True, False]
    assert next(document.sections[1].iter_inner_content()).text == "Second"
    kept = [row.cells[0].paragraphs[0].paragraph_format.keep_with_next for row in document.tables[0].rows]
    assert kept[-3:] == [None, True, True]
