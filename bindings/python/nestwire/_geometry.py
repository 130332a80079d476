"""Meshes and copies as numpy arrays. Neither ever changes, so their arrays are shared and read-only."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import IndexLists, ListsLike
from ._error import Error, MissingKeyError, missing_as
from ._json import to_json

Domain: TypeAlias = Literal["point", "edge", "corner", "face"]


def _lists(packed: tuple[_native.Array, _native.Array]) -> IndexLists:
    return IndexLists(*map(np.asarray, packed))


def _packed(lists: ListsLike) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    packed = IndexLists.of(lists)
    return packed.sizes, packed.indices


class Mesh:
    """Points, with faces of any number of corners, lines and attributes. Each `with_` method gives a new mesh.

    `faces` and `lines` are lists of points, or arrays with a row for each. A `faceted` mesh is shaded flat.
    """

    def __init__(
        self, positions: ArrayLike, faces: ListsLike = (), lines: ListsLike = (), *, faceted: bool = False
    ) -> None:
        self._native = _native.Mesh(_arrays.positions(positions), _packed(faces), _packed(lines), bool(faceted))

    @classmethod
    def _of(cls, native: _native.Mesh) -> Self:
        mesh = cls.__new__(cls)
        mesh._native = native
        return mesh

    @cached_property
    def positions(self) -> NDArray[np.float32]:
        """Where each point is: (n, 3)."""
        return np.asarray(self._native.positions())

    @cached_property
    def normals(self) -> NDArray[np.float32]:
        """A unit normal for each point: (n, 3)."""
        return np.asarray(self._native.point_normals())

    @cached_property
    def corner_normals(self) -> NDArray[np.float32]:
        """The normals that it is shaded with, for the corners of one face after another."""
        return np.asarray(self._native.corner_normals())

    @cached_property
    def faces(self) -> IndexLists:
        """The points of each face, counterclockwise from its front."""
        return _lists(self._native.faces())

    @cached_property
    def lines(self) -> IndexLists:
        """The points of each polyline."""
        return _lists(self._native.lines())

    @cached_property
    def edges(self) -> NDArray[np.uint32]:
        """The two points of each edge, in the order of attributes on edges."""
        return np.asarray(self._native.edges())

    @cached_property
    def triangles(self) -> NDArray[np.uint32]:
        """Its faces cut into triangles: (m, 3)."""
        return np.asarray(self._native.triangles())

    @cached_property
    def materials(self) -> tuple[dict[str, Any] | None, ...]:
        """The material in each slot, with the inputs of the Material node as keys."""
        return tuple(json.loads(cast("str", material)) for material in self._native.materials())

    @cached_property
    def material_slots(self) -> NDArray[np.uint32]:
        """The slot of each face."""
        return np.asarray(self._native.material_slots())

    @cached_property
    def attributes(self) -> "Attributes":
        """The values of each attribute, by its name."""
        return Attributes(self._native)

    def with_positions(self, positions: ArrayLike) -> "Mesh":
        """The same with its points moved. Points that are linked along a seam follow the first, so none opens."""
        return Mesh._of(self._native.with_positions(_arrays.positions(positions)))

    def with_attribute(self, name: str, values: ArrayLike, domain: Domain = "point") -> "Mesh":
        """The same with an attribute added or replaced: flags, whole numbers, or up to four floats for each."""
        return Mesh._of(self._native.with_attribute(name, domain, _arrays.column(name, values)))

    def with_materials(self, materials: Iterable[Any], slots: ArrayLike | None = None) -> "Mesh":
        """The same with those materials, each a colour, None or as in `materials`, and perhaps a slot for each face."""
        packed = None if slots is None else _arrays.whole_numbers(slots, "slots")
        return Mesh._of(self._native.with_materials([to_json(material) for material in materials], packed))

    def without_attribute(self, name: str) -> "Mesh":
        """The same without that attribute, if it has it."""
        return Mesh._of(self._native.without_attribute(name))

    def repeated(self, places: ArrayLike, /, **attributes: ArrayLike) -> "Geometry":
        """Copies of it, as `Geometry.repeated` makes them."""
        return Geometry(self).repeated(places, **attributes)

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"a Mesh never changes, so `{name}` cannot be assigned; use a `with_` method")
        super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Callable[["Geometry"], "Mesh"], tuple["Geometry"]]:
        return Geometry.realize, (Geometry(self),)

    def __repr__(self) -> str:
        return f"<Mesh: {len(self.positions)} points, {len(self.faces)} faces, {len(self.lines)} lines>"


class Attributes(Mapping[str, NDArray[Any]]):
    """The attributes of a mesh. Each has a value for each element of its own domain."""

    def __init__(self, mesh: _native.Mesh) -> None:
        self._mesh = mesh
        self.domains = cast("dict[str, Domain]", dict(mesh.domains()))
        """The domain of each."""

    def on(self, domain: Domain | None, name: str) -> NDArray[Any]:
        """An attribute as it would be on another domain, such as `uv` on corners."""
        with missing_as(MissingKeyError):
            return np.asarray(self._mesh.attribute(name, domain))

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.on(None, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.domains)

    def __len__(self) -> int:
        return len(self.domains)

    def __repr__(self) -> str:
        return f"<Attributes: {self.domains}>"


@dataclass(frozen=True, eq=False)
class Copies:
    """All the copies of one mesh, in the same materials, that one node draws."""

    node: str
    """The id of that node. It is empty for the copies of a `Geometry`."""
    mesh: Mesh
    """What they share, in its own space."""
    matrices: NDArray[np.float64]
    """(n, 4, 4). `matrices[i] @ [x, y, z, 1]` places a point, so `matrices[:, :3, 3]` are the origins."""
    attributes: dict[str, NDArray[Any]]
    """What the copies carry, with a value for each. One that lacks an attribute has zero, or white for `color`."""

    @classmethod
    def _of(cls, native: "_native._Copies") -> Self:
        node, mesh, matrices, carried = native
        attributes = {name: np.asarray(values) for name, values in carried.items()}
        return cls(node, Mesh._of(mesh), np.asarray(matrices), attributes)

    def __len__(self) -> int:
        return len(self.matrices)

    def __repr__(self) -> str:
        return f"<Copies: {len(self)} of {self.mesh}>"


class Geometry:
    """Meshes and shared copies of them. `Geometry(a, b)` has both."""

    def __init__(self, *parts: "Mesh | Geometry") -> None:
        natives = [native_geometry(part) for part in parts]
        self._native: _native.Geometry = natives[0] if len(natives) == 1 else _native.Geometry(natives)

    @classmethod
    def _of(cls, native: _native.Geometry) -> Self:
        geometry = cls.__new__(cls)
        geometry._native = native
        return geometry

    def repeated(self, places: ArrayLike, /, **attributes: ArrayLike) -> "Geometry":
        """One copy of it at each of (n, 3) positions, or under each of (n, 4, 4) matrices, with those attributes."""
        columns = [(name, _arrays.column(name, values)) for name, values in attributes.items()]
        return Geometry._of(self._native.repeated(_arrays.matrices(places), columns))

    def copies(self) -> list[Copies]:
        """Its copies by mesh, with none spelled out."""
        return [Copies._of(native) for native in self._native.copies()]

    def realize(self) -> Mesh:
        """All of it as one mesh."""
        return Mesh._of(self._native.realize())

    def __getstate__(self) -> str:
        return self._native.pickled()

    def __setstate__(self, text: str) -> None:
        self._native = _native.Geometry.unpickled(text)

    def __repr__(self) -> str:
        return "<Geometry: {} objects, {} vertices, {} faces>".format(*self._native.counts())


def native_geometry(part: object) -> _native.Geometry:
    """Of a mesh or a geometry."""
    if isinstance(part, Mesh):
        return part._native.geometry()
    if isinstance(part, Geometry):
        return part._native
    raise Error(f"expected a Mesh or a Geometry, found {type(part).__name__}", "type")
