"""Random steps across all pages. FITLINE_WALKS=20 searches further."""

import os

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as some
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from core import open_work
from core.data.selection import Between
from core.wording.equation import equation
from core.work.archive import save
from tests.app.driver import PAGES, App, plain
from tests.app.test_work import cities
from ui.state import keeping, models, opening
from ui.state.steps import take_step

ANY = some.integers(0, 10_000)


def one_of(items, number):
    return items[number % len(items)]


class Analyst(RuleBasedStateMachine):
    @initialize(source=some.sampled_from(["upload", "upload", "penguins", "plane"]), page=ANY)
    def begin(self, source, page):
        self.app = App(one_of(list(PAGES), page), cities() if source == "upload" else source)
        self.kept = {}  # each model's equation, as the screen had it

    def undoable(self, act):
        """Takes a step, and checks that Undo and Redo lead to exactly the documents on each side."""
        app = self.app
        work, before, steps = app.work, app.document, len(app.work.history.past)
        act()
        if app.work is work and len(work.history.past) > steps:
            assert work.history.undone().document == before
            assert work.history.undone().redone().document == work.document

    @rule(page=ANY)
    def visit(self, page):
        built = self.built()
        self.app.visit(one_of(list(PAGES), page))
        assert self.built() == built

    @rule(control=ANY, value=ANY)
    def change_a_control(self, control, value):
        app, test = self.app, self.app.test
        for menu in ("terms", "intervals"):
            test.session_state[f"{app.address}.{menu}"] = True
        app.run()
        kinds = (test.selectbox, test.multiselect, test.toggle, test.segmented_control)
        widgets = [each for kind in kinds for each in kind if f"/{app.address}/" in (each.key or "")]
        widgets = [each for each in widgets if "/import/" not in each.key and "/filter/" not in each.key]
        if not widgets:
            return
        widget = one_of(widgets, control)
        if widget.type == "toggle":
            widget.set_value(not widget.value)
        else:
            option = one_of(list(widget.format_func.__self__), value)
            if widget.type == "multiselect":
                option = (
                    [each for each in widget.value if each != option]
                    if option in widget.value
                    else [*widget.value, option]
                )
            widget.set_value(option)
        self.undoable(app.run)

    @rule(column=ANY, share=some.sampled_from([0.1, 0.5]))
    def filter_rows(self, column, share):
        frame = self.app.document.table.data.frame.select_dtypes("number")
        name = one_of(list(frame), column)
        condition = Between(name, float(frame[name].quantile(share)))
        self.undoable(
            lambda: self.app.do(take_step, "Filter", lambda old: old.with_rows(filters=(condition,)))
        )

    @rule(row=some.integers(2, 40))
    def exclude(self, row):
        self.undoable(lambda: self.app.do(take_step, "Exclude", lambda old: old.with_rows(excluded=(row,))))

    @precondition(lambda self: self.app.document.sample is None)
    @rule(row=some.integers(0, 9))
    def read_again(self, row):
        code = {"missing_codes": (str(cities().area[row]),)}
        self.undoable(lambda: self.app.do(opening.change_reading, "Missing", code, "page"))

    @rule(remedy=ANY)
    def apply_a_remedy(self, remedy):
        if "checks" in self.app.state.drawn.tabs:
            self.app.set(tab="checks")
            if buttons := [each for each in self.app.test.button if (each.key or "").startswith("fix ")]:
                self.undoable(lambda: self.app.click(plain(one_of(buttons, remedy).label)))

    @rule(button=some.sampled_from(["Undo", "Undo", "Redo"]))
    def undo_or_redo(self, button):
        if not self.app.test.button(key=button.lower()).disabled:
            self.app.click(button)

    @rule()
    def reset(self):
        self.undoable(lambda: self.app.click("Reset"))

    @precondition(lambda self: self.app.state.drawn.spec is not None)
    @rule()
    def keep_and_report(self):
        app, name = self.app, f"Model {len(self.kept)}"
        self.kept[name] = app.equation
        self.undoable(lambda: app.keep(name))
        page = app.address
        assert self.kept[name] in app.visit("report").text
        app.visit(page)

    @precondition(lambda self: self.app.document.kept)
    @rule(model=ANY, delete=some.booleans())
    def open_or_delete(self, model, delete):
        app, kept = self.app, one_of(self.app.document.kept, model)
        if delete:
            self.undoable(lambda: app.do(keeping.delete, kept.name))
        else:
            self.undoable(lambda: app.do(keeping.reopen, kept))
            assert app.equation == equation(app.document.fit(kept.name))

    @rule()
    def refresh(self):
        old = self.app
        if old.work.is_stored:
            old.work.save()  # a drag's timer would within a moment
            self.app = App(old.address, store=old.state.desk.store)
            assert self.app.document == old.document
            assert self.app.state.drawn.spec == old.state.drawn.spec

    @invariant()
    def the_screen_and_every_copy_agree(self):
        app = self.app
        reopened = open_work(save(app.document))
        assert reopened == app.document
        for name in self.kept.keys() & set(reopened.names):
            assert equation(reopened.fit(name)) == self.kept[name]
        if app.state.drawn.spec is not None:
            copy = []
            app.do(lambda: copy.append(models.on_page(app.document, app.address)))
            assert equation(reopened.keeping(copy[0]).fit(copy[0].name)) == app.equation, app.where

    def built(self):
        document = self.app.document
        # Cross-validation chooses a tuned alpha again for the rows in force.
        pages = {
            at: (page.spec.response, page.spec.terms) for at, page in document.pages.items() if page.built
        }
        return pages, document.selection, document.kept


Analyst.TestCase.settings = settings(
    max_examples=6 * int(os.environ.get("FITLINE_WALKS", "1")),
    stateful_step_count=25,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
TestAnalyst = Analyst.TestCase
