"""Where a file may be written, and how: all or nothing, and never over the data."""

import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4
from zlib import crc32

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.paths import typed_path
from varsieve.engine.core.wording import listing

_DRAFT = ".varsieve-draft"
_ABANDONED_SECONDS = 3600


def check_destination(
    path: str | os.PathLike[str], sources: Iterable[Path], endings: tuple[str, ...]
) -> Path:
    file = typed_path(path)
    if file.suffix.lower() not in endings:
        raise InputError(f"The name '{file.name}' must end in {listing(endings, last='or')}.")
    with _writing(file):
        if not file.parent.is_dir():
            raise InputError(f"There is no folder '{file.parent}'.")
    check_replaceable(file, sources)
    return file


def check_replaceable(file: Path, sources: Iterable[Path]) -> None:
    with _writing(file):
        if not file.exists():
            return
        if any(_is_same(file, source) for source in sources):
            raise InputError(f"'{file.name}' holds the data itself, so choose another name.")
        # Renaming over a file needs no right to write to it.
        if not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
            raise InputError(f"'{file.name}' is read-only, so choose another name.")


def _is_same(file: Path, source: Path) -> bool:
    with suppress(OSError):  # A project may come from a computer with other folders.
        return file.samefile(source)
    return False


@contextmanager
def _writing(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"'{file}' could not be written: {error.strerror or error}.") from None


@contextmanager
def replacing(file: Path, *, tidy: bool = True) -> Iterator[Path]:
    """A path to write to, which becomes `file` only once it is whole and on the disk.

    Tidying lists the folder, so leave it out for most of a great many files.
    """
    with _writing(file):
        real = file.resolve()
        mark = f".{crc32(os.fsencode(real.name)):08x}"
        draft = real.with_name(f"{mark}{uuid4().hex}{_DRAFT}")
        if tidy:
            _remove_abandoned(real.parent, mark)
        try:
            yield draft
            with draft.open("r+b") as stream:
                os.fsync(stream.fileno())
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)


def _remove_abandoned(folder: Path, mark: str) -> None:
    """What killed saves left: any draft of this same file, and old drafts of others."""
    for draft in folder.glob(f".*{_DRAFT}"):
        with suppress(OSError):
            age = time.time() - draft.stat().st_mtime
            if draft.name.startswith(mark) or age > _ABANDONED_SECONDS:
                draft.unlink()


def write_file(file: Path, contents: bytes, *, tidy: bool = True) -> None:
    with replacing(file, tidy=tidy) as draft:
        draft.write_bytes(contents)
