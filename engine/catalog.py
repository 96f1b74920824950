"""Every method, with the recommended one first."""

from varsieve.engine.method import Method
from varsieve.engine.methods.auto.method import Auto
from varsieve.engine.methods.filters.pmis import Pmis
from varsieve.engine.wording import find_name

METHODS: tuple[type[Method], ...] = (Auto, Pmis)
DEFAULT = METHODS[0]


def method_named(name: str) -> type[Method]:
    by_name = {method.name: method for method in METHODS}
    return by_name[find_name(name, by_name, "method")]
