"""The licences of everything in the bundle, as one text."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

_OPENING = """VarSieve is distributed with the software below, each under its own licence.

Qt and PySide are used under the GNU LGPL, version 3. They are separate, unmodified libraries in
this folder, which you may replace with your own builds. Their sources, and the notices of the
code within them, are published by the Qt Project (qt.io). The launcher is PyInstaller's, whose
licence lets it be distributed with any program. OpenSSL is under the Apache License 2.0."""


def _needed_by(name: str, seen: set[str]) -> Iterator[Distribution]:
    package = distribution(name)
    if package.name not in seen:
        seen.add(package.name)
        yield package
        for needed in map(Requirement, package.requires or ()):
            if needed.marker is None or needed.marker.evaluate({"extra": ""}):
                yield from _needed_by(needed.name, seen)


def _licence_of(package: Distribution) -> str:
    named = (f for f in package.files or () if re.match(r"(?i)licen[cs]e|copying|notice", f.name))
    texts = [
        Path(str(f.locate())).read_text("utf-8", "replace")
        for f in named
        if f.suffix not in (".py", ".pyc")
    ]
    stated = package.metadata.get("License-Expression") or package.metadata.get("License")
    if not (texts or stated):
        raise SystemExit(f"{package.name} states no licence.")
    return "\n\n".join(dict.fromkeys(texts)) or str(stated)


def _system_notices(libraries: list[str]) -> dict[str, str]:
    """Of the libraries that were taken from a Debian or Ubuntu system."""
    patterns = [
        f"*/{Path(file).name}" for file in libraries if file.startswith(("/lib", "/usr/lib"))
    ]
    if not (patterns and shutil.which("dpkg")):
        return {}
    owners = subprocess.run(["dpkg", "-S", *patterns], capture_output=True, text=True).stdout
    names = sorted({line.partition(":")[0] for line in owners.splitlines()})
    notices = {name: Path("/usr/share/doc", name, "copyright") for name in names}
    return {
        name: file.read_text("utf-8", "replace") for name, file in notices.items() if file.exists()
    }


def write_notices(file: Path, libraries: list[str]) -> Path:
    folders = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    python = next(found for folder in folders for found in folder.glob("LICENSE*.txt"))
    texts = {
        **{f"{p.name} {p.version}": _licence_of(p) for p in _needed_by("varsieve", set())},
        f"Python {sysconfig.get_python_version()}": python.read_text("utf-8"),
        **_system_notices(libraries),
        **{own.stem: own.read_text() for own in sorted(Path(__file__).parent.glob("licences/*"))},
    }
    parts = (f"{'=' * 78}\n{name}\n{'=' * 78}\n{text}" for name, text in texts.items())
    file.write_text("\n\n".join([_OPENING, *parts]), "utf-8")
    return file
