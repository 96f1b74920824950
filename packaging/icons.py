"""Each platform's icon file, drawn from the one SVG."""

from importlib.resources import files
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer


def write_icons(folder: Path) -> dict[str, str]:
    """By the name that `sys.platform` gives."""
    image = QImage(1024, 1024, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(files("varsieve.resources") / "icon.svg")).render(painter)
    picture = Image.frombytes("RGBA", (1024, 1024), bytes(image.constBits()))
    icons = {"win32": str(folder / "varsieve.ico"), "darwin": str(folder / "varsieve.icns")}
    for file in icons.values():
        picture.save(file)
    return icons
