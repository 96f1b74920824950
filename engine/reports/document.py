"""One report, from which the page, the PDF and the workbook are all made."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from weakref import WeakKeyDictionary

import pandas as pd

from varsieve.engine.core.chart import Chart
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.wording import count, listing
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.gathering import Outcome
from varsieve.engine.evidence.headline import subject
from varsieve.engine.evidence.verdict import Verdict, verdict_of
from varsieve.engine.methods.result import Result
from varsieve.engine.model.model import Model, fit_model
from varsieve.engine.reports import charts, sentences, tables, verdicts
from varsieve.engine.reports.effect_sections import effect_sections
from varsieve.engine.reports.evidence_sections import comparison_sections, evidence_sections
from varsieve.engine.reports.predictions import Predictions
from varsieve.engine.reports.section import Section
from varsieve.engine.reports.workbook import sheets_of, words_sheet

_REVIEW, _INCREMENTAL = "May, Dandy and Maier (2011)", "Guan, Qi and Bao"
_TITLES = {
    _REVIEW: "Review of Input Variable Selection Methods for Artificial Neural Networks",
    _INCREMENTAL: "An Incremental Approach to MSE-Based Feature Selection",
}
_MOST_ROWS, _MOST_EFFECTS, _MOST_FORECASTS = 10, 8, 6
# A report is written again with each piece of evidence, and its model stays the same.
_told = WeakKeyDictionary[Result, tuple[list[str], list[Section]]]()


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    answer: str
    cautions: tuple[str, ...]
    sections: tuple[Section, ...]
    sources: tuple[Path, ...]
    """The files of the data, which saving the report must not replace."""
    facts: Mapping[str, str] = field(default_factory=dict)
    """The question, the record and the date, for the head of the first page."""
    grave: Collection[str] = ()
    """Those of the cautions that rule the answer out."""
    front: int = 0
    """How many sections belong to the first page."""
    names: Collection[str] = ()
    """Of variables and inputs, which must not break across lines."""
    most_rows: int = 200
    workbook: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The sheets, where they hold more than the sections do."""

    @property
    def charts(self) -> list[Chart]:
        return [chart for section in self.sections for chart in section.charts]

    def sheets(self) -> dict[str, pd.DataFrame]:
        if self.workbook:
            return dict(self.workbook)
        first, *rest = ((s.title, s.table) for s in self.sections if s.table is not None)
        words = words_sheet(self.answer, self.cautions, self.facts, self.sections)
        return dict([first, ("Answer", words), *rest])


def report_of(
    outcomes: Sequence[Outcome],
    comparisons: Sequence[Comparison] = (),
    models: Sequence[Model] = (),
    monitor: Monitor | None = None,
    author: str = "",
) -> Report:
    """`outcomes` are those of one method, at one horizon each. Models that it lacks are fitted."""
    monitor = monitor or Monitor()
    monitor.check()
    found, results = [verdict_of(o) for o in outcomes], [o.result for o in outcomes]
    first, table, is_one = results[0], results[0].prepared.table, len(results) == 1

    def dated(result: Result, *sections: Section) -> list[Section]:
        ahead = "" if is_one else f": {subject(result)}"
        return [replace(section, title=section.title + ahead) for section in sections]

    told = [_of_the_model(verdict, models, monitor) for verdict in found]
    forecasts = tuple(sentence for latest, _ in told for sentence in latest)[:_MOST_FORECASTS]
    sections = [Section("Latest forecast", forecasts)] * bool(forecasts)
    sections += [s for v in found for s in dated(v.outcome.result, _variables(v, found[0]))]
    front = len(sections)
    for verdict, (_, each) in zip(found, told, strict=True):
        result = verdict.outcome.result
        effects = _effects(verdict, each, 6 if is_one else 2, is_explained=verdict is found[0])
        sections += dated(result, *effects, *_evidence(verdict, 4 if is_one else 2))
    sections += [s for c in comparisons for s in dated(c.results[0], *comparison_sections(c))]
    rivals = [result for comparison in comparisons for result in comparison.results]
    methods = list(dict.fromkeys(result.method for result in [first, *rivals]))
    notes = " ".join(dict.fromkeys(note for result in results for note in result.notes))
    settings = tables.settings_table(results, methods, outcomes[0].evidence.testing, briefly=True)
    reading = tables.reading_table(table).itertuples(index=False)
    read = "; ".join(f"{name.lower()} = {value}" for name, value, _ in reading if value)
    sections += [
        Section(
            "Data and settings",
            (notes, *[f"How the file was read: {read}."] * bool(read)),
            settings,
        ),
        Section("Method", _method_paragraphs(first, methods)),
    ]
    ranked = sorted((c for v in found for c in v.cautions), key=lambda c: not c.is_grave)
    cautions = tuple(dict.fromkeys(caution.text for caution in ranked))
    answer, facts = "\n".join(verdict.headline for verdict in found), _facts(results, author)
    words = words_sheet(answer, cautions, facts, sections)
    return Report(
        f"Inputs for {first.prepared.question.target}",
        answer,
        cautions,
        tuple(sections),
        table.paths,
        facts,
        grave={caution.text for caution in ranked if caution.is_grave},
        front=front,
        names={*table.columns, *_names([*results, *rivals])},
        most_rows=_MOST_ROWS,
        workbook={"Answer": words} | sheets_of(found, comparisons, methods),
    )


def _names(results: Sequence[Result]) -> Iterator[str]:
    for result in results:
        yield from (candidate.label for candidate in result.data.candidates)
        yield from map(tables.in_words(result), result.inputs)


def _facts(results: Sequence[Result], author: str) -> dict[str, str]:
    first, data = results[0], results[0].data
    record = f"{first.prepared.table.name}, {count(data.rows, 'row')} used"
    if isinstance(data.index, pd.DatetimeIndex):
        start, end = map(tables.cell_text, (data.index.min(), data.index.max()))
        record += f" from {start} to {end}"
    facts = {
        "Question": f"Which inputs should a model of {listing(map(subject, results))} use?",
        "Record": record,
        "Method": first.method.title,
        "Date": datetime.now().astimezone().date().isoformat(),
        "Author": author,
    }
    return {name: text for name, text in facts.items() if text}


def _variables(verdict: Verdict, first: Verdict) -> Section:
    """What holds for the `first` horizon too is said only there."""
    words = " ".join(filter(None, [verdict.smaller, verdicts.not_needed(verdict), verdict.further]))
    test = " ".join([verdict.test, *verdicts.key(verdict)]) * (
        verdict is first or verdict.test != first.test
    )
    chart = verdicts.record_chart(verdict)
    return Section(
        "Variables",
        tuple(filter(None, [verdict.on_the_focus, words, test])),
        verdicts.variables_table(verdict),
        (chart,) if chart else (),
    )


def _of_the_model(
    verdict: Verdict, models: Sequence[Model], monitor: Monitor
) -> tuple[list[str], list[Section]]:
    """The latest forecasts and the effects, of inputs that have passed their test."""
    result = verdict.outcome.result
    if verdict.grade in (None, "none") or not verdict.outcome.evidence.appraisal:
        return [], []
    if result not in _told:
        model = next((m for m in models if m.result is result and m.form == "best"), None)
        model, prepared = model or fit_model(result, "best", monitor), result.prepared
        with monitor.running():
            table, is_forecast = prepared.table, prepared.question.horizon > 0
            latest = Predictions.of(model, table).of_the_end(table) if is_forecast else []
        _told[result] = latest, effect_sections(model, monitor)
    return _told[result]


def _effects(
    verdict: Verdict, sections: list[Section], most_charts: int, is_explained: bool
) -> list[Section]:
    """In the order of the table of variables."""
    if not sections:
        return []
    opening, *each = sections
    places = {f"Effect of {row.name}": place for place, row in enumerate(verdict.variables)}
    each = sorted(each, key=lambda section: places.get(section.title, len(places)))[:_MOST_EFFECTS]
    drawn = [s.charts[0] for s in each] + [chart for s in each for chart in s.charts[1:]]
    words = tuple(text for section in each for text in section.paragraphs)
    words += opening.paragraphs * is_explained
    return [Section(opening.title, words, charts=tuple(drawn[:most_charts]))]


def _evidence(verdict: Verdict, most_charts: int) -> list[Section]:
    result = verdict.outcome.result
    steps = charts.live_charts(result.method, result.steps, ())[: 2 * bool(result.steps)]
    drawn = (*result.charts[: most_charts - len(steps)], *steps)
    pieces = evidence_sections(result, verdict.outcome.evidence)
    if "Stability" in pieces:  # Its table says the same.
        pieces["Stability"] = replace(pieces["Stability"], charts=())
    if validation := pieces.get("Validation"):
        is_on_front = result.data.is_classes or not result.data.is_series
        pieces["Validation"] = replace(validation, charts=validation.charts[is_on_front:])
    remarks = tuple(filter(None, [sentences.remarks(result)]))
    sections = [
        Section("Inputs", remarks, verdicts.advised_inputs_table(verdict), drawn),
        *(
            Section(name, table=table)
            for name, table in tables.own_tables(result, tables.in_words(result)).items()
        ),
        *(section for section in pieces.values() if len(section.table)),  # type: ignore[arg-type]
    ]
    if verdict.budgets:
        costs = f"The costs are {listing(verdict.outcome.evidence.testing.costs, 30)}."
        chart = verdicts.budgets_chart(verdict)
        sections.insert(0, Section("Budgets", (costs,), verdicts.budgets_table(verdict), (chart,)))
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
        (
            "Importance is an input's share of the held-out skill, by what dropping it costs. "
            "A selection shows what predicts the target in this record, not what causes it."
        ),
    )
    cited = (
        f"{by}, {title}." for by, title in _TITLES.items() if any(by in text for text in words)
    )
    references = " ".join(cited)
    return (*words, *[f"References: {references}"] * bool(references))
