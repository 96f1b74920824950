"""All the items of a batch as one report."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from varsieve.engine.core.chart import HeatMap
from varsieve.engine.core.wording import count, listing
from varsieve.engine.project.plan import Plan
from varsieve.engine.reports.document import Report
from varsieve.engine.reports.section import Section

Answers = dict[str, dict[str, Any] | str]
"""Each item's result as `--json` gives it, or the cause of its failure."""
_MOST_INPUTS = 25


def summary_of(answers: Answers, plan: Plan, sources: tuple[Path, ...]) -> Report:
    # Found lags differ a little from item to item, so then it is variables that are counted.
    by = "variable" if plan.table and plan.complete()[1].finds_lags_in(plan.table) else "label"
    shares = {name: _shares(a, by) for name, a in answers.items() if not isinstance(a, str)}
    uses = Counter(label for chosen in shares.values() for label in chosen)
    ranked = sorted(uses, key=lambda label: (-uses[label], label))
    shown = ranked[:_MOST_INPUTS]
    heat = HeatMap(
        title="The inputs of each item",
        x_title="Item",
        y_title="Input",
        value_title="Importance [%]",
        columns=tuple(shares),
        rows=tuple(shown),
        values=np.array([[own.get(label, np.nan) for own in shares.values()] for label in shown]),
    )
    inputs = pd.DataFrame(
        [(label, uses[label], round(100 * uses[label] / len(shares))) for label in ranked],
        columns=["Input", "Items that chose it", "Share of the items (%)"],
    )
    items = pd.DataFrame([{"Item": name, **_row(answer)} for name, answer in answers.items()])
    usual = listing((label for label in ranked if uses[label] > len(shares) / 2), most=12)
    failed = [name for name in answers if name not in shares]
    return Report(
        title=f"A batch with the settings of {plan.sources[0].name}",
        answer=f"{len(shares):,} of {count(len(answers), 'item')} finished. "
        + (f"Most chose {usual}." if usual else "No input was chosen by most of them."),
        cautions=(f"Failed: {listing(failed)}.",) if failed else (),
        sections=(
            Section("Items", table=items, charts=(heat,) if shown else ()),
            Section("Inputs", table=inputs),
        ),
        sources=sources,
    )


def _shares(answer: dict[str, Any], by: str) -> dict[str, float]:
    shares: dict[str, float] = {}
    for chosen in answer["selected"]:
        shares[chosen[by]] = shares.get(chosen[by], 0) + 100 * chosen["importance"]
    return shares


def _row(answer: dict[str, Any] | str) -> dict[str, Any]:
    if isinstance(answer, str):
        return {"Rows": np.nan, "Selected inputs": "", "Problem": answer, "Cautions": ""}
    return {
        "Rows": answer["rows"],
        "Selected inputs": "; ".join(chosen["label"] for chosen in answer["selected"]),
        "Problem": "",
        "Cautions": " ".join(answer["cautions"]),
        **answer.get("validation", {}).get("selected", {}),
    }
