"""One edit in Nestwire, beside the same edit in the fastest peer."""

import statistics
import sys
from pathlib import Path

import rig
from programs import BEVY, BLENDER, NESTWIRE, Program, peak_memory, reported_seconds, wall_seconds
from report import Report, duration, megabytes, ratio, target
from workloads import WORKLOADS

# The fastest peer, and how many times as fast as it Nestwire means to be.
TARGETS = {
    "tree_root": ("Bevy", 10),
    "tree_leaf": ("Bevy", 50),
    "chain": ("Blender", 100),
    "displace": ("Blender", 40),
    "scatter": ("Blender", 15),
    "scatter_turned": ("Blender", 5),
    "scatter_spaced": ("Blender", 5),
    "nearest": ("Blender", 3),
    "raycast": ("Blender", 3),
    "subdivide": ("Blender", 100),
    "subdivide_new": ("Blender", 10),
    "boolean": ("Blender", 3),
    "holes": ("Blender", 2),
    "fill": ("Blender", 3),
    "bevel": ("Blender", 10),
    "decimate": ("Blender", 10),
    "weld": ("Blender", 3),
    "hull": ("Blender", 3),
    "remesh": ("Blender", 3),
    "skin": ("Blender", 10),
    "softbody": ("Blender", 10),
    "rigid_cloth": ("Blender", 5),
    "solid": ("Blender", 5),
    "cold": ("Blender", 50),
}
NAMES = list(TARGETS)

# Not a part of blender.py, whose own imports would be counted against Blender.
CONVERT = """
import bpy, sys
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=sys.argv[1])
bpy.ops.export_scene.gltf(filepath=sys.argv[2])
"""


def run(report: Report, names: list[str], folder: Path, model: Path | None) -> None:
    report.table("Workload", "One edit", "Nestwire", "Peer", "Ratio", "Target")
    for name in names:
        with report.attempt(name):
            report.row(f"`{name}`", *(cold(folder, model) if name == "cold" else edit(name, folder)))


def edit(name: str, folder: Path) -> list[str]:
    workload, (peer, goal) = WORKLOADS[name], TARGETS[name]
    ours, _ = workload.measure(workload.size, folder)
    # Blender reads the very file that our side of `skin` has just written.
    argument = folder / "skin.glb" if name == "skin" else str(workload.size)
    theirs = reported_seconds([*BEVY, name] if peer == "Bevy" else [*BLENDER, name, argument])
    return [
        workload.what.format(workload.size),
        duration(ours),
        f"{peer}, {duration(theirs)}",
        ratio(theirs, ours),
        target(f"{goal}x", met=theirs >= goal * ours),
    ]


def cold(folder: Path, model: Path | None) -> list[str]:
    """A whole process on each side, from its start to its exit."""
    source, out, (peer, goal) = model or folder / "cold.glb", folder / "out.glb", TARGETS["cold"]
    if not model:
        rig.write(source, 2_500, bones=24, clips=3)
    ours, our_peak = whole([NESTWIRE, "export", source, "-o", out])
    theirs, their_peak = whole([sys.executable, "-c", CONVERT, source, out])
    return [
        f"Start, read {model.name if model else 'a rigged GLB'}, write it",
        f"{duration(ours)}, {megabytes(our_peak)}",
        f"{peer}, {duration(theirs)}, {megabytes(their_peak)}",
        ratio(theirs, ours),
        target(f"{goal}x, under 50 MB", met=theirs >= goal * ours and our_peak < 50e6),
    ]


def whole(program: Program) -> tuple[float, int]:
    """Memory has runs of its own, because watching it takes a core."""
    return statistics.median(wall_seconds(program) for _ in range(5)), max(peak_memory(program) for _ in range(3))
