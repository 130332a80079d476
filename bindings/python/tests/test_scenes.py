"""Building scenes, and their files."""

import copy
import pickle

import numpy as np
import pytest

import nestwire


def refusal(work):
    with pytest.raises(nestwire.Error) as caught:
        work()
    return caught.value


def test_inputs_are_attributes(scene):
    box = scene.add("Box", id="box", size=2, position=np.array([1, 0, 0]))
    assert (box.id, box.kind, box.size, box.position) == ("box", "Box", (2, 2, 2), (1, 0, 0))
    box.size = np.float32(4)
    assert scene.stats().bounds == [[-1, -2, -2], [3, 2, 2]]
    del box.size
    assert box.size == (1, 1, 1)
    assert {"size", "world", "hold"} <= set(dir(box))
    assert box.world.get()[:3, 3].tolist() == [1, 0, 0]


def test_assigning_an_output_wires_and_a_value_takes_the_wire_off(scene):
    number = scene.add("Number", number=3)
    box = scene.add("Box", size=number)
    assert box.size == (3, 3, 3)
    assert box.inputs.wires("size") == [number.value]
    number.number = 5
    assert box.size == (5, 5, 5)
    box.size = 2
    assert (box.size, box.inputs.wires("size")) == ((2, 2, 2), [])
    scene.undo()
    assert box.size == (5, 5, 5)
    assert scene.check() == []


def test_a_node_with_several_outputs_must_say_which(scene):
    time = scene.add("Time")
    assert "frame" in str(refusal(lambda: scene.add("Box", size=time)))
    assert [node.id for node in scene] == ["scene", "time"]
    box = scene.add("Box", size=time.frame)
    scene.frame = 3
    assert (scene.frame, box.size) == (3, (3, 3, 3))


def test_holding_nests_and_a_new_holder_takes_the_place_of_what_it_holds(scene):
    first, second = scene.add("Box"), scene.add("Sphere")
    cut = scene.add("Boolean", first, second)
    finer = scene.add("Subdivide", first)
    assert cut.held == (finer, second)
    assert (first.held_by, cut.held_by, scene.root.held_by) == (finer, scene.root, None)
    assert refusal(lambda: first.hold(cut)).kind in ("cycle", "refused")
    second.unnest()
    assert cut.held == (finer,)
    cut.Input1 = second
    assert cut.held == (finer, second)


def test_ports_whose_names_are_taken_have_an_underscore(scene):
    target = scene.add("Sphere")
    nearest = scene.add("Proximity", from_=(1, 2, 3), target=target)
    assert nearest.from_ == nearest.inputs["from"] == (1, 2, 3)
    assert scene.add("Random", id="dice", id_=7).id_ == 7
    attribute = scene.add("Attribute", name="heat", display_name="How hot")
    assert (attribute.name, attribute.display_name) == ("heat", "How hot")
    assert scene["How hot"] == attribute


def test_an_instance_takes_its_module_and_its_parameters_at_once(scene):
    module = scene.add("Module")
    width = scene.add("Parameter", into=module, label="width", default=1.0)
    scene.add("Box", into=module, size=width.value)
    scene.add("Instance", width=4, module=module)
    assert scene.stats().bounds == [[-2] * 3, [2] * 3]


def test_an_edit_is_one_step_and_all_or_nothing(scene):
    with scene.edit():
        box = scene.add("Box")
        with pytest.raises(ZeroDivisionError), scene.edit():
            box.size = 9
            scene.add("Sphere", size=1 / 0)
        box.position = (0, 1, 0)
        assert scene.stats().bounds == [[-0.5, 0.5, -0.5], [0.5, 1.5, 0.5]]
        assert "part of an edit" in str(refusal(scene.undo))
    scene.undo()
    assert box not in scene
    with pytest.raises(nestwire.Error), scene.edit():
        scene.add("Sphere")
        scene.add("Nothing")
    scene.redo()
    assert [node.id for node in scene] == ["scene", "box"]
    assert box.position == (0, 1, 0)


def test_refusals_name_their_cause_and_change_nothing(scene):
    box = scene.add("Box")
    assert refusal(lambda: scene.add("Boxx")).kind == "not_found"
    assert "did you mean `size`" in str(refusal(lambda: box.sise))
    assert "did you mean `size`" in str(refusal(lambda: setattr(box, "sise", 1)))
    assert refusal(lambda: setattr(box, "size", "large")).kind == "type"
    assert refusal(lambda: setattr(box, "size", object())).kind == "type"
    assert "finite" in str(refusal(lambda: setattr(box, "size", float("nan"))))
    assert "another scene" in str(refusal(lambda: nestwire.Scene().add("Group", box)))
    assert refusal(lambda: scene.call("fly")).kind == "not_found"
    assert refusal(lambda: nestwire.open("missing.ron")).kind == "io"
    assert not hasattr(box, "sise")
    assert box.size == (1, 1, 1)
    assert pickle.loads(pickle.dumps(refusal(lambda: scene["lost"]))).kind == "not_found"
    assert copy.copy(box) == box


def test_parameters_are_a_mapping(examples):
    gear = nestwire.open(examples / "gear.ron")
    before = gear.stats().faces
    gear.parameters["teeth"] = 48
    assert gear.stats().faces > before
    assert gear.parameters.describe()[0].max == 200
    assert gear.parameters.get("tooth") is None
    assert "teeth" in str(refusal(lambda: gear.parameters.update(holes=5, teeth=1)))
    assert (gear.parameters["teeth"], gear.parameters["holes"]) == (
        48,
        nestwire.open(examples / "gear.ron").parameters["holes"],
    )


def test_watching_gives_notifications(scene):
    box = scene.add("Box")
    scene.call("watch", node=box.id)
    box.position = (1, 0, 0)
    assert scene.call("notifications") == [{"method": "transformed", "params": {"node": "box"}}]
    assert scene.call("notifications") == []


def test_a_failing_node_is_never_left_out_in_silence(scene, tmp_path):
    scene.add("Box")
    scene.add("File", path=tmp_path / "gone.obj")
    assert "gone.obj" in str(refusal(lambda: scene.export(tmp_path / "out.glb")))
    assert not (tmp_path / "out.glb").exists()
    with pytest.warns(nestwire.SceneWarning, match="gone.obj") as caught:
        scene.export(tmp_path / "out.glb", partial=True)
        assert len(scene.mesh().faces) == 6
    assert [warning.filename for warning in caught] == [__file__] * 2
    assert nestwire.open(tmp_path / "out.glb").stats().faces == 12


def test_a_notebook_shows_the_picture(examples):
    from IPython.core.formatters import DisplayFormatter

    shown, _ = DisplayFormatter().format(nestwire.open(examples / "pivots.ron"))
    assert shown["image/png"]
    assert shown["text/plain"].startswith("<Scene of")
