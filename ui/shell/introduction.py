"""The line under a page's title: what the page is for, a prompt's hint, or a step of the course."""

import streamlit as st

from ..render import markup
from ..state.course import COURSE, step_of
from ..state.page import Page
from ..state.session import session
from ..state.slots import setting


def draw(page: Page) -> None:
    hints = {number: prompt.hint for number, prompt in enumerate(page.prompts, start=1)}
    number = setting("hint")
    if not isinstance(number, int) or number not in hints:
        st.container(key="blurb").html(markup.paragraph(page.blurb, "quiet"))
        return
    at = step_of(page.address, number)
    with st.container(key="hint", horizontal=True, vertical_alignment="center"):
        if at is None:
            st.html(markup.paragraph(hints[number]))
            return
        st.html(markup.paragraph(hints[number]) + markup.folded("What to notice", COURSE[at].notice))
        with st.container(key="course-steps", horizontal=True, vertical_alignment="center", width="content"):
            _link(at - 1, "Back", "arrow_back")
            st.html(markup.progress(at + 1, len(COURSE)), width="content")
            _link(at + 1, "Next" if at + 1 < len(COURSE) else "Finish", "arrow_forward")


def _link(at: int, label: str, icon: str) -> None:
    """Each end of the course leads to the Home page."""
    links, mark = session().links, f":material/{icon}:"
    if 0 <= at < len(COURSE):
        lesson = COURSE[at]
        st.page_link(links[lesson.address], label=label, icon=mark, query_params={"try": str(lesson.prompt)})
    else:
        st.page_link(links["home"], label=label, icon=mark)
