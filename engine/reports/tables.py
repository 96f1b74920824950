"""Results as tables, for the window, the terminal and files alike."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from varsieve.engine.candidates.phrases import phrase
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.method import Method
from varsieve.engine.core.options import Settings, format_steps, options_of
from varsieve.engine.core.table import Table
from varsieve.engine.evidence.comparison import Comparison, votes_of
from varsieve.engine.evidence.gathering import Evidence
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.evidence.reasons import Reason
from varsieve.engine.evidence.skill import naive_name
from varsieve.engine.evidence.stability import Stability
from varsieve.engine.evidence.stand_ins import StandIns
from varsieve.engine.evidence.validation import Validation
from varsieve.engine.methods.result import Result
from varsieve.engine.reading.settings import Reading
from varsieve.engine.reports.naming import rival_names

Namer = Callable[[Candidate], str]


def label_of(candidate: Candidate) -> str:
    return candidate.label


def in_words(result: Result) -> Namer:
    """Names an input by its timing in real units."""
    return lambda c: c.variable if c.is_calendar else phrase(c, result.prepared.evaluator)


def filled(table: pd.DataFrame) -> pd.DataFrame:
    """Without the columns that are empty throughout."""
    return table.loc[:, (table.notna() & table.ne("")).any().to_numpy()] if len(table) else table


def columns_table(table: Table) -> pd.DataFrame:
    rows = [
        (name, table.shown_kind(name), table.units.get(name, ""), round(100 * profile.missing, 1))
        for name, profile in table.profiles.items()
    ]
    return pd.DataFrame(rows, columns=["Column", "Kind", "Unit", "Missing (%)"])


def reading_table(table: Table) -> pd.DataFrame:
    rows = [
        (o.label, o.show(table.guesses[o.name]), o.flag)
        for o in options_of(Reading)
        if table.guesses.get(o.name) is not None
    ]
    return pd.DataFrame(rows, columns=["Setting", "Read as", "Flag"])


def inputs_table(result: Result) -> pd.DataFrame:
    method, selected = result.method, result.selected
    has_own_score = method.score_unit != "nats"
    columns: dict[str, list[object]] = {
        "Input": [c.label for c in selected],
        "Column": [c.column for c in selected],
        "Lag": [c.lag for c in selected],
        "Time constant": [c.time_constant or None for c in selected],
        "Unit": [c.unit for c in selected],
        "Importance (%)": [round(100 * c.importance, 1) for c in selected],
        method.score_name: [c.score if has_own_score else None for c in selected],
        "Information (nats)": [c.information for c in selected],
        "Joint (nats)": [c.joint_information for c in selected],
        "Forced": ["yes" if c.forced else "" for c in selected],
    }
    table = pd.DataFrame(columns)
    optional = ("Time constant", method.score_name, "Information (nats)", "Joint (nats)")
    return table.drop(columns=[name for name in optional if table[name].isna().all()])


def worded_inputs_table(result: Result) -> pd.DataFrame:
    """For reading: each input in real units, and a part of the calendar as one row."""
    table = inputs_table(result).drop(columns=["Column", "Lag", "Time constant"], errors="ignore")
    words = list(map(in_words(result), result.inputs))
    if words != list(table["Input"]):
        table.insert(1, "Column name", table["Input"])
    joined = {"Column name": ", ".join, "Importance (%)": "sum", "Information (nats)": "sum"}
    ways = {name: joined.get(name, "max") for name in table.columns[1:]}
    return filled(table.assign(Input=words).groupby("Input", sort=False).agg(ways).reset_index())


def settings_table(
    results: Sequence[Result],
    methods: Sequence[Method],
    testing: EvidenceOptions,
    briefly: bool = False,
) -> pd.DataFrame:
    """`results` differ only in their horizons. `briefly` leaves out what is at its default."""

    def rows(settings: Settings, prefix: str = "") -> list[tuple[str, str]]:
        values = ((option, getattr(settings, option.name)) for option in options_of(type(settings)))
        return [
            (prefix + option.label, option.show(value))
            for option, value in values
            if value not in (None, ()) and not (briefly and value == option.default)
        ]

    first, question = results[0], results[0].prepared.question
    horizons = format_steps(result.prepared.question.horizon for result in results)
    return pd.DataFrame(
        [
            ("Table", first.prepared.table.name),
            *(dict(rows(question)) | {"Horizon": horizons}).items(),
            *(row for name, own in question.variables.items() for row in rows(own, f"{name}: ")),
            *(row for method in methods for row in [("Method", method.title), *rows(method)]),
            *rows(testing),
            ("Seed", str(first.seed)),
        ],
        columns=["Setting", "Value"],
    )


def details_table(result: Result, testing: EvidenceOptions) -> pd.DataFrame:
    """The settings, how the file was read, and the notes."""
    reading = (
        reading_table(result.prepared.table).iloc[:, :2].set_axis(["Setting", "Value"], axis=1)
    )
    notes = pd.DataFrame({"Setting": "Note", "Value": result.notes})
    return pd.concat(
        [settings_table([result], [result.method], testing), reading, notes], ignore_index=True
    )


def own_tables(result: Result, named: Namer = label_of) -> dict[str, pd.DataFrame]:
    """Those of the method's tables that are for reading, rather than a row per observation."""
    names = {c.label: named(c) for c in result.data.candidates if result.tables}
    rows = result.data.index
    return {
        name: table.rename(index=names).reset_index()
        for name, table in result.tables.items()
        if (table.index.name, table.index.dtype.kind) != (rows.name, rows.dtype.kind)
    }


def skill_table(validation: Validation) -> pd.DataFrame:
    skills = {
        "Selected": validation.selected,
        "All candidates": validation.everything,
        validation.naive_name.capitalize(): validation.naive,
    }
    return pd.DataFrame([{"Inputs": name, **skill.measures} for name, skill in skills.items()])


def agreement_table(comparison: Comparison, named: Namer = label_of) -> pd.DataFrame:
    """Each input's place in each method's order."""
    results, candidates = comparison.results, comparison.data.candidates
    places = [{j: place for place, j in enumerate(own, 1)} for own in comparison.sets]
    consensus = set(comparison.consensus)
    rows = [
        (
            named(candidates[j]),
            "yes" if j in consensus else "",
            f"{votes} of {len(results)}",
            *(place.get(j, np.nan) for place in places),
        )
        for j, votes in votes_of(comparison.sets).items()
    ]
    return pd.DataFrame(rows, columns=["Input", "Consensus", "Chosen by", *rival_names(comparison)])


def rivals_table(comparison: Comparison) -> pd.DataFrame:
    """The size of each set, and its skill once that is known."""
    sizes = [len(result.selected) for result in comparison.results]
    table = pd.DataFrame(
        {
            "Set": [
                *rival_names(comparison),
                "Consensus",
                "All candidates",
                naive_name(comparison.data).capitalize(),
            ],
            "Inputs": [*sizes, len(comparison.consensus), len(comparison.data.candidates), 0],
        }
    )
    return table.join(pd.DataFrame([skill.measures for skill in comparison.skills]))


def stability_table(stability: Stability, named: Namer) -> pd.DataFrame:
    rows = [
        (named(c), round(100 * share), round(100 * stability.variables[c.variable]))
        for c, share in stability.inputs.items()
    ]
    return pd.DataFrame(
        rows, columns=["Input", "Chosen (%)", "Its variable, at any lag (%)"]
    ).drop_duplicates()


def stand_ins_table(result: Result, stand_ins: tuple[StandIns, ...], named: Namer) -> pd.DataFrame:
    unit = f" ({result.data.target.unit})" if result.data.target.unit else ""
    lost = "Balanced accuracy lost" if result.data.is_classes else f"Rise in RMSE{unit}"
    rows = [
        (entry.input.label if entry.input.is_calendar else named(entry.input), name, loss)
        for entry in stand_ins
        for name, loss in [
            *((named(c), loss) for c, loss in entry.losses.items()),
            ("(nothing)", entry.loss_if_dropped),
        ]
    ]
    return pd.DataFrame(rows, columns=["Input", "Replaced by", lost])


def reasons_table(result: Result, reasons: tuple[Reason, ...], named: Namer) -> pd.DataFrame:
    rows = [
        (named(r.candidate), f"Redundant with {named(r.twin)}" if r.twin else str(r))
        for r in reasons
    ]
    rows += [(name, f"Set aside: {why}") for name, why in result.prepared.set_aside.items()]
    return pd.DataFrame(rows, columns=["Candidate", "Why it was left out"]).drop_duplicates()


def evidence_tables(
    result: Result, evidence: Evidence, named: Namer = label_of
) -> dict[str, pd.DataFrame]:
    tables = {}
    if evidence.validation:
        tables["Validation"] = skill_table(evidence.validation)
    if evidence.stability:
        tables["Stability"] = stability_table(evidence.stability, named)
    if evidence.stand_ins is not None:
        tables["Stand-ins"] = stand_ins_table(result, evidence.stand_ins, named)
    if evidence.reasons is not None:
        tables["Left out"] = reasons_table(result, evidence.reasons, named)
    if evidence.network is not None:
        tables["Network"] = evidence.network.reset_index()
    return tables


def cell_text(value: object, digits: int = 3) -> str:
    if value is None or value is pd.NaT or value is pd.NA:
        return ""
    if isinstance(value, float | np.floating):
        if np.isnan(value):
            return ""
        return f"{value:.0f}" if 10**digits <= abs(float(value)) < 1e15 else f"{value:.{digits}g}"
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def amount_text(value: float, spread: float, unit: str = "", digits: int = 3) -> str:
    """To the decimal place at which `spread` would show that many digits."""
    decimals = digits - 1 - int(np.floor(np.log10(spread))) if spread > 0 else digits
    number = f"{round(float(value), decimals) + 0.0:.12g}"
    return f"{number}{' ' * (unit != '°')}{unit}".rstrip()
