"""Where items run: in processes on this computer, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from time import monotonic
from typing import Any, NamedTuple

from varsieve.engine.batch.items import Item
from varsieve.engine.core.errors import InputError, explain
from varsieve.engine.core.monitor import Monitor

_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 15
"""How long a cluster may be without workers, as it is while it starts or replaces them."""


class Workers(NamedTuple):
    pool: Executor
    room: int
    """How many items they can work on at once."""
    check: Callable[[], None] = lambda: None
    """Raises if waiting for them is pointless."""


def work_on(item: Item, threads: int) -> dict[str, Any] | str:
    """The item's result, or the cause of its failure."""
    try:
        return item.answer(Monitor(threads=threads))
    except Exception as error:  # noqa: BLE001  One bad item must not end the batch.
        return explain(error)


@contextmanager
def this_process() -> Iterator[Workers]:
    pool = ThreadPoolExecutor(1)
    try:
        yield Workers(pool, 1)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def local_workers(count: int) -> Iterator[Workers]:
    """Processes rather than threads, since small runs spend much of their time in Python."""
    context = multiprocessing.get_context("spawn")
    # Workers end when this pipe closes, as it does on Cancel and if this process is killed.
    lifeline, ours = context.Pipe(duplex=False)
    with ProcessPoolExecutor(count, context, _follow, (lifeline,)) as pool, lifeline, ours:
        yield Workers(pool, count)


def _follow(lifeline: Any) -> None:
    def wait() -> None:
        try:
            lifeline.recv()
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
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
    last_seen = monotonic()

    def check() -> None:
        nonlocal last_seen
        if monotonic() - last_seen < 1 or client.status != "running":
            return
        if client.nthreads():
            last_seen = monotonic()
        elif monotonic() - last_seen > _PATIENCE_SECONDS:
            raise InputError(
                f"The cluster at '{address}' has no workers: start some, and run the batch again."
            )

    with client:
        room = max(2, sum(client.nthreads().values()))
        yield Workers(client.get_executor(pure=False), room, check)
