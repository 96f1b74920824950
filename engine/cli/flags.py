"""The command line's flags, made from the same declarations as the window's forms."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn, get_args

from varsieve.engine.batch.items import BatchOptions
from varsieve.engine.candidates.question import Variable
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.options import Names, Option, Steps, options_of
from varsieve.engine.core.version import VERSION
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.examples.stories import STORIES
from varsieve.engine.learners.predictor.fitting import Form
from varsieve.engine.methods.catalog import DEFAULT, METHODS
from varsieve.engine.project.plan import QUESTION_OPTIONS
from varsieve.engine.reading.settings import Reading

METHOD_OPTIONS = {option.name: option for method in METHODS[::-1] for option in options_of(method)}
EVIDENCE_FLAGS = {
    "validation": ("--validate", "Repeat the selection in each fold, however slow that is."),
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
            "table or a project, opens the window. 'varsieve --self-check' tests the installation."
        ),
    )
    parser.add_argument("--version", action="version", version=f"VarSieve {VERSION}")
    add = partial(
        parser.add_subparsers(dest="command", required=True).add_parser, allow_abbrev=False
    )

    select = add("select", help="Select inputs.")
    _add_question(select)
    _add_method(select)
    _add_evidence(select)
    _add_outputs(select)
    _add_table(select)

    run = add("run", help="Repeat a project's runs.")
    _add_evidence(run)
    _add_outputs(run)
    _add_project(run)

    predict = add("predict", help="Predict with a model of a project's selected inputs.")
    predict.add_argument("--out", metavar="FILE", help="Save all predictions as .csv or .xlsx.")
    predict.add_argument(
        "--run", type=int, metavar="N", help="Default: the first run that is up to date."
    )
    predict.add_argument(
        "--form", choices=get_args(Form), default="best", help="Of the model. Default: best."
    )
    _add_threads(predict)
    _add_project(predict)

    batch = add("batch", help="Apply a project's settings to many files, sites or targets.")
    batch.add_argument("project", metavar="PROJECT", help="A .varsieve file.")
    batch.add_argument("--out", required=True, metavar="FOLDER", help="Where the results are kept.")
    _add_options(batch, options_of(BatchOptions))

    read = add("read", help="Show how a file is read.")
    read.add_argument("--save", metavar="FILE", help="Save the table as read, as .csv or .xlsx.")
    _add_table(read)
    add("methods", help="List the methods and their options.")
    return parser


def _add_table(command: ArgumentParser) -> None:
    command.add_argument("file", nargs="?", metavar="FILE", help="A text table or a workbook.")
    command.add_argument("--example", choices=STORIES, help="Use a made-up table in place of FILE.")
    command.add_argument(
        "--join", action="append", default=[], metavar="FILE", help="Join another table by time."
    )
    _add_reading(command)


def _add_project(command: ArgumentParser) -> None:
    command.add_argument("project", metavar="PROJECT", help="A .varsieve file.")
    command.add_argument("--reload", action="store_true", help="Read the spreadsheet again first.")
    command.add_argument(
        "--data",
        action="append",
        default=[],
        metavar="FILE",
        help="Read this table in place of the project's. Repeat it for each joined table.",
    )
    _add_reading(command)


def _add_threads(command: ArgumentParser) -> None:
    command.add_argument("--threads", type=int, metavar="N", help="Default: all cores.")


def _add_reading(command: ArgumentParser) -> None:
    reading = command.add_argument_group("reading (worked out from the file unless given)")
    _add_options(reading, options_of(Reading))


def _add_question(command: ArgumentParser) -> None:
    group = command.add_argument_group("target and candidates")
    _add_options(group, QUESTION_OPTIONS.values())
    own = ", ".join(option.flag[2:] for option in options_of(Variable))
    group.add_argument(
        "--for",
        dest="variables",
        nargs="+",
        action="append",
        default=[],
        metavar=("COLUMN", "NAME=VALUE"),
        help=f"One column's own settings ({own}), as in: --for Prec lags=0-30 delay=1",
    )


def _add_method(command: ArgumentParser) -> None:
    group = command.add_argument_group("method ('varsieve methods' says which takes which option)")
    group.add_argument(
        "--method",
        default=DEFAULT.name,
        help=f"Several, such as auto,pmis, are compared. Default: {DEFAULT.name}.",
    )
    group.add_argument(
        "--inputs",
        nargs="+",
        metavar="INPUT",
        help="Score these inputs, such as 'Prec(t-2)', in place of selecting.",
    )
    group.add_argument("--seed", type=int, default=0, metavar="N", help="Default: 0.")
    _add_options(group, map(_common_to_methods, METHOD_OPTIONS.values()))


def _add_evidence(command: ArgumentParser) -> None:
    group = command.add_argument_group("evidence")
    group.add_argument("--evidence", action="store_true", help="The next four together.")
    for piece, (flag, text) in EVIDENCE_FLAGS.items():
        group.add_argument(flag, dest=piece, action="store_true", help=text)
    _add_options(group, options_of(EvidenceOptions))


def _add_outputs(command: ArgumentParser) -> None:
    _add_threads(command)
    group = command.add_argument_group("output")
    group.add_argument(
        "--json", action="store_true", help="Print one JSON object and nothing else."
    )
    for flag, what in {
        "--report": "a report as .pdf, .html or .xlsx",
        "--save-project": "the data, settings and results as .varsieve",
        "--save-inputs": "the selected inputs as .csv, .xlsx or .json",
        "--save-model": "the model's equation as .xlsx with live formulas, .py or .txt",
        "--save-table": "the lagged table as .csv or .xlsx",
        "--save-method-tables": "the method's own tables, such as the components of pca",
    }.items():
        group.add_argument(flag, metavar="FILE", help=f"Save {what}.")
    group.add_argument("--author", metavar="NAME", help="For the report's first page.")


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


def help_of(option: Option) -> str:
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
            option.flag, default=SUPPRESS, help=help_of(option).replace("%", "%%"), **details
        )


def given(args: Namespace, options: Iterable[Option]) -> dict[str, Any]:
    return {option.name: getattr(args, option.name) for option in options if option.name in args}
