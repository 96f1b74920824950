"""Candidates built once, and shared for as long as any run or page holds them."""

from collections.abc import Callable
from threading import Lock
from weakref import WeakSet

from varsieve.engine.candidates.preparation import Prepared, prepare
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.table import Table


class CandidateCache:
    def __init__(self) -> None:
        self._built, self._lock = WeakSet[Prepared](), Lock()

    def get(self, table: Table, question: Question, check: Callable[[], None]) -> Prepared:
        with self._lock:
            found = next((p for p in self._built if p.answers(table, question)), None)
            if found is None:
                self._built.add(found := prepare(table, question, check))
            return found
