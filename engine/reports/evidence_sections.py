"""Each piece of evidence, and a comparison, as a part of a report or of a page."""

from dataclasses import replace

import numpy as np

from varsieve.engine.core.chart import BarChart
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.gathering import Evidence
from varsieve.engine.learners.predictor.fitting import DESCRIPTION
from varsieve.engine.methods.result import Result
from varsieve.engine.reports import charts, sentences, tables
from varsieve.engine.reports.section import Section

EXPLANATIONS = {
    "Comparison": (
        "Each method is repeated inside the same folds, and so is the vote for the consensus."
    ),
    "Agreement": (
        "A number is the input's place in that method's order. The consensus is what more than "
        "half of the methods chose."
    ),
    "Validation": (
        f"Each part of the rows is predicted by a model that is fitted to the rest: {DESCRIPTION}."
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
    found = tables.evidence_tables(result, evidence, tables.in_words(result))
    sections = {
        title: Section(title, (EXPLANATIONS[title],), table) for title, table in found.items()
    }
    if validation := evidence.validation:
        words = (sentences.skills(result, validation), EXPLANATIONS["Validation"])
        sections["Validation"] = Section(
            "Validation", words, found["Validation"], charts.validation_charts(result, validation)
        )
    if evidence.stability:
        sections["Stability"] = replace(
            sections["Stability"], charts=(charts.stability_chart(evidence.stability),)
        )
    return sections


def comparison_sections(comparison: Comparison) -> tuple[Section, Section]:
    words = (sentences.agreement(comparison), EXPLANATIONS["Comparison"])
    rivals, target = tables.rivals_table(comparison), comparison.data.target
    votes = tables.agreement_table(comparison, tables.in_words(comparison.results[0]))
    bars = [
        BarChart(
            title=f"{measure} of each set, on the same held-out rows",
            value_title=charts.with_unit(measure, target.unit),
            names=tuple(rivals["Set"]),
            values=np.asarray(rivals[measure], float),
        )
        for measure in rivals.columns[2:3]
    ]
    return (
        Section("Comparison", words, rivals, tuple(bars)),
        Section("Agreement", (EXPLANATIONS["Agreement"],), votes),
    )
