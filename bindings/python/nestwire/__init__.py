"""Nestwire: a dataflow node-graph runtime for 3D scenes.

Start with `open` or `Scene`. A typed function becomes a kind of node under `value`, `source` or `modifier`.
"""

from . import _native
from ._arrays import IndexLists
from ._error import Error, SceneWarning
from ._geometry import Copies, Geometry, Mesh
from ._kinds import modifier, source, value, warn
from ._node import Node, Output
from ._parameters import Parameters
from ._results import Diagnostic, Evaluation, Parameter, Stats
from ._scene import Scene, open
from ._signature import Color, FloatField, Matrix, Port, Vec2, Vec3, VectorField

__version__ = _native.VERSION

__all__ = [
    "Color",
    "Copies",
    "Diagnostic",
    "Error",
    "Evaluation",
    "FloatField",
    "Geometry",
    "IndexLists",
    "Matrix",
    "Mesh",
    "Node",
    "Output",
    "Parameter",
    "Parameters",
    "Port",
    "Scene",
    "SceneWarning",
    "Stats",
    "Vec2",
    "Vec3",
    "VectorField",
    "modifier",
    "open",
    "source",
    "value",
    "warn",
]
