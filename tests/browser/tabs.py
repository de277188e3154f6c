"""Tabs that are emptied and used again. One that has compiled Streamlit's scripts loads twice as fast."""

from contextlib import contextmanager

from tests.reference import ROOT

_MOST_SPARE = 2
_LAPTOP = {"width": 1280, "height": 720}


class Tabs:
    def __init__(self, browser):
        self._browser, self._spare = browser, []

    @contextmanager
    def lend(self, viewport=_LAPTOP, color_scheme="light", **options):
        """A tab with no cookies or storage. Any other option of `new_context` gets one never used before."""
        page = self._spare.pop() if self._spare and not options else self._new(options)
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=color_scheme, reduced_motion="reduce")  # animations only cost time
        origins = set()

        def note_origin(frame):
            if frame.url.startswith("http"):
                origins.add("/".join(frame.url.split("/")[:3]))

        page.on("framenavigated", note_origin)
        try:
            yield page
        finally:
            page.remove_listener("framenavigated", note_origin)
            if options or page.is_closed() or len(origins) != 1 or len(self._spare) == _MOST_SPARE:
                page.context.close()
            else:
                self._spare.append(_emptied(page, *origins))

    def _new(self, options):
        context = self._browser.new_context(**options)
        context.add_init_script(path=ROOT / "benchmarks" / "repaints.js")
        return context.new_page()


def _emptied(page, origin):
    for other in page.context.pages:
        if other is not page:
            other.close()
    page.mouse.up()
    # An empty page of the same origin keeps the tab's process, and can reach its storage.
    page.unroute_all()
    blank = f"{origin}/blank"
    page.route(blank, lambda route: route.fulfill(content_type="text/html", body=""))
    page.goto(blank)
    page.unroute(blank)
    page.evaluate("sessionStorage.clear(), localStorage.clear()")
    page.mouse.move(0, 0)
    page.context.clear_cookies()
    page.context.clear_permissions()
    return page
