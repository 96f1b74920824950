"""PROBEN1's .dt files (Prechelt, 1994): seven counts, then inputs and outputs, split in order."""

import io

import numpy as np
import pandas as pd

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.table import ROLES, Table

SIGNATURE = b"bool_in="


def read_proben(raw: bytes, name: str) -> Table:
    try:
        counts = {
            key.strip(): int(value)
            for key, value in (line.decode().split("=") for line in raw.splitlines()[:7])
        }
        values = np.loadtxt(io.BytesIO(raw), skiprows=7, ndmin=2)
        inputs, sizes = (
            counts["bool_in"] + counts["real_in"],
            [counts[f"{role}_examples"] for role in ROLES],
        )
        if values.shape != (sum(sizes), inputs + counts["bool_out"] + counts["real_out"]):
            raise ValueError
        roles = np.repeat(ROLES, sizes)
    except (ValueError, KeyError):
        raise InputError(
            f"'{name}' begins like a PROBEN1 file, but its rows do not match its counts."
        ) from None
    frame = pd.DataFrame(values[:, :inputs], columns=[f"Attribute {j + 1}" for j in range(inputs)])
    outputs = values[:, inputs:]
    if counts["bool_out"] > 1 and not counts["real_out"]:
        frame["Class"] = pd.Categorical((outputs.argmax(axis=1) + 1).astype(str))
    else:
        frame[[f"Output {j + 1}" for j in range(outputs.shape[1])]] = outputs
    note = (
        "A PROBEN1 file. The column 'Role' holds its own split into training, "
        "validation and test rows."
    )
    return Table(
        frame=frame.assign(Role=pd.Categorical(roles)), name=name, roles="Role", notes=(note,)
    )
