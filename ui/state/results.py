"""The results that one tab keeps, and which of them it lets go first."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Any

from core.model.model import Model

Key = tuple[Hashable, tuple[Any, ...]]  # a function and its arguments

_MOST_RESULTS = 96
_MOST_MODEL_BYTES, _FEWEST_MODELS = 420_000_000, 6
# What a model holds once its rows and its covariance have been asked for.
_BYTES_PER_ROW, _BYTES_PER_PAIR = 70, 32
_THIS_RUN: Key = (None, ())


class Results(OrderedDict[Key, Any]):
    """The least recently used come first."""

    def begin_run(self) -> None:
        self[_THIS_RUN] = None
        self.move_to_end(_THIS_RUN)

    def add(self, key: Key, result: object) -> None:
        self[key] = result
        while len(self) > _MOST_RESULTS:
            self.popitem(last=False)
        self._drop_old_models()

    def drop_earlier(self) -> None:
        """All that the current run has not used."""
        while _THIS_RUN in self and next(iter(self)) != _THIS_RUN:
            self.popitem(last=False)

    def keep_latest(self, function: Hashable, count: int) -> None:
        for key in [key for key in self if key[0] is function][:-count]:
            del self[key]

    def _drop_old_models(self) -> None:
        """A drag makes one at every step."""
        recent: set[Model] = set()
        size = 0
        for key, result in reversed(list(self.items())):
            for model in (each for each in (result, *key[1]) if isinstance(each, Model)):
                if model in recent:
                    continue
                size += _BYTES_PER_ROW * model.n + _BYTES_PER_PAIR * len(model.estimates) ** 2
                if size > _MOST_MODEL_BYTES and len(recent) >= _FEWEST_MODELS:
                    del self[key]
                    break
                recent.add(model)
