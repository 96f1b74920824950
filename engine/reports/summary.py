"""A result as text for a terminal, and as plain data for JSON."""

import json
import math
from dataclasses import asdict
from typing import Any

import pandas as pd

from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.monitor import Step
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import count
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.gathering import Evidence, Outcome
from varsieve.engine.evidence.standing import Standing
from varsieve.engine.evidence.verdict import Verdict, verdict_of
from varsieve.engine.methods.result import Result
from varsieve.engine.reports import sentences, tables, verdicts


def printed(table: pd.DataFrame) -> str:
    columns = []
    for name, column in table.items():
        cells = [str(name), *map(tables.cell_text, column)]
        pad = str.rjust if column.dtype.kind in "if" else str.ljust
        width = max(map(len, cells))
        columns.append([pad(cell, width) for cell in cells])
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
    verdict = verdict_of(Outcome(result, evidence))
    budgets = {"Budgets": verdicts.budgets_table(verdict)} if verdict.budgets else {}
    inputs = {"Inputs": tables.worded_inputs_table(result)} if result.selected else {}
    words = tables.in_words(result)
    named = budgets | inputs | tables.own_tables(result, words)
    named |= tables.evidence_tables(result, evidence, words)
    parts = [
        _lines(verdict.headline, verdict.on_the_focus),
        *(f"{'Warning' if c.is_grave else 'Caution'}: {c.text}" for c in verdict.cautions),
        printed(verdicts.variables_table(verdict)) if verdict.variables else "",
        _lines(verdict.smaller, verdicts.not_needed(verdict), verdict.further, verdict.test),
        *(f"{name}\n{printed(table)}" for name, table in named.items()),
        _lines(sentences.remarks(result), *result.notes),
    ]
    return "\n\n".join(filter(None, parts))


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def comparison_text(comparison: Comparison) -> str:
    shown = (tables.rivals_table(comparison), tables.agreement_table(comparison))
    return "\n\n".join([sentences.agreement(comparison), *map(printed, shown)])


def comparison_data(comparison: Comparison) -> dict[str, Any]:
    sets = tables.rivals_table(comparison)
    sets.loc[: len(comparison.names) - 1, "Set"] = comparison.names  # Programs know them by these.
    return {
        "horizon": comparison.results[0].prepared.question.horizon,
        "consensus": [_named(comparison.data.candidates[j]) for j in comparison.consensus],
        "sets": json.loads(sets.to_json(orient="records")),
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


def _finite(measures: dict[str, float]) -> dict[str, float | None]:
    return {name: value if math.isfinite(value) else None for name, value in measures.items()}


def _standing(standing: Standing) -> dict[str, Any]:
    return {
        "rows": standing.rows,
        "selected": _finite(standing.measures),
        "naive": _finite(standing.naive_measures),
        "alarms": standing.alarms and asdict(standing.alarms),
    }


def _verdict(verdict: Verdict) -> dict[str, Any]:
    return {
        "headline": verdict.headline,
        "grade": verdict.grade,
        "test": verdict.test,
        "variables": [asdict(row) for row in verdict.variables],
        "not_needed": verdict.not_needed,
        "smallest": [_named(c) for c in verdict.smallest],
        "focus": _standing(verdict.focus) if verdict.focus else None,
        "budgets": [
            {"cost": b.cost, "rise": b.rise, "inputs": [_named(c) for c in b.inputs]}
            for b in verdict.budgets
        ],
    }


def result_data(result: Result, evidence: Evidence) -> dict[str, Any]:
    verdict = verdict_of(Outcome(result, evidence))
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
        "cautions": [caution.text for caution in verdict.cautions],
        "verdict": _verdict(verdict),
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
            "is_repeated": validation.is_repeated,
            **{name: _finite(skill.measures) for name, skill in skills.items()},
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
