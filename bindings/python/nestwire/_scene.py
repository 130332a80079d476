"""A scene: the protocol, and a layer over it that reads like Python."""

import json
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from . import _kinds, _native, _values
from ._error import Error, MissingKeyError, SceneWarning, missing_as
from ._geometry import Copies, Mesh
from ._json import to_json
from ._node import Node, is_wire, port_name
from ._parameters import Parameters
from ._results import Evaluation, Stats

ROOT = "scene"


def open(path: str | os.PathLike[str], *, variants: Mapping[str, str] | Iterable[str] = ()) -> "Scene":
    """Opens a scene (.ron), or a model as editable nodes. What had to be left out is a `SceneWarning`.

    `variants` chooses among those of a USD stage: `{"wheels": "wide"}`, or `["/car{wheels=wide}"]` for one prim.
    """
    scene = Scene()
    scene._warn(scene.call("open", path=path, variants=_choices(variants))["warnings"])
    return scene


def _choices(variants: Mapping[str, str] | Iterable[str]) -> list[str]:
    if isinstance(variants, Mapping):
        return [f"{variant_set}={name}" for variant_set, name in variants.items()]
    return [variants] if isinstance(variants, str) else list(variants)


class Scene:
    """A document of nodes, with its undo history and its kept results.

    It has the built-in kinds, and the functions that were registered before it was made. Any thread may use it, one at
    a time. `scene[id]` is a node, and iterating gives all of them.
    """

    __slots__ = ("__weakref__", "_functions", "_lock", "_native")

    def __init__(self) -> None:
        self._functions = _kinds.registered()
        self._native = _native.Session([own.definition for own in self._functions.values()])
        self._lock = threading.RLock()

    def call(self, method: str, params: Mapping[str, Any] | None = None, /, **more: Any) -> Any:
        """Calls a method of the protocol, and gives its result. A refusal raises `Error`."""
        merged = {**(params or {}), **{port_name(name): value for name, value in more.items()}}
        with self._session() as session:
            return json.loads(session.call(method, to_json(merged)))

    # Structure

    def add(
        self,
        kind: str | Callable[..., object],
        /,
        *held: Node,
        id: str | None = None,
        display_name: str | None = None,
        into: Node | str | None = None,
        **inputs: Any,
    ) -> Node:
        """Adds a node that holds `held`, with values or wires for its inputs, as one undo step.

        It goes `into` a holder. By default that is the holder of the first node that it holds, or else the root.
        """
        name = self._name_of(kind)
        inputs = {port_name(port): value for port, value in inputs.items()}
        with self.edit(), self._session() as session:
            declared = session.declared_inputs(name)
            plain = {port: value for port, value in inputs.items() if port in declared and _is_plain(value)}
            holder = into or (self._own(held[0]).held_by if held else None) or ROOT
            added = self.call("add", kind=name, id=id, name=display_name, into=self._id_of(holder), inputs=plain)
            node = Node(self, added["id"])
            # A declared input may bring other ports, as the module of an Instance does.
            for port in sorted((port for port in inputs if port not in plain), key=lambda port: port not in declared):
                node.inputs[port] = inputs[port]
            if held and into is None:
                self._take_place(node, held[0])
            return node.hold(*held)

    def import_model(
        self,
        path: str | os.PathLike[str],
        *,
        into: Node | str = ROOT,
        z_up: bool = False,
        unit: float = 1.0,
        variants: Mapping[str, str] | Iterable[str] = (),
    ) -> Node:
        """Adds a model as nodes in a new Group, and gives that. `unit` is the metres in one of the model's."""
        holder = self._id_of(into)
        imported = self.call("import", path=path, into=holder, z_up=z_up, unit=unit, variants=_choices(variants))
        self._warn(imported["warnings"])
        return Node(self, imported["id"])

    @property
    def root(self) -> Node:
        """The node that holds all others. Its inputs are the frame range and rate."""
        return Node(self, ROOT)

    @property
    def parameters(self) -> Parameters:
        """Its parameters by label, to read and to assign."""
        return Parameters(self)

    def __getitem__(self, node: str) -> Node:
        with missing_as(MissingKeyError):
            return Node(self, self.call("node", node=node)["id"])

    def __contains__(self, node: Node | str) -> bool:
        if isinstance(node, Node) and node._scene is not self:
            return False
        try:
            return self[self._id_of(node)].id == self._id_of(node)
        except KeyError:
            return False

    def __len__(self) -> int:
        return len(self.call("tree"))

    def __iter__(self) -> Iterator[Node]:
        tree = self.call("tree")
        waiting = [ROOT]
        while waiting:
            node = waiting.pop()
            yield Node(self, node)
            waiting.extend(reversed(tree[node]))

    # History and time

    def edit(self) -> AbstractContextManager[object, None]:
        """Makes all that a `with` block does one undo step. If the block raises, none of it has happened."""
        return _native.Turn(self._native, self._lock, is_edit=True)

    def undo(self) -> None:
        """Takes back the last step. Refused if there is none."""
        self.call("undo")

    def redo(self) -> None:
        """Makes the last undone step again. Refused if there is none."""
        self.call("redo")

    @property
    def frame(self) -> float:
        """The current frame. Assigning it is no undo step."""
        with self._session() as session:
            return session.frame()

    @frame.setter
    def frame(self, frame: float) -> None:
        self.call("seek", frame=frame)

    # Results

    def evaluate(self) -> Evaluation:
        """Brings all results up to date. Nodes that fail are listed, and the rest goes on."""
        return Evaluation._of(self.call("evaluate"))

    def cancel(self) -> None:
        """Stops the call that another thread is in, as Ctrl+C would. That raises an `Error` of the kind `cancelled`."""
        self._native.cancel()

    def check(self) -> list[str]:
        """Lists where graph and tree disagree, or a kept result is not a fresh one: `assert scene.check() == []`."""
        return list(self.call("check")["problems"])

    def stats(self) -> Stats:
        """Counts and bounds of all that is drawn."""
        self._warn_of_failures()
        return Stats(**self.call("stats"))

    def mesh(self, node: Node | str = ROOT, *, space: Literal["world", "local"] = "world") -> Mesh:
        """What a node draws, as one mesh. For a group or a modifier, that is all that it holds.

        The arrays of one object are not copied in its `local` space, or if it stands at the origin.
        """
        if space not in ("world", "local"):
            raise Error(f"the space is world or local, not {space!r}")
        with self._session() as session:
            self._warn_of_failures()
            return Mesh._of(session.mesh(self._id_of(node), space == "local"))

    def copies(self, node: Node | str = ROOT) -> list[Copies]:
        """The same with nothing spelled out: each mesh once, with the world matrices of its copies."""
        with self._session() as session:
            self._warn_of_failures()
            return [Copies._of(native) for native in session.copies(self._id_of(node))]

    # Files

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the scene file, whose name ends in .ron."""
        self._warn((self.call("save", path=path) or {}).get("warnings", []))

    def export(self, path: str | os.PathLike[str], *, partial: bool = False, **options: Any) -> None:
        """Writes what it draws, in the format of the extension, with the options of the protocol's `export`.

        If a node fails, this raises and writes nothing, unless `partial` says to go on without that node.
        """
        errors = [] if Path(path).suffix.lower() == ".ron" else self.evaluate().errors
        if errors and not partial:
            raise Error("; ".join(map(str, errors)) + "; with `partial=True` the rest is exported")
        if isinstance(options.get("only"), Node):
            options["only"] = self._id_of(options["only"])
        self._warn([*map(str, errors), *self.call("export", options, path=path)["warnings"]])

    def render(
        self,
        path: str | os.PathLike[str],
        *,
        size: tuple[int, int] = (1280, 720),
        camera: Node | str | None = None,
        transparent: bool = False,
        samples: int | None = None,
        exposure: float = 0.0,
    ) -> None:
        """Renders the current frame as a PNG, or as an EXR if the name ends so."""
        eye = None if camera is None else self._id_of(camera)
        shot = {"size": size, "camera": eye, "transparent": transparent, "samples": samples, "exposure": exposure}
        with self._session() as session:
            self._warn_of_failures()
            session.render(Path(path), shot)

    def _repr_png_(self) -> bytes:
        with TemporaryDirectory() as folder, self._session() as session:
            self._warn_of_failures()
            picture = Path(folder, "scene.png")
            session.preview(picture)
            return picture.read_bytes()

    def __repr__(self) -> str:
        return f"<Scene of {len(self)} nodes>"

    def _session(self) -> _native.Turn:
        return _native.Turn(self._native, self._lock, is_edit=False)

    def _name_of(self, kind: str | Callable[..., object]) -> str:
        """Refuses a function that the scene lacks, or has in an earlier form, as after a notebook's cell ran again."""
        name = kind if isinstance(kind, str) else getattr(kind, "__name__", repr(kind))
        own = self._functions.get(name)
        latest = _kinds.registered().get(name)
        is_usable = (own or not latest) if isinstance(kind, str) else (own and own.function is kind)
        if is_usable:
            return name
        if latest:
            raise Error(f"`{name}` was registered after this scene was made; make or open the scene again")
        raise Error(f"`{name}` is no kind; decorate it with nestwire.value, source or modifier", "not_found")

    def _own(self, node: Node) -> Node:
        if not isinstance(node, Node):
            raise Error(f"expected a Node, found {type(node).__name__}; inputs are given by name", "type")
        if node._scene is not self:
            raise Error(f"`{node.id}` is a node of another scene")
        return node

    def _id_of(self, node: Node | str) -> str:
        return node if isinstance(node, str) else self._own(node).id

    def _take_place(self, node: Node, sibling: Node) -> None:
        """The order of a holder's nodes matters, as to a Boolean."""
        place = sibling._call("node")
        self.call("nest", node=node.id, into=place["holder"] or ROOT, index=place["index"])

    def _warn_of_failures(self) -> None:
        self._warn(map(str, self.evaluate().errors))

    def _warn(self, messages: Iterable[str]) -> None:
        """At the line that called into the package."""
        frame = sys._getframe()
        level = 1
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
            level += 1
        for message in messages:
            warnings.warn(message, SceneWarning, stacklevel=level)


def _is_plain(value: object) -> bool:
    return not is_wire(value) and not _values.has_geometry(value)
