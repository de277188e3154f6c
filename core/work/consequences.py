"""What a change to the columns did besides, in places that the user is not looking at."""

from collections.abc import Mapping

from ..messages import listed, quoted
from .document import Document


def changes_to_models(before: Document, after: Document, titles: Mapping[str, str]) -> list[str]:
    """Of the models that the user built. `titles` names the pages."""
    if before.selection.preparation == after.selection.preparation:
        return []
    said = []
    for address, page in before.pages.items():
        if page.spec is None or not page.built or address not in titles:
            continue
        now, title = after.page(address).spec, quoted(titles[address])
        if now is None:
            said.append(f"The model on {title} no longer suits the columns, so that page starts again.")
        elif len(now.predictors) < len(page.spec.predictors):
            lost = [quoted(name) for name in page.spec.predictors if name not in now.predictors]
            said.append(f"The model on {title} has lost {listed(lost)}.")
    return said


def edits_taken_back(before: Document, after: Document) -> list[str]:
    """For a step that returns to an earlier state of the table."""
    now = after.selection.preparation
    undone = [quoted(each.name) for each in before.selection.preparation.columns if each not in now.columns]
    if not undone or before.table != after.table:  # another sheet's work waits as it is
        return []
    return [f"That takes back what you had since done to {listed(undone, 12)}."]
