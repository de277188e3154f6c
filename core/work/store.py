"""Autosaved work on disk: a folder for each browser, and in it one for each piece of work.

A piece of work is `work.jsonl`, replaced whole after each step, beside its tables and files, which are
written once. docs/file-format.md describes them.
"""

import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_data_path

from ..messages import FitlineError, quoted
from . import journal
from .environment import amount
from .history import History
from .journal import Heading
from .parts import Parts, content_of

_JOURNAL, _PARTIAL = "work.jsonl", ".partial"
_WORK_ID = re.compile(r"[a-z0-9_]{1,40}")
_DAY_SECONDS = 86_400


@dataclass(frozen=True)
class Storage:
    """The operator's choices. None means no limit."""

    home: Path
    browser_bytes: int | None = None
    total_bytes: int | None = None
    expiry_days: float | None = None

    def work_folders(self) -> list[Path]:
        """Of every browser."""
        return sorted(self.home.glob("work/*/*/"))


def storage_from(environment: Mapping[str, str]) -> Storage | None:
    """None if autosave is switched off."""
    switch = environment.get("FITLINE_AUTOSAVE", "").strip().lower() or "on"
    if switch not in ("on", "off"):
        raise FitlineError(f"FITLINE_AUTOSAVE must be on or off, not {quoted(switch)}.")
    if switch == "off":
        return None
    home = Path(environment.get("FITLINE_HOME") or user_data_path("Fitline", appauthor=False))
    each, total = (amount(environment, f"FITLINE_{name}_MB", 10**6) for name in ("QUOTA", "TOTAL_QUOTA"))
    return Storage(
        home.expanduser().absolute(),
        None if each is None else int(each),
        None if total is None else int(total),
        amount(environment, "FITLINE_EXPIRY_DAYS"),
    )


class Entry(NamedTuple):
    id: str
    heading: Heading
    used_at: float


def new_work_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Store:
    """One browser's work. The disk holds only a digest of its secret."""

    storage: Storage
    secret: str = field(repr=False)

    @property
    def folder(self) -> Path:
        return self.storage.home / "work" / hashlib.sha256(self.secret.encode()).hexdigest()[:32]

    def entries(self) -> list[Entry]:
        """The latest used first."""
        found = []
        for path in self.folder.glob(f"*/{_JOURNAL}"):
            with suppress(OSError):  # another tab is deleting it
                if heading := self.heading(path.parent.name):
                    found.append(Entry(path.parent.name, heading, path.stat().st_mtime))
        return sorted(found, key=lambda entry: -entry.used_at)

    def heading(self, work_id: str) -> Heading | None:
        """None if there is no such work."""
        if not _WORK_ID.fullmatch(work_id):
            return None
        try:
            with (self.folder / work_id / _JOURNAL).open("rb") as file:
                return journal.read_heading(file.readline())
        except OSError:
            return None

    def read(self, work_id: str, loaded: Parts) -> tuple[Heading, History]:
        return read_folder(self.folder / work_id, loaded)

    def write(self, work_id: str, heading: Heading, history: History, every_step: bool = False) -> None:
        """The parts go first, so that whenever the process dies the journal on disk is whole and true."""
        folder = self.folder / work_id
        text, parts = journal.write(heading, history, every_step)
        with _explained():
            folder.mkdir(0o700, exist_ok=True)
            present = {entry.name for entry in os.scandir(folder)}
            try:
                for name in parts.keys() - present:
                    content = content_of(parts[name])
                    self._check_quota(len(content))
                    _replace(folder / name, content)
                if _JOURNAL not in present:
                    self._check_quota(len(text))
                _replace(folder / _JOURNAL, text)
            except (OSError, FitlineError):
                _remove(folder, {entry.name for entry in os.scandir(folder)} - present)
                raise
            _remove(folder, present - parts.keys() - {_JOURNAL})

    def delete(self, work_id: str) -> None:
        if _WORK_ID.fullmatch(work_id) and (self.folder / work_id).exists():
            with self.locked(), _explained():
                shutil.rmtree(self.folder / work_id)

    def mark_used(self, work_id: str) -> None:
        """Work that is opened counts as the latest, and does not expire."""
        with suppress(OSError):
            os.utime(self.folder / work_id / _JOURNAL)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against this browser's other tabs, which may be served by another process."""
        with _explained():
            if not self.folder.is_dir():
                self.storage.home.parent.mkdir(parents=True, exist_ok=True)
                for folder in (self.storage.home, self.folder.parent, self.folder):
                    folder.mkdir(0o700, exist_ok=True)
            lock = FileLock(self.folder / "lock", mode=0o600)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _check_quota(self, more: int) -> None:
        each, total = self.storage.browser_bytes, self.storage.total_bytes
        if each is not None and _size_of(self.folder) + more > each:
            raise FitlineError(
                f"It would pass the limit of {each / 10**6:,g} MB for one browser. "
                "Delete other work on the Home page to make room."
            )
        if total is not None and _size_of(self.folder.parent) + more > total:
            raise FitlineError(f"It would pass this server's limit of {total / 10**6:,g} MB for all users.")


def read_folder(folder: Path, loaded: Parts) -> tuple[Heading, History]:
    """What is in `loaded` is not read from the disk again."""
    with _explained():
        lines = (folder / _JOURNAL).read_bytes().splitlines()
        return journal.read(lines, loaded, lambda name: (folder / name).read_bytes())


def sweep(storage: Storage) -> None:
    """Delete expired work, and what a first write left behind when the process died."""
    for folder in storage.work_folders():
        with suppress(OSError):
            is_whole = (folder / _JOURNAL).exists()
            days = storage.expiry_days if is_whole else 1
            used_at = (folder / _JOURNAL if is_whole else folder).stat().st_mtime
            if days is not None and time.time() - used_at > days * _DAY_SECONDS:
                shutil.rmtree(folder)


def _replace(path: Path, content: bytes) -> None:
    partial = path.with_name(path.name + _PARTIAL)
    with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def _remove(folder: Path, names: set[str]) -> None:
    for name in names:
        with suppress(OSError):
            (folder / name).unlink()


def _size_of(folder: Path) -> int:
    total = 0
    for path in folder.glob("**/*.*"):
        with suppress(FileNotFoundError):  # another user's write has just replaced it
            total += path.stat().st_size
    return total


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FitlineError(f"The disk refused: {error.strerror or type(error).__name__}.") from error
