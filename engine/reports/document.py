"""One report, from which the page, the PDF and the workbook are all made."""

from dataclasses import dataclass, replace
from importlib.metadata import version

import pandas as pd

from varsieve.engine.chart import Chart
from varsieve.engine.evidence import judge
from varsieve.engine.evidence.gathering import Evidence
from varsieve.engine.reports import charts, sentences, tables
from varsieve.engine.result import Result

_REVIEW = (
    "May, Dandy and Maier (2011), Review of Input Variable Selection Methods for Artificial "
    "Neural Networks."
)
_INCREMENTAL = "Guan, Qi and Bao, An Incremental Approach to MSE-Based Feature Selection."


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    paragraphs: tuple[str, ...] = ()
    table: pd.DataFrame | None = None
    charts: tuple[Chart, ...] = ()


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    answer: str
    cautions: tuple[str, ...]
    sections: tuple[Section, ...]

    def sheets(self) -> dict[str, pd.DataFrame]:
        """Each table, and after the first, all the words."""
        words = [("Answer", self.answer), *(("Caution", text) for text in self.cautions)]
        words += [(section.title, text) for section in self.sections for text in section.paragraphs]
        first, *rest = ((s.title, s.table) for s in self.sections if s.table is not None)
        return dict([first, ("Answer", pd.DataFrame(words, columns=["Part", "Text"])), *rest])


def report_of(result: Result, evidence: Evidence) -> Report:
    remarks = tuple(filter(None, [sentences.remarks(result)]))
    importance = (charts.importance_chart(result),) if result.selected else ()
    sections = (
        Section("Inputs", remarks, tables.inputs_table(result), importance),
        Section(
            "The selection",
            charts=tuple(charts.live_charts(result.method, result.steps, result.charts)),
        ),
        *(Section(name, table=table) for name, table in tables.own_tables(result).items()),
        *evidence_sections(result, evidence).values(),
        Section("Data", result.notes, tables.reading_table(result.prepared.table)),
        Section("Settings", table=tables.settings_table(result)),
        Section("Method", _method_paragraphs(result)),
    )
    title = f"Inputs for {result.data.target.label} in {result.prepared.table.name}"
    return Report(title, sentences.answer(result), result.cautions, sections)


EXPLANATIONS = {
    "Validation": (
        "The selection is repeated on part of the rows and scored on the rest, with "
        f"{judge.DESCRIPTION}."
    ),
    "Stability": (
        "The selection is repeated with 30% of the record left out each time, to see how often "
        "each input comes back."
    ),
    "Stand-ins": (
        "What could replace each input, and how much skill that would lose on held-out rows."
    ),
    "Left out": "Why each other candidate was not selected.",
    "Network": (
        "A neural network is grown on all candidates and on the selected inputs, to compare "
        "their cost and their error on test rows. Only the methods mse-2 to mse-4 select without "
        "seeing those rows."
    ),
}


def evidence_sections(result: Result, evidence: Evidence) -> dict[str, Section]:
    """One for each piece that has been gathered."""
    found = tables.evidence_tables(result, evidence)
    sections = {
        title: Section(title, (EXPLANATIONS[title],), table) for title, table in found.items()
    }
    if validation := evidence.validation:
        words = (sentences.verdict(validation), EXPLANATIONS["Validation"])
        sections["Validation"] = Section(
            "Validation", words, found["Validation"], charts.validation_charts(result, validation)
        )
    if evidence.stability:
        sections["Stability"] = replace(
            sections["Stability"], charts=charts.stability_charts(evidence.stability)
        )
    return sections


def _method_paragraphs(result: Result) -> tuple[str, ...]:
    method = result.method
    source = {"Incremental": f"It follows {_INCREMENTAL}", "Recommended": "", "": ""}
    follows = source.get(method.traits.family, f"It is one of the methods surveyed by {_REVIEW}")
    return (
        f"The inputs were selected by VarSieve {version('varsieve')}, with the method "
        f"'{method.title}'. In short: {method.summary} {follows}".strip(),
        f"Importance is an input's share of the summed scores, after Eq. 19 of {_REVIEW}",
        "A selection shows what predicts the target in this record, not what causes it.",
    )
