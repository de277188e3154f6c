"""A document with the steps that led to it, and those that were undone."""

from dataclasses import dataclass, replace

from .document import Document

MOST_STEPS = 100
# Each import choice leaves another copy of the table behind.
_MOST_CELLS_BEHIND = 200_000_000


@dataclass(frozen=True)
class Step:
    label: str
    document: Document  # as it was on the other side of the step
    page: str = ""  # where the user took it
    is_remedy: bool = False
    gesture: str | None = None  # the moves of one drag share this


@dataclass(frozen=True)
class History:
    document: Document
    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()

    def after(self, step: Step) -> "History":
        """`step.document` is the result. A step that changes nothing is no step."""
        if step.document == self.document:
            return self
        if step.gesture is not None and self.past and self.past[-1].gesture == step.gesture:
            return History(step.document, self.past)
        past = (*self.past, replace(step, document=self.document))
        return History(step.document, _affordable(past[-MOST_STEPS:]))

    def amended(self, document: Document) -> "History":
        """For what is remembered without being a step, such as the open tab."""
        return self if document is self.document else replace(self, document=document)

    def renamed(self, name: str) -> "History":
        """A name is no step, so undoing one leaves it alone."""

        def named(steps: tuple[Step, ...]) -> tuple[Step, ...]:
            return tuple(replace(step, document=replace(step.document, name=name)) for step in steps)

        return History(replace(self.document, name=name), named(self.past), named(self.future))

    def undone(self) -> "History":
        if not self.past:
            return self
        step = replace(self.past[-1], document=self.document, gesture=None)
        return History(self.past[-1].document, self.past[:-1], (*self.future, step))

    def redone(self) -> "History":
        if not self.future:
            return self
        step = replace(self.future[-1], document=self.document)
        return History(self.future[-1].document, (*self.past, step), self.future[:-1])


def _affordable(past: tuple[Step, ...]) -> tuple[Step, ...]:
    """The latest steps, as far back as their tables fit in memory. The last can always be undone."""
    cells: dict[int, int] = {}
    for at in reversed(range(len(past))):
        data = past[at].document.table.data
        cells[id(data)] = data.frame.size
        if len(cells) > 1 and sum(cells.values()) > _MOST_CELLS_BEHIND:
            return past[at + 1 :]
    return past
