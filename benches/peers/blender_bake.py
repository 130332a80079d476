"""Bakes `detail.glb` onto `bake.glb` in Cycles, and writes the median of three times to the file `seconds`."""

import statistics
import sys
import time
from pathlib import Path
from typing import Any

import bpy


def imported(path: Path) -> Any:
    bpy.ops.import_scene.gltf(filepath=str(path))
    return next(each for each in bpy.context.selected_objects if each.type == "MESH")


def main(folder: Path, samples: int, reach: float) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.engine = "CYCLES"
    bpy.context.scene.cycles.samples = samples
    detail, low = imported(folder / "detail.glb"), imported(folder / "bake.glb")
    low.active_material = bpy.data.materials.new("baked")
    nodes = low.active_material.node_tree.nodes
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image = bpy.data.images.new("normal", 1024, 1024, is_data=True)
    detail.select_set(True)
    bpy.context.view_layer.objects.active = low
    times = []
    for _ in range(3):
        start = time.perf_counter()
        bpy.ops.object.bake(
            type="NORMAL", use_selected_to_active=True, cage_extrusion=reach, max_ray_distance=2 * reach
        )
        times.append(time.perf_counter() - start)
    nodes.active.image.save(filepath=str(folder / "cycles.png"))
    (folder / "seconds").write_text(str(statistics.median(times)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
