"""Python functions as kinds of node."""

import contextlib
import inspect
import traceback
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_type_hints

from . import _native, _values
from ._error import Error, SceneWarning
from ._geometry import Geometry, Mesh, native_geometry
from ._signature import Declared, has_several, input_of, outputs_of

Function = TypeVar("Function", bound=Callable[..., object])


class Registered(NamedTuple):
    function: Callable[..., object]
    definition: _native.Definition


_registered: dict[str, Registered] = {}
_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)
"""Those of the function that this thread is in, if it is in one."""


def value(function: Function) -> Function:
    """Registers a value node, for scenes made afterwards. Its output is `result`, or the fields of a NamedTuple."""
    return _register(function, "value")


def source(function: Function) -> Function:
    """Registers a placed object, whose function gives a Mesh or a Geometry."""
    return _register(function, "source")


def modifier(function: Function) -> Function:
    """Registers a modifier. Its first parameter is each object beneath it in turn, as a Mesh or as a Geometry."""
    return _register(function, "modifier")


def warn(message: str) -> None:
    """Shows a warning on the node whose function calls this. In a plain call of that function it does nothing."""
    messages = _warnings.get()
    if messages is not None:
        messages.append(str(message))


def registered() -> dict[str, Registered]:
    """The functions that are kinds at present, by name."""
    return dict(_registered)


@dataclass
class _Parts:
    """What `src/kinds.rs` makes a kind from."""

    name: str
    description: str
    role: str
    keeps_copies: bool
    inputs: list[_native.Port]
    outputs: list[_native.Port]
    body: "_Body"


@dataclass
class _Body:
    function: Callable[..., Any]
    parameters: list[inspect.Parameter]
    results_of: Callable[[Any], list["_native._Given"]]

    def __call__(self, passed: list["_native._Passed"]) -> tuple[list["_native._Given"], list[str]]:
        arguments = list(zip(self.parameters, map(_values.received, passed), strict=True))
        by_place = [argument for own, argument in arguments if own.kind != own.KEYWORD_ONLY]
        by_name = {own.name: argument for own, argument in arguments if own.kind == own.KEYWORD_ONLY}
        messages: list[str] = []
        outer = _warnings.set(messages)
        try:
            return self.results_of(self.function(*by_place, **by_name)), messages
        except BaseException as error:
            raise Error(self._described(error)) from None
        finally:
            _warnings.reset(outer)

    def _described(self, error: BaseException) -> str:
        """With the last line that it passed in the function's own file."""
        text = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}".removesuffix(": ")
        file = getattr(getattr(inspect.unwrap(self.function), "__code__", None), "co_filename", None)
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        return f"{text} ({Path(str(file)).name}, line {lines[-1]})" if lines else text


def _register(function: Function, role: str) -> Function:
    name = getattr(function, "__name__", None)
    if not callable(function) or name is None:
        raise Error(f"a {role} is a function with a name, and its decorator takes no arguments", "type")
    try:
        definition = _native.Definition(_parts_of(function, role))
        # A scene judges it now, so that the fault shows at the function.
        _native.Session([definition])
    except Error as error:
        raise Error(str(error) if name in str(error) else f"{name}: {error}", error.kind) from None
    # No refusal, or a script would stop working when a later release takes its name.
    with contextlib.suppress(Error):
        _native.Session([]).declared_inputs(name)
        warnings.warn(
            f"`{name}` replaces the built-in kind in every scene made from now on", SceneWarning, stacklevel=3
        )
    _registered[name] = Registered(function, definition)
    return function


def _parts_of(function: Callable[..., Any], role: str) -> _Parts:
    annotations = get_type_hints(function, include_extras=True)
    parameters = list(inspect.signature(function).parameters.values())
    inputs = [input_of(parameter, annotations) for parameter in parameters]
    operand = _take_operand(inputs) if role == "modifier" else None
    if "return" not in annotations:
        raise Error("its result needs a type annotation", "type")
    result = annotations["return"]
    if role != "value" and result not in (Mesh, Geometry, Mesh | Geometry):
        raise Error(f"a {role} gives a Mesh or a Geometry", "type")
    outputs = outputs_of(result) if role == "value" else []
    for port in inputs + outputs:
        if port.is_field and (operand != "Mesh" or port.is_list):
            raise Error(f"`{port.name}`: a field is a single input of a modifier that takes a Mesh", "type")
    return _Parts(
        name=function.__name__,
        description=inspect.getdoc(function) or "",
        role=role,
        keeps_copies=operand == "Geometry",
        inputs=[_native.Port(port) for port in inputs],
        outputs=[_native.Port(port) for port in outputs],
        body=_Body(function, parameters, _results_reader(role, result)),
    )


def _take_operand(inputs: list[Declared]) -> str:
    if not inputs or inputs[0].type_name not in ("Mesh", "Geometry") or inputs[0].is_list:
        raise Error("the first parameter of a modifier is a Mesh or a Geometry", "type")
    return inputs.pop(0).type_name


def _results_reader(role: str, annotation: Any) -> Callable[[Any], list["_native._Given"]]:
    if role != "value":
        return lambda result: [native_geometry(result)]
    if has_several(annotation):
        return lambda result: [_values.given(own) for own in annotation(*result)]
    return lambda result: [_values.given(result)]
