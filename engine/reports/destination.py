"""Where a file may be written, and how: all or nothing, and never over the data."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import listing


def check_destination(
    path: str | os.PathLike[str], sources: tuple[Path, ...], endings: tuple[str, ...]
) -> Path:
    file = Path(path).expanduser()
    if file.suffix.lower() not in endings:
        raise InputError(f"The name '{file.name}' must end in {listing(endings, last='or')}.")
    if not file.parent.is_dir():
        raise InputError(f"There is no folder '{file.parent}'.")
    if file.exists() and any(source.exists() and file.samefile(source) for source in sources):
        raise InputError(f"'{file.name}' holds the data itself, so choose another name.")
    return file


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path to write to, which becomes `file` only once it is whole and on the disk."""
    real = file.resolve()
    draft = real.with_name(f".{uuid4().hex}.part")
    try:
        try:
            yield draft
            with draft.open("r+b") as stream:
                os.fsync(stream.fileno())
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"'{file}' could not be written: {error.strerror}.") from None


def write_file(file: Path, contents: bytes) -> None:
    with replacing(file) as draft:
        draft.write_bytes(contents)
