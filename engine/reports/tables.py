"""Results as tables, for the window, the terminal and files alike."""

import numpy as np
import pandas as pd

from varsieve.engine.data.reading.settings import Reading
from varsieve.engine.data.table import Table
from varsieve.engine.evidence.gathering import Evidence
from varsieve.engine.evidence.reasons import Reason
from varsieve.engine.evidence.stability import Stability
from varsieve.engine.evidence.stand_ins import StandIns
from varsieve.engine.evidence.validation import Validation
from varsieve.engine.options import Settings, options_of
from varsieve.engine.result import Result


def columns_table(table: Table) -> pd.DataFrame:
    missing = 100 * table.frame.isna().mean()
    rows = [
        (name, table.kind(name), table.units.get(name, ""), round(missing[name], 1))
        for name in table.columns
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
    rows = [
        (
            c.label,
            c.column,
            c.lag,
            c.unit,
            round(100 * c.importance, 1),
            c.information,
            c.joint_information,
            "yes" if c.forced else "",
        )
        for c in result.selected
    ]
    names = [
        "Input",
        "Column",
        "Lag",
        "Unit",
        "Importance (%)",
        "Information (nats)",
        "Joint (nats)",
        "Forced",
    ]
    table, method = pd.DataFrame(rows, columns=names), result.method
    if method.chained:
        return table
    return table.drop(columns="Joint (nats)").rename(
        columns={"Information (nats)": method.score_name}
    )


def brief_inputs_table(result: Result) -> pd.DataFrame:
    """For reading: without what the label already says, or what is blank throughout."""
    table = inputs_table(result).drop(columns=["Column", "Lag"])
    return table.drop(
        columns=[name for name in ("Unit", "Forced") if not table[name].astype(bool).any()]
    )


def settings_table(result: Result) -> pd.DataFrame:
    def rows(settings: Settings, prefix: str = "") -> list[tuple[str, str]]:
        values = ((option, getattr(settings, option.name)) for option in options_of(type(settings)))
        return [
            (prefix + option.label, option.show(value))
            for option, value in values
            if value not in (None, ())
        ]

    question = result.prepared.question
    own = [
        row for name, variable in question.variables.items() for row in rows(variable, f"{name}: ")
    ]
    method = [("Method", result.method.title), *rows(result.method), ("Seed", str(result.seed))]
    return pd.DataFrame(
        [("Table", result.prepared.table.name), *rows(question), *own, *method],
        columns=["Setting", "Value"],
    )


def details_table(result: Result) -> pd.DataFrame:
    """The settings, how the file was read, and the notes."""
    reading = (
        reading_table(result.prepared.table).iloc[:, :2].set_axis(["Setting", "Value"], axis=1)
    )
    notes = pd.DataFrame({"Setting": "Note", "Value": result.notes})
    return pd.concat([settings_table(result), reading, notes], ignore_index=True)


def own_tables(result: Result) -> dict[str, pd.DataFrame]:
    """Those of the method's tables that are for reading, rather than a row per observation."""
    return {
        name: table.reset_index()
        for name, table in result.tables.items()
        if len(table) < result.data.rows
    }


def skill_table(validation: Validation) -> pd.DataFrame:
    skills = {
        "Selected": validation.selected,
        "All candidates": validation.everything,
        validation.naive_name.capitalize(): validation.naive,
    }
    return pd.DataFrame([{"Inputs": name, **skill.measures} for name, skill in skills.items()])


def stability_table(stability: Stability) -> pd.DataFrame:
    rows = [
        (c.label, round(100 * share), round(100 * stability.variables[c.variable]))
        for c, share in stability.inputs.items()
    ]
    return pd.DataFrame(rows, columns=["Input", "Chosen (%)", "Its variable, at any lag (%)"])


def stand_ins_table(result: Result, stand_ins: tuple[StandIns, ...]) -> pd.DataFrame:
    unit = f" ({result.data.target.unit})" if result.data.target.unit else ""
    lost = "Balanced accuracy lost" if result.data.is_classes else f"Rise in RMSE{unit}"
    rows = [
        (entry.input.label, name, loss)
        for entry in stand_ins
        for name, loss in [
            *((c.label, loss) for c, loss in entry.losses.items()),
            ("(nothing)", entry.loss_if_dropped),
        ]
    ]
    return pd.DataFrame(rows, columns=["Input", "Replaced by", lost])


def reasons_table(result: Result, reasons: tuple[Reason, ...]) -> pd.DataFrame:
    rows = [(reason.candidate.label, str(reason)) for reason in reasons]
    rows += [(name, f"Set aside: {why}") for name, why in result.prepared.set_aside.items()]
    return pd.DataFrame(rows, columns=["Candidate", "Why it was left out"])


def evidence_tables(result: Result, evidence: Evidence) -> dict[str, pd.DataFrame]:
    tables = {}
    if evidence.validation:
        tables["Validation"] = skill_table(evidence.validation)
    if evidence.stability:
        tables["Stability"] = stability_table(evidence.stability)
    if evidence.stand_ins is not None:
        tables["Stand-ins"] = stand_ins_table(result, evidence.stand_ins)
    if evidence.reasons is not None:
        tables["Left out"] = reasons_table(result, evidence.reasons)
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
