"""The values of ports, both ways. `src/values.rs` is the other half."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._error import Error
from ._geometry import Geometry, Mesh, native_geometry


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


def has_geometry(value: object) -> bool:
    """Whether it is geometry, or a list of some."""
    items = value if isinstance(value, list | tuple) else [value]
    return any(isinstance(item, Mesh | Geometry) for item in items)


def given(value: object) -> "_native._Given":
    """On its way to a port. Geometry is shared, and not spelled out."""
    if not has_geometry(value):
        return to_json(value)
    return [native_geometry(item) for item in value] if isinstance(value, list | tuple) else native_geometry(value)


def received(passed: "_native._Passed") -> Any:
    """On its way from one. A vector is a tuple, since changing a list would not change the port."""
    match passed:
        case str():
            value = json.loads(passed)
            return tuple(value) if isinstance(value, list) else value
        case list():
            return [received(item) for item in passed]
        case _native.Geometry():
            return Geometry._of(passed)
        case _native.Mesh():
            return Mesh._of(passed)
        case Path():
            return passed
    return np.asarray(passed)
