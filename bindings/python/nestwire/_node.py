"""Nodes as objects, and their ports as attributes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _values
from ._error import Error, MissingAttributeError, MissingKeyError, missing_as

if TYPE_CHECKING:
    from ._scene import Scene


@dataclass(frozen=True)
class Output:
    """An output of a node. Assigning it to an input wires them."""

    node: "Node"
    name: str

    def get(self) -> Any:
        """Its value at the current frame. Refused if the node fails, or gives a field."""
        return self.node._get(self.name)

    def __repr__(self) -> str:
        return f"<Output {self.node.id}.{self.name}>"


def is_wire(value: object) -> bool:
    """Whether assigning it wires: an output, a node, or a list with any."""
    items = value if isinstance(value, list | tuple) else [value]
    return any(isinstance(item, Node | Output) for item in items)


def port_name(name: str) -> str:
    """An underscore at the end sets a port apart from a word that is taken, as in `from_` and `id_`."""
    return name.removesuffix("_")


class Node:
    """A node of a scene, known by its id.

    Reading an input gives its value, and reading an output gives an `Output`. Assigning a value to an input sets it,
    assigning an output or a node wires it, and `del` gives it its default again.
    """

    __slots__ = ("_id", "_scene")

    def __init__(self, scene: "Scene", node_id: str) -> None:
        self._scene = scene
        self._id = node_id

    @property
    def id(self) -> str:
        """What files and the protocol call it."""
        return self._id

    @property
    def kind(self) -> str:
        """The name of its kind."""
        return str(self._call("node")["kind"])

    @property
    def display_name(self) -> str | None:
        """What the editor and exports call it, if that is not its id."""
        name: str | None = self._call("node")["name"]
        return name

    @display_name.setter
    def display_name(self, name: str | None) -> None:
        self._call("rename", name=name or "")

    @property
    def held_by(self) -> "Node | None":
        """Its holder, which only the scene's root lacks."""
        holder = self._call("node")["holder"]
        return None if holder is None else Node(self._scene, holder)

    @property
    def held(self) -> tuple["Node", ...]:
        """The nodes that it holds, in order."""
        return tuple(Node(self._scene, held) for held in self._call("node")["held"])

    @property
    def inputs(self) -> "Inputs":
        """Its inputs by name, for a name that cannot be an attribute."""
        return Inputs(self)

    @property
    def outputs(self) -> Mapping[str, Output]:
        """Its outputs by name."""
        return {name: Output(self, name) for name in self._ports("outputs")}

    def hold(self, *nodes: "Node", keep_world: bool = False) -> "Node":
        """Nests those nodes in it, last, and gives itself. With `keep_world` they stay where they are drawn."""
        with self._scene.edit():
            for node in nodes:
                self._scene.call("nest", node=self._scene._id_of(node), into=self._id, keep_world=keep_world)
        return self

    def unnest(self, *, keep_world: bool = False) -> None:
        """Takes it out of its holder."""
        self._call("unnest", keep_world=keep_world)

    def remove(self) -> None:
        """Removes it from the scene."""
        self._call("remove")

    def apply(self) -> None:
        """Bakes a modifier into what it holds, and removes it. What that has frozen is a `SceneWarning`."""
        self._scene._warn(self.invoke("apply")["warnings"])

    def invoke(self, action: str, /, **args: Any) -> Any:
        """Runs an action of the protocol, such as `key` or `promote`, and gives its result."""
        return self._call("invoke", action=action, args={port_name(name): value for name, value in args.items()})

    def __getattr__(self, name: str) -> Any:
        # Notebooks and `copy` probe for such names.
        if name.startswith("_"):
            raise AttributeError(name)
        outputs = self._ports("outputs")
        port = name if name in outputs or name in self._ports("inputs") else port_name(name)
        with missing_as(MissingAttributeError):
            return Output(self, port) if port in outputs else self._get(port)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "display_name" or name in self.__slots__:
            object.__setattr__(self, name, value)
        else:
            self._assign(port_name(name), value)

    def __delattr__(self, name: str) -> None:
        del self.inputs[port_name(name)]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._ports("inputs"), *self._ports("outputs")]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and other._scene is self._scene and other._id == self._id

    def __hash__(self) -> int:
        return hash(self._id)

    def __repr__(self) -> str:
        try:
            return f"<{self.kind} {self._id!r}>"
        except Error:
            return f"<removed node {self._id!r}>"

    def _call(self, method: str, **params: Any) -> Any:
        return self._scene.call(method, node=self._id, **params)

    def _ports(self, side: str) -> dict[str, Any]:
        return {port["name"]: port for port in self._call("ports")[side]}

    def _get(self, port: str) -> Any:
        with self._scene._session() as session:
            return _values.received(session.get(self._id, port))

    def _assign(self, name: str, value: Any) -> None:
        with self._scene.edit(), self._scene._session() as session:
            if not is_wire(value):
                # A wire would override the value.
                session.set(self._id, name, _values.given(value))
                self._call("disconnect", input=name)
                return
            wanted = self._ports("inputs").get(name, {}).get("type", "Object")
            if wanted.startswith("List"):
                self._call("disconnect", input=name)
            elif isinstance(value, list | tuple):
                raise Error(f"{self._id}.{name} takes one wire; a Combine node makes a vector of several", "type")
            for source in value if isinstance(value, list | tuple) else [value]:
                output = _output_for(wanted, source)
                ends = {"from": self._scene._id_of(output.node), "output": output.name}
                self._scene.call("connect", ends, to=self._id, input=name)


def _output_for(wanted: str, source: object) -> Output:
    """A node stands for itself where an object or geometry is wanted, and otherwise for its only output."""
    if isinstance(source, Output):
        return source
    if not isinstance(source, Node):
        raise Error("a list has wires or values, and not both", "type")
    own = [name for name in source._ports("outputs") if name != "object"]
    if len(own) == 1 and "Object" not in wanted:
        return Output(source, own[0])
    if "Object" in wanted or "Geometry" in wanted or not own:
        return Output(source, "object")
    raise Error(f"`{source.id}` has several outputs: assign one of {', '.join(own)}", "type")


class Inputs(Mapping[str, Any]):
    """The inputs of a node. They are read, assigned and deleted as its attributes are."""

    def __init__(self, node: Node) -> None:
        self._node = node

    def wires(self, name: str) -> list[Output]:
        """The outputs that are wired to an input."""
        port = self._port(name)
        ends = port.get("wires", [port["from"]] if port["from"] else [])
        return [Output(Node(self._node._scene, end["node"]), end["output"]) for end in ends]

    def __getitem__(self, name: str) -> Any:
        return self._node._get(self._port(name)["name"])

    def __setitem__(self, name: str, value: Any) -> None:
        self._node._assign(name, value)

    def __delitem__(self, name: str) -> None:
        with self._node._scene.edit():
            self._node._call("disconnect", input=name)
            self._node._call("reset", input=name)

    def __contains__(self, name: object) -> bool:
        return name in self._node._ports("inputs")

    def __iter__(self) -> Iterator[str]:
        return iter(self._node._ports("inputs"))

    def __len__(self) -> int:
        return len(self._node._ports("inputs"))

    def __repr__(self) -> str:
        return f"<Inputs of {self._node.id!r}: {', '.join(self)}>"

    def _port(self, name: str) -> Any:
        port = self._node._ports("inputs").get(name)
        if port is None:
            raise MissingKeyError(f"`{self._node.id}` has no input `{name}`", "not_found")
        return port
