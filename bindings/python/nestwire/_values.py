"""The values of ports, both ways. `src/values.rs` is the other half."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._geometry import Geometry, Mesh, native_geometry
from ._json import to_json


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
