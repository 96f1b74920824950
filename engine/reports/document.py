"""One report, from which the page, the PDF and the workbook are all made."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from varsieve.engine.core.chart import Chart
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.wording import listing
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.gathering import Evidence, Outcome
from varsieve.engine.learners.predictor.fitting import DESCRIPTION
from varsieve.engine.methods.result import Result
from varsieve.engine.model.model import Model
from varsieve.engine.reports import charts, sentences, tables
from varsieve.engine.reports.model_sections import model_sections
from varsieve.engine.reports.section import Section

_REVIEW, _INCREMENTAL = "May, Dandy and Maier (2011)", "Guan, Qi and Bao"
_TITLES = {
    _REVIEW: "Review of Input Variable Selection Methods for Artificial Neural Networks",
    _INCREMENTAL: "An Incremental Approach to MSE-Based Feature Selection",
}


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    answer: str
    cautions: tuple[str, ...]
    sections: tuple[Section, ...]
    sources: tuple[Path, ...]
    """The files of the data, which saving the report must not replace."""

    @property
    def charts(self) -> list[Chart]:
        return [chart for section in self.sections for chart in section.charts]

    def sheets(self) -> dict[str, pd.DataFrame]:
        """Each table, and after the first, all the words."""
        words = [("Answer", self.answer), *(("Caution", text) for text in self.cautions)]
        words += [(section.title, text) for section in self.sections for text in section.paragraphs]
        first, *rest = ((s.title, s.table) for s in self.sections if s.table is not None)
        return dict([first, ("Answer", pd.DataFrame(words, columns=["Part", "Text"])), *rest])


def report_of(
    outcomes: Sequence[Outcome],
    comparisons: Sequence[Comparison] = (),
    models: Sequence[Model] = (),
    monitor: Monitor | None = None,
) -> Report:
    """`outcomes` are those of one method, at one horizon each. `models` are of their results."""
    results = [outcome.result for outcome in outcomes]
    first, table = results[0], results[0].prepared.table

    def dated(sections: Iterable[Section], result: Result) -> list[Section]:
        ahead = f" (t+{result.prepared.question.horizon})" * (len(results) > 1)
        return [replace(section, title=section.title + ahead) for section in sections]

    notes = dict.fromkeys(note for result in results for note in result.notes)
    rivals = [result for comparison in comparisons for result in comparison.results]
    methods = list(dict.fromkeys(result.method for result in [first, *rivals]))
    sections = (
        *(s for outcome in outcomes for s in dated(_findings(outcome), outcome.result)),
        *(s for m in models for s in dated(model_sections(m, monitor or Monitor()), m.result)),
        *(s for c in comparisons for s in dated(comparison_sections(c), c.results[0])),
        Section("Data", tuple(notes), tables.reading_table(table)),
        Section("Settings", table=tables.settings_table(results, methods)),
        Section("Method", _method_paragraphs(first, methods)),
    )
    return Report(
        f"Inputs for {listing(result.data.target.label for result in results)} in {table.name}",
        "\n".join(map(sentences.answer, results)),
        tuple(dict.fromkeys(caution for result in results for caution in result.cautions)),
        sections,
        table.paths,
    )


def _findings(outcome: Outcome) -> list[Section]:
    result = outcome.result
    remarks = tuple(filter(None, [sentences.remarks(result)]))
    importance = (charts.importance_chart(result),) if result.selected else ()
    steps = tuple(charts.live_charts(result.method, result.steps, result.charts))
    return [
        Section("Inputs", remarks, tables.inputs_table(result), importance),
        Section("The selection", charts=steps),
        *(Section(name, table=table) for name, table in tables.own_tables(result).items()),
        *evidence_sections(result, outcome.evidence).values(),
    ]


def comparison_sections(comparison: Comparison) -> tuple[Section, Section]:
    words = (sentences.agreement(comparison), EXPLANATIONS["Comparison"])
    titles = zip(comparison.names, (r.method.title for r in comparison.results), strict=True)
    key = "; ".join(f"{name}: {title}" for name, title in titles if name != title.lower())
    legend = f"{EXPLANATIONS['Agreement']} {key}{'.' * bool(key)}"
    return (
        Section("Comparison", words, tables.rivals_table(comparison)),
        Section("Agreement", (legend,), tables.agreement_table(comparison)),
    )


EXPLANATIONS = {
    "Comparison": (
        "Each method is repeated inside the same folds, and so is the vote for the consensus."
    ),
    "Agreement": (
        "A number is the input's place in that method's order. The consensus is what more than "
        "half of the methods chose."
    ),
    "Validation": (
        "The selection is repeated on part of the rows and scored on the rest, with "
        f"the model that is handed over: {DESCRIPTION}."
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
        "seeing those rows. It trains on at most 5,000 rows."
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


def _method_paragraphs(result: Result, methods: list[Method]) -> tuple[str, ...]:
    def described(method: Method) -> str:
        source = {"Incremental": f"It follows {_INCREMENTAL}.", "Recommended": "", "": ""}
        follows = source.get(method.traits.family, f"It is surveyed by {_REVIEW}.")
        return f"'{method.title}'. In short: {method.summary} {follows}".strip()

    words = (
        f"The inputs were selected by VarSieve {result.version}, with the method "
        f"{described(methods[0])}",
        *dict.fromkeys(f"They were compared with {described(rival)}" for rival in methods[1:]),
        "Importance is an input's share of the held-out skill, by what dropping it costs.",
        "A selection shows what predicts the target in this record, not what causes it.",
    )
    cited = (
        f"{by}, {title}." for by, title in _TITLES.items() if any(by in text for text in words)
    )
    return (*words, f"References: {' '.join(cited)}")
