"""Unwrap beside xatlas, Bake beside Cycles, and a picture beside Mitsuba's."""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

import atlases
from client import EVALUATE, Server, add, put, wire
from programs import NESTWIRE
from report import Report, duration, ratio, target
from workloads import scaled

NAMES = [*atlases.SHAPES, "bake", "light"]
REACH = 0.1


def run(report: Report, names: list[str], folder: Path, scale: float) -> None:
    atlases.run(report, [name for name in names if name in atlases.SHAPES], folder)
    if "bake" in names:
        with report.attempt("bake"):
            bake(report, folder, scale)
    if "light" in names:
        with report.attempt("light"):
            light(report, folder)


def bake(report: Report, folder: Path, scale: float) -> None:
    report.table("Normal map of 1024²", "Nestwire", "Cycles", "Ratio", "Target")
    segments = 2 * round(scaled(250_000, scale) ** 0.5)
    with Server() as server:
        server.do(add("Group", "detail"), *atlases.rock("detail", segments), put("noise.octaves", 8))
        server.do(add("Bake", "bake", reach=REACH, enabled=False), add("Unwrap", "flat", "bake"))
        server.do(add("Normals", "smooth", "flat", shading="Smooth"), add("Decimate", "few", "smooth", ratio=0.002))
        server.do(add("Reference", "copy", "few"), wire("detail.geometry", "copy.source"))
        server.do(wire("detail.geometry", "bake.source"))
        for node in ("detail", "bake"):
            server.call("export", path=folder / f"{node}.glb", only=node)
        server.do(put("bake.enabled", True))
        for samples in (1, 4):
            server.do(put("bake.antialias", samples > 1))
            reaches = (REACH * (1 + run * 1e-6) for run in range(3))
            ours = statistics.median(server.seconds(put("bake.reach", reach), EVALUATE) for reach in reaches)
            script = Path(__file__).with_name("blender_bake.py")
            command = [sys.executable, str(script), str(folder), str(samples), str(REACH)]
            subprocess.run(command, check=True, capture_output=True)
            theirs = float((folder / "seconds").read_text())
            title = f"From {segments**2 // 2:,} faces, {samples} for each texel"
            report.row(title, duration(ours), duration(theirs), ratio(theirs, ours), target("1x", met=theirs >= ours))


def light(report: Report, folder: Path) -> None:
    """Matte solids on a floor, under a sky with a small sun."""
    import mitsuba as mi

    mi.set_variant("scalar_rgb")
    samples, size = 256, 128
    sky = np.linspace([0.3, 0.45, 0.8], [0.3, 0.25, 0.2], 256, dtype=np.float32)[:, None].repeat(512, axis=1)
    sky[60:72, 380:392] = [150, 130, 100]
    mi.Bitmap(sky).write(str(folder / "sky.exr"))
    solids: dict[str, tuple[str, dict[str, Any], list[float]]] = {
        "floor": ("Box", {"size": [8, 0.2, 8], "position": [0, -0.1, 0]}, [0.7, 0.7, 0.7]),
        "ball": ("Sphere", {"position": [-0.9, 1, 0], "segments": 128, "rings": 64}, [0.8, 0.15, 0.1]),
        "block": ("Box", {"size": [1, 2, 2], "position": [1, 1, 0]}, [0.2, 0.7, 0.3]),
    }
    shapes = {}
    with Server() as server:
        server.do(add("Environment", "sky", image=folder / "sky.exr"), add("Camera", "eye", position=[0, 1.5, 6]))
        for node, (kind, inputs, color) in solids.items():
            server.do(add(kind, node, material={"base_color": color, "ior": 1}, **inputs))
            server.call("export", path=folder / f"{node}.obj", only=node)
            matte = {"type": "diffuse", "reflectance": {"type": "rgb", "value": color}}
            shapes[node] = {"type": "obj", "filename": str(folder / f"{node}.obj"), "bsdf": matte}
        server.call("save", path=folder / "light.ron")
    start = time.perf_counter()
    flags = ["--size", f"{size}x{size}", "--samples", str(samples), "-o", str(folder / "light.exr")]
    subprocess.run([NESTWIRE, "render", str(folder / "light.ron"), *flags], check=True)
    seconds = time.perf_counter() - start
    ours = np.array(mi.Bitmap(str(folder / "light.exr")))

    film = {"type": "hdrfilm", "width": size, "height": size, "rfilter": {"type": "box"}}
    view = mi.ScalarTransform4f().look_at(origin=[0, 1.5, 6], target=[0, 1.5, 0], up=[0, 1, 0])
    sensor = {"type": "perspective", "fov": 40, "to_world": view, "film": film}
    # Mitsuba has +Z in the middle of its image.
    emitter = {"type": "envmap", "filename": str(folder / "sky.exr")}
    emitter["to_world"] = mi.ScalarTransform4f().rotate([0, 1, 0], 180)
    scene = mi.load_dict({"type": "scene", "paths": {"type": "path"}, "eye": sensor, "sky": emitter, **shapes})
    start = time.perf_counter()
    theirs = np.array(mi.render(scene, spp=samples))
    peer_seconds = time.perf_counter() - start

    blocks = [picture.reshape(size // 8, 8, size // 8, 8, 3).mean(axis=(1, 3)) for picture in (ours, theirs)]
    off = np.abs(blocks[0] / blocks[1] - 1)
    report.table("Picture", "Mean light off by", "Blocks of 8² off by", "At most", "Time", "Mitsuba", "Target")
    report.row(
        f"{size}², {samples} samples",
        f"{abs(ours.mean() / theirs.mean() - 1):.2%}",
        f"{off.mean():.2%}",
        f"{off.max():.1%}",
        duration(seconds),
        duration(peer_seconds),
        target("3%", met=off.mean() <= 0.03),
    )
