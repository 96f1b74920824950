"""Builds this platform's installers into dist/. It needs uv; see docs/installers.md.

python packaging/build.py [--wine FOLDER]
"""

import argparse
import os
import platform
import runpy
import shutil
import subprocess
import sys
import tarfile
from hashlib import file_digest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORK, DIST = ROOT / "build" / "installers", ROOT / "dist"
VERSION = runpy.run_path(str(ROOT / "engine" / "core" / "version.py"))["VERSION"]
FROZEN = WORK / "frozen" / "varsieve"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, cwd=WORK)


def freeze(wine: Path | None) -> None:
    """From a wheel, in an environment that holds nothing but the pinned libraries."""
    run("uv", "build", "--quiet", "--out-dir", WORK, ROOT)
    install = [
        "uv",
        "pip",
        "install",
        "--quiet",
        "--reinstall-package",
        "varsieve",
        "-r",
        HERE / "pins.txt",
        *WORK.glob("*.whl"),
    ]
    python: list[str | Path]
    if wine:
        windows = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", "3.12"]
        run(*install, *windows, "--link-mode", "copy", "--target", wine / "Lib" / "site-packages")
        # Without this, PyInstaller only warns, and leaves out libffi and OpenSSL.
        os.environ["WINEPATH"] = f"Z:{wine / 'Library' / 'bin'}".replace("/", "\\")
        python = ["wine", wine / "python.exe"]
    else:
        python = [WORK / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"]
        run("uv", "venv", "--quiet", "--python", sys.executable, WORK / "env")
        run(*install, "--python", *python)
    spec = os.path.relpath(HERE / "varsieve.spec", WORK)
    run(
        *python,
        "-m",
        "PyInstaller",
        "--log-level",
        "WARN",
        "--distpath",
        "frozen",
        "--workpath",
        "work",
        spec,
    )


def for_linux() -> list[Path]:
    name = f"varsieve-{VERSION}-linux-{platform.machine()}"
    with tarfile.open(portable := DIST / f"{name}.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(
            FROZEN,
            name,
            filter=lambda entry: entry.replace(uid=0, gid=0, uname="", gname="", deep=False),
        )

    tree = WORK / "deb"
    shutil.copytree(FROZEN, tree / "opt/varsieve", symlinks=True)
    for source, place in {
        HERE / "linux/varsieve.desktop": "applications/varsieve.desktop",
        HERE / "linux/varsieve.xml": "mime/packages/varsieve.xml",
        ROOT / "resources/icon.svg": "icons/hicolor/scalable/apps/varsieve.svg",
        FROZEN / "varsieve-lib/NOTICES.txt": "doc/varsieve/copyright",
    }.items():
        (target := tree / "usr/share" / place).parent.mkdir(parents=True)
        shutil.copyfile(source, target)
    for folder in ("usr/bin", "DEBIAN"):
        (tree / folder).mkdir()
    (tree / "usr/bin/varsieve").symlink_to("/opt/varsieve/varsieve")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    control = (
        (HERE / "linux/control")
        .read_text()
        .format(
            version=VERSION.replace(".dev", "~dev").replace("rc", "~rc"),
            architecture=architecture,
            glibc=platform.libc_ver()[1],
            kilobytes=sum(file.lstat().st_size for file in tree.rglob("*")) // 1024,
        )
    )
    (tree / "DEBIAN/control").write_text(control)
    deb = DIST / f"varsieve_{VERSION}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z9", "--build", tree, deb)
    return [portable, deb]


def for_windows() -> list[Path]:
    def sign(*files: Path) -> None:
        if certificate := os.environ.get("WINDOWS_CERTIFICATE_THUMBPRINT"):
            stamp = ["/tr", "http://timestamp.digicert.com", "/td", "sha256"]
            run("signtool", "sign", "/fd", "sha256", *stamp, "/sha1", certificate, *files)

    installer = DIST / f"varsieve-{VERSION}-windows-setup.exe"
    sign(*FROZEN.glob("*.exe"))
    values = {
        "VERSION": VERSION,
        "FROZEN": FROZEN,
        "OUTPUT": installer,
        "ICON": WORK / "work/varsieve/varsieve.ico",
    }
    run(
        "makensis",
        "-V2",
        *(f"-D{k}={v}" for k, v in values.items()),
        HERE / "windows/installer.nsi",
    )
    sign(installer)
    return [installer]


def for_macos() -> list[Path]:
    image, contents = DIST / f"varsieve-{VERSION}-macos-{platform.machine()}.dmg", WORK / "dmg"
    run("ditto", FROZEN.with_name("VarSieve.app"), contents / "VarSieve.app")
    (contents / "Applications").symlink_to("/Applications")
    run(
        "hdiutil",
        "create",
        "-ov",
        "-format",
        "ULMO",
        "-volname",
        "VarSieve",
        "-srcfolder",
        contents,
        image,
    )
    if identity := os.environ.get("MACOS_IDENTITY"):
        run("codesign", "--timestamp", "--sign", identity, image)
    if profile := os.environ.get("MACOS_NOTARY_PROFILE"):
        run("xcrun", "notarytool", "submit", "--wait", "--keychain-profile", profile, image)
        run("xcrun", "stapler", "staple", image)
    return [image]


def main() -> None:
    parser = argparse.ArgumentParser(description="Builds this platform's installers into dist/.")
    parser.add_argument(
        "--wine",
        type=Path,
        metavar="FOLDER",
        help="Build for Windows, with the Python 3.12 in FOLDER.",
    )
    wine = parser.parse_args().wine
    os.umask(0o022)
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    DIST.mkdir(exist_ok=True)
    freeze(wine and wine.resolve())
    package = {"linux": for_linux, "win32": for_windows, "darwin": for_macos}
    for file in package["win32" if wine else sys.platform]():
        with file.open("rb") as stream:
            checksum = f"{file_digest(stream, 'sha256').hexdigest()}  {file.name}\n"
        Path(f"{file}.sha256").write_bytes(checksum.encode())
        print(f"{file.name}: {file.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
