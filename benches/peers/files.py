"""Saving and opening large scenes, and importing large models beside Blender."""

import statistics
from math import isqrt
from pathlib import Path

from client import EVALUATE, Request, Server, add, request
from programs import BLENDER, reported_seconds
from report import MeasureError, Report, duration, megabytes, ratio, target
from workloads import hills, scaled

RUNS = 3


def many_nodes(server: Server, scale: float) -> str:
    groups = scaled(1_000, scale)
    for group in range(groups):
        boxes = (add("Box", f"g{group}b{i}", f"g{group}", position=[2 * i, 0, 0]) for i in range(99))
        server.do(add("Group", f"g{group}", position=[0, 0, 2 * group]), *boxes)
    return f"{100 * groups:,} nodes"


def stored_mesh(server: Server, scale: float) -> str:
    # Noise gives every height all its digits, as in a scan or a sculpt.
    hills(server, scaled(1_000_000, scale))
    server.call("invoke", node="hills", action="apply")
    return f"A stored mesh of {server.call('stats')['vertices']:,} vertices"


SCENES = {"nodes": many_nodes, "mesh": stored_mesh}
FORMATS = ["glb", "obj", "stl", "ply", "usdc", "usda", "fbx", "3mf"]
NAMES = [*SCENES, *FORMATS]


def run(report: Report, names: list[str], folder: Path, scale: float) -> None:
    report.table("Scene", "File", "Save", "Open", "Target")
    for name in (name for name in names if name in SCENES):
        with report.attempt(name):
            save_and_open(report, name, folder / f"{name}.ron", scale)
    report.table("Import", "File", "Nestwire", "Blender", "Ratio", "Target")
    for name in (name for name in names if name in FORMATS):
        with report.attempt(name):
            import_model(report, folder / f"model.{name}", scale)


def save_and_open(report: Report, name: str, path: Path, scale: float) -> None:
    with Server() as server:
        what = SCENES[name](server, scale)
        saving = statistics.median(server.seconds(request("save", path=path)) for _ in range(RUNS))
        opening = in_fresh_servers([request("open", path=path)], server.call("stats")["faces"])
    goal = target("under 1 s", met=max(saving, opening) < 1)
    report.row(what, megabytes(path.stat().st_size), duration(saving), duration(opening), goal)


def import_model(report: Report, path: Path, scale: float) -> None:
    with Server() as server:
        # A grid has one more row and column of vertices than of quads.
        hills(server, (isqrt(scaled(500_000, scale)) + 1) ** 2)
        server.do(add("Triangulate", "triangles"), request("nest", node="hills", into="triangles"))
        # Nestwire writes no FBX, so Blender makes that of a GLB.
        written = path.with_suffix(".glb") if path.suffix == ".fbx" else path
        server.call("export", path=written)
        triangles = server.call("stats")["faces"]
    if written != path:
        reported_seconds([*BLENDER, "to_fbx", written])
    ours = in_fresh_servers([request("open", path=path), EVALUATE], triangles)
    what = f"{triangles:,} triangles from {path.suffix[1:].upper()}"
    if path.suffix == ".3mf":
        report.row(what, megabytes(path.stat().st_size), duration(ours), "reads none", "", "")
        return
    theirs = statistics.median(reported_seconds([*BLENDER, "import", path, str(triangles)]) for _ in range(RUNS))
    times = duration(ours), duration(theirs), ratio(theirs, ours)
    report.row(what, megabytes(path.stat().st_size), *times, target("1x", met=ours < theirs))


def in_fresh_servers(requests: list[Request], faces: int) -> float:
    """The median seconds, where no run has anything left from the one before."""
    times = []
    for _ in range(RUNS):
        with Server() as server:
            times.append(server.seconds(*requests))
            if (found := server.call("stats")["faces"]) != faces:
                raise MeasureError(f"read {found} faces of {faces}")
    return statistics.median(times)
