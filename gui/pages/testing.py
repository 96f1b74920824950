"""The menu of the Results page that says how answers are tested."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu, QWidget, QWidgetAction

from varsieve.engine.core.options import options_of
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.gui.state.document import Document
from varsieve.gui.widgets.basics import button, column, panel
from varsieve.gui.widgets.form import OptionsForm

_ON_THEIR_OWN_TABS = ("focus", "costs")


class TestingMenu(QMenu):
    def __init__(self, document: Document, retest: Callable[[], None], parent: QWidget) -> None:
        super().__init__(parent)
        options = options_of(EvidenceOptions)
        self.form = OptionsForm(o for o in options if o.name not in _ON_THEIR_OWN_TABS)
        self.retest_button = button("Test again", retest)
        action = QWidgetAction(self)
        action.setDefaultWidget(panel(column(self.form, self.retest_button, margin=10)))
        self.addAction(action)

        self.form.edited.connect(document.change_testing)
        self.retest_button.clicked.connect(self.close)
        self.aboutToShow.connect(lambda: self.form.show_values(vars(document.plan.testing)))
