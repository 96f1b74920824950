"""The sheets of a report: the answer in words, and every list in full."""

from collections.abc import Mapping, Sequence

import pandas as pd

from varsieve.engine.core.method import Method
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.verdict import Verdict
from varsieve.engine.methods.result import Result
from varsieve.engine.reports import tables, verdicts
from varsieve.engine.reports.section import Section
from varsieve.engine.reports.sheets import SHEET_ROWS

Sheets = dict[str, pd.DataFrame]


def words_sheet(
    answer: str, cautions: Sequence[str], facts: Mapping[str, str], sections: Sequence[Section]
) -> pd.DataFrame:
    words = [("Answer", line) for line in answer.splitlines()]
    words += [*(("Caution", text) for text in cautions), *facts.items()]
    words += [(section.title, text) for section in sections for text in section.paragraphs]
    return pd.DataFrame(words, columns=["Part", "Text"])


def sheets_of(
    found: Sequence[Verdict], comparisons: Sequence[Comparison], methods: Sequence[Method]
) -> Sheets:
    results, sheets = [verdict.outcome.result for verdict in found], Sheets()

    def add(result: Result, own: Sheets) -> None:
        ahead = f" (t+{result.prepared.question.horizon})" * (len(results) > 1)
        sheets.update({name + ahead: table for name, table in own.items()})

    for verdict, result in zip(found, results, strict=True):
        add(result, _own_sheets(verdict))
    for comparison in comparisons:
        rivals, votes = tables.rivals_table(comparison), tables.agreement_table(comparison)
        add(comparison.results[0], {"Comparison": rivals, "Agreement": votes})
    return sheets | {
        "Data": tables.reading_table(results[0].prepared.table).drop(columns="Flag"),
        "Settings": tables.settings_table(results, methods, found[0].outcome.evidence.testing),
    }


def _own_sheets(verdict: Verdict) -> Sheets:
    result, evidence = verdict.outcome.result, verdict.outcome.evidence
    sheets = {"Variables": verdicts.variables_sheet(verdict), "Inputs": tables.inputs_table(result)}
    if evidence.validation and evidence.validation.has_predictions:
        predictions = verdicts.predictions_sheet(result, evidence.validation)
        name = "Predictions" if len(predictions) <= SHEET_ROWS else "Latest predictions"
        sheets[name] = predictions.tail(SHEET_ROWS)
    if verdict.budgets:
        sheets["Budgets"] = verdicts.budgets_table(verdict)
    return sheets | tables.own_tables(result) | tables.evidence_tables(result, evidence)
