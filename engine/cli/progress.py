"""A progress bar on the error stream, where that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from varsieve.engine.core.monitor import Event, Monitor, Progress


@contextmanager
def progress_bar(threads: int | None = None) -> Iterator[Monitor]:
    if not sys.stderr.isatty():
        yield Monitor(threads=threads)
        return
    from tqdm import tqdm

    with tqdm(total=100, leave=False, bar_format="{desc:<48.48} {bar:24} {elapsed}") as bar:

        def listen(event: Event) -> None:
            if isinstance(event, Progress):
                # Where the end is not known, each report goes a fifth of the way that is left.
                creeping = 0 if bar.n >= 100 else bar.n + (100 - bar.n) / 5
                bar.n = creeping if event.share is None else 100 * event.share
                bar.set_description_str(event.text)

        bar.set_description_str("Reading")
        yield Monitor(threads=threads, listen=listen)
