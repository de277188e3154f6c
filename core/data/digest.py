"""A Dataset whose key is worked out when it is first asked for."""

import hashlib
from dataclasses import dataclass

import pandas as pd

from .dataset import Dataset


@dataclass(frozen=True, eq=False)
class DigestedDataset(Dataset):
    """Given an empty key, it digests every cell on first use. A script that caches nothing never pays."""

    def __post_init__(self) -> None:
        if not self.key:
            del self.__dict__["key"]

    def __getattr__(self, name: str) -> str:
        if name != "key":
            raise AttributeError(name)
        key = self.__dict__["key"] = _digest(self)
        return key


def _digest(dataset: Dataset) -> str:
    frame = dataset.frame
    about = (list(frame.dtypes.astype(str).items()), frame.attrs, dataset.notes, dataset.settled)
    digest = hashlib.sha256(ascii(about).encode() + frame.index.to_numpy().tobytes())
    for _, column in frame.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            digest.update(ascii(column.cat.categories.tolist()).encode())
            column = column.cat.codes
        digest.update(
            column.to_numpy().tobytes() if column.dtype.kind in "ifM" else ascii(column.tolist()).encode()
        )
    return digest.hexdigest()
