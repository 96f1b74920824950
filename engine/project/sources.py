"""Where a table comes from, so that it can be read again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from varsieve.engine.core.table import Table
from varsieve.engine.examples.stories import STORIES
from varsieve.engine.examples.tables import example
from varsieve.engine.project.other_data import read_without_lapsed
from varsieve.engine.reading.reader import read_bytes, read_table


@dataclass(frozen=True)
class Source:
    origin: Path | bytes | str
    """A file, pasted text, or the name of an example."""
    options: Mapping[str, Any] = field(default_factory=dict)
    heading: Table | None = None
    """Once it has been read: its table, without the rows."""
    modified: int = 0
    """The file's time stamp when it was read."""

    @property
    def name(self) -> str:
        if isinstance(self.origin, bytes):
            return "Pasted table"
        return self.origin.name if isinstance(self.origin, Path) else STORIES[self.origin][0]

    @property
    def is_example(self) -> bool:
        return isinstance(self.origin, str)

    @property
    def is_as_read(self) -> bool:
        """Whether it is a file that has neither moved nor changed."""
        return bool(self.modified) and self._stamp() == self.modified

    def _stamp(self) -> int:
        if isinstance(self.origin, Path) and self.origin.is_file():
            return self.origin.stat().st_mtime_ns
        return 0

    def with_options(self, **options: Any) -> Self:
        return replace(self, options={**self.options, **options})

    def _table(self, **options: Any) -> Table:
        if isinstance(self.origin, str):
            return example(self.origin)
        if isinstance(self.origin, bytes):
            return read_bytes(self.origin, self.name, **options)
        return read_table(self.origin, **options)

    def read(self, onto: Table | None = None) -> tuple[Self, Table]:
        """The source as read, and its table, joined onto that of the sources before it."""
        before = self.heading.columns if self.heading else ()
        table, options = read_without_lapsed(self._table, self.options, before)
        heading = replace(table, frame=table.frame.take([]))
        origin = table.paths[0] if table.paths else self.origin
        read = replace(
            self, origin=origin, options=options, heading=heading, modified=self._stamp()
        )
        return read, onto.join(table) if onto else table


def read_all(sources: tuple[Source, ...]) -> tuple[tuple[Source, ...], Table]:
    first, table = sources[0].read()
    read = [first]
    for source in sources[1:]:
        source, table = source.read(table)
        read.append(source)
    return tuple(read), table
