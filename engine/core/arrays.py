"""Short names for array types, and times as arrays."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def microseconds(times: pd.DatetimeIndex) -> Ints:
    """Since 1970."""
    return np.asarray(times.to_numpy("datetime64[us]").view(np.int64))
