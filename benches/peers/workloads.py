"""Nestwire's side of each workload: a scene of some size, and an edit that gives one input a new value each time."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from math import isqrt, log
from pathlib import Path

import rig
from client import EVALUATE, Request, Server, add, put, request, wire
from report import MeasureError

Edit = Callable[[int], Request]


def grid(node: str, into: str, vertices: int) -> Request:
    return add("Grid", node, into, size=[10, 10], columns=isqrt(vertices), rows=isqrt(vertices))


def hills(server: Server, vertices: int) -> None:
    noise = add("Noise", "noise", octaves=4)
    server.do(add("Displace", "hills"), grid("land", "hills", vertices), noise, wire("noise.value", "hills.amount"))


def tree(server: Server, nodes: int) -> str:
    """Groups that hold ten each. Returns a leaf in their midst, which holds a box so that edits show in the bounds."""
    groups = (add("Group", f"n{i + 1}", f"n{i // 10}", position=[i % 10, 1, 0]) for i in range(nodes - 1))
    leaf = f"n{nodes * 11 // 20}"
    server.do(add("Group", "n0"), *groups, add("Box", "witness", leaf))
    return leaf


def tree_root(server: Server, nodes: int, _: Path) -> Edit:
    tree(server, nodes)
    return lambda i: put("n0.rotation", [0, 5 + 5 * i, 0])


def tree_leaf(server: Server, nodes: int, _: Path) -> Edit:
    leaf = tree(server, nodes)
    return lambda i: put(f"{leaf}.position", [i, 2, 0])


def chain(server: Server, nodes: int, _: Path) -> Edit:
    server.do(*(add("Math", f"m{i}", b=0.001) for i in range(nodes)), add("Box", "box"))
    server.do(*(wire(f"m{i}.value", f"m{i + 1}.a") for i in range(nodes - 1)), wire(f"m{nodes - 1}.value", "box.size"))
    return lambda i: put("m0.a", 1.0 + i)


def displace(server: Server, vertices: int, _: Path) -> Edit:
    hills(server, vertices)
    return lambda i: put("noise.scale", 1.1 + 0.1 * i)


def scatter(server: Server, instances: int, _: Path) -> Edit:
    server.do(add("Module", "pebble"), add("Box", "box", "pebble"))
    server.do(add("Scatter", "strew", count=instances), grid("land", "strew", 10_000))
    server.do(wire("pebble.object", "strew.module"))
    return lambda i: put("strew.seed", i + 1)


def scatter_turned(server: Server, instances: int, folder: Path) -> Edit:
    edit = scatter(server, instances, folder)
    server.do(add("Random", "spin", type="Vec3", max=360), add("Random", "growth", min=0.5))
    server.do(wire("spin.value", "strew.copy_rotation"), wire("growth.value", "strew.copy_scale"))
    server.do(put("strew.align", "Normal"))
    return edit


def scatter_spaced(server: Server, candidates: int, folder: Path) -> Edit:
    edit = scatter(server, candidates, folder)
    server.do(put("strew.min_distance", 0.02 * (200_000 / candidates) ** 0.5))
    return edit


def above_a_ball(server: Server, kind: str, points: int, width: float) -> Edit:
    """A sheet rises over a ball of 32,768 faces, and each point moves by its distance from that."""
    side = isqrt(points)
    server.do(add("Sphere", "ball", segments=256, rings=128), add(kind, "gap"), add("Displace", "lift"))
    server.do(add("Grid", "sheet", "lift", size=[width, width], columns=side, rows=side))
    server.do(wire("ball.geometry", "gap.target"), wire("gap.distance", "lift.amount"))
    return lambda i: put("sheet.position", [0, 3.1 + 0.1 * i, 0])


def nearest(server: Server, points: int, _: Path) -> Edit:
    return above_a_ball(server, "Proximity", points, 10)


def raycast(server: Server, points: int, _: Path) -> Edit:
    return above_a_ball(server, "Raycast", points, 1.4)


def subdivide_new(server: Server, vertices: int, _: Path) -> Edit:
    server.do(add("Subdivide", "smooth", levels=3), grid("land", "smooth", vertices))
    return lambda i: put("land.columns", isqrt(vertices) + 1 + i)


def subdivide(server: Server, vertices: int, _: Path) -> Edit:
    server.do(add("Subdivide", "smooth", levels=3), add("Displace", "lift", "smooth"), grid("land", "lift", vertices))
    return lambda i: put("lift.amount", 0.2 + 0.01 * i)


def boolean(server: Server, faces: int, _: Path) -> Edit:
    rings = isqrt(faces // 2)
    server.do(
        add("Boolean", "cut", operation="Difference"),
        add("Sphere", "body", "cut", radius=1, segments=2 * rings, rings=rings),
        add("Sphere", "cutter", "cut", radius=1, segments=2 * rings, rings=rings, position=[0.4, 0.3, 0.2]),
    )
    return lambda i: put("cutter.position", [0.5 + 0.01 * i, 0.3, 0.2])


def holes(server: Server, count: int, _: Path) -> Edit:
    side = isqrt(count)
    middle = (side - 1) / 2
    server.do(
        add("Boolean", "cut", operation="Difference"),
        add("Box", "plate", "cut", size=[side + 1, 0.5, side + 1]),
        *[add("Cylinder", f"d{i}", "cut", radius=0.3, position=[i % side, 0, i // side]) for i in range(side * side)],
    )
    return lambda i: put("plate.position", [middle + 0.01 * (i + 1), 0, middle])


def fill(server: Server, count: int, _: Path) -> Edit:
    side = isqrt(count)
    server.do(
        add("Fill", "fill"),
        add("Join", "all", "fill"),
        add("CurveCircle", "rim", "all", position=[side / 2, 0, side / 2]),
        add("Array", "rows", "all", count=side, step=[0, 0, 1]),
        add("Array", "row", "rows", count=side),
        add("CurveCircle", "hole", "row", radius=0.3, segments=16),
    )
    return lambda i: put("rim.radius", 0.8 * side + 0.1 * (i + 1))


def on_swelling_ball(server: Server, faces: int, modifier: Request) -> Edit:
    rings = isqrt(faces // 2)
    ball = add("Sphere", "ball", "swell", segments=2 * rings, rings=rings)
    server.do(modifier, add("Displace", "swell", "work"), ball)
    return lambda i: put("swell.amount", 0.01 * (i + 1))


def bevel(server: Server, faces: int, _: Path) -> Edit:
    return on_swelling_ball(server, faces, add("Bevel", "work", width=0.0001, segments=3, angle=0))


def decimate(server: Server, faces: int, _: Path) -> Edit:
    return on_swelling_ball(server, faces, add("Decimate", "work", ratio=0.1))


def weld(server: Server, faces: int, _: Path) -> Edit:
    return on_swelling_ball(server, faces, add("Weld", "work", distance=0.005 * (401_408 / faces) ** 0.5))


def hull(server: Server, faces: int, _: Path) -> Edit:
    return on_swelling_ball(server, faces, add("ConvexHull", "work"))


def remesh(server: Server, faces: int, _: Path) -> Edit:
    """At 8,192 faces a voxel is a centimetre, and the result grows with the faces."""
    return on_swelling_ball(server, faces, add("Remesh", "work", voxel=0.01 * (8_192 / faces) ** 0.5))


def skin(server: Server, vertices: int, folder: Path) -> Edit:
    rig.write(folder / "skin.glb", vertices, bones=64, clips=1)
    server.call("open", path=folder / "skin.glb")
    return lambda i: request("seek", frame=2 + i)


def hanging_sheet(server: Server, vertices: int, entry: dict[str, object], start_frame: int) -> Edit:
    """A sheet two metres wide that is let go level, and hangs from its first row."""
    side = isqrt(vertices)
    ticks = [2 * i / (side - 1) - 1 for i in range(side)]
    corners = [row * side + column for row in range(side - 1) for column in range(side - 1)]
    mesh = {
        "positions": [[x, 0, z] for z in ticks for x in ticks],
        "faces": [[i, i + side, i + side + 1, i + 1] for i in corners],
        "groups": {"held": [float(i < side) for i in range(side * side)]},
    }
    soft = add("SoftBody", "soft", pin="held", settings=[entry], start_frame=start_frame)
    server.do(soft, add("Mesh", "sheet", "soft", mesh=mesh))
    return lambda i: request("seek", frame=1 + i)


def softbody(server: Server, vertices: int, _: Path) -> Edit:
    return hanging_sheet(server, vertices, {"pull": 0.9, "push": 0.9, "stiff_quads": True}, 0)


def rigid_cloth(server: Server, vertices: int, _: Path) -> Edit:
    """The timed frames are those in which it snaps taut."""
    return hanging_sheet(server, vertices, {"pull": 1, "mass": 0.8 / vertices}, -8)


def solid(server: Server, vertices: int, _: Path) -> Edit:
    """Half a metre of muscle hangs from its top. Its lattice has about as many corners as its surface has points."""
    cells = round(vertices ** (1 / 3) - 1) ** 3
    levels = round(log(vertices / 6, 4))
    server.do(
        add("SoftBody", "soft", settings=[{"preset": "Muscle"}], cells=cells),
        add("Subdivide", "fine", "soft", levels=levels, edge_crease=1),
        add("Box", "block", "fine", size=0.5),
        add("Expression", "top", formula="position.y > 0.249"),
        wire("top.value", "soft.pin"),
    )
    return lambda i: request("seek", frame=1 + i)


@dataclass(frozen=True)
class Workload:
    build: Callable[[Server, int, Path], Edit]
    size: int
    what: str
    # The shortest edits go many at a time, each with its own `evaluate`, or waking the process would drown them.
    burst: int = 1

    def measure(self, size: int, folder: Path) -> tuple[float, int]:
        """The median seconds of one edit with its `evaluate`, and the peak of memory above an idle server."""
        with Server() as server:
            edit = self.build(server, size, folder)
            server.call("evaluate")
            edits = [step for i in range(13 * self.burst) for step in (edit(i), EVALUATE)]
            length = 2 * self.burst
            times = [server.seconds(*edits[start : start + length]) for start in range(0, len(edits), length)]
            peak = server.peak()

            before = server.call("stats")
            server.seconds(edit(13 * self.burst))
            if server.call("stats") == before:
                raise MeasureError("the edit changes nothing")
        # The first two only warm up.
        return statistics.median(times[2:]) / self.burst, peak


WORKLOADS = {
    "tree_root": Workload(tree_root, 111_111, "Turn the root of {:,} nodes"),
    "tree_leaf": Workload(tree_leaf, 111_111, "Move one leaf of {:,} nodes", burst=100),
    "chain": Workload(chain, 1_000, "Change the head of {:,} math nodes", burst=100),
    "displace": Workload(displace, 1_000_000, "Four octaves of noise on {:,} vertices"),
    "scatter": Workload(scatter, 1_000_000, "A new seed for {:,} instances"),
    "scatter_turned": Workload(scatter_turned, 1_000_000, "A new seed for {:,} instances, turned and scaled at random"),
    "scatter_spaced": Workload(scatter_spaced, 200_000, "A new seed for {:,} places, thinned to a least distance"),
    "nearest": Workload(nearest, 40_000, "The distances of {:,} points from a ball"),
    "raycast": Workload(raycast, 250_000, "Cast {:,} rays at a ball"),
    "subdivide": Workload(subdivide, 10_000, "Three levels on {:,} vertices that move"),
    "subdivide_new": Workload(subdivide_new, 10_000, "Three levels on {:,} vertices with new faces"),
    "boolean": Workload(boolean, 32_768, "Cut two spheres of {:,} faces"),
    "holes": Workload(holes, 196, "Drill a plate with {:,} separate cylinders"),
    "fill": Workload(fill, 2_500, "Fill a disc with {:,} holes"),
    "bevel": Workload(bevel, 8_192, "Round every edge of {:,} faces in three segments"),
    "decimate": Workload(decimate, 100_352, "Decimate {:,} quads to a tenth"),
    "weld": Workload(weld, 401_408, "Weld the close points of a ball of {:,} faces"),
    "hull": Workload(hull, 32_768, "The convex hull of a ball of {:,} faces"),
    "remesh": Workload(remesh, 8_192, "Remesh a ball of {:,} faces in voxels of a hundredth of its radius"),
    "skin": Workload(skin, 250_000, "Pose {:,} vertices on 64 bones"),
    "softbody": Workload(softbody, 10_000, "One frame of cloth of {:,} vertices"),
    "rigid_cloth": Workload(rigid_cloth, 10_000, "One frame of rigid cloth of {:,} vertices"),
    "solid": Workload(solid, 5_000, "One frame of a solid of about {:,} points"),
}


def scaled(size: int, scale: float) -> int:
    """Never too small to make a mesh of."""
    return max(round(size * scale), 32)
