"""Every page, odd table and extreme control gives a picture or a message, never a traceback."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.app.driver import PAGES, App

AWKWARD = ["=1+1", "<b>x</b>", 'a"b', "면적 (m²)", "two\nlines", "constructor", "x1*x2*x3", "row", "a__b\\"]
# FITLINE_WALKS=20 searches further.
WALKS = int(os.environ.get("FITLINE_WALKS", "1"))


def odd_tables():
    random = np.random.default_rng(0)
    plain = pd.DataFrame(random.normal(size=(40, 3)), columns=["x", "z", "y"]).round(3)
    plain = plain.assign(g=random.choice(["north", "south", "west"], 40), b=random.choice(["no", "yes"], 40))
    awkward = pd.DataFrame(random.normal(size=(40, 9)), columns=AWKWARD).round(2)
    awkward[AWKWARD[1]], awkward[AWKWARD[2]] = random.choice(AWKWARD[:4], 40), random.choice(AWKWARD[5:7], 40)
    many = pd.DataFrame({"g": [f"level {at % 3000}" for at in range(6000)], "x": random.random(6000)})
    return {
        "one row": plain[:1],
        "two rows": plain[:2],
        "five rows": plain[:5],
        "one column": plain[["y"]],
        "only text": plain[["g", "b"]],
        "all missing": plain.assign(x="n/a", z=np.nan, y=[1.5, 2.5] + [np.nan] * 38),
        "constant": plain.assign(x=1.0, z=2.0, g="north"),
        "exact": plain.assign(y=2 * plain.x, z=plain.x, b=np.where(plain.x > 0, "yes", "no")),
        "wider than long": pd.DataFrame(random.normal(size=(8, 30)))
        .add_prefix("c")
        .assign(b=["no", "yes"] * 4),
        "thousands of levels": many.assign(y=random.random(6000), b=random.choice(["no", "yes"], 6000)),
        "infinities": plain.assign(x=[np.inf, -np.inf, *plain.x[2:]], y=[*plain.y[1:], np.inf]),
        "1e300": plain.assign(x=plain.x * 1e300, z=plain.z * 1e-300),
        "1e100": plain.assign(x=plain.x * 1e100, y=plain.y * 1e-100),
        "dates": plain.assign(x=pd.date_range("2024-01-20", periods=40), z=plain.z + 1.7e9),
        "awkward names": awkward,
    }


TABLES = odd_tables()


def assert_sound(app):
    assert app.charts or app.tables or "fl-note" in app.markup
    assert "<b>x</b>" not in app.markup
    app.assert_no_empty_chart()


def wander(app, random, steps):
    """Moves one control at a time: a slider to an end, anything else to any of its values."""
    for _ in range(steps):
        for menu in ("terms", "intervals", "folds"):
            app.test.session_state[f"{app.address}.{menu}"] = True
        kinds = (app.test.selectbox, app.test.multiselect, app.test.toggle, app.test.segmented_control)
        widgets = [each for kind in kinds for each in kind if f"/{app.address}/" in (each.key or "")]
        tabs = app.state.drawn.tabs
        controls = [*widgets, *sorted(app.state.drawn.sliders), *(["tab"] * 4 if tabs else [])]
        if not controls:
            return
        control = controls[random.integers(len(controls))]
        if control == "tab":
            app.set(tab=random.choice(tabs).item())
        elif isinstance(control, str):
            app.set(**{control: random.choice([-1e308, 1e308]).item()})
        else:
            app.set(**{control.key.split("/", 2)[2]: another_value(control, random)})
        assert_sound(app)


def another_value(widget, random):
    if widget.type == "toggle":
        return not widget.value
    options = [option.split(" × ") if widget.label == "Interactions" else option for option in widget.options]
    picked = [options[at] for at in random.permutation(len(options))]
    if widget.type == "multiselect":
        return picked[: random.integers(4)]
    return {
        "Robust (HC3)": "HC3",
        "Clustered": "clustered",
        "By group": "group",
        "In time order": "time",
    }.get(picked[0], picked[0])


# Odd as they are, these hold a sound model for the pages named, which must not get by on refusing them.
EVERY_KIND = (
    "simple",
    "multiple",
    "polynomial",
    "categorical",
    "logistic",
    "regularization",
    "mle",
    "compare",
)
USABLE = {
    "awkward names": EVERY_KIND,
    "infinities": EVERY_KIND,
    "dates": (*EVERY_KIND, "gradient_descent", "bias_variance", "predict", "report"),
    "only text": ("logistic",),
    "five rows": ("simple", "multiple", "predict"),
    "wider than long": ("simple", "multiple", "regularization"),
    "thousands of levels": ("simple", "multiple", "logistic"),
}
# These show the same for the same model, on whichever page.
SHARED_TABS = ("checks", "rows", "tests", "by_group")


@pytest.mark.parametrize("name", TABLES)
def test_every_page_and_tab(name):
    seen = set()
    for address in PAGES:
        app = App(address, TABLES[name])
        assert_sound(app)
        if address == "data" or address in USABLE.get(name, ()):
            assert app.tables, app.where
            assert not app.refused, app.where
        spec = app.state.drawn.spec
        for _ in app.each_tab(skipping=SHARED_TABS if spec is not None and spec in seen else ()):
            assert_sound(app)
        seen.add(spec)


@pytest.mark.parametrize("seed", range(WALKS))
@pytest.mark.parametrize("address", PAGES)
def test_controls_at_their_ends_and_data_swapped_beneath_them(address, seed):
    random = np.random.default_rng([seed, *address.encode()])
    app = App(address)
    for name in sorted(app.state.drawn.sliders):
        for end in (-1e308, 1e308):
            assert_sound(app.set(**{name: end}))
        app.click("Reset")
    wander(app, random, 10)
    for name in random.choice([*TABLES, "penguins", "sparse", "classes", "anscombe"], 4).tolist():
        stale = app.document
        app.use(TABLES.get(name, name))
        # As after an import choice that renames the columns.
        app.work.history = app.work.history.amended(replace(app.document, pages=stale.pages))
        assert_sound(app.run())
        wander(app, random, 8)
