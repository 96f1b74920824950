"""Set up a private environment in .venv on first use, and run a command in it.

python packaging/run.py varsieve [ARGUMENTS]
python packaging/run.py pytest [ARGUMENTS]
"""

import ctypes.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HOME = ROOT / ".venv"
PROGRAMS = HOME / ("Scripts" if os.name == "nt" else "bin")
# What Qt needs from a Linux system, and the Debian package of each.
LIBRARIES = {
    "EGL": "libegl1",
    "GL": "libgl1",
    "glib-2.0": "libglib2.0-0",
    "dbus-1": "libdbus-1-3",
    "fontconfig": "libfontconfig1",
    "xkbcommon-x11": "libxkbcommon-x11-0",
    "xcb-cursor": "libxcb-cursor0",
    "xcb-icccm": "libxcb-icccm4",
    "xcb-keysyms": "libxcb-keysyms1",
    "xcb-shape": "libxcb-shape0",
}


def install_system_libraries() -> None:
    missing = [package for name, package in LIBRARIES.items() if not ctypes.util.find_library(name)]
    if not missing:
        return
    install = ["apt-get", "install", "-y", "-qq", *missing, "fonts-dejavu-core"]
    if os.geteuid() == 0 and shutil.which("apt-get"):
        subprocess.run(["apt-get", "update", "-qq"], check=True, stdout=sys.stderr)
        subprocess.run(install, check=True, stdout=sys.stderr)
    else:
        print(
            f"The window needs system libraries. On Debian or Ubuntu: sudo {' '.join(install)}",
            file=sys.stderr,
        )


def install(extras: str) -> None:
    stamp, wanted = HOME / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Setting up, which takes a minute or two the first time.", file=sys.stderr)
    if sys.platform == "linux":
        install_system_libraries()
    venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--editable"]
    subprocess.run([*pip, f"{ROOT}{extras}"], check=True, stdout=sys.stderr)
    stamp.write_bytes(wanted)


if __name__ == "__main__":
    command, *arguments = sys.argv[1:] or ["varsieve"]
    install("" if command == "varsieve" else "[dev]")
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    sys.exit(subprocess.call([shutil.which(command) or command, *arguments]))
