"""A model's predictions as a sheet, and the latest of them as a sentence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from varsieve.engine.candidates.skipping import skipped_rows
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import count
from varsieve.engine.model.model import Model
from varsieve.engine.reports.tables import amount_text, cell_text


@dataclass(frozen=True, eq=False)
class Predictions:
    model: Model
    rows: pd.DataFrame
    """The target's time or row, any site, and then what `Model.predict` gives."""
    cautions: tuple[str, ...]

    @classmethod
    def of(cls, model: Model, table: Table) -> Self:
        prepared, inputs = model.result.prepared, model.result.inputs_for(table)
        lacking = model.lacking(table, inputs)
        unsettled = lacking.any(axis=1)
        question, found = prepared.question, model.predict_from(inputs, lacking)
        rows = found.reset_index(drop=True)
        if site := question.site:
            sites = model.alongside(table, site).to_numpy()
            rows.insert(0, site, sites, allow_duplicates=True)
        if table.has_times:
            rows.insert(0, f"Time of {question.target}", found.index)
        else:
            rows.insert(0, f"Row of {question.target}", range(1, len(rows) + 1))
        cautions = model.unseen_categories(inputs)
        marked = found["out_of_range"].to_numpy()
        if early := int((marked & unsettled).sum()):
            cautions.append(_lack_of_history(model, early))
        if outside := int((marked & ~unsettled).sum()):
            cautions.append(
                f"The inputs of {count(outside, 'row')} are outside the range that the model has "
                "seen, so trust the predictions marked out_of_range less."
            )
        return cls(model, rows, tuple(cautions))

    @property
    def known(self) -> pd.DataFrame:
        return self.rows[self.rows["prediction"].notna()]

    def latest(self) -> list[str]:
        """A sentence for each site."""
        target, site = self.model.result.data.target, self.model.result.prepared.question.site
        unit, known = f" {target.unit}".rstrip(), self.known
        sentences = []
        for _, row in (known.groupby(site, observed=True) if site else known).tail(1).iterrows():
            place = self._place(row.iloc[0])
            place += f" for {cell_text(row[site], 12)}" if site else ""
            value = row["prediction"]
            if target.levels:
                what = f"'{value}', with a probability of {row[f'probability of {value}']:.0%}"
            else:
                width = abs(row["high"] - row["low"])
                value, low, high = (
                    amount_text(row[end], width, "", 2) for end in ("prediction", "low", "high")
                )
                what = f"{value}{unit} (90% interval: {low} to {high})"
            sentences.append(f"{target.variable} {place} is predicted to be {what}.")
        return sentences

    def _place(self, when: object) -> str:
        if not isinstance(when, pd.Timestamp):
            return f"in row {when}"
        are_days = pd.DatetimeIndex(self.rows.iloc[:, 0]).is_normalized
        return f"on {cell_text(when)}" if are_days else f"at {when}"

    def of_the_end(self, table: Table) -> list[str]:
        """The latest, unless the table's end is left out, which would make them old news."""
        skip = self.model.result.prepared.question.skip
        return [] if any(skipped_rows(table, rule)[-1] for rule in skip) else self.latest()


def _lack_of_history(model: Model, rows: int) -> str:
    slowest = max(model.result.inputs, key=lambda c: c.time_constant)
    clock = model.result.prepared.evaluator.source(slowest.variable).clock
    needed = clock.duration(math.ceil(slowest.lag + 3 * slowest.time_constant))
    return (
        f"In {count(rows, 'row')}, marked out_of_range, the smoothing lacks earlier values, so the "
        f"interval is wider. A prediction needs the {needed} before it, without gaps."
    )


def sheet_of(each_horizon: Sequence[Predictions]) -> pd.DataFrame:
    if len(each_horizon) == 1:
        return each_horizon[0].rows
    parts = [p.rows.assign(horizon=p.model.result.prepared.question.horizon) for p in each_horizon]
    return pd.concat(parts, ignore_index=True)
