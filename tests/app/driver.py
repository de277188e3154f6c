"""Runs pages through AppTest and reads back what they drew."""

import html
import re

import numpy as np
from streamlit.testing.v1 import AppTest

import dashboard
from core.work.project import import_file
from tests.reference import ROOT
from ui.state.session import Session, Workspace
from ui.widgets.controls import spelled

PAGES = {page.address: page for group in dashboard.GROUPS.values() for page in group}


class App:
    def __init__(self, address, data=None, link=None, **choices):
        self.test = AppTest.from_file(str(ROOT / "dashboard.py"), default_timeout=120)
        self.address, self.state = address, Session()
        self.test.session_state["fitline"] = self.state
        self.test.query_params.update(link or {})
        if address != "home":
            self.test.switch_page(f"pages/{address}.py")
        if data is not None:
            self.use(data)
        self.source = self.state.chosen or (PAGES[address].example if address in PAGES else "penguins")
        self.set(**choices)

    def use(self, data):
        """A sample's name, a frame, or a file's bytes."""
        self.source = data if isinstance(data, str) else "upload"
        if not isinstance(data, str):
            project = import_file(
                data if isinstance(data, bytes) else data.to_csv(index=False).encode(), "table.csv"
            )
            self.state.workspace_of("upload").upload = project
        self.state.choose_data(self.source)

    @property
    def workspace(self) -> Workspace:
        return self.state.workspace_of(self.source)

    def set(self, **choices):
        for name, value in choices.items():
            self.workspace.choices[name if "." in name[:5] else f"{self.address}.{name}"] = spelled(value)
        return self.run()

    def run(self):
        self.test.run()
        assert not self.test.exception, (
            f"{self.address} with {self.workspace.choices}"
        )  # the log has the trace
        self.source, self.address = self.state.source, self.state.page
        return self

    def click(self, label):
        [button, *_] = (each for each in self.test.button if label in re.sub("[\\\\\u2060]", "", each.label))
        button.click()
        return self.run()

    def each_tab(self):
        """Opens every tab, and every view of the Tests tab."""
        for label in [tab.label for tab in self.test.tabs]:
            yield self.set(tab=label)
            for view in ("Shares of R²", "Levels", "Standardised", "Bootstrap", "Terms") * (label == "Tests"):
                yield self.set(test=view)

    @property
    def markup(self):
        return " ".join(element.proto.body for element in self.test.get("html"))

    @property
    def text(self):
        return " ".join(
            html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", self.markup, flags=re.S)).split()
        )

    @property
    def charts(self):
        return self.state.drawn.charts

    @property
    def tables(self):
        return self.state.drawn.tables

    @property
    def refused(self):
        return 'role="alert"' in self.markup

    def assert_no_empty_chart(self):
        for title, chart in self.charts.items():
            where = f"{title} on {self.address} with {self.workspace.choices}"
            assert np.isfinite([chart.x.low, chart.x.high, chart.y.low, chart.y.high]).all(), where
            assert chart.x.low != chart.x.high, where
            assert chart.y.low != chart.y.high, where
            assert any(has_a_mark(layer.table) for layer in chart.layers), where


def has_a_mark(table):
    return {"x", "y"} <= table.keys() and np.isfinite(np.array([table["x"], table["y"]], float)).all(
        axis=0
    ).any()
