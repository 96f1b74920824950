# The PyInstaller recipe for every platform. build.py runs it on an installed wheel.
import os
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from varsieve.engine.core.version import VERSION

sys.path.insert(0, SPECPATH)
from icons import write_icons
from notices import write_notices

HERE, WORK = Path(SPECPATH), Path(workpath)
PACKAGES = [f"varsieve.{name}" for name in ("engine", "gui", "resources", "docs")]
UNUSED_MODULES = """
    tkinter readline curses sqlite3 PIL matplotlib setuptools pkg_resources distutils pip
    distributed dask yaml IPython pytest pandas.tests scipy.io scipy.signal scipy.datasets
    pyqtgraph.examples pyqtgraph.opengl pyqtgraph.jupyter PySide6.QtNetwork PySide6.QtQml
""".split()
UNUSED_FILES = re.compile(
    r"""
    Qt6?(Network|Qml|Quick|Pdf|VirtualKeyboard|EglFS|EglFs) | opengl32sw | /translations/
    | /plugins/(egl|generic|network|tls|printsupport|xcbgl|wayland-graphics)
    | /imageformats/(?!(lib)?qsvg) | /platforms/(lib)?q(egl|linuxfb|minimal|vk|vnc|direct2d)
    | qgtk3 | virtualkeyboard | sklearn/datasets/(data|descr|images) | numba/np/ufunc/(tbb|omp)pool
    | pyqtgraph/(examples|icons/peegee) | \.(c|h|cpp|hpp|pxd|pxi|pyx|tp|lib|a)$
    """,
    re.VERBOSE,
)


def used(entries):
    return [entry for entry in entries if not UNUSED_FILES.search(entry[0].replace("\\", "/"))]


# Files are dropped before the search for their libraries, or GTK and QML would come along.
from PyInstaller.building import build_main

search = build_main.find_binary_dependencies
build_main.find_binary_dependencies = lambda found, *rest: search(used(found), *rest)

icons = write_icons(WORK)
analysis = Analysis(
    [str(HERE / "frozen.py")],
    datas=[file for package in PACKAGES for file in collect_data_files(package)],
    hiddenimports=[
        *(module for package in PACKAGES for module in collect_submodules(package)),
        *("scipy.special", "scipy.linalg.cython_blas", "scipy.linalg.cython_lapack"),
        "tzdata",
    ],
    excludes=UNUSED_MODULES,
    # The kernels' cache is named after their sources.
    module_collection_mode={"varsieve.engine.kernels": "pyz+py"},
)
binaries, datas, code = used(analysis.binaries), used(analysis.datas), PYZ(analysis.pure)
notices = write_notices(WORK / "NOTICES.txt", [source for _, source, _ in binaries])
datas.append((notices.name, str(notices), "DATA"))


def program(name, console):
    return EXE(
        code,
        analysis.scripts,
        name=name,
        console=console,
        exclude_binaries=True,
        contents_directory="varsieve-lib",
        icon=icons.get(sys.platform),
        upx=False,
        codesign_identity=os.environ.get("MACOS_IDENTITY") or None,
        entitlements_file=str(HERE / "macos" / "entitlements.plist"),
    )


programs = [program("varsieve", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("VarSieveApp", console=False))
folder = COLLECT(*programs, binaries, datas, name="varsieve", upx=False)

if sys.platform == "darwin":
    PROJECT = "org.varsieve.project"
    BUNDLE(
        folder,
        name="VarSieve.app",
        icon=icons["darwin"],
        bundle_identifier="org.varsieve.VarSieve",
        version=re.match(r"\d+(\.\d+)*", VERSION)[0],
        info_plist={
            "LSMinimumSystemVersion": "14.4",
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "VarSieve project",
                    "CFBundleTypeRole": "Editor",
                    "CFBundleTypeIconFile": Path(icons["darwin"]).name,
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [PROJECT],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": PROJECT,
                    "UTTypeDescription": "VarSieve project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["varsieve"]},
                }
            ],
        },
    )
