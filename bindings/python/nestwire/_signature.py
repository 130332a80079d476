"""From the annotations of a function to the ports of a kind."""

import inspect
import math
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAlias, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from . import _native, _values
from ._error import Error
from ._geometry import Geometry, Mesh
from ._node import port_name


@dataclass(frozen=True)
class _PortType:
    name: str


Vec2: TypeAlias = Annotated[tuple[float, float], _PortType("Vec2")]
Vec3: TypeAlias = Annotated[tuple[float, float, float], _PortType("Vec3")]
Color: TypeAlias = Annotated[tuple[float, float, float, float], _PortType("Color")]
"""Linear RGBA."""
Matrix: TypeAlias = Annotated[NDArray[np.float64], _PortType("Matrix")]
"""(4, 4), with the translation in its last column."""
FloatField: TypeAlias = Annotated[Any, _PortType("FloatField")]
"""For a modifier of a Mesh. It takes a number or a field, and the function gets an array of one for each point."""
VectorField: TypeAlias = Annotated[Any, _PortType("VectorField")]
"""The same for vectors: (n, 3)."""

_TYPE_NAMES: dict[object, str] = {
    bool: "Bool",
    int: "Int",
    float: "Float",
    str: "Text",
    Path: "Path",
    Mesh: "Mesh",
    Geometry: "Geometry",
    tuple[float, float]: "Vec2",
    tuple[float, float, float]: "Vec3",
}


@dataclass(frozen=True)
class Port:
    """More about an input or an output, as in `count: Annotated[int, Port("How many.", min=1)] = 3`."""

    description: str = ""
    min: float = -math.inf
    max: float = math.inf


@dataclass
class Declared:
    """What `src/kinds.rs` makes a port from."""

    name: str
    description: str = ""
    type_name: str = ""
    choices: tuple[str, ...] = ()
    is_list: bool = False
    default: "_native._Given | None" = None
    least: float = -math.inf
    most: float = math.inf

    @property
    def is_field(self) -> bool:
        return self.type_name.endswith("Field")

    def read(self, annotation: object) -> None:
        """Takes in what an annotation says."""
        origin = get_origin(annotation)
        arguments = get_args(annotation)
        if origin is Annotated:
            for note in arguments[1:]:
                self._take_note(note)
            if not self.type_name:
                self.read(arguments[0])
        elif origin is list and not self.is_list:
            self.is_list = True
            self.read(arguments[0])
        elif origin is Literal and all(isinstance(choice, str) for choice in arguments):
            self.type_name = "Choice"
            self.choices = arguments
        elif origin in (Union, UnionType) and set(arguments) == {Path, NoneType}:
            self.type_name = "Path"
        elif annotation in _TYPE_NAMES:
            self.type_name = _TYPE_NAMES[annotation]
        else:
            raise Error(
                f"`{self.name}` is annotated as {inspect.formatannotation(annotation)}, and a port is a bool, int, "
                "float, str, Literal of names, Path, Vec2, Vec3, Color, Matrix, Mesh or Geometry, or a list of one",
                "type",
            )

    def _take_note(self, note: object) -> None:
        if isinstance(note, _PortType):
            self.type_name = note.name
        elif isinstance(note, Port):
            self.description = note.description
            self.least = note.min
            self.most = note.max


def input_of(parameter: inspect.Parameter, annotations: dict[str, Any]) -> Declared:
    """The port of one parameter. Without a default it has zero, or nothing."""
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        raise Error(f"`{parameter}` cannot be a port, which has one name")
    if parameter.name not in annotations:
        raise Error(f"`{parameter.name}` needs a type annotation", "type")
    port = Declared(port_name(parameter.name))
    port.read(annotations[parameter.name])
    if parameter.default is not parameter.empty:
        port.default = _values.given(parameter.default)
    return port


def has_several(annotation: object) -> bool:
    """Whether a result is a NamedTuple, whose fields are outputs."""
    return isinstance(annotation, type) and hasattr(annotation, "_fields")


def outputs_of(annotation: Any) -> list[Declared]:
    """The ports of a result. One alone is called `result`."""
    named = get_type_hints(annotation, include_extras=True) if has_several(annotation) else {"result": annotation}
    outputs = [Declared(name) for name in named]
    for output in outputs:
        output.read(named[output.name])
    return outputs
