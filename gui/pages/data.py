"""The table, its columns, and how the file was read."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from varsieve.engine.core.options import Names, options_of
from varsieve.engine.project.sources import Source
from varsieve.engine.reading.settings import Reading
from varsieve.engine.reports.summary import describe_table
from varsieve.gui.files.loading import Loader
from varsieve.gui.state.document import Document
from varsieve.gui.widgets.basics import Notice, Text, button, column, row, scrolled, stacked
from varsieve.gui.widgets.columns import ColumnsView
from varsieve.gui.widgets.form import Choice, OptionsForm
from varsieve.gui.widgets.messages import ask_for_table
from varsieve.gui.widgets.tables import FrameModel, FrameView

_MOST_NOTES = 200


class DataPage(QWidget):
    def __init__(self, document: Document, loader: Loader) -> None:
        super().__init__()
        self._document, self._loader = document, loader
        self.summary, self.prompt, self.notes = (
            Text(role="answer"),
            Text(role="muted"),
            Text(role="muted"),
        )
        self.columns, self.values = ColumnsView(), FrameView("The table", FrameModel(digits=8))
        self.values.verticalHeader().show()
        self.form = OptionsForm(options_of(Reading), lists=["sheet"])
        self.files, self.notice = Choice(), Notice(closable=False)
        self.files.setAccessibleName("The file whose reading is shown")
        self.join_button = button(
            "Join another table…",
            self._join,
            explanation=(
                "Add a second file's columns by time, such as lab samples beside plant tags."
            ),
        )
        self.unjoin_button = button(
            "Remove", self._unjoin, explanation="Take this joined table away again."
        )
        reading = column(
            Text("How the file was read", "heading"),
            row((self.files, 1), self.unjoin_button),
            self.form,
            self.notes,
            None,
        )
        main = column(
            row((column(self.summary, self.prompt, spacing=2), 1), self.join_button),
            self.notice,
            (stacked(self.columns, self.values), 1),
        )
        self.setLayout(row((main, 1), scrolled(reading, 350), spacing=16))

        self.columns.columns.target_chosen.connect(
            lambda name: document.change_question(target=name)
        )
        self.columns.columns.kind_chosen.connect(self._set_kind)
        self.form.edited.connect(
            lambda name, value: self._read_again(self.files.currentIndex(), {name: value})
        )
        self.files.activated.connect(self._show_reading)
        document.table_changed.connect(self._show_table)
        loader.unreadable.connect(self._show_reading)
        document.question_changed.connect(self._show_target)
        document.candidates_changed.connect(self._offer_classes)

    def _show_table(self) -> None:
        table, sources = self._document.table, self._document.plan.sources
        if table is None:
            return
        self.summary.setText(describe_table(table))
        self.columns.show_table(table, kinds_editable=not sources[0].is_example)
        self.values.show_frame(table.frame)
        self.notes.setText("\n\n".join(table.notes[:_MOST_NOTES]))
        self.join_button.setEnabled(table.has_times)
        shown = max(0, min(self.files.currentIndex(), len(sources) - 1))
        self.files.show_items([source.name for source in sources], shown)
        self.files.setVisible(len(sources) > 1)
        self._show_reading()

    def _show_reading(self) -> None:
        sources, which = self._document.plan.sources, self.files.currentIndex()
        if not sources or (table := (source := sources[which]).heading) is None:
            return
        self.unjoin_button.setVisible(which > 0)
        self.form.setVisible(not source.is_example)
        self.form.forget_problems()
        self.form.offer("sheet", table.sheets)
        for option in self.form.options.values():
            if option.kind == Names and option.name != "missing":
                self.form.offer(option.name, table.columns)
        for name in ("sheet", "encoding", "separator"):
            self.form.show_row(name, (name == "sheet") == bool(table.sheets))
        self.form.show_values(source.options, table.guesses)

    def _show_target(self) -> None:
        question = self._document.question
        self.columns.show_target(question.target if question else None)
        self.prompt.setText(
            f"The target is {question.target}. Press Run, or set a horizon and lags "
            "under Candidates."
            if question
            else "Click the column that you want to predict."
        )

    def _offer_classes(self) -> None:
        prepared = self._document.prepared
        codes = prepared.data.class_codes if prepared else 0
        name = prepared.question.target if prepared else ""
        self.notice.tell(
            f"{name} has only {codes} different whole numbers. Are they names of classes?"
            * (codes > 2),
            {"Read them as classes": partial(self._set_kind, name, "category")},
        )

    def _read_again(self, which: int, options: dict[str, Any]) -> None:
        sources = list(self._document.plan.sources)
        sources[which] = sources[which].with_options(**options)
        self._loader.reread(tuple(sources))

    def _set_kind(self, name: str, kind: str) -> None:
        sources = self._document.plan.sources
        which = next(
            (i for i, s in enumerate(sources) if s.heading and name in s.heading.columns), 0
        )
        options = sources[which].options
        lists = {
            field: (
                *(other for other in options.get(field, ()) if other != name),
                *([name] if kind == its else []),
            )
            for field, its in (("categories", "category"), ("numbers", "number"))
        }
        self._read_again(which, lists)

    def _join(self) -> None:
        if path := ask_for_table(self):
            self._loader.join(Source(Path(path)))

    def _unjoin(self) -> None:
        sources = list(self._document.plan.sources)
        del sources[self.files.currentIndex()]
        self._loader.reread(tuple(sources), "removing the table")
