"""Values as the protocol writes them."""

import json
import os

import numpy as np

from ._error import Error


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray) and value.shape[-2:] == (4, 4):
        # The protocol has a matrix by columns.
        return value.swapaxes(-1, -2).reshape(*value.shape[:-2], 16).tolist()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise Error(f"a {type(value).__name__} cannot be a value here", "type")


def to_json(value: object) -> str:
    """As the protocol writes it. Arrays serve as lists, and a 4 by 4 array is a matrix."""
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except ValueError as cause:
        raise Error("numbers must be finite" if "range" in str(cause) else str(cause)) from None
