"""What the screen decides by ids and types rather than by words, and curves that the rows leave open."""

import pandas as pd

from core import fit
from tests.models.tables import mixed_table
from ui.render import markup, tables


def test_a_users_column_is_not_taken_for_a_term_of_art():
    own = markup.table(pd.DataFrame({"p": [1e-20], "AIC": [1.0]}))
    assert "1e-20" in own
    assert "<abbr" not in own
    ours = tables.estimates_html(tables.coefficient_table(fit(mixed_table(), "y", "x"), 0.95))
    assert "&lt; 1e-16" in ours
    assert ours.count("<abbr") == 4
