"""A Blender add-on that links a Nestwire scene as a mesh object. Its parameters become sliders that can be keyed."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy_extras.io_utils import ImportHelper

import nestwire

bl_info = {"name": "Nestwire Link", "blender": (5, 0, 0), "category": "Import-Export", "location": "File > Import"}

PATH = "nestwire_path"
PREFIX = "nestwire:"
TO_Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]], dtype=np.float32)
PLAIN = {"base_color": (0.8, 0.8, 0.8, 1), "metallic": 0, "roughness": 0.5}
SLIDER_TYPES = {"Bool": bool, "Int": int, "Float": float, "Text": str, "Vec2": list, "Vec3": list, "Color": list}


@dataclass
class Link:
    scene: nestwire.Scene
    shown: tuple[dict[str, Any], int | None] | None = None
    problems: list[str] = field(default_factory=list)


links: dict[tuple[int, str], Link] = {}


def link_of(holder: Any) -> Link:
    """Opens the scene at first use, so that a saved or a duplicated object comes alive by itself."""
    key = (holder.session_uid, holder[PATH])
    if key not in links:
        links[key] = Link(nestwire.Scene())
        try:
            links[key].scene.call("open", path=bpy.path.abspath(holder[PATH]))
            add_sliders(holder, links[key].scene)
        except nestwire.Error as error:
            links[key].problems = [str(error)]
    return links[key]


def add_sliders(holder: Any, scene: nestwire.Scene) -> None:
    for parameter in scene.parameters.describe():
        name = PREFIX + parameter.label
        if parameter.type not in SLIDER_TYPES or name in holder or parameter.value is None:
            continue
        convert = SLIDER_TYPES[parameter.type]
        holder[name] = convert(parameter.value)
        look: dict[str, Any] = {"description": parameter.description}
        if convert in (int, float):
            limits = {"min": parameter.min, "max": parameter.max, "soft_min": parameter.min, "soft_max": parameter.max}
            look |= {key: convert(limit) for key, limit in limits.items() if limit is not None}
        if parameter.type == "Color":
            look |= {"subtype": "COLOR", "min": 0.0, "max": 1.0}
        holder.id_properties_ui(name).update(**look)


def refresh(holder: Any, animated: Any, frame: int) -> None:
    """Evaluates again if a slider or the frame has changed. If that is refused, the last mesh stays."""
    link = link_of(holder)
    if link.problems and link.shown is None:
        return
    sliders = {label: animated.get(PREFIX + label) for label in link.scene.parameters}
    values = {label: own.to_list() if hasattr(own, "to_list") else own for label, own in sliders.items()}
    wanted = (values, frame if link.shown is None or link.scene.call("timeline")["animated"] else link.shown[1])
    if wanted == link.shown:
        return
    link.shown = wanted
    try:
        link.scene.parameters.update({label: value for label, value in values.items() if value is not None})
        link.scene.frame = frame
        link.problems = [str(error) for error in link.scene.evaluate().errors]
        fill(holder.data, link.scene.mesh())
    except nestwire.Error as error:
        link.problems = [str(error)]


def fill(data: Any, mesh: nestwire.Mesh) -> None:
    data.clear_geometry()
    data.vertices.add(len(mesh.positions))
    data.vertices.foreach_set("co", (mesh.positions @ TO_Z_UP).ravel())
    segments = np.array([pair for line in mesh.lines for pair in pairwise(line)], dtype=np.int32)
    data.edges.add(len(segments))
    data.edges.foreach_set("vertices", segments.ravel())
    data.loops.add(len(mesh.faces.indices))
    data.loops.foreach_set("vertex_index", mesh.faces.indices.astype(np.int32))
    data.polygons.add(len(mesh.faces))
    data.polygons.foreach_set("loop_start", mesh.faces.starts.astype(np.int32))
    data.polygons.foreach_set("material_index", mesh.material_slots.astype(np.int32))
    data.update(calc_edges=True)
    if len(mesh.faces):
        add_shading(data, mesh)
    for slot, described in enumerate(mesh.materials or [None]):
        if slot == len(data.materials):
            data.materials.append(new_material())
        # A slot that the user has filled stays as it is.
        if data.materials[slot] and PATH in data.materials[slot]:
            paint(data.materials[slot], described or PLAIN)


def add_shading(data: Any, mesh: nestwire.Mesh) -> None:
    if "uv" in mesh.attributes:
        uvs = mesh.attributes.on("corner", "uv") * [1, -1] + [0, 1]  # Blender's V runs up.
        data.uv_layers.new(name="uv").uv.foreach_set("vector", uvs.astype(np.float32).ravel())
    colors = mesh.attributes.on("corner", "color") if "color" in mesh.attributes else np.ones((len(data.loops), 4))
    data.color_attributes.new("Color", "FLOAT_COLOR", "CORNER").data.foreach_set("color", colors.astype("f4").ravel())
    data.normals_split_custom_set(mesh.corner_normals @ TO_Z_UP)


def new_material() -> Any:
    """Its base colour is a tint times the mesh's `color`."""
    material = bpy.data.materials.new("Nestwire")
    material[PATH] = ""
    tree = material.node_tree
    colors, tint = tree.nodes.new("ShaderNodeVertexColor"), tree.nodes.new("ShaderNodeVectorMath")
    colors.layer_name, tint.name, tint.operation = "Color", "Tint", "MULTIPLY"
    tree.links.new(colors.outputs["Color"], tint.inputs[0])
    tree.links.new(tint.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def paint(material: Any, described: dict[str, Any]) -> None:
    nodes = material.node_tree.nodes
    material.diffuse_color = described["base_color"]
    nodes["Tint"].inputs[1].default_value = described["base_color"][:3]
    for socket in ("Metallic", "Roughness"):
        nodes["Principled BSDF"].inputs[socket].default_value = described[socket.lower()]


def refresh_all(scene: Any, depsgraph: Any) -> None:
    for holder in scene.objects:
        if PATH in holder and holder.type == "MESH" and holder.mode == "OBJECT":
            # In a render, keys and drivers reach only the evaluated object.
            refresh(holder, holder.evaluated_get(depsgraph), scene.frame_current)


class LinkScene(bpy.types.Operator, ImportHelper):  # type: ignore[misc]
    """Adds an object that shows a Nestwire scene, and follows its parameters"""

    bl_idname = "nestwire.link"
    bl_label = "Link Nestwire Scene"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    def execute(self, context: Any) -> set[str]:
        name = Path(self.filepath).stem
        holder = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        holder[PATH] = self.filepath
        context.collection.objects.link(holder)
        context.view_layer.objects.active = holder
        refresh(holder, holder, context.scene.frame_current)
        return {"FINISHED"}


class ParameterPanel(bpy.types.Panel):  # type: ignore[misc]
    bl_idname = "OBJECT_PT_nestwire"
    bl_label = "Nestwire"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "object"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.object is not None and (context.object.session_uid, context.object.get(PATH)) in links

    def draw(self, context: Any) -> None:
        link = link_of(context.object)
        for label in link.scene.parameters:
            if PREFIX + label in context.object:
                path = f'["{bpy.utils.escape_identifier(PREFIX + label)}"]'
                self.layout.prop(context.object, path, text=label, slider=True)
        for problem in link.problems:
            self.layout.label(text=problem, icon="ERROR")


def add_to_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(LinkScene.bl_idname, text="Nestwire Scene (.ron)")


HANDLERS = (bpy.app.handlers.depsgraph_update_post, bpy.app.handlers.frame_change_post)
register_classes, unregister_classes = bpy.utils.register_classes_factory([LinkScene, ParameterPanel])


def register() -> None:
    register_classes()
    bpy.types.TOPBAR_MT_file_import.append(add_to_menu)
    for handlers in HANDLERS:
        handlers.append(bpy.app.handlers.persistent(refresh_all))


def unregister() -> None:
    for handlers in HANDLERS:
        handlers.remove(refresh_all)
    bpy.types.TOPBAR_MT_file_import.remove(add_to_menu)
    unregister_classes()
