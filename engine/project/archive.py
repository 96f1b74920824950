"""The .varsieve file: a zip of one JSON document and NumPy arrays. See docs/projects.md."""

import json
import zlib
from functools import cache
from itertools import count
from os import PathLike
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.paths import typed_path
from varsieve.engine.core.version import VERSION
from varsieve.engine.project.codec import Decoder, Encoder
from varsieve.engine.project.format_1 import Migration
from varsieve.engine.project.project import Project
from varsieve.engine.reports.destination import check_destination, replacing

ENDING = ".varsieve"
FORMAT = 2
_DOCUMENT = "project.json"
_MOST_BYTES = 16 * 10**9
_DEFLATED_CELLS = 5_000_000
"""Past this, deflating would make each save take seconds."""
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(LookupError, ValueError, TypeError, AttributeError),
)


def save_project(project: Project, path: str | PathLike[str]) -> None:
    table = project.plan.table
    file = check_destination(path, project.spreadsheets, (ENDING,))
    packing = ZIP_STORED if table and table.frame.size > _DEFLATED_CELLS else ZIP_DEFLATED
    numbers = count()
    with replacing(file) as draft, ZipFile(draft, "w", packing, compresslevel=1) as archive:

        def store(array: np.ndarray) -> str:
            name = f"arrays/{next(numbers)}.npy"
            with archive.open(name, "w", force_zip64=True) as stream:
                np.lib.format.write_array(stream, array, allow_pickle=False)
            return name

        encoder = Encoder(project, file.absolute().parent, store)
        document = {"format": FORMAT, "version": VERSION, "records": encoder.records}
        archive.writestr(_DOCUMENT, json.dumps(document, allow_nan=False))


def load_project(path: str | PathLike[str]) -> Project:
    """A saved project, with its `plan.table` and its `results`."""
    file = typed_path(path)
    try:
        stream = file.open("rb")
    except OSError as error:
        raise InputError(f"'{path}' cannot be read: {error.strerror}.") from None
    try:
        with stream, ZipFile(stream) as archive:
            project = _read(archive, file)
    except MemoryError:
        project = f"There is not enough memory to open '{file.name}': close other programs."
    except _DAMAGE:
        project = f"'{file.name}' is damaged, or is not a VarSieve project."
    if isinstance(project, str):
        raise InputError(f"{project} It has not been changed.")
    return project


def _read(archive: ZipFile, file: Path) -> Project | str:
    """The project, or the reason to refuse it."""

    @cache
    def fetch(name: str) -> np.ndarray:
        with archive.open(name) as stream:
            return np.lib.format.read_array(stream, allow_pickle=False)

    if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
        return f"'{file.name}' unpacks to more than the limit of {_MOST_BYTES // 10**9} GB."
    document = json.loads(archive.read(_DOCUMENT))
    if document["format"] > FORMAT:
        return f"'{file.name}' was saved by VarSieve {document['version']}: update to open it."
    decoder = Migration if document["format"] == 1 else Decoder
    project = decoder(file.absolute().parent, fetch).last_of(document["records"])
    if not isinstance(project, Project):
        raise TypeError
    return project
