"""Work that is running or waiting, each with its progress, its time and Cancel."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QLabel, QProgressBar, QSizePolicy, QWidget

from varsieve.engine.reports.sentences import duration
from varsieve.gui.state.tasks import Task
from varsieve.gui.widgets.basics import Text, button, column, row, scrolled

_ROWS_IN_VIEW, _MOST_ROWS = 3, 40


def _line(role: str = "") -> Text:
    """One line, cut off where there is no more room."""
    text = Text(role=role)
    text.setWordWrap(False)
    text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return text


class TaskBar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False)
        self.setAccessibleName("Progress")

    def show_share(self, share: float | None) -> None:
        self.setMaximum(0 if share is None else 100)
        self.setValue(round(100 * (share or 0)))


class TaskRow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.task: Task | None = None
        self.title, self.doing, self.time, self.bar = (
            _line(),
            _line("muted"),
            _line("muted"),
            TaskBar(),
        )
        self.cancel_button = button(
            "Cancel", lambda: self.task.cancel() if self.task else None, "link"
        )
        self.setLayout(
            row(
                (self.title, 6),
                (self.doing, 6),
                (self.bar, 3),
                (self.time, 3),
                self.cancel_button,
                spacing=12,
            )
        )

    def show_task(self, task: Task | None) -> None:
        self.task = task
        self.setVisible(task is not None)
        if task:
            self.title.setText(task.title)
            self.doing.setText(f"{task.progress.text}…")
            self.time.setText(duration(task.estimate) if task.estimate else " ")
            self.bar.show_share(task.progress.share)
            self.cancel_button.setAccessibleName(f"Cancel {task.title}")


class Queue(QFrame):
    def __init__(self, cancel_all: Callable[[], None]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.rows: list[TaskRow] = []
        self._list = column(spacing=0)
        self._area = scrolled(self._list)
        self._area.setObjectName("queue")
        self.cancel_button = button("Cancel all", cancel_all)
        self.setLayout(row((self._area, 1), self.cancel_button, margin=8))
        self.hide()

    def show_tasks(self, tasks: list[Task]) -> None:
        while len(self.rows) < min(len(tasks), _MOST_ROWS):
            self.rows.append(TaskRow())
            self._list.addWidget(self.rows[-1])
        for place, task_row in enumerate(self.rows):
            task_row.show_task(tasks[place] if place < len(tasks) else None)
        self.cancel_button.setVisible(len(tasks) > 1)
        self.setVisible(bool(tasks))
        if tasks:
            self._area.setFixedHeight(
                self.rows[0].sizeHint().height() * min(len(tasks), _ROWS_IN_VIEW)
            )


class StatusProgress(QWidget):
    """For the status bar. It appears once the task has something to say."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self._task, self.doing, self._bar = task, QLabel(), TaskBar()
        self._bar.setFixedWidth(120)
        self.setLayout(row(self.doing, self._bar))
        self.hide()
        task.progressed.connect(self._show)
        task.changed.connect(lambda: self.setVisible(task.busy and self.isVisible()))

    def _show(self) -> None:
        self.doing.setText(self._task.progress.text)
        self._bar.show_share(self._task.progress.share)
        self.show()
