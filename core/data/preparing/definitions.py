"""What a column stands for, whatever it is called, so that differently prepared tables can be matched."""

from collections.abc import Hashable

from ..formulas.parsing import parse
from ..formulas.tree import Name, Node, rewritten
from .codebook import Codebook
from .editing import Renaming


def origin(book: Codebook, name: str) -> Hashable:
    """Its name in the file, or its formula."""
    column = book.column(name)

    def defined(node: Node) -> Node:
        return Name(repr(definition(book, node.column))) if isinstance(node, Name) else node

    return rewritten(column.tree, defined) if column.is_made else column.source


def definition(book: Codebook, name: str) -> Hashable:
    """With its edits, so that columns of one definition have the same cells."""
    column = book.column(name)
    edits = (column.missing, column.kind == "category", column.kind == "date", column.levels)
    return (origin(book, name), *edits) if any(edits) else origin(book, name)


def meaning(book: Codebook, name: str) -> Hashable:
    """As `origin`, but a formula stays the same when a level in it is renamed."""
    column = book.column(name)
    if not column.is_made:
        return column.source
    plain = {each: {new: old for old, new in book.column(each).levels} for each in column.inputs}

    def meant(node: Node) -> Node:
        if not isinstance(node, Name):
            return node
        return Name(repr((meaning(book, node.column), book.column(node.column).missing)))

    return rewritten(parse(Renaming(name, name, plain).formula(column.frozen)), meant)
