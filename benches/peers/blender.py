"""Blender's side. It prints the seconds that the work took, without Blender's start-up.

blender.py WORKLOAD SIZE          the median of one edit; `skin` takes a GLB file for its size
blender.py import FILE TRIANGLES  one import
blender.py to_fbx FILE            writes a GLB file as FBX, beside it
"""

import statistics
import sys
import time
from collections.abc import Callable
from math import isqrt, log, tau
from pathlib import Path
from typing import Any

import bpy

Edit = Callable[[int], object]


class Nodes:
    """A new tree of geometry nodes, on an object of its own."""

    def __init__(self) -> None:
        self.tree = bpy.data.node_groups.new("tree", "GeometryNodeTree")
        self.tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        host = bpy.data.objects.new("host", bpy.data.meshes.new("host"))
        bpy.context.scene.collection.objects.link(host)
        host.modifiers.new("nodes", "NODES").node_group = self.tree

    def add(self, kind: str, inputs: dict[str | int, object] | None = None, **properties: object) -> Any:
        """An input that is given a node is wired from that node's first output."""
        node = self.tree.nodes.new(kind)
        for name, value in properties.items():
            setattr(node, name, value)
        for port, value in (inputs or {}).items():
            if isinstance(value, bpy.types.Node):
                self.tree.links.new(value.outputs[0], node.inputs[port])
            elif isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[port])
            else:
                node.inputs[port].default_value = value
        return node

    def stored(self, held: Any) -> Any:
        """A ready mesh, so that Blender does not pay for making it again on each edit."""
        return self.add("GeometryNodeObjectInfo", {"Object": held}, transform_space="RELATIVE").outputs["Geometry"]

    def stored_grid(self, vertices: int) -> Any:
        return self.stored(grid(vertices, 10))

    def show(self, kind: str, inputs: dict[str | int, object]) -> None:
        self.add("NodeGroupOutput", {0: self.add(kind, inputs)})


def grid(vertices: int, size: float) -> Any:
    cuts = isqrt(vertices) - 1
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=cuts, y_subdivisions=cuts, size=size, calc_uvs=False)
    return bpy.context.object


def sphere(faces: int, location: tuple[float, float, float]) -> Any:
    rings = isqrt(faces // 2)
    bpy.ops.mesh.primitive_uv_sphere_add(segments=2 * rings, ring_count=rings, location=location)
    return bpy.context.object


def chain(count: int) -> Edit:
    nodes = Nodes()
    first = last = nodes.add("ShaderNodeMath", {1: 0.001})
    for _ in range(count - 1):
        last = nodes.add("ShaderNodeMath", {0: last, 1: 0.001})
    nodes.show("GeometryNodeMeshCube", {"Size": last})
    return lambda i: setattr(first.inputs[0], "default_value", 1.0 + i)


def displace(vertices: int) -> Edit:
    nodes = Nodes()
    noise = nodes.add("ShaderNodeTexNoise", {"Detail": 3})  # That is four octaves.
    normal = nodes.add("GeometryNodeInputNormal")
    offset = nodes.add("ShaderNodeVectorMath", {0: normal, "Scale": noise}, operation="SCALE")
    nodes.show("GeometryNodeSetPosition", {"Geometry": nodes.stored_grid(vertices), "Offset": offset})
    return lambda i: setattr(noise.inputs["Scale"], "default_value", 1.1 + 0.1 * i)


def scatter(instances: int, *, turned: bool = False, spaced: bool = False) -> Edit:
    nodes = Nodes()
    land = nodes.stored_grid(10_000)  # Of 100 square metres.
    method, density = "RANDOM", {"Density": instances / 100}
    if spaced:
        method = "POISSON"
        density = {"Density Max": instances / 100, "Distance Min": 0.02 * (200_000 / instances) ** 0.5}
    points = nodes.add("GeometryNodeDistributePointsOnFaces", {"Mesh": land}, distribute_method=method)
    for port, value in density.items():
        points.inputs[port].default_value = value
    inputs: dict[str | int, object] = {"Points": points, "Instance": nodes.add("GeometryNodeMeshCube")}
    if turned:
        spin = nodes.add("FunctionNodeRandomValue", {"Max": [tau] * 3}, data_type="FLOAT_VECTOR")
        upright = points.outputs["Rotation"]
        inputs["Rotation"] = nodes.add("FunctionNodeRotateRotation", {0: upright, 1: spin}, rotation_space="LOCAL")
        inputs["Scale"] = nodes.add("FunctionNodeRandomValue", {"Min": 0.5}).outputs["Value"]
    nodes.show("GeometryNodeInstanceOnPoints", inputs)
    return lambda i: setattr(points.inputs["Seed"], "default_value", i + 1)


def scatter_turned(instances: int) -> Edit:
    return scatter(instances, turned=True)


def scatter_spaced(candidates: int) -> Edit:
    return scatter(candidates, spaced=True)


def above_a_ball(kind: str, output: str, points: int, width: float) -> Edit:
    nodes = Nodes()
    ball, sheet = sphere(32_768, (0, 0, 0)), grid(points, width)
    gap = nodes.add(kind, {0: nodes.stored(ball)}).outputs[output]
    normal = nodes.add("GeometryNodeInputNormal")
    offset = nodes.add("ShaderNodeVectorMath", {0: normal, "Scale": gap}, operation="SCALE")
    nodes.show("GeometryNodeSetPosition", {"Geometry": nodes.stored(sheet), "Offset": offset})
    return lambda i: setattr(sheet, "location", (0, 0, 3.1 + 0.1 * i))


def nearest(points: int) -> Edit:
    return above_a_ball("GeometryNodeProximity", "Distance", points, 10)


def raycast(points: int) -> Edit:
    return above_a_ball("GeometryNodeRaycast", "Hit Distance", points, 1.4)


def subdivide_new(vertices: int) -> Edit:
    nodes = Nodes()
    land = nodes.add("GeometryNodeMeshGrid", {"Vertices Y": isqrt(vertices)})
    nodes.show("GeometryNodeSubdivisionSurface", {"Mesh": land, "Level": 3, "Limit Surface": False})
    return lambda i: setattr(land.inputs["Vertices X"], "default_value", isqrt(vertices) + 1 + i)


def subdivide(vertices: int) -> Edit:
    nodes = Nodes()
    offset = nodes.add("ShaderNodeVectorMath", {0: nodes.add("GeometryNodeInputNormal")}, operation="SCALE")
    lifted = nodes.add("GeometryNodeSetPosition", {"Geometry": nodes.stored_grid(vertices), "Offset": offset})
    nodes.show("GeometryNodeSubdivisionSurface", {"Mesh": lifted, "Level": 3, "Limit Surface": False})
    return lambda i: setattr(offset.inputs["Scale"], "default_value", 0.2 + 0.01 * i)


def boolean(faces: int) -> Edit:
    body, cutter = sphere(faces, (0, 0, 0)), sphere(faces, (0.4, 0.3, 0.2))
    cut = body.modifiers.new("cut", "BOOLEAN")
    cut.object, cut.solver = cutter, "MANIFOLD"  # Its fastest solver.
    return lambda i: setattr(cutter, "location", (0.5 + 0.01 * i, 0.3, 0.2))


def holes(count: int) -> Edit:
    side = isqrt(count)
    middle = (side - 1) / 2
    drills = bpy.data.collections.new("drills")
    for i in range(side * side):
        bpy.ops.mesh.primitive_cylinder_add(radius=0.3, location=(i % side, i // side, 0))
        drills.objects.link(bpy.context.object)
    bpy.ops.mesh.primitive_cube_add(size=1, scale=(side + 1, side + 1, 0.5))
    plate = bpy.context.object
    cut = plate.modifiers.new("cut", "BOOLEAN")
    cut.operand_type, cut.collection, cut.solver = "COLLECTION", drills, "MANIFOLD"
    return lambda i: setattr(plate, "location", (middle + 0.01 * (i + 1), middle, 0))


def fill(count: int) -> Edit:
    side = isqrt(count)
    nodes = Nodes()
    rim = nodes.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": 32})
    hole = nodes.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": 16, "Radius": 0.3})
    places = nodes.add(
        "GeometryNodeMeshGrid", {"Size X": side - 1, "Size Y": side - 1, "Vertices X": side, "Vertices Y": side}
    )
    copies = nodes.add("GeometryNodeInstanceOnPoints", {"Points": places, "Instance": hole})
    circles = nodes.add("GeometryNodeRealizeInstances", {0: copies})
    nodes.show("GeometryNodeFillCurve", {0: nodes.add("GeometryNodeJoinGeometry", {0: rim, "Geometry": circles})})
    return lambda i: setattr(rim.inputs["Radius"], "default_value", 0.8 * side + 0.1 * (i + 1))


def on_swelling_ball(faces: int, kind: str, **settings: object) -> Edit:
    ball = sphere(faces, (0, 0, 0))
    swell = ball.modifiers.new("swell", "DISPLACE")
    work = ball.modifiers.new("work", kind)
    for name, value in settings.items():
        setattr(work, name, value)
    return lambda i: setattr(swell, "strength", 0.02 * (i + 1))


def bevel(faces: int) -> Edit:
    return on_swelling_ball(faces, "BEVEL", width=0.0001, segments=3, limit_method="NONE")


def decimate(faces: int) -> Edit:
    return on_swelling_ball(faces, "DECIMATE", ratio=0.1)


def weld(faces: int) -> Edit:
    return on_swelling_ball(faces, "WELD", merge_threshold=0.005 * (401_408 / faces) ** 0.5)


def hull(faces: int) -> Edit:
    nodes = Nodes()
    ball = sphere(faces, (0, 0, 0))
    nodes.show("GeometryNodeConvexHull", {0: nodes.stored(ball)})
    return lambda i: setattr(ball, "scale", [1 + 0.01 * (i + 1)] * 3)


def remesh(faces: int) -> Edit:
    return on_swelling_ball(faces, "REMESH", voxel_size=0.01 * (8_192 / faces) ** 0.5)


def skin(path: str) -> Edit:
    bpy.ops.import_scene.gltf(filepath=path)
    return lambda i: bpy.context.scene.frame_set(2 + i)


def softbody(vertices: int) -> Edit:
    sheet = grid(vertices, 2)
    sheet.vertex_groups.new(name="pin").add(list(range(isqrt(vertices))), 1, "REPLACE")
    body = sheet.modifiers.new("soft", "SOFT_BODY").settings
    body.vertex_group_goal, body.goal_default, body.use_stiff_quads = "pin", 1, True
    body.pull = body.push = 0.9
    bpy.context.scene.frame_set(1)
    return lambda i: bpy.context.scene.frame_set(2 + i)


def cloth_settings(held: Any, pinned: list[int], quality: int, stiffness: float) -> Any:
    held.vertex_groups.new(name="pin").add(pinned, 1, "REPLACE")
    modifier = held.modifiers.new("cloth", "CLOTH")
    modifier.collision_settings.use_collision = False
    cloth = modifier.settings
    cloth.vertex_group_mass = "pin"
    cloth.quality = quality
    cloth.tension_stiffness = stiffness
    cloth.air_damping = cloth.tension_damping = cloth.compression_damping = 0
    return cloth


def rigid_cloth(vertices: int) -> Edit:
    """This stiffness holds it within 0.1% of its length. At a quality of 10, it then no longer falls freely."""
    cloth = cloth_settings(grid(vertices, 2), list(range(isqrt(vertices))), quality=15, stiffness=1000)
    cloth.shear_stiffness = cloth.shear_damping = cloth.bending_stiffness = cloth.bending_damping = 0
    for frame in range(1, 13):
        bpy.context.scene.frame_set(frame)
    return lambda i: bpy.context.scene.frame_set(13 + i)


def solid(vertices: int) -> Edit:
    """Internal springs are the nearest that it has to a solid. These let the block sag by 4 cm, as ours does."""
    bpy.ops.mesh.primitive_cube_add(size=0.5)
    block = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide(number_cuts=2 ** round(log(vertices / 6, 4)) - 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    top = [vertex.index for vertex in block.data.vertices if vertex.co.z > 0.249]
    cloth = cloth_settings(block, top, quality=5, stiffness=0.003)
    cloth.use_internal_springs = True
    cloth.compression_stiffness = cloth.internal_tension_stiffness = cloth.internal_compression_stiffness = 0.003
    bpy.context.scene.frame_set(1)
    return lambda i: bpy.context.scene.frame_set(2 + i)


def seconds(work: Callable[..., object], *args: object, **options: object) -> float:
    """Until the scene is up to date, as after Nestwire's `evaluate`."""
    start = time.perf_counter()
    work(*args, **options)
    bpy.context.view_layer.update()
    return time.perf_counter() - start


def time_edit(edit: Edit) -> float:
    bpy.context.view_layer.update()
    return statistics.median([seconds(edit, i) for i in range(13)][2:])


def time_import(path: str, triangles: int) -> float:
    extension = "usd" if Path(path).suffix.startswith(".usd") else Path(path).suffix[1:]
    importer = bpy.ops.import_scene.gltf if extension == "glb" else getattr(bpy.ops.wm, f"{extension}_import")
    taken = seconds(importer, filepath=path)
    if (found := sum(len(mesh.polygons) for mesh in bpy.data.meshes)) != triangles:
        sys.exit(f"Blender read {found} faces of {triangles}")
    return taken


def to_fbx(path: str) -> float:
    bpy.ops.import_scene.gltf(filepath=path)
    return seconds(bpy.ops.export_scene.fbx, filepath=str(Path(path).with_suffix(".fbx")))


BUILDS = (
    chain,
    displace,
    scatter,
    scatter_turned,
    scatter_spaced,
    nearest,
    raycast,
    subdivide,
    subdivide_new,
    boolean,
    holes,
    fill,
    bevel,
    decimate,
    weld,
    hull,
    remesh,
    softbody,
    rigid_cloth,
    solid,
)
SIZED: dict[str, Callable[[int], Edit]] = {build.__name__: build for build in BUILDS}

if __name__ == "__main__":
    bpy.ops.wm.read_factory_settings(use_empty=True)
    match sys.argv[1:]:
        case ["import", file, count]:
            print("seconds", time_import(file, int(count)))
        case ["to_fbx", file]:
            print("seconds", to_fbx(file))
        case ["skin", file]:
            print("seconds", time_edit(skin(file)))
        case [workload, size]:
            print("seconds", time_edit(SIZED[workload](int(size))))
        case _:
            sys.exit(__doc__)
