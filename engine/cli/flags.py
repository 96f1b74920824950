"""The command line's flags, made from the same declarations as the window's forms."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import version
from typing import Any, NoReturn

from varsieve.engine.catalog import DEFAULT, METHODS
from varsieve.engine.data.question import Question, Variable
from varsieve.engine.data.reading.settings import Reading
from varsieve.engine.errors import InputError
from varsieve.engine.examples import EXAMPLES
from varsieve.engine.options import Names, Option, Steps, options_of
from varsieve.engine.parts.folds import Testing

METHOD_OPTIONS = {option.name: option for method in METHODS[::-1] for option in options_of(method)}
EVIDENCE_FLAGS = {
    "validation": ("--validate", "Score the selection on held-out rows."),
    "stability": ("--stability", "Repeat the selection on resamples."),
    "stand_ins": ("--stand-ins", "Find what could replace each input."),
    "reasons": ("--reasons", "Say why each other candidate was left out."),
    "network": ("--network", "Grow a constructive network on all candidates and on the selection."),
}
_PLACEHOLDERS = {int: "N", float: "X", str: "TEXT", Steps: "RANGES", Names: "NAME"}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}; see '{self.prog} --help'.")


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="varsieve",
        description=(
            "Finds which inputs, at which lags, a model should use. 'varsieve' alone, or with a "
            "file, opens the window."
        ),
    )
    parser.add_argument("--version", action="version", version=f"VarSieve {version('varsieve')}")
    commands = parser.add_subparsers(dest="command", required=True)
    select = commands.add_parser("select", help="Select inputs.", allow_abbrev=False)
    read = commands.add_parser("read", help="Show how a file is read.", allow_abbrev=False)
    commands.add_parser("methods", help="List the methods and their options.")
    for command in (select, read):
        command.add_argument("file", nargs="?", metavar="FILE", help="A text table or a workbook.")
        command.add_argument(
            "--example", choices=EXAMPLES, help="Use a made-up table in place of FILE."
        )
        command.add_argument(
            "--join",
            action="append",
            default=[],
            metavar="FILE",
            help="Join another table by time.",
        )
    read.add_argument("--save", metavar="FILE", help="Save the table as read, as .csv or .xlsx.")

    question = select.add_argument_group("target and candidates")
    _add_options(question, options_of(Question))
    own = ", ".join(option.flag[2:] for option in options_of(Variable))
    question.add_argument(
        "--for",
        dest="variables",
        nargs="+",
        action="append",
        default=[],
        metavar=("COLUMN", "NAME=VALUE"),
        help=f"One column's own settings ({own}), as in: --for Prec lags=0-30 delay=1",
    )
    method = select.add_argument_group("method ('varsieve methods' says which takes which option)")
    method.add_argument("--method", default=DEFAULT.name, help=f"Default: {DEFAULT.name}.")
    method.add_argument(
        "--inputs",
        nargs="+",
        metavar="INPUT",
        help="Score these inputs, such as 'Prec(t-2)', in place of selecting.",
    )
    method.add_argument("--seed", type=int, default=0, metavar="N", help="Default: 0.")
    method.add_argument("--threads", type=int, metavar="N", help="Default: all cores.")
    _add_options(method, map(_common_to_methods, METHOD_OPTIONS.values()))
    evidence = select.add_argument_group("evidence")
    evidence.add_argument("--evidence", action="store_true", help="The next four together.")
    for piece, (flag, text) in EVIDENCE_FLAGS.items():
        evidence.add_argument(flag, dest=piece, action="store_true", help=text)
    _add_options(evidence, options_of(Testing))
    output = select.add_argument_group("output")
    output.add_argument(
        "--json", action="store_true", help="Print one JSON object and nothing else."
    )
    output.add_argument("--report", metavar="FILE", help="Save a report as .pdf, .html or .xlsx.")
    output.add_argument(
        "--save-inputs", metavar="FILE", help="Save the selected inputs as .csv or .xlsx."
    )
    output.add_argument(
        "--save-table", metavar="FILE", help="Save the lagged table as .csv or .xlsx."
    )
    output.add_argument(
        "--save-method-tables",
        metavar="FILE",
        help="Save the method's own tables, such as the components of pca.",
    )
    for command in (select, read):
        _add_options(
            command.add_argument_group("reading (worked out from the file unless given)"),
            options_of(Reading),
        )
    return parser


def _common_to_methods(option: Option) -> Option:
    """One flag can serve methods that declare it differently."""
    if all(
        other == option
        for method in METHODS
        for other in options_of(method)
        if other.name == option.name
    ):
        return option
    return replace(
        option, help=f"{option.label}, which depends on the method.", choices={}, default=None
    )


def explain(option: Option) -> str:
    choices = f" One of: {', '.join(option.choices)}." if option.choices else ""
    shown = option.default if option.choices else option.show(option.default)
    return option.help + choices + ("" if option.default in (None, ()) else f" Default: {shown}.")


def _add_options(group: Any, options: Iterable[Option]) -> None:
    for option in options:
        details: dict[str, Any] = {"action": BooleanOptionalAction}
        if option.kind is not bool:
            details = {"metavar": "CHOICE" if option.choices else _PLACEHOLDERS[option.kind]}
        if option.kind == Names:
            details |= {"action": "extend", "nargs": "+"}
        group.add_argument(
            option.flag, default=SUPPRESS, help=explain(option).replace("%", "%%"), **details
        )


def given(args: Namespace, options: Iterable[Option]) -> dict[str, Any]:
    return {option.name: getattr(args, option.name) for option in options if option.name in args}
