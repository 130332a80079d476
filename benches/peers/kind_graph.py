"""How both sides of `kinds` write a scene down as data, and how both time it."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from math import isqrt
from pathlib import Path

# Seconds. One evaluation that takes longer is given up.
LIMIT = 60
# Edits are repeated up to that many times, unless they have taken that many seconds together.
# Even a slow kind gets a few, since its first edits mostly wait for fresh memory.
REPEATS = [(5, 4.0), (21, 0.6)]
PICTURE = Path(__file__).parents[2] / "docs/robot.png"


# Nodes compare by identity: one that is used twice is made once.
@dataclass(frozen=True, eq=False)
class Node:
    kind: str
    output: str
    held: tuple[object, ...]
    inputs: dict[str, object]


@dataclass(frozen=True)
class Timing:
    seconds: float
    # The copies in the result if it has some, or else its points.
    made: int


def node(name: str, /, *held: object, **inputs: object) -> Node:
    """As in `node("Blur.value", iterations=3)`. An input is a value, a node, or a function of the size."""
    kind, _, output = name.partition(".")
    return Node(kind, output, held, inputs)


def sized(value: object, size: int) -> object:
    return value(size) if callable(value) else value


def whole(size: int) -> int:
    return size


def part(divisor: int) -> Callable[[int], int]:
    return lambda size: max(size // divisor, 3)


def side(divisor: float, times: int = 1) -> Callable[[int], int]:
    """The side of a square that has a part of the size."""
    return lambda size: times * max(isqrt(int(size / divisor)), 3)


def apart(share: float) -> Callable[[int], float]:
    """A share of the distance between points that cover a square metre."""
    return lambda size: share / size**0.5


def apart_in_space(share: float) -> Callable[[int], float]:
    """A share of the distance between points that fill a cubic metre."""
    return lambda size: share / size ** (1 / 3)


def typical(edit: Callable[[int], float]) -> float:
    """The median seconds of the edits of a drag. The first are left out, since they touch memory for the first time."""
    times = [edit(0)]
    while any(len(times) < edits and sum(times) < seconds for edits, seconds in REPEATS):
        times.append(edit(len(times)))
    return statistics.median(times[len(times) // 3 :])
