"""A result as text for a terminal, and as plain data for JSON."""

import json
import math
from typing import Any

import pandas as pd

from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.monitor import Step
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import count
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.gathering import Evidence
from varsieve.engine.methods.result import Result
from varsieve.engine.reports import sentences, tables


def printed(table: pd.DataFrame) -> str:
    columns = []
    for name, column in table.items():
        cells = [str(name), *map(tables.cell_text, column)]
        pad = str.rjust if column.dtype.kind in "if" else str.ljust
        columns.append([pad(cell, max(map(len, cells))) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def describe_table(table: Table) -> str:
    frame = table.frame
    span = (
        f", from {tables.cell_text(frame.index[0])} to {tables.cell_text(frame.index[-1])}"
        if table.has_times
        else ""
    )
    return f"{count(len(frame), 'row')} and {count(frame.shape[1], 'column')}{span}"


def table_text(table: Table) -> str:
    parts = [
        f"{table.name}: {describe_table(table)}.",
        printed(tables.columns_table(table)),
        printed(tables.reading_table(table)),
        "\n".join(table.notes),
    ]
    return "\n\n".join(filter(None, parts))


def result_text(result: Result, evidence: Evidence) -> str:
    parts = [
        sentences.answer(result),
        printed(tables.brief_inputs_table(result)) if result.selected else "",
        sentences.remarks(result),
        *(f"{name}\n{printed(table)}" for name, table in tables.own_tables(result).items()),
        *(f"Caution: {caution}" for caution in result.cautions),
        sentences.verdict(evidence.validation) if evidence.validation else "",
        *(
            f"{name}\n{printed(table)}"
            for name, table in tables.evidence_tables(result, evidence).items()
        ),
        "\n".join(result.notes),
    ]
    return "\n\n".join(filter(None, parts))


def comparison_text(comparison: Comparison) -> str:
    shown = (tables.rivals_table(comparison), tables.agreement_table(comparison))
    return "\n\n".join([sentences.agreement(comparison), *map(printed, shown)])


def comparison_data(comparison: Comparison) -> dict[str, Any]:
    return {
        "horizon": comparison.results[0].prepared.question.horizon,
        "consensus": [_named(comparison.data.candidates[j]) for j in comparison.consensus],
        "sets": json.loads(tables.rivals_table(comparison).to_json(orient="records")),
    }


def _named(candidate: Candidate) -> dict[str, Any]:
    shown = ("column", "variable", "lag", "time_constant", "label")
    return {name: getattr(candidate, name) for name in shown}


def _step(step: Step) -> dict[str, Any]:
    return {
        "action": step.action,
        **_named(step.candidate),
        "score": step.score,
        "bound": step.bound,
        "error": step.error,
    }


def result_data(result: Result, evidence: Evidence) -> dict[str, Any]:
    shown = ("unit", "score", "information", "importance", "joint_information", "forced")
    data: dict[str, Any] = {
        "target": result.data.target.column,
        "horizon": result.prepared.question.horizon,
        "method": result.method.name,
        "seed": result.seed,
        "rows": result.data.rows,
        "candidates": len(result.data.candidates),
        "selected": [
            _named(c) | {name: getattr(c, name) for name in shown} for c in result.selected
        ],
        "nearest_miss": _step(result.nearest_miss) if result.nearest_miss else None,
        "steps": [_step(step) for step in result.steps],
        "set_aside": result.prepared.set_aside,
        "reading": dict(result.prepared.table.guesses),
        "findings": result.findings,
        "cautions": result.cautions,
        "notes": result.notes,
    }
    if validation := evidence.validation:
        skills = {
            "selected": validation.selected,
            "all_candidates": validation.everything,
            "naive": validation.naive,
        }
        data["validation"] = {
            "split": validation.split,
            "folds": validation.folds,
            "naive_forecast": validation.naive_name,
            **{
                name: {k: v if math.isfinite(v) else None for k, v in skill.measures.items()}
                for name, skill in skills.items()
            },
            "error_by_count": validation.error_by_count,
            "classes": result.data.target.levels,
            "confusion": None if validation.confusion is None else validation.confusion.tolist(),
        }
    if stability := evidence.stability:
        data["stability"] = {
            "inputs": [_named(c) | {"share": share} for c, share in stability.inputs.items()],
            "variables": stability.variables,
        }
    if evidence.stand_ins is not None:
        data["stand_ins"] = [
            _named(entry.input)
            | {
                "loss_if_dropped": entry.loss_if_dropped,
                "stand_ins": [_named(c) | {"loss": loss} for c, loss in entry.losses.items()],
            }
            for entry in evidence.stand_ins
        ]
    if evidence.reasons is not None:
        data["reasons"] = [
            _named(r.candidate) | {"reason": r.kind, "twin": r.twin and r.twin.label}
            for r in evidence.reasons
        ]
    if evidence.network is not None:
        data["network"] = json.loads(evidence.network.to_json(orient="index"))
    return data
