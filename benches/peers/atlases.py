"""Unwrap beside xatlas, on the same triangles."""

import statistics
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from client import EVALUATE, Request, Server, add, put, wire
from report import Report, duration, ratio

Floats = NDArray[np.float64]
SIDE = 1024
# xatlas leaves this many texels around each chart, so twice as many between two.
PADDING = 2


def rock(holder: str, segments: int) -> list[Request]:
    return [
        add("Displace", "rough", holder),
        add("Sphere", "ball", "rough", segments=segments, rings=segments // 2),
        add("Noise", "noise", scale=1.5),
        add("Math", "less", op="Multiply", b=0.3),
        wire("noise.value", "less.a"),
        wire("less.value", "rough.amount"),
    ]


SHAPES: dict[str, list[Request]] = {
    "rock": rock("cut", 128),
    "torus": [add("Torus", "ring", "cut")],
    "crate": [add("Bevel", "round", "cut", segments=3), add("Box", "box", "round", size=[2, 1, 1.4])],
    "plate": [
        add("Boolean", "drilled", "cut", operation="Difference"),
        add("Box", "plate", "drilled", size=[2, 0.5, 3]),
        add("Cylinder", "drill", "drilled", radius=0.5),
    ],
    "blob": [
        add("Remesh", "fused", "cut", voxel=0.06, blend=0.2),
        add("Sphere", "body", "fused"),
        add("Cylinder", "axle", "fused", radius=0.3, height=4, rotation=[0, 0, 70]),
        add("Torus", "handle", "fused", position=[0, 0.9, 0], rotation=[90, 0, 0]),
    ],
}


@dataclass
class Mesh:
    """Points and UVs, with each triangle's three of both."""

    points: Floats
    triangles: NDArray[np.int64]
    uvs: Floats
    uv_triangles: NDArray[np.int64]

    @classmethod
    def read(cls, obj: Path) -> "Mesh":
        lines = [line.split() for line in obj.read_text().splitlines()]
        points, uvs = (np.array([line[1:] for line in lines if line[0] == key], float) for key in ("v", "vt"))
        corners = np.array([[word.split("/")[:2] for word in line[1:]] for line in lines if line[0] == "f"], np.int64)
        return cls(points, corners[..., 0] - 1, uvs, corners[..., 1] - 1)

    def fill_and_stretch(self) -> tuple[float, float]:
        """The share of the square that faces cover, and Sander's L² stretch, which is 1 if all lengths are kept."""
        corners, flat = self.points[self.triangles], self.uvs[self.uv_triangles]
        e, f = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
        a, b = flat[:, 1] - flat[:, 0], flat[:, 2] - flat[:, 0]
        areas = np.linalg.norm(np.cross(e, f), axis=1) / 2
        uv_areas = np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2
        squares = ((e * b[:, 1:] - f * a[:, 1:]) ** 2 + (f * a[:, :1] - e * b[:, :1]) ** 2).sum(axis=1)
        has_area = uv_areas > 1e-12
        mean = np.average(squares[has_area] / (8 * uv_areas[has_area] ** 2), weights=areas[has_area])
        return float(uv_areas.sum()), float(np.sqrt(mean * uv_areas.sum() / areas.sum()))

    def charts(self) -> int:
        """Each UV takes the lowest number in any of its triangles, until none changes."""
        numbers, before = np.arange(len(self.uvs)), None
        while before is None or (numbers != before).any():
            before = numbers.copy()
            np.minimum.at(numbers, self.uv_triangles, numbers[self.uv_triangles].min(axis=1, keepdims=True))
        return len(np.unique(numbers[self.uv_triangles]))


def by_xatlas(mesh: Mesh) -> tuple[Mesh, float]:
    """The densest atlas that fits the square, and the time of one run."""
    import xatlas

    def generate(density: float) -> "xatlas.Atlas":
        atlas, options = xatlas.Atlas(), xatlas.PackOptions()
        options.padding, options.resolution, options.texels_per_unit = PADDING, SIDE, density
        atlas.add_mesh(mesh.points.astype(np.float32), mesh.triangles.astype(np.uint32))
        atlas.generate(pack_options=options)
        return atlas

    start = time.perf_counter()
    estimate = generate(0).texels_per_unit
    seconds = time.perf_counter() - start
    low, high = 0.6 * estimate, 1.25 * estimate
    for _ in range(6):
        middle = (low + high) / 2
        low, high = (middle, high) if generate(middle).atlas_count == 1 else (low, middle)
    sources, triangles, uvs = generate(low)[0]
    return Mesh(mesh.points[sources], triangles, uvs.astype(float), triangles), seconds


def run(report: Report, names: list[str], folder: Path) -> None:
    report.table("Shape", "Triangles", "Fill", "xatlas", "Stretch", "xatlas", "Charts", "xatlas", "Time", "Ratio")
    for name in names:
        with report.attempt(name), Server() as server:
            server.do(add("Unwrap", "flat"), add("Triangulate", "cut", "flat"), *SHAPES[name])
            server.call("evaluate")
            # Each margin is a new one, so nothing is kept. All come to the same texels.
            margins = (2 * PADDING / SIDE * (1 - run * 1e-9) for run in range(3))
            seconds = statistics.median(server.seconds(put("flat.margin", margin), EVALUATE) for margin in margins)
            server.call("export", path=folder / "atlas.obj")
            ours = Mesh.read(folder / "atlas.obj")
            theirs, peer_seconds = by_xatlas(ours)
            fills, stretches = zip(ours.fill_and_stretch(), theirs.fill_and_stretch(), strict=True)
            report.row(
                name,
                f"{len(ours.triangles):,}",
                *(f"{fill:.0%}" for fill in fills),
                *(f"{stretch:.4f}" for stretch in stretches),
                str(ours.charts()),
                str(theirs.charts()),
                duration(seconds),
                ratio(peer_seconds, seconds),
            )
