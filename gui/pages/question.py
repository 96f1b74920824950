"""The question in the user's terms: what to predict, for when, and how the lags are chosen."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QRadioButton, QWidget

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.candidates.durations import in_steps
from varsieve.engine.candidates.offers import calendar_offers
from varsieve.engine.core.options import Option
from varsieve.engine.core.recipe import SEASON, TIME_OF_DAY, WEEKDAY
from varsieve.engine.core.wording import listing, shortened
from varsieve.engine.project.plan import QUESTION_OPTIONS
from varsieve.gui.state.document import Document
from varsieve.gui.widgets.basics import Text, column, panel, tip
from varsieve.gui.widgets.fold import Fold
from varsieve.gui.widgets.form import OptionsForm

_COLUMN_OPTIONS = {"target", "site", "roles"}
_LAGS = ("lags", "target_lags")
_LENGTHS = ("horizon", "longest_delay", *_LAGS, "sums", "means", "differences", "carry")
_CALENDAR = {"season": SEASON, "time_of_day": TIME_OF_DAY, "weekday": WEEKDAY}
_UNASKED: dict[str, Any] = dict.fromkeys(_CALENDAR, False)
MORE_INPUTS = "More inputs to offer"
_FOLDED = {
    MORE_INPUTS: ("sums", "means", "differences", *_CALENDAR),
    "Time step, sites and gaps": ("step", "site", "carry", "skip", "roles"),
    "Which rows count": ("real_samples", "row_order"),
}
_WORDS: dict[str, dict[str, Any]] = {
    "horizon": {
        "label": "How far ahead",
        "help": "Such as 1 or 6h. Several, such as 1, 3, are run in turn.",
        "optional": True,
        "unset": "Now",
    },
    "find_lags": {"help": "Search for each variable's dead time and time constant."},
    "lags": {
        "label": "Of the inputs",
        "help": "How far back each input is offered, such as 0-9 or 0-2h.",
        "unset": "0",
    },
    "target_lags": {"label": "Of the target", "unset": "None"},
}


def _option(name: str) -> Option:
    return replace(QUESTION_OPTIONS[name], **_WORDS.get(name, {}))


def question_in_words(document: Document) -> str:
    """Such as "Forecast Q 1 day and 3 days ahead"."""
    question, prepared, horizons = document.question, document.prepared, document.plan.horizons
    if question is None:
        return "Choose a target"
    target = shortened(question.target, 40)
    if not any(horizons):
        return f"Estimate {target}"
    if prepared is None:
        return f"Forecast {target}"
    duration = Clock.named(prepared.step).duration
    return f"Forecast {target} {listing(map(duration, horizons), most=3)} ahead"


def typed_in_steps(document: Document, name: str, text: str) -> str:
    """What was typed for the named option, with any lengths of time as steps."""
    if name not in _LENGTHS:
        return text
    name = "lags" if name == "carry" else name  # Any length converts as a lag does.
    (table, question), prepared = document.plan.complete(), document.prepared
    # Finding the step again would hold up the window on a long table.
    step = prepared.step if prepared and not table.groups else question.step
    return str(in_steps(table, {"target": question.target, "step": step, name: text})[name])


class QuestionForm(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        target, ahead = self._form("target"), self._form("horizon")
        self._lags = self._form("find_lags", "longest_delay", *_LAGS)
        folded = {title: self._form(*names) for title, names in _FOLDED.items()}
        self.forms = [target, ahead, self._lags, *folded.values()]
        self.folds = {title: Fold(title, form) for title, form in folded.items()}
        self.now, self.forecast = QRadioButton("Estimate it now"), QRadioButton("Forecast it")
        self.now.setToolTip(tip("From the other columns up to the same time, as in a soft sensor."))
        self.forecast.setToolTip(tip("From all that is known earlier, its own past included."))
        self._advice = Text(role="muted")
        what = column(
            Text("What to predict", "heading"), target, self.now, self.forecast, ahead, margin=12
        )
        lags = column(Text("Lags", "heading"), self._lags, self._advice, margin=12)
        self.setLayout(column(panel(what, "card"), panel(lags, "card"), *self.folds.values(), None))

        self.now.clicked.connect(lambda: self._edit("horizon", ()))
        self.forecast.clicked.connect(self._forecast)
        document.table_changed.connect(self._offer_columns)
        document.candidates_changed.connect(self._show)
        document.opened.connect(self._unfold_those_in_use)

    def editor(self, name: str) -> QWidget:
        return next(form.editors[name] for form in self.forms if name in form.editors)

    def _form(self, *names: str) -> OptionsForm:
        form = OptionsForm(map(_option, names), _COLUMN_OPTIONS & {*names}, self._translated)
        form.edited.connect(self._edit)
        return form

    def _translated(self, name: str, text: str) -> str:
        if name == "lags" and text.strip().lower() == "auto":
            self._document.change_question(lags=None, find_lags=True)
            return ""
        return typed_in_steps(self._document, name, text)

    def _forecast(self) -> None:
        if not any(self._document.plan.horizons):
            self._edit("horizon", (1,))

    def _edit(self, name: str, value: Any) -> None:
        changes = {name: value}
        if name == "horizon":
            changes = self._at_horizons(value or (0,))
        elif name == "find_lags":
            changes = self._finding(value)
        elif name in _CALENDAR:
            changes |= self._offering(_CALENDAR[name], value)
        self._document.change_question(**changes)

    def _at_horizons(self, horizons: tuple[int, ...]) -> dict[str, Any]:
        table, question = self._document.plan.complete()
        changes: dict[str, Any] = {"horizon": horizons}
        if 0 in horizons and question.target_lags:  # Lag 0 would be the target itself.
            changes["target_lags"] = tuple(lag for lag in question.target_lags if lag)
        untyped = question.lags is None and question.target_lags is None
        if any(horizons) and not question.horizon and untyped and not table.has_times:
            changes["find_lags"] = True  # Asking for a forecast says that the rows are in order.
        return changes

    def _finding(self, found: bool) -> dict[str, Any]:
        table, question = self._document.plan.complete()
        self._lags.forget_problems()
        if found:
            return {"find_lags": not table.has_times, "lags": None, "target_lags": None}
        own_past = (0,) if question.horizon else None
        return {"find_lags": False, "lags": (0,), "target_lags": own_past}

    def _offering(self, part: str, is_offered: bool) -> dict[str, Any]:
        """The lag search offers parts of the calendar unasked, so those are forced out."""
        table, question = self._document.plan.complete()
        others = tuple(name for name in question.exclude if name != part)
        unasked = replace(question, find_lags=question.finds_lags_in(table), **_UNASKED)
        stays = not is_offered and part in {r.variable for r in calendar_offers(table, unasked)}
        return {"exclude": others + (part,) * stays}

    def _offer_columns(self) -> None:
        for form in self.forms:
            form.forget_problems()
            for name in _COLUMN_OPTIONS & form.editors.keys():
                form.offer(name, self._document.plan.columns)

    def _unfold_those_in_use(self) -> None:
        values = vars(question) if (question := self._document.question) else {}
        for title, names in _FOLDED.items():
            self.folds[title].unfold(any(values.get(name) for name in names))

    def _show(self) -> None:
        document = self._document
        table, question, prepared = document.table, document.question, document.prepared
        found = bool(table and (question.finds_lags_in(table) if question else table.has_times))
        horizons = document.plan.horizons if any(document.plan.horizons) else None
        values = (vars(question) if question else {}) | {"horizon": horizons, "find_lags": found}
        guesses: dict[str, Any] = {}
        if prepared:
            settled = prepared.question
            guesses = {"step": prepared.step, "site": settled.site, "roles": settled.roles}
            offered = {c.variable for c in prepared.data.candidates if c.is_calendar}
            values |= {name: part in offered for name, part in _CALENDAR.items()}
        for form in self.forms:
            if prepared or not question:  # The unit stays while the candidates are built again.
                form.show_unit(_LENGTHS, _unit(prepared.step) if prepared else "")
            form.show_values(values, guesses)
            form.setEnabled("target" in form.editors or question is not None)
        (self.forecast if horizons else self.now).setChecked(True)
        for choice in (self.now, self.forecast):
            choice.setEnabled(question is not None)
        self._lags.show_row("longest_delay", found)
        for name in _LAGS:
            self._lags.show_row(name, not found or values.get(name) is not None)
        self._advice.setText(_advice(found, bool(table and table.has_times)))


def _unit(step: str) -> str:
    """What a typed number counts, where one step is such as "1 day" or "10 minutes"."""
    number, name = step.split(" ", 1)
    return f"{name}s" if number == "1" else f"× {Clock.named(step).duration(1)}"


def _advice(found: bool, has_times: bool) -> str:
    if found:
        return "VarSieve searches for each variable's dead time and time constant."
    if has_times:
        return "Type steps or times, such as 0-3, 7 or 0-2h."
    return "The table has no times. If its rows are in order of time, tick Find the lags."
