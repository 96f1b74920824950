from varsieve.engine.dataset import Dataset
from varsieve.engine.method import Method


class Workload:
    @classmethod
    def of(cls, data: Dataset) -> "Workload":
        return cls()


class Stopwatch:
    def estimate(self, data: Workload, method: Method) -> float:
        return 3.0
