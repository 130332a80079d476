"""The add-on in Blender itself, as its `bpy` module."""

from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

import nestwire
import nestwire_link

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture(autouse=True)
def add_on():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    nestwire_link.register()
    yield
    nestwire_link.unregister()


def link(name):
    bpy.ops.nestwire.link(filepath=str(EXAMPLES / name))
    return bpy.context.object


def slide(holder, label, value):
    holder[nestwire_link.PREFIX + label] = value
    # The window does these two after a drag.
    holder.update_tag()
    bpy.context.view_layer.update()


def positions(holder):
    return np.array([vertex.co for vertex in holder.data.vertices])


def panel_of(holder):
    shown = []
    layout = SimpleNamespace(
        prop=lambda owner, path, text, slider: shown.append((text, owner.path_resolve(path))),
        label=lambda text, icon: shown.append(text),
    )
    context = SimpleNamespace(object=holder)
    assert nestwire_link.ParameterPanel.poll(context)
    nestwire_link.ParameterPanel.draw(SimpleNamespace(layout=layout), context)
    return shown


def test_a_slider_changes_the_mesh():
    gear = link("gear.ron")
    limits = gear.id_properties_ui("nestwire:teeth").as_dict()
    assert (limits["min"], limits["max"]) == (12, 200)
    slide(gear, "teeth", 60)

    expected = nestwire.open(EXAMPLES / "gear.ron")
    expected.parameters["teeth"] = 60
    x, y, z = expected.mesh().positions.T
    assert np.allclose(positions(gear), np.column_stack([x, -z, y]))
    assert len(gear.data.polygons) == expected.stats().faces
    assert not gear.data.validate()
    assert ("teeth", 60) in panel_of(gear)


def test_a_refused_value_keeps_the_mesh_and_is_shown():
    gear = link("gear.ron")
    before = positions(gear)
    slide(gear, "teeth", 3)
    assert np.array_equal(positions(gear), before)
    assert "12" in panel_of(gear)[-1]


def test_it_follows_the_frame_and_keyed_sliders():
    fly, gear = link("fly.ron"), link("gear.ron")
    for frame, teeth in [(1, 20), (10, 40)]:
        gear["nestwire:teeth"] = teeth
        gear.keyframe_insert('["nestwire:teeth"]', frame=frame)
    bpy.context.scene.frame_set(1)
    before = positions(fly), len(gear.data.vertices)
    bpy.context.scene.frame_set(10)
    assert not np.allclose(positions(fly), before[0])
    assert len(gear.data.vertices) > before[1]


def test_a_saved_file_comes_alive_again(tmp_path):
    slide(link("gear.ron"), "teeth", 60)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "gear.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "gear.blend"))
    gear = bpy.data.objects["gear"]
    before = len(gear.data.vertices)
    assert gear["nestwire:teeth"] == 60
    slide(gear, "teeth", 30)
    assert len(gear.data.vertices) < before


def test_a_rendered_animation_follows_a_keyed_colour(tmp_path):
    scene = nestwire.Scene()
    scene.add("Box", size=50, material=scene.add("Parameter", type="Color", label="paint").value)
    scene.save(tmp_path / "box.ron")
    box = link(tmp_path / "box.ron")
    for frame, paint in [(1, [1.0, 0, 0, 1]), (2, [0, 1.0, 0, 1])]:
        box["nestwire:paint"] = paint
        box.keyframe_insert('["nestwire:paint"]', frame=frame)

    # Both look down on the box.
    bpy.ops.object.light_add(type="SUN")
    bpy.ops.object.camera_add(location=(0, 0, 30))
    shot = bpy.context.scene
    shot.camera, shot.frame_end, shot.render.engine, shot.cycles.samples = bpy.context.object, 2, "CYCLES", 1
    shot.render.resolution_x = shot.render.resolution_y = 4
    shot.cycles.use_denoising, shot.render.filepath = False, f"{tmp_path}/"
    bpy.ops.render.render(animation=True)
    brightest = [np.argmax(bpy.data.images.load(f"{tmp_path}/000{frame}.png").pixels[:3]) for frame in (1, 2)]
    assert brightest == [0, 1]


def test_a_missing_file_is_shown():
    assert "missing.ron" in panel_of(link("missing.ron"))[0]


def test_it_is_short():
    assert len(Path(nestwire_link.__file__).read_text().splitlines()) < 200
