"""The merged cells of an ods workbook, which calamine does not report."""

import html
import io
import re
from collections.abc import Iterator
from zipfile import ZipFile

Place = tuple[int, int]

_SHEET = re.compile(rb'<table:table\s[^>]*?\btable:name="([^"]*)"')
_ROW = re.compile(rb"<table:table-row\b(?!-)")
_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b[^>]*")


def is_ods(raw: bytes) -> bool:
    return b"opendocument" in raw[:100]


def merged_ranges(raw: bytes, sheet: str) -> Iterator[tuple[Place, Place]]:
    """The first and the last cell of each range, by row and column from 0."""
    with ZipFile(io.BytesIO(raw)) as archive:
        parts = _SHEET.split(archive.read("content.xml"))
    names = (html.unescape(name.decode()) for name in parts[1::2])
    contents = dict(zip(names, parts[2::2], strict=True)).get(sheet, b"")
    top = 0
    for row in _ROW.split(contents)[1:] if b"-spanned=" in contents else ():
        left = 0
        for cell in _CELL.findall(row) if b"-spanned=" in row else ():
            down, across = _number(cell, b"rows-spanned"), _number(cell, b"columns-spanned")
            if down * across > 1:
                yield (top, left), (top + down - 1, left + across - 1)
            left += _number(cell, b"columns-repeated")
        top += _number(row, b"rows-repeated")


def _number(xml: bytes, attribute: bytes) -> int:
    match = re.search(rb'table:number-%s="(\d+)"' % attribute, xml)
    return int(match[1]) if match else 1
