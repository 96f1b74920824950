"""Paths as users type them."""

from os import PathLike
from pathlib import Path


def typed_path(path: str | PathLike[str]) -> Path:
    """With `~` as the home folder. A name such as ~$book.xlsx is a file, and not a user."""
    file = Path(path)
    return file.expanduser() if file.parts[:1] == ("~",) else file
