"""The parameters of a scene, as a mapping."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ._error import MissingKeyError, missing_as
from ._node import Node
from ._results import Parameter

if TYPE_CHECKING:
    from ._scene import Scene


class Parameters(Mapping[str, Any]):
    """The parameters of a scene, by label. Assigning one is an undo step."""

    def __init__(self, scene: "Scene") -> None:
        self._scene = scene

    def describe(self) -> list[Parameter]:
        """Each with its type, its range and its description, in the order of the tree."""
        return [Parameter(**described) for described in self._scene.call("parameters")]

    def update(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        """Assigns several as one undo step, or none if one is refused."""
        with self._scene.edit():
            for label, value in {**(values or {}), **more}.items():
                self[label] = value

    def __getitem__(self, label: str) -> Any:
        return self._node(label).inputs["default"]

    def __setitem__(self, label: str, value: Any) -> None:
        self._node(label).inputs["default"] = value

    def __iter__(self) -> Iterator[str]:
        return (parameter.label for parameter in self.describe())

    def __len__(self) -> int:
        return len(self.describe())

    def __repr__(self) -> str:
        return repr(dict(self))

    def _node(self, label: str) -> Node:
        with missing_as(MissingKeyError), self._scene._session() as session:
            return Node(self._scene, session.parameter(label))
