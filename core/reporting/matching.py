"""Which coefficients of several models share a row: those of one definition, whatever their names."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from ..characters import distinct
from ..data.preparing.codebook import Codebook
from ..data.preparing.definitions import meaning
from ..design.coding import Code
from ..design.columns import Column
from ..messages import listed, quoted
from ..model.labels import column_label
from ..model.model import Model
from ..specs.terms import Log, column_of


class _Part(NamedTuple):
    """One factor of a coefficient's column."""

    column: Hashable
    is_logged: bool = False
    shape: str = ""  # such as ², after the variable's name
    levels: tuple[str, ...] = ()  # as the file names them


class _Coefficient(NamedTuple):
    name: str
    model: Model
    column: Column
    parts: dict[str, _Part]  # by name


_Key = tuple[frozenset[_Part], int]  # with a count, since a model may hold a column twice


class Matching:
    """A row has the name that the last model gives it. Rows that would share a name state what they are."""

    def __init__(self, models: Iterable[Model]) -> None:
        self._models = list(dict.fromkeys(models))
        self.columns = _columns_by_meaning(self._models)
        own = {model: dict(self._coefficients(model)) for model in self._models}
        last = {key: each for found in own.values() for key, each in found.items()}
        self._remarks = _remarks(last)
        names = distinct(each.name + self._remarks.get(key, "") for key, each in last.items())
        self._row_of = dict(zip(last, names, strict=True))
        self._rows = {self._row_of[key]: (key, each) for key, each in last.items()}
        # For each model, the row of each of its coefficients.
        self.rows = {
            model: {each.name: self._row_of[key] for key, each in found.items()}
            for model, found in own.items()
        }
        pairs = {pair for rows in self.rows.values() for pair in rows.items()}
        uses = Counter(name for name, _ in pairs)
        # The rows of the names that only earlier models use.
        self.aliases = {
            name: row for name, row in sorted(pairs) if uses[name] == 1 and name not in self._rows
        }

    @property
    def terms(self) -> list[str]:
        """In order of first appearance."""
        return list(self._rows)

    def label(self, term: str, given: Mapping[str, str]) -> str:
        """An interaction or a power that has no name given follows those given to its parts."""
        if name := given.get(term):
            return name
        key, (name, model, column, parts) = self._rows[term]
        book, remark = model.codebook, self._remarks.get(key, "")
        named = {each: self._given(each, part, given) for each, part in parts.items()}
        if not any(named.values()):
            return (column_label(book, column) if name == column.name else name) + remark
        ordered = sorted(parts, key=lambda each: f" × {column.name} × ".find(f" × {each} × "))
        return " × ".join(named[each] or _part_label(book, column, each) for each in ordered) + remark

    def notes(self) -> Iterator[str]:
        """On what has one name but not one definition."""
        if split := dict.fromkeys(each.name for key, each in self._rows.values() if key in self._remarks):
            yield f"The models define {listed(map(quoted, split))} differently, so each definition has a row."
        responses = {(model.response, meaning(model.codebook, model.response)) for model in self._models}
        for name, count in sorted(Counter(name for name, _ in responses).items()):
            if count > 1:
                yield f"The models define the response {quoted(name)} differently."
        splines: dict[Hashable, dict[tuple[float, ...], str]] = {}
        for model in self._models:
            for variable, knots in model.knots.items():
                spline = self.columns[model][column_of(variable)], isinstance(variable, Log)
                splines.setdefault(spline, {})[knots] = str(variable)
        for *others, name in (found.values() for found in splines.values()):
            if others:
                yield f"The splines of {quoted(name)} have different knots, and so different coefficients."

    def _given(self, name: str, part: _Part, given: Mapping[str, str]) -> str:
        def of(each: _Part, otherwise: str) -> str:
            return given.get(self._row_of.get((frozenset([each]), 1), otherwise), "")

        if own := of(part, name):
            return own
        plain = part.shape and of(part._replace(shape=""), name.removesuffix(part.shape))
        return plain and plain + part.shape

    def _coefficients(self, model: Model) -> Iterator[tuple[_Key, _Coefficient]]:
        meanings, seen = self.columns[model], Counter[frozenset[_Part]]()
        for name, column in zip(distinct(model.coefficient_names), model.design.columns, strict=True):
            parts = {
                piece.name: _Part(
                    meanings[column_of(piece.variable)],
                    isinstance(piece.variable, Log),
                    piece.name.removeprefix(str(piece.variable)),
                )
                for piece in column.pieces
            }
            parts |= {code.name: self._coded(model, code) for code in column.codes}
            seen[product := frozenset(parts.values())] += 1
            yield (product, seen[product]), _Coefficient(name, model, column, parts)

    def _coded(self, model: Model, code: Code) -> _Part:
        column = self.columns[model][code.column]
        plain = {new: old for old, new in model.codebook.column(code.column).levels}
        omitted, *levels = (plain.get(level, level) for level in (code.omitted, *code.levels))
        if code.is_stepped:
            return _Part(column, shape=" code", levels=(omitted, *levels))
        return _Part(column, levels=(f"not {omitted}",) if len(levels) > 1 else tuple(levels))


def _columns_by_meaning(models: list[Model]) -> dict[Model, dict[str, Hashable]]:
    """Columns of one formula that stand in one model are still told apart by name."""
    found = {
        model: {name: meaning(model.codebook, name) for name in model.spec.predictors} for model in models
    }
    twice = {each for own in found.values() for each, count in Counter(own.values()).items() if count > 1}
    return {
        model: {name: (each, name) if each in twice else each for name, each in own.items()}
        for model, own in found.items()
    }


def _remarks(rows: Mapping[_Key, _Coefficient]) -> dict[_Key, str]:
    """For rows of one name, the briefest details that tell them apart."""
    namesakes: dict[str, list[_Key]] = {}
    for key, each in rows.items():
        namesakes.setdefault(each.name, []).append(key)
    remarks: dict[_Key, str] = {}
    for keys in (keys for keys in namesakes.values() if len(keys) > 1):
        for details in zip(*(_details(rows[key]) for key in keys), strict=True):
            texts = ["; ".join(sorted(own - set.intersection(*details))) for own in details]
            if len(set(texts)) == len(keys):
                break
        remarks |= {key: f" ({text})" if text else "" for key, text in zip(keys, texts, strict=True)}
    return remarks


def _details(coefficient: _Coefficient) -> list[set[str]]:
    """Its formulas as typed, then with their constants, then with all that they are made from."""
    book, column = coefficient.model.codebook, coefficient.column
    names = [*(column_of(piece.variable) for piece in column.pieces), *(code.column for code in column.codes)]
    levels = {", ".join(part.levels) for part in coefficient.parts.values() if part.levels}
    own, inputs = list(map(book.column, names)), map(book.column, book.lineage(names))
    return [
        levels | {each.source or each.formula for each in own},
        levels | {each.source or each.frozen for each in own},
        levels | {f"{each.name} = {each.source or each.frozen}" for each in inputs},
    ]


def _part_label(book: Codebook, column: Column, name: str) -> str:
    if column.powers.get(name) == 1:
        return book.label(name)  # without the unit, which is not that of a product
    pieces = tuple(piece for piece in column.pieces if piece.name == name)
    return column_label(book, Column(name, pieces, tuple(code for code in column.codes if code.name == name)))
