"""Arrays as the native half takes them. Floats become 32-bit, and any other cast that would lose is refused."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._error import Error


def _numbers(values: object, what: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as cause:
        raise Error(f"{what}: the rows differ in length", "type") from cause
    if array.dtype.kind not in "biuf":
        raise Error(f"{what}: expected numbers, found {array.dtype}", "type")
    return array


def _flat(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    # A number too large for a float becomes infinite, and is refused as that.
    with np.errstate(over="ignore"):
        return np.require(array, dtype, ["C", "A"]).reshape(-1)


def positions(values: ArrayLike) -> NDArray[np.float32]:
    """From rows of three."""
    array = _numbers(values, "positions")
    if array.shape != (0,) and array.shape[1:] != (3,):
        raise Error(f"positions have the shape (n, 3), not {array.shape}", "type")
    return _flat(array, np.float32)


def matrices(places: ArrayLike) -> NDArray[np.float32]:
    """From matrices, or from positions."""
    array = _numbers(places, "places")
    if array.shape[1:] == (4, 4):
        return _flat(array, np.float32)
    if array.shape != (0,) and array.shape[1:] != (3,):
        raise Error(f"places have the shape (n, 3) or (n, 4, 4), not {array.shape}", "type")
    moves = np.tile(np.eye(4, dtype=np.float32), (len(array), 1, 1))
    moves[:, :3, 3] = positions(array).reshape(-1, 3)
    return moves.reshape(-1)


def column(name: str, values: ArrayLike) -> tuple[NDArray[np.float32], int] | NDArray[Any]:
    """The values of an attribute: flags, whole numbers, or floats with their width."""
    array = _numbers(values, f"`{name}`")
    if array.shape[1:] == (1,):
        array = array[:, 0]
    if array.ndim == 2 and 2 <= array.shape[1] <= 4:
        return _vectors(name, array)
    if array.ndim != 1:
        raise Error(f"`{name}` has the shape (n,) or (n, 1 to 4), not {array.shape}", "type")
    if array.dtype.kind == "f":
        return _flat(array, np.float32), 1
    if array.dtype.kind == "u" and array.max(initial=0) > np.iinfo(np.int64).max:
        raise Error(f"`{name}` has a number that is too large for an Int")
    return _flat(array, np.uint8 if array.dtype.kind == "b" else np.int64)


def _vectors(name: str, array: NDArray[Any]) -> tuple[NDArray[np.float32], int]:
    if array.dtype.kind in "iu":
        if name == "color" and array.max(initial=0) > 1:
            raise Error("`color` is linear, from 0 to 1, and these look like bytes", "type")
        if not np.array_equal(array.astype(np.float32), array):
            raise Error(f"`{name}` has whole numbers that floats cannot hold; store each column by itself", "type")
    if name == "color" and array.shape[1] == 3:
        array = np.column_stack([array, np.ones(len(array))])
    return _flat(array, np.float32), array.shape[1]


def whole_numbers(values: object, what: str) -> NDArray[np.uint32]:
    """Indices or sizes."""
    array = _numbers(values, what)
    if array.size and array.dtype.kind not in "iu":
        raise Error(f"{what}: expected whole numbers, found {array.dtype}", "type")
    if array.size and (array.min() < 0 or array.max() > np.iinfo(np.uint32).max):
        raise Error(f"{what}: they run from {array.min()} to {array.max()}, which is out of range")
    return _flat(array, np.uint32)


class IndexLists:
    """The faces or the lines of a mesh: lists of points, packed end to end.

    `lists[i]` is one list. If all have one size, `numpy.asarray(lists)` has a row for each.
    """

    def __init__(self, sizes: ArrayLike, indices: ArrayLike) -> None:
        self.sizes = whole_numbers(sizes, "sizes")
        """The number of points in each list."""
        self.indices = whole_numbers(indices, "indices")
        """The points of one list after another. For faces, these are the corners."""

    @classmethod
    def of(cls, lists: "ListsLike") -> Self:
        """From the rows of an array, or from lists of any sizes."""
        if isinstance(lists, IndexLists):
            return cls(lists.sizes, lists.indices)
        if isinstance(lists, np.ndarray) and lists.ndim == 2:
            return cls(np.full(len(lists), lists.shape[1]), lists)
        try:
            rows = [list(row) for row in lists]
        except TypeError as cause:
            raise Error("faces and lines are lists of lists of points", "type") from cause
        return cls([len(row) for row in rows], list(chain.from_iterable(rows)))

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """Where each list begins in `indices`."""
        return np.cumsum(self.sizes, dtype=np.int64) - self.sizes

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> NDArray[np.uint32]:
        start = self.starts[operator.index(index)]
        return self.indices[start : start + self.sizes[index]]

    def __iter__(self) -> Iterator[NDArray[np.uint32]]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        size = int(self.sizes[0]) if len(self) else 0
        if np.any(self.sizes != size):
            raise Error("the lists differ in size: use `sizes` and `indices`, or the mesh's `triangles`", "type")
        rows = self.indices.reshape(len(self), size)
        return np.array(rows, dtype) if copy else np.asarray(rows, dtype)

    def __repr__(self) -> str:
        return f"<IndexLists: {len(self)} lists of {len(self.indices)} points in all>"


ListsLike: TypeAlias = IndexLists | NDArray[Any] | Iterable[Sequence[int] | NDArray[Any]]
