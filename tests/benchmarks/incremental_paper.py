"""Table 29 of Guan, Qi and Bao, judged on test rows that decided nothing."""

import argparse
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

from varsieve.engine import edit, read_table, select, validate_by_network

RUNS = 20


def load(folder):
    frames = {
        name: read_table(folder / "proben1" / f"{name.lower()}1.dt").frame
        for name in ("Diabetes", "Cancer", "Glass")
    }
    vowel = read_table(folder / "records" / "vowel-context.data").frame
    roles = np.random.default_rng(0).permutation(
        np.repeat(["training", "validation", "test"], [495, 248, 247])
    )
    attributes = vowel.iloc[:, 3:13].set_axis([f"Attribute {j}" for j in range(1, 11)], axis=1)
    frames["Vowel"] = attributes.assign(
        Class=vowel.iloc[:, 13].astype(str), Role=roles, Speaker=vowel.iloc[:, 1]
    )
    return frames


def by_speaker(vowel):
    roles = np.random.default_rng(0).permutation(
        np.repeat(["training", "validation", "test"], [7, 4, 4])
    )
    return vowel.assign(Role=roles[vowel.Speaker.astype(int)])


def reproduce(frame):
    frame = frame.drop(columns="Speaker", errors="ignore")
    whole = select(frame, "Class", method="mse-1", roles="Role")
    results = {
        "mse-1": edit(
            whole,
            select(frame[frame.Role != "test"], "Class", method="mse-1", roles="Role").selected,
        )
    }
    for method in ("mse-2", "mse-3", "mse-4"):
        results[method] = select(frame, "Class", method=method, roles="Role", runs=RUNS, margin=0)
    cells = {}
    for method, result in results.items():
        table = validate_by_network(result, network_runs=RUNS)
        errors = {
            name: f"{row['Test error (%)']:.2f} ({row['Its standard deviation']:.2f})"
            for name, row in table.iterrows()
        }
        kept = ",".join(sorted((c.column.split()[1] for c in result.selected), key=int))
        cells |= {
            "all inputs": errors["All candidates"],
            method: f"{errors['Selected']} {{{kept}}}",
        }
    return cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="The folder with proben1/ and records/vowel-context.data."
    )
    started, frames = perf_counter(), load(parser.parse_args().data)
    frames["Vowel, by speaker"] = by_speaker(frames["Vowel"])
    print(pd.DataFrame({name: reproduce(frame) for name, frame in frames.items()}).to_string())
    weights = select(frames["Glass"], "Class", method="mse-1", roles="Role").charts[0]
    print("Glass weights:", pd.Series(weights.values, weights.names).sort_index().round(4).tolist())
    print(f"{perf_counter() - started:.0f} s")
