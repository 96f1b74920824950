"""VarSieve's engine: read a table, select the inputs of a model, and test the answer."""

from varsieve.engine.data.question import Variable
from varsieve.engine.data.reading.reader import read_table
from varsieve.engine.data.table import Table
from varsieve.engine.errors import InputError
from varsieve.engine.evidence.gathering import (
    edit,
    reasons,
    stability,
    stand_ins,
    validate,
    validate_by_network,
)
from varsieve.engine.examples import example
from varsieve.engine.reports.files import save_inputs, save_lagged_table, save_method_tables
from varsieve.engine.result import Result
from varsieve.engine.runner import select

__all__ = [
    "InputError",
    "Result",
    "Table",
    "Variable",
    "edit",
    "example",
    "read_table",
    "reasons",
    "save_inputs",
    "save_lagged_table",
    "save_method_tables",
    "select",
    "stability",
    "stand_ins",
    "validate",
    "validate_by_network",
]
