"""Functions as kinds of node."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pytest

import nestwire
from nestwire import Geometry, Mesh, Port, _kinds


def register_lift():
    calls = []

    @nestwire.modifier
    def lift(mesh: Mesh, height: Annotated[float, Port("How far.", min=0)] = 1.0) -> Mesh:
        """Raises an object."""
        calls.append(height)
        return mesh.with_positions(mesh.positions + np.array([0, height, 0]))

    return calls


def test_a_modifier_is_cached_undone_and_applied():
    calls = register_lift()
    scene = nestwire.Scene()
    box = scene.add("Box")
    lift = scene.add("lift", box, height=2)
    assert scene.stats().bounds[0][1] == 1.5
    box.position = (3, 0, 0)
    assert (scene.evaluate().ran, calls) == (0, [2])
    lift.height = 4
    assert scene.stats().bounds[0][1] == 3.5
    scene.undo()
    before = scene.mesh().positions
    lift.apply()
    assert (box.kind, lift in scene) == ("Mesh", False)
    assert np.array_equal(scene.mesh().positions, before)
    assert scene.check() == []


def test_the_signature_declares_the_ports():
    register_lift()
    scene = nestwire.Scene()
    (kind,) = (kind for kind in scene.call("kinds") if kind["name"] == "lift")
    (height,) = (port for port in kind["inputs"] if port["name"] == "height")
    assert (kind["description"], kind["modifier"]) == ("Raises an object.", True)
    assert (height["type"], height["default"], height["min"], height["description"]) == ("Float", 1, 0, "How far.")
    with pytest.raises(nestwire.Error, match="height"):
        scene.add("lift", height=-1)


def test_a_file_holds_no_code_and_keeps_a_node_whose_function_is_missing(tmp_path):
    register_lift()
    scene = nestwire.Scene()
    scene.add("lift", scene.add("Box"), height=2)
    scene.save(tmp_path / "first.ron")
    text = (tmp_path / "first.ron").read_text()
    assert "positions" not in text

    _kinds._registered.clear()
    without = nestwire.open(tmp_path / "first.ron")
    assert [error.node for error in without.evaluate().errors] == ["lift"]
    without.save(tmp_path / "second.ron")
    assert (tmp_path / "second.ron").read_text() == text

    register_lift()
    assert nestwire.open(tmp_path / "second.ron").stats().bounds[0][1] == 1.5


def test_values_of_every_type_arrive_and_leave(tmp_path):
    class Found(NamedTuple):
        count: int
        middle: nestwire.Vec3
        moved: nestwire.Matrix
        words: list[str]
        shape: Geometry

    @nestwire.value
    def survey(
        targets: list[Mesh],
        move: nestwire.Matrix,
        notes: Path | None = None,
        *,
        tint: nestwire.Color = (1, 0, 0, 1),
        side: Literal["Left", "Right"] = "Left",
        loud: bool = False,
    ) -> Found:
        words = [repr(tint), side, repr(loud), notes.read_text() if notes else ""]
        return Found(np.int64(len(targets)), targets[1].positions.mean(axis=0), move @ move, words, targets[0])

    scene = nestwire.Scene()
    move = np.eye(4)
    move[0, 3] = 2
    (tmp_path / "notes.txt").write_text("one")
    targets = [scene.add("Box"), scene.add("Box", position=(0, 3, 0))]
    node = scene.add(survey, targets=targets, move=move, side="right", notes=tmp_path / "notes.txt")
    assert (node.count.get(), node.middle.get(), node.moved.get()[0, 3]) == (2, (0, 3, 0), 4)
    assert node.words.get() == ["(1.0, 0.0, 0.0, 1.0)", "Right", "False", "one"]
    assert len(node.shape.get().realize().faces) == 6

    (tmp_path / "notes.txt").write_text("another")
    scene.call("reload")
    assert node.words.get()[-1] == "another"


def test_a_source_gives_copies_and_a_modifier_of_geometry_keeps_them():
    @nestwire.source
    def row(count: int = 3) -> Geometry:
        return Mesh(np.eye(3), [[0, 1, 2]]).repeated([[step, 0, 0] for step in range(count)])

    @nestwire.modifier
    def every_other(geometry: Geometry) -> Geometry:
        return Geometry(*(own.mesh.repeated(own.matrices[::2]) for own in geometry.copies()))

    scene = nestwire.Scene()
    scene.add(every_other, scene.add(row, count=5, position=(0, 1, 0)))
    (copies,) = scene.copies()
    assert copies.matrices[:, :3, 3].tolist() == [[0, 1, 0], [2, 1, 0], [4, 1, 0]]


def test_a_field_arrives_as_an_array():
    @nestwire.modifier
    def push(mesh: Mesh, mask: nestwire.FloatField = 1.0, way: nestwire.VectorField = (0, 1, 0)) -> Mesh:
        return mesh.with_positions(mesh.positions + mask[:, None] * way)

    scene = nestwire.Scene()
    grid = scene.add("Grid", columns=2, rows=2)
    scene.add(push, grid, mask=scene.add("Index").index)
    assert scene.mesh().positions[:, 1].tolist() == [0, 1, 2, 3]


def test_the_seams_of_a_model_stay_shut(tmp_path):
    @nestwire.modifier
    def shake(mesh: Mesh) -> Mesh:
        return mesh.with_positions(mesh.positions + np.random.default_rng(1).normal(0, 0.02, mesh.positions.shape))

    scene = nestwire.Scene()
    scene.add("Box")
    scene.export(tmp_path / "box.glb")
    scene = nestwire.Scene()
    shaken = scene.add(shake, scene.import_model(tmp_path / "box.glb"))
    assert (len(scene.mesh().positions), "uv" in scene.mesh().attributes) == (24, True)
    assert scene.call("health", node=shaken.id)["open_edges"] == 0


def test_an_exception_is_an_error_on_its_node():
    @nestwire.value
    def share(among: int = 0) -> float:
        nestwire.warn("it is rounded")
        return 6 // among

    @nestwire.source
    def forgetful() -> Mesh:
        pass

    @nestwire.modifier
    def meddle(mesh: Mesh) -> Mesh:
        mesh.positions[0] = 1
        return mesh

    scene = nestwire.Scene()
    node = scene.add(share)
    scene.add("Box", size=node)
    scene.add(forgetful)
    scene.add(meddle, scene.add("Sphere"))
    errors = {error.node: error.message for error in scene.evaluate().errors}
    assert errors["share"].startswith("ZeroDivisionError: ")
    assert f"(test_kinds.py, line {share.__code__.co_firstlineno + 3})" in errors["share"]
    assert "found NoneType" in errors["forgetful"]
    assert "read-only" in errors["meddle"]
    node.among = 4
    assert node.result.get() == 1
    assert nestwire.Diagnostic("share", "it is rounded") in scene.evaluate().warnings


def test_a_function_may_use_another_scene_but_not_its_own():
    scenes = []

    @nestwire.source
    def nested(own: bool = False) -> Mesh:
        inner = scenes[0] if own else nestwire.Scene()
        return inner.mesh(inner.add("Box"))

    scenes.append(nestwire.Scene())
    scenes[0].add(nested)
    scenes[0].add(nested, id="selfish", own=True)
    (error,) = scenes[0].evaluate().errors
    assert (error.node, "busy" in error.message) == ("selfish", True)


def test_a_parameter_with_an_underscore_is_the_port_without():
    @nestwire.value
    def twice(from_: float = 0.0) -> float:
        return 2 * from_

    node = nestwire.Scene().add(twice, from_=2)
    node.from_ += 1
    assert (node.result.get(), node.inputs["from"]) == (6, 3)


def test_scenes_within_functions_end_at_a_depth():
    @nestwire.value
    def deeper() -> int:
        return nestwire.Scene().add("deeper").result.get()

    with pytest.raises(nestwire.Error, match="16 deep"):
        deeper()


def test_a_scene_says_when_it_lacks_a_function_or_has_an_earlier_one():
    def define(result):
        @nestwire.value
        def answer() -> int:
            return result

        return answer

    before = nestwire.Scene()
    first = define(1)
    between = nestwire.Scene()
    second = define(2)
    for scene, kind in [(before, "answer"), (before, first), (between, second)]:
        with pytest.raises(nestwire.Error, match="registered after"):
            scene.add(kind)
    assert (between.add(first).result.get(), nestwire.Scene().add(second).result.get()) == (1, 2)


def test_replacing_a_built_in_kind_warns():
    def Smooth(mesh: Mesh) -> Mesh:  # noqa: N802
        return mesh

    with pytest.warns(nestwire.SceneWarning, match="replaces the built-in") as caught:
        nestwire.modifier(Smooth)
    assert caught[0].filename == __file__


def untyped(mesh: Mesh, amount=1) -> Mesh: ...
def no_result(mesh: Mesh): ...
def no_operand(amount: float) -> Mesh: ...
def odd_type(mesh: Mesh, table: dict) -> Mesh: ...
def odd_default(mesh: Mesh, count: int = "three") -> Mesh: ...
def many(mesh: Mesh, *more: float) -> Mesh: ...
def standard_port(mesh: Mesh, enabled: bool) -> Mesh: ...
def field_on_copies(geometry: Geometry, mask: nestwire.FloatField) -> Mesh: ...
def Box(mesh: Mesh) -> Mesh: ...  # noqa: N802


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (untyped, "`amount` needs a type"),
        (no_result, "result needs a type"),
        (no_operand, "first parameter"),
        (odd_type, "`table` is annotated as dict"),
        (odd_default, "default of `count`"),
        (many, "one name"),
        (standard_port, "enabled"),
        (field_on_copies, "takes a Mesh"),
        (Box, "already is a kind"),
    ],
)
def test_a_faulty_signature_is_refused_at_once(function, cause):
    with pytest.raises(nestwire.Error, match=cause):
        nestwire.modifier(function)
    assert nestwire.Scene().stats().objects == 0
