"""Where items run: in processes on this computer, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from varsieve.engine.batch.items import Item
from varsieve.engine.core.errors import InputError, explain
from varsieve.engine.core.monitor import Monitor

_CONNECT_SECONDS = 10


def work_on(item: Item, threads: int) -> dict[str, Any] | str:
    """The item's result, or the cause of its failure."""
    try:
        return item.answer(Monitor(threads=threads))
    except Exception as error:  # noqa: BLE001  One bad item must not end the batch.
        return explain(error)


@contextmanager
def local_workers(count: int) -> Iterator[tuple[Executor, int]]:
    """Processes rather than threads, since small runs spend much of their time in Python."""
    context = multiprocessing.get_context("spawn")
    # Workers end when this pipe closes, as it does on Cancel and if this process is killed.
    lifeline, ours = context.Pipe(duplex=False)
    with ProcessPoolExecutor(count, context, _follow, (lifeline,)) as pool, lifeline, ours:
        yield pool, count


def _follow(lifeline: Any) -> None:
    def wait() -> None:
        try:
            lifeline.recv()
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def cluster_workers(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A cluster needs Dask: install VarSieve for Python with its 'cluster' extra."
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at '{address}'.") from None
    with client:
        yield client.get_executor(pure=False), max(2, sum(client.nthreads().values()))
