"""Runs pages through AppTest and reads back what they drew."""

import html
import json
import os
import re
import secrets
from functools import partial
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qsl

import numpy as np
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.local_script_runner import require_widgets_deltas

import dashboard
from core.work.desk import Desk
from core.work.document import document_of
from core.work.manifest import document_from_json, document_to_json
from core.work.parts import PartReader, parts_of
from core.work.store import Storage, Store
from core.work.tables import File, import_table
from tests.reference import ROOT
from ui.shell import frame
from ui.state.browser import Visit
from ui.state.session import Session
from ui.state.slots import with_settings

PAGES = {page.address: page for group in dashboard.GROUPS.values() for page in group}


class App:
    """A new browser, unless it is given the `store` of an earlier one, whose latest work it resumes."""

    def __init__(self, address, data=None, link=None, store=None, **choices):
        self.test = AppTest.from_file(str(ROOT / "dashboard.py"), default_timeout=120)
        store = store or Store(Storage(Path(os.environ["FITLINE_HOME"])), secrets.token_hex(32))
        self.address, self.state = address, Session(Desk(store))
        self.test.session_state["fitline"] = self.state
        self.test.session_state["fitline visit"] = Visit("0" * 64, is_settled=True)
        self.state.desk.resume()
        self.test.query_params.update(link or {})
        if address != "home":
            self.test.switch_page(f"pages/{address}.py")
        if data is not None:
            self.use(data)
        self.set(**choices)

    def use(self, data):
        """A sample's name, a frame, or a file's bytes."""
        desk = self.state.desk
        if isinstance(data, str):
            desk.choose(desk.standing(data))
        else:
            content = data if isinstance(data, bytes) else data.to_csv(index=False).encode()
            desk.add(document_of(import_table(File("table.csv", content))))

    @property
    def work(self):
        example = PAGES[self.address].example if self.address in PAGES else "penguins"
        return self.state.desk.for_page(self.address, example)

    @property
    def document(self):
        return self.work.document

    def set(self, **choices):
        """Gives controls these values as a link would, which is no step."""
        if choices:
            self.state.link = dict(choices)
            self.work.history = self.work.history.amended(with_settings(self.document, self.address, choices))
        return self.run()

    def do(self, action, *arguments):
        """Runs it as a widget's callback would be run."""
        pending, greet = [partial(action, *arguments)], frame.browser.greet
        with patch.object(frame.browser, "greet", lambda: (pending and pending.pop()(), greet())[1]):
            return self.run()

    def pick(self, label, value):
        """Changes a list or a switch by its label, which is a step."""
        kinds = (self.test.selectbox, self.test.multiselect, self.test.toggle, self.test.segmented_control)
        [widget, *_] = (each for kind in kinds for each in kind if plain(each.label) == label)
        widget.set_value(value)
        return self.run()

    def open_menu(self, name):
        self.test.session_state[f"{self.address}.{name}"] = True
        return self.run()

    def keep(self, name):
        self.open_menu("keep").test.text_input[-1].set_value(name)
        self.test.session_state[f"{self.address}.keep"] = True
        return self.click("Keep this model")

    def visit(self, address):
        self._turn_to(address)
        return self.run()

    def _turn_to(self, address):
        self.test._page_hash = self.state.links[address]._script_hash  # switch_page knows only files

    def run(self):
        # Two of these would take longer than most pages: a search of all installed packages for components,
        # of which the app uses none, and the collection of garbage that follows a run.
        with (
            patch.object(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None),
            patch("gc.collect", lambda *_: 0),
            patch("streamlit.testing.v1.local_script_runner.require_widgets_deltas", wait_without_polling),
        ):
            self.test.run()
        assert not self.test.exception, self.where  # the log has the trace
        if self.address != self.state.page:  # AppTest does not follow st.switch_page by itself
            self.address = self.state.page
            self._turn_to(self.address)
        self._assert_that_it_would_open_again()
        return self

    def _assert_that_it_would_open_again(self):
        work = self.document
        written = json.dumps(document_to_json(work))
        opened = document_from_json(json.loads(written), PartReader(None, parts_of(work)))
        assert json.loads(json.dumps(document_to_json(opened))) == json.loads(written), self.where

    @property
    def where(self):
        return f"{self.address} with {self.document.page(self.address)} and {self.document.settings}"

    def click(self, label):
        [button, *_] = (each for each in self.test.button if label in plain(each.label))
        button.click()
        return self.run()

    def each_tab(self, skipping=()):
        """Opens every tab, and every view of the Tests tab."""
        for tab in self.state.drawn.tabs:
            if tab in skipping:
                continue
            yield self.set(tab=tab, test="terms") if tab == "tests" else self.set(tab=tab)
            if tab == "tests":
                shown = (each for each in self.test.segmented_control if (each.key or "").endswith("/test"))
                for view in [view for each in shown for view in each.format_func.__self__][1:]:
                    yield self.set(test=view)

    @property
    def markup(self):
        return " ".join(
            element.proto.body
            for element in self.test.get("html")
            if "Saved automatically" not in element.proto.body
        )

    @property
    def text(self):
        return " ".join(
            html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", self.markup, flags=re.S)).split()
        )

    @property
    def link(self):
        """As the address bar would hold it."""
        bar = next(each for each in self.test.get("bidi_component") if "address" in each.proto.component_name)
        return dict(parse_qsl(json.loads(bar.proto.json)["query"][1:]))

    @property
    def equation(self):
        return html.unescape(re.search(r'class="fl-equation[^>]*>(.*?)</', self.markup)[1])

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
            where = f"{title} on {self.where}"
            assert np.isfinite([chart.x.low, chart.x.high, chart.y.low, chart.y.high]).all(), where
            assert chart.x.low != chart.x.high, where
            assert chart.y.low != chart.y.high, where
            assert any(has_a_mark(layer.table) for layer in chart.layers), where


def wait_without_polling(runner, timeout):
    runner._script_thread.join(timeout)
    require_widgets_deltas(runner, 1)  # stops a run that has not ended, and raises


def has_a_mark(table):
    return {"x", "y"} <= table.keys() and np.isfinite(np.array([table["x"], table["y"]], float)).all(
        axis=0
    ).any()


def plain(label):
    """Without the marks that keep Markdown from reading it."""
    return re.sub("[\\\\\u2060]", "", label)
