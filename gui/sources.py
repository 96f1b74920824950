"""Where a table comes from, so that it can be read again with other options."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from varsieve.engine.data.reading.reader import read_bytes, read_table
from varsieve.engine.data.table import Table
from varsieve.engine.examples import Example


@dataclass(frozen=True)
class Source:
    origin: Path | bytes | Example
    """A file, pasted text, or an example."""
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        if isinstance(self.origin, bytes):
            return "Pasted table"
        return self.origin.name if isinstance(self.origin, Path) else self.origin.title

    def with_options(self, **options: Any) -> Self:
        return replace(self, options={**self.options, **options})

    def read(self) -> Table:
        if isinstance(self.origin, Example):
            return self.origin.table()
        if isinstance(self.origin, bytes):
            return read_bytes(self.origin, self.name, **self.options)
        return read_table(self.origin, **self.options)
