"""What a scene tells of itself."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning on one node."""

    node: str
    message: str

    def __str__(self) -> str:
        return f"{self.node}: {self.message}"


@dataclass(frozen=True)
class Evaluation:
    """What `Scene.evaluate` found."""

    ran: int
    """How many value nodes, primitives and modifiers on an object it had to run."""
    errors: list[Diagnostic]
    warnings: list[Diagnostic]

    @classmethod
    def _of(cls, result: dict[str, Any]) -> Self:
        errors = [Diagnostic(**error) for error in result["errors"]]
        warnings = [Diagnostic(**warning) for warning in result["warnings"]]
        return cls(result["ran"], errors, warnings)


@dataclass(frozen=True)
class Stats:
    """Totals over every drawn copy."""

    objects: int
    vertices: int
    faces: int
    bounds: list[list[float]] | None
    """The least and the greatest corner, unless nothing is drawn."""


@dataclass(frozen=True)
class Parameter:
    """A parameter of a scene, with all that a control for it needs."""

    node: str
    label: str
    type: str
    value: Any
    min: float | None
    max: float | None
    step: float | None
    choices: list[str] | None
    description: str
