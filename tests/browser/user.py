"""What a person does in the browser, in their words."""

import re

from playwright.sync_api import expect

from benchmarks import driving

expect.set_options(timeout=40_000)


def words(label):
    """Labels that hold a user's text have an invisible word joiner after each punctuation mark."""
    return re.compile("\\\\?\u2060?".join(map(re.escape, label)).replace("/", "\\/"))


class User:
    def __init__(self, page, url, address):
        self.page, self.faults = page, []
        page.set_default_timeout(40_000)
        self._watchers = {
            "pageerror": lambda error: self.faults.append(str(error)),
            "console": lambda message: message.text.startswith("ERROR") and self.faults.append(message.text),
            "request": lambda request: (
                request.url.startswith((url, "blob:", "data:", "file:")) or self.faults.append(request.url)
            ),
        }
        for event, watcher in self._watchers.items():
            page.on(event, watcher)
        page.goto(f"{url}/{address}")
        page.locator(".fl-title").wait_for()
        self.settle()
        self.main = page.get_by_test_id("stMain")
        self.sidebar = page.get_by_test_id("stSidebar")

    def leave(self):
        """Gives all the faults that this user met."""
        for event, watcher in self._watchers.items():
            self.page.remove_listener(event, watcher)
        shown = [] if self.page.is_closed() else self.page.get_by_test_id("stException").all_inner_texts()
        return self.faults + shown

    def settle(self):
        driving.settle(self.page)

    def sees(self, text):
        expect(self.main).to_contain_text(text)

    def headline(self):
        return " ".join(self.main.locator(".fl-headline").first.inner_text().split())

    def figure(self, label):
        return float(re.search(rf"{label} (-?[\d,.]+(e-?\d+)?)", self.headline())[1].replace(",", ""))

    def upload(self, path):
        driving.upload(self.page, path)

    def visit(self, address):
        driving.visit(self.page, address)

    def click(self, label):
        self.page.get_by_role("button", name=words(label)).locator("visible=true").first.click()
        self.settle()

    def press(self, text):
        """A toggle, a segment or a link."""
        self.page.get_by_text(text, exact=True).locator("visible=true").first.click()
        self.settle()

    def tab(self, label):
        self.page.get_by_role("tab", name=label, exact=True).click()
        self.settle()

    def escape(self):
        self.main.locator(".fl-title h1").click()
        self.settle()

    def field(self, label):
        title = self.page.get_by_test_id("stWidgetLabel").filter(
            has_text=re.compile(f"^{words(label).pattern}")
        )
        return (
            self.page.locator("[data-testid=stSelectbox], [data-testid=stMultiSelect]")
            .filter(has=title)
            .first
        )

    def choose(self, label, *options):
        for option in options:
            box = self.field(label).get_by_role("combobox")
            box.click()
            box.fill(option)
            self.page.get_by_role("option", name=option, exact=True).click()
            self.settle()
        if self.page.get_by_role("listbox").count():
            self.page.keyboard.press("Escape")

    def choose_only(self, label, *options):
        self.field(label).get_by_role("button", name="Clear all").click()
        self.settle()
        self.choose(label, *options)

    def slider(self, label):
        return self.page.get_by_role("slider", name=label, exact=True)

    def type_value(self, label, value):
        box = self.page.get_by_role("textbox", name=f"{label}, typed", exact=True)
        box.fill(str(value))
        box.press("Enter")
        self.settle()

    def drag(self, label, share):
        """Leaves the button down."""
        box = self.slider(label).bounding_box()
        middle = box["y"] + box["height"] / 2
        self.page.mouse.move(box["x"] + box["width"] / 2, middle)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + box["width"] * share, middle, steps=12)
        self.settle()

    def slide(self, label, share):
        self.drag(label, share)
        self.page.mouse.up()

    def chart(self, title):
        return self.page.locator(f"[role=graphics-document][aria-label='{title}'] canvas").first

    def moved_point(self):
        """Its place on the screen."""
        box = self.main.locator("svg.marks .role-mark.mark-symbol path").last.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def pixels(self, title):
        return self.chart(title).evaluate("canvas => canvas.toDataURL()")

    def keep(self, name):
        self.click("Keep")
        self.page.get_by_role("textbox", name="A name for this model").fill(name)
        self.click("Keep this model")
        expect(self.sidebar).to_contain_text(name)

    def download(self, label, folder):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label, exact=True).click()
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        self.settle()
        return path
