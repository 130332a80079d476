"""How the time of each modelling kind grows, from 100,000 elements to a million."""

import statistics
from collections.abc import Callable
from math import isqrt

from client import EVALUATE, Request, Server, add, put, wire
from report import Report, duration, ratio
from workloads import grid, scaled

# The nodes of a scene of some size. An edit of `swell.amount` makes all of it run again.
Scene = Callable[[int], list[Request]]


def sheet(points: int) -> list[Request]:
    """Hills."""
    hills = add("Displace", "hills", "swell"), add("Noise", "noise", scale=0.5), wire("noise.value", "hills.amount")
    return [*hills, grid("subject", "hills", points)]


def ball(points: int) -> list[Request]:
    rings = isqrt(points // 2)
    return [add("Sphere", "subject", "swell", radius=1, segments=2 * rings, rings=rings)]


def cloud(points: int) -> list[Request]:
    places = add("Random", "places", type="Vec3")
    return [add("PointCloud", "subject", "swell", count=points), places, wire("places.value", "subject.place")]


def rings(points: int) -> list[Request]:
    """Of 50 points each, and overlapping their neighbours."""
    side = isqrt(points // 50)
    rows = add("Array", "rows", "swell", count=side, step=[0, 0, 1]), add("Array", "row", "rows", count=side)
    return [*rows, add("CurveCircle", "subject", "row", radius=0.55, segments=50)]


def tower(points: int) -> list[Request]:
    stack = add("Array", "stack", "swell", count=isqrt(points), step=[0, 0.01, 0])
    return [stack, add("CurveCircle", "subject", "stack", segments=isqrt(points))]


def modifier(kind: str, subject: Scene, *more: Request, **inputs: object) -> Scene:
    return lambda size: [add(kind, "work", "scene", **inputs), add("Displace", "swell", "work"), *subject(size), *more]


def field(output: str, subject: Scene = sheet, *more: Request, gives: str = "Float", **inputs: object) -> Scene:
    """An output, such as `Blur.value`, that is stored on the subject."""
    kind, name = output.split(".")
    stored = add(kind, "it", "scene", **inputs), wire(f"it.{name}", "work.value")
    return modifier("StoreAttribute", subject, *stored, *more, type=gives)


def sampler(output: str, subject: Scene = sheet, *more: Request) -> Scene:
    """A field that reads the subject itself as its target."""
    return field(output, subject, wire("swell.geometry", "it.target"), *more)


def chance(*ports: str) -> list[Request]:
    return [add("Random", "chance"), *(wire("chance.value", port) for port in ports)]


def source(kind: str, port: str, **inputs: object) -> list[Request]:
    size = add("Expression", "swell", formula="1 + amount")
    return [add(kind, "work", "scene", **inputs), size, wire("swell.value", f"work.{port}")]


def move_copies(count: int) -> list[Request]:
    copies = add("InstanceOnPoints", "copies", "work"), add("Displace", "swell", "copies"), *cloud(count)
    design = add("Box", "design"), wire("design.object", "copies.module")
    return [add("MoveCopies", "work"), *copies, *design, *chance("work.vector")]


def remesh(points: int) -> list[Request]:
    return modifier("Remesh", ball, voxel=(19 / points) ** 0.5)(points)


def isosurface(points: int) -> list[Request]:
    distance = add("Expression", "swell", formula="length(position) - 0.9 - amount")
    return [add("Isosurface", "work", voxel=(15 / points) ** 0.5), distance, wire("swell.value", "work.distance")]


def fracture(points: int) -> list[Request]:
    """A tenth of the size, with a piece for each 500 points."""
    return modifier("Fracture", ball, count=points // 5000 + 1)(points // 10)


LIFT = (
    add("Module", "lift"),
    add("Parameter", "piece", "lift", type="Geometry"),
    add("Displace", "lifted", "lift"),
    add("Reference", "given", "lifted"),
    add("Output", "result", "lift", type="Geometry"),
    wire("piece.value", "given.source"),
    wire("lifted.geometry", "result.value"),
    wire("lift.object", "work.module"),
)
FIRST = add("Expression", "first", formula="index == 0"), wire("first.value", "it.start")
UV = add("Attribute", "uv", name="uv", type="Vec2"), wire("uv.value", "it.uv")
TURNED = add("ComposeMatrix", "turn"), wire("turn.matrix", "it.matrix"), *chance("turn.rotation")
PATH = add("Helix", "path", segments=1000), wire("path.geometry", "work.curve")

SCENES: dict[str, Scene] = {
    "PointInfo": field("PointInfo.neighbours"),
    "EdgeInfo": field("EdgeInfo.angle"),
    "FaceInfo": field("FaceInfo.warp"),
    "CurveInfo": field("CurveInfo.length", rings),
    "Curvature": field("Curvature.mean"),
    "Related": field("Related.index", to="Faces"),
    "OnElements": field("OnElements.value", sheet, *chance("it.field")),
    "Island": field("Island.index"),
    "ShortestPath": field("ShortestPath.distance", sheet, *FIRST),
    "Nearest": field("Nearest.distance", cloud),
    "Cluster": field("Cluster.index", cloud, distance=0.002),
    "Blur": field("Blur.value", sheet, *chance("it.field")),
    "Accumulate": field("Accumulate.total", sheet, *chance("it.field")),
    "GroupStatistic": field("GroupStatistic.median", sheet, *chance("it.field")),
    "Statistic": field("Statistic.median", sheet, wire("swell.geometry", "it.of"), *chance("it.field")),
    "SampleNearest": sampler("SampleNearest.value", sheet, *chance("it.field")),
    "SampleIndex": sampler("SampleIndex.value", sheet, *chance("it.field")),
    "SampleUv": sampler("SampleUv.value", sheet, *UV),
    "SampleCurve": sampler("SampleCurve.value", rings, *chance("it.at")),
    "Inside": sampler("Inside.distance", ball),
    "HasMaterial": field("HasMaterial.mask"),
    "CopyInfo": lambda size: [*move_copies(size), add("CopyInfo", "it"), wire("it.size", "work.copy_scale")],
    "VectorNoise": field("VectorNoise.vector", gives="Vec3"),
    "RotationMath": field("RotationMath.angle", sheet, *chance("it.a")),
    "RotateVector": field("RotateVector.rotated", sheet, *chance("it.rotation"), gives="Vec3"),
    "MatrixAxes": field("MatrixAxes.x", sheet, *TURNED, gives="Vec3"),
    "Blackbody": field("Blackbody.color", sheet, *chance("it.temperature"), gives="Color"),
    "Icosphere": lambda size: source("Icosphere", "radius", divisions=isqrt(size // 10)),
    "Box": lambda size: source("Box", "size", divisions=isqrt(size // 6)),
    "Scatter": lambda size: modifier("Scatter", ball, within="Volume", count=size)(size),
    "Trim": modifier("Trim", rings, end=0.7),
    "Reverse": modifier("Reverse", rings),
    "CloseCurves": modifier("CloseCurves", rings, closed=0),
    "Fillet": modifier("Fillet", rings, segments=2),
    "Spline": modifier("Spline", rings, segments=2),
    "Offset": modifier("Offset", rings, distance=0.02, segments=1),
    "CurveBoolean": modifier("CurveBoolean", rings, rule="NonZero"),
    "Loft": modifier("Loft", tower),
    "FollowCurve": modifier("FollowCurve", sheet, *PATH),
    "EdgesToCurves": modifier("EdgesToCurves", sheet),
    "PathsToCurves": modifier("PathsToCurves", sheet, add("ShortestPath", "it"), *FIRST, wire("it.next", "work.next")),
    "PointsToCurves": modifier("PointsToCurves", cloud, *chance("work.order")),
    "Slice": modifier("Slice", ball, spacing=0.02),
    "SplitEdges": modifier("SplitEdges", sheet, *chance("work.mask")),
    "Flip": modifier("Flip", sheet),
    "FillHoles": modifier("FillHoles", sheet),
    "Dual": modifier("Dual", sheet),
    "Bisect": modifier("Bisect", ball, height=0.3),
    "Delaunay": modifier("Delaunay", cloud),
    "ToPoints": modifier("ToPoints", sheet, elements="Faces"),
    "Sort": modifier("Sort", sheet, *chance("work.by")),
    "ShrinkWrap": modifier("ShrinkWrap", sheet, wire("hills.geometry", "work.target")),
    "Erode": modifier("Erode", sheet, iterations=5),
    "Separate": modifier("Separate", rings),
    "MoveCopies": move_copies,
    "ForEach": modifier("ForEach", rings, *LIFT),
    "Simulate": modifier("Simulate", sheet, *LIFT, start_frame=-10),
    "Remesh": remesh,
    "Isosurface": isosurface,
    "Fracture": fracture,
}
NAMES = list(SCENES)


def run(report: Report, names: list[str], scale: float) -> None:
    size = scaled(100_000, scale)
    report.table("Kind", f"{size:,}", f"{10 * size:,}", "Ratio")
    for name in names:
        with report.attempt(name):
            time = seconds(SCENES[name](size))
            more_time = seconds(SCENES[name](10 * size))
            report.row(name, duration(time), duration(more_time), ratio(more_time, time))


def seconds(scene: list[Request]) -> float:
    """The median of three edits."""
    with Server() as server:
        server.do(*scene)
        server.call("evaluate")
        return statistics.median(server.seconds(put("swell.amount", 0.001 * (i + 1)), EVALUATE) for i in range(3))
