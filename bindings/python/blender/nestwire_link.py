"""A Blender add-on that links a Nestwire scene as a mesh object, with the scene's parameters as live sliders.

Each parameter is a custom property of the object, so it can be keyed and driven too.
"""

import warnings
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy_extras.io_utils import ImportHelper

import nestwire

bl_info = {"name": "Nestwire Link", "blender": (4, 2, 0), "category": "Import-Export", "location": "File > Import"}

PATH = "nestwire_path"
PREFIX = "nestwire:"
TO_Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]], dtype=np.float32)
SLIDER_TYPES = {"Bool": bool, "Int": int, "Float": float, "Text": str, "Vec2": list, "Vec3": list, "Color": list}


@dataclass
class Link:
    """The scene behind one object."""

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


def refresh(holder: Any, frame: int) -> None:
    """Evaluates again if a slider or the frame has changed. If that is refused, the last mesh stays."""
    link = link_of(holder)
    if link.problems and link.shown is None:
        return
    sliders = {label: holder.get(PREFIX + label) for label in link.scene.parameters}
    values = {label: own.to_list() if hasattr(own, "to_list") else own for label, own in sliders.items()}
    wanted = (values, frame if link.shown is None or link.scene.call("timeline")["animated"] else link.shown[1])
    if wanted == link.shown:
        return
    link.shown = wanted
    try:
        link.scene.parameters.update({label: value for label, value in values.items() if value is not None})
        link.scene.frame = frame
        link.problems = [str(error) for error in link.scene.evaluate().errors]
        with warnings.catch_warnings(action="ignore", category=nestwire.SceneWarning):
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
    # Slots that are there already stay, since the user may have filled them.
    for described in mesh.materials[len(data.materials) :]:
        data.materials.append(described and material_of(described))


def add_shading(data: Any, mesh: nestwire.Mesh) -> None:
    if "uv" in mesh.attributes:
        # Blender's V runs up.
        uvs = mesh.attributes.on("corner", "uv") * [1, -1] + [0, 1]
        data.uv_layers.new(name="uv").uv.foreach_set("vector", uvs.astype(np.float32).ravel())
    if "color" in mesh.attributes:
        colors = data.color_attributes.new("color", "FLOAT_COLOR", "CORNER")
        colors.data.foreach_set("color", mesh.attributes.on("corner", "color").ravel().copy())
    data.normals_split_custom_set(mesh.corner_normals @ TO_Z_UP)


def material_of(described: dict[str, Any]) -> Any:
    material = bpy.data.materials.new(described["label"] or "Nestwire")
    material.diffuse_color = described["base_color"]
    if not material.node_tree:
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    for socket, key in [("Base Color", "base_color"), ("Metallic", "metallic"), ("Roughness", "roughness")]:
        shader.inputs[socket].default_value = described[key]
    return material


def refresh_all(scene: Any, _depsgraph: Any = None) -> None:
    for holder in scene.objects:
        if PATH in holder and holder.type == "MESH" and holder.mode == "OBJECT":
            refresh(holder, scene.frame_current)


class LinkScene(bpy.types.Operator, ImportHelper):  # type: ignore[misc]
    """Adds an object that shows a Nestwire scene, and follows its parameters"""

    bl_idname = "nestwire.link"
    bl_label = "Link Nestwire Scene"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012
    filename_ext = ".ron"

    def execute(self, context: Any) -> set[str]:
        name = Path(self.filepath).stem
        holder = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        holder[PATH] = self.filepath
        context.collection.objects.link(holder)
        context.view_layer.objects.active = holder
        refresh(holder, context.scene.frame_current)
        for problem in link_of(holder).problems:
            self.report({"WARNING"}, problem)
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


def register() -> None:
    for own in (LinkScene, ParameterPanel):
        bpy.utils.register_class(own)
    bpy.types.TOPBAR_MT_file_import.append(add_to_menu)
    for handlers in HANDLERS:
        handlers.append(bpy.app.handlers.persistent(refresh_all))


def unregister() -> None:
    for handlers in HANDLERS:
        handlers.remove(refresh_all)
    bpy.types.TOPBAR_MT_file_import.remove(add_to_menu)
    for own in (LinkScene, ParameterPanel):
        bpy.utils.unregister_class(own)
