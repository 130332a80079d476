"""Times the scenes of `kind_peers.py` in Blender, one after another.

It reads lines of `NAME SIZE`, and answers each with `timed SECONDS MADE` or `refused WHY`. The alarm ends it if an
evaluation is too slow. Its argument is the folder in which Nestwire's side has left its files.
"""

import signal
import sys
from functools import partial
from math import cos, isqrt, sin, tau
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import blender
from kind_graph import LIMIT, PICTURE, Node, Timing, sized, typical
from kind_peers import PEERS
from report import MeasureError

PREFIXES = ("GeometryNode", "FunctionNode", "ShaderNode")
ZONES = {"Repeat": "Repeat", "Simulation": "Simulation", "ForEach": "ForeachGeometryElement"}
# The property that has an attribute's numbers, and how many it has for each element.
LAYOUTS = {
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "QUATERNION": ("value", 4),
    "FLOAT4X4": ("value", 16),
}


def linked(data: Any) -> Any:
    made = bpy.data.objects.new("object", data)
    bpy.context.scene.collection.objects.link(made)
    return made


def cage() -> Any:
    """Twisted, and around the ball."""
    lattice = bpy.data.lattices.new("cage")
    lattice.points_u = lattice.points_v = lattice.points_w = 4
    lattice.interpolation_type_u = lattice.interpolation_type_v = lattice.interpolation_type_w = "KEY_LINEAR"
    for point in lattice.points:
        point.co_deform.x += 0.3 * point.co.y * point.co.z
    return linked(lattice)


def path() -> Any:
    """A helix of two turns."""
    curve = bpy.data.curves.new("path", "CURVE")
    curve.dimensions = "3D"
    points = curve.splines.new("POLY").points
    points.add(1000)
    for i, point in enumerate(points):
        point.co = (cos(tau * i / 500), sin(tau * i / 500), i / 500, 1)
    return linked(curve)


# What a scene names like a node, but is data.
THINGS = {
    "Edited": lambda: linked(None),
    "Material": lambda: bpy.data.materials.new("paint"),
    "Picture": lambda: bpy.data.images.load(str(PICTURE)),
    "Cage": cage,
    "Path": path,
}


class Scene:
    """The objects of one case."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.things: dict[str, Any] = {}

    def thing(self, kind: str) -> Any:
        if kind not in self.things:
            self.things[kind] = THINGS[kind]()
        return self.things[kind]

    def object(self, top: Node) -> Any:
        if top.kind.isupper():
            return self._modified(top)
        host = linked(bpy.data.meshes.new("host"))
        host.modifiers.new("nodes", "NODES").node_group = Tree(self, top).group
        return host

    def _modified(self, top: Node) -> Any:
        host = self.object(beneath(top))
        modifier = host.modifiers.new("work", top.kind)
        for name, value in top.inputs.items():
            setattr(modifier, name, self.value(value))
        return host

    def value(self, value: Any) -> Any:
        if not isinstance(value, Node):
            return sized(value, self.size)
        return self.object(beneath(value)) if value.kind == "Object" else self.thing(value.kind)

    def shift(self, edit: int) -> None:
        self.thing("Edited").location = [0.001 * (edit + 1)] * 3


class Tree:
    """The geometry nodes that make one object."""

    def __init__(self, scene: Scene, top: Node) -> None:
        self.scene = scene
        self.made: dict[Node, Any] = {}
        self.group = bpy.data.node_groups.new("tree", "GeometryNodeTree")
        self.group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        self.feed(self.group.nodes.new("NodeGroupOutput").inputs[0], top)
        if invalid := [link.to_node.name for link in self.group.links if not link.is_valid]:
            raise MeasureError(f"a link to {invalid[0]} is invalid")

    def feed(self, socket: Any, value: object) -> None:
        if isinstance(value, list):
            for each in value:
                self.feed(socket, each)
        elif isinstance(value, Node) and value.kind not in (*THINGS, "Object"):
            self.group.links.new(self.output(value), socket)
        else:
            socket.default_value = self.scene.value(value)

    def output(self, node: Node) -> Any:
        # An `Output` picks one more output of the node that it holds.
        source = beneath(node) if node.kind == "Output" else node
        if source not in self.made:
            self.made[source] = self.zone(source) if source.kind in ZONES else self.add(source)
        return find(self.made[source], node.output or 0)

    def add(self, node: Node) -> Any:
        kind = next(prefix + node.kind for prefix in PREFIXES if hasattr(bpy.types, prefix + node.kind))
        made = self.group.nodes.new(kind)
        if node.kind == "FieldToList":
            made.list_items.new("FLOAT", "item")
        # Properties come first, since they decide which sockets there are.
        for name, value in node.inputs.items():
            if name.islower():
                setattr(made, name, value)
        for place, value in enumerate(node.held):
            self.feed(find(made.inputs, place), value)
        for name, value in node.inputs.items():
            if not name.islower():
                self.feed(find(made.inputs, name.replace("_", " ")), value)
        return made.outputs

    def zone(self, node: Node) -> Any:
        """It nudges what passes through it, as Nestwire's module does."""
        start = self.group.nodes.new(f"GeometryNode{ZONES[node.kind]}Input")
        end = self.group.nodes.new(f"GeometryNode{ZONES[node.kind]}Output")
        start.pair_with_output(end)
        self.feed(start.inputs["Geometry"], beneath(node))
        if node.kind == "Repeat":
            self.feed(start.inputs["Iterations"], node.inputs["Iterations"])
        if node.kind == "ForEach":
            end.domain = node.inputs["domain"]
        nudge = self.group.nodes.new("GeometryNodeSetPosition")
        nudge.inputs["Offset"].default_value = (0, 0, 0.01)
        self.group.links.new(start.outputs["Element" if node.kind == "ForEach" else "Geometry"], nudge.inputs[0])
        self.group.links.new(nudge.outputs[0], end.inputs["Geometry"])
        # The first geometry of a For Each is its input, and the last is what it has made.
        return [socket for socket in end.outputs if socket.type == "GEOMETRY"][-1:]


def beneath(node: Node) -> Node:
    (held,) = node.held
    assert isinstance(held, Node)
    return held


def find(sockets: Any, port: str | int) -> Any:
    """Among those that the node's mode uses: it may have others of the same name."""
    usable = [socket for socket in sockets if socket.enabled]
    return usable[port] if isinstance(port, int) else {socket.name: socket for socket in usable}[port]


def baking(scene: Scene, source: Node) -> tuple[Any, blender.Edit]:
    """A normal map on one quad, in Cycles."""
    bpy.context.scene.render.engine = "CYCLES"
    bpy.context.scene.cycles.samples = 1
    bpy.ops.mesh.primitive_plane_add(size=10)
    low = bpy.context.object
    low.active_material = bpy.data.materials.new("baked")
    nodes = low.active_material.node_tree.nodes
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image = bpy.data.images.new("normal", isqrt(scene.size), isqrt(scene.size), is_data=True)
    scene.object(source).select_set(True)

    def edit(number: int) -> None:
        scene.shift(number)
        bpy.ops.object.bake(type="NORMAL", use_selected_to_active=True, cage_extrusion=1, max_ray_distance=2)

    return low, edit


def deformed_mesh() -> Any:
    return next(each for each in bpy.context.scene.objects if each.modifiers)


def build(top: Node, size: int, folder: Path) -> tuple[Any, blender.Edit]:
    """The object that shows the result, and the edit."""
    scene = Scene(size)
    match top.kind:
        case "Cycles":
            return baking(scene, beneath(top))
        case "Skin":
            edit = blender.skin(str(folder / "skin.glb"))
            return deformed_mesh(), edit
        case "SoftBody":
            edit = blender.softbody(size)
            return deformed_mesh(), edit
        case "Simulation":
            return scene.object(top), lambda i: bpy.context.scene.frame_set(2 + i)
        case _:
            return scene.object(top), scene.shift


def numbers(attribute: Any) -> Any:
    name, width = LAYOUTS.get(attribute.data_type, ("value", 1))
    values = np.zeros(len(attribute.data) * width, np.float32)
    attribute.data.foreach_get(name, values)
    return values


def inspect(host: Any, top: Node) -> tuple[int, int]:
    """How much it has made, and a fingerprint of where that is. A node that fails is quick, so this looks closely."""
    for modifier in host.modifiers:
        for warning in getattr(modifier, "node_warnings", ()):
            raise MeasureError(warning.message)
    geometry = host.evaluated_get(bpy.context.evaluated_depsgraph_get()).evaluated_geometry()
    parts = (geometry.instances_pointcloud(), geometry.mesh, geometry.curves, geometry.pointcloud)
    for attributes in (part.attributes for part in parts if part):
        places = attributes.get("instance_transform") or attributes.get("position")
        if not places or not places.data:
            continue
        if top.kind == "StoreNamedAttribute":
            stored = attributes.get(top.inputs["Name"])
            if not stored or not numbers(stored).any():
                raise MeasureError("nothing is stored")
        # Pieces that were split off move within their copies.
        pieces = geometry.instance_references() if top.kind == "SplitToInstances" else []
        watched = pieces[0].curves.attributes["position"] if pieces else places
        return len(places.data), hash(numbers(watched).tobytes())
    raise MeasureError("the result is empty")


def limited(edit: blender.Edit, number: int) -> float:
    # Without a handler, the alarm ends the process even in the midst of Blender's own code.
    signal.setitimer(signal.ITIMER_REAL, LIMIT)
    seconds = blender.seconds(edit, number)
    signal.setitimer(signal.ITIMER_REAL, 0)
    return seconds


def measure(top: Node, size: int, folder: Path) -> Timing:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    host, edit = build(top, size, folder)
    limited(edit, -1)
    _, before = inspect(host, top)
    seconds = typical(partial(limited, edit))
    made, after = inspect(host, top)
    if top.kind == "Cycles":
        reds = np.array(bpy.data.images["normal"].pixels)[::4]
        if np.ptp(reds) < 0.1:
            raise MeasureError("the baked map is flat")
    elif before == after:
        raise MeasureError("the edit changes nothing")
    return Timing(seconds, made)


def main(folder: Path) -> None:
    for line in sys.stdin:
        name, size = line.split()
        # An answer starts a line of its own, whatever Blender has printed.
        try:
            timing = measure(PEERS[name], int(size), folder)
            print("\ntimed", timing.seconds, timing.made, flush=True)
        except MeasureError as error:
            print("\nrefused", error, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
