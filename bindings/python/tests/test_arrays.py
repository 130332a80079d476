"""Meshes, attributes and copies, in and out."""

import copy
import gc
import pickle

import numpy as np
import pytest

import nestwire

SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]


def test_arrays_are_shared_read_only_and_outlive_their_scene():
    scene = nestwire.Scene()
    grid = scene.add("Grid", columns=300, rows=300, position=(5, 0, 0))
    positions = scene.mesh(grid, space="local").positions
    assert np.shares_memory(positions, scene.mesh(grid, space="local").positions)
    assert np.shares_memory(positions, scene.copies()[0].mesh.positions)
    assert np.allclose(scene.mesh(grid).positions, positions + np.array([5, 0, 0]))
    with pytest.raises(ValueError, match="WRITEABLE"):
        positions.setflags(write=True)
    kept = positions.copy()
    del scene, grid
    gc.collect()
    nestwire.Mesh(np.ones_like(kept))
    assert np.array_equal(positions, kept)


def test_a_mesh_is_what_the_protocol_describes(examples):
    scene = nestwire.open(examples / "robot.ron")
    mesh, described = scene.mesh(), scene.call("mesh", node="scene")
    assert np.allclose(mesh.positions, described["positions"], atol=1e-6)
    assert [face.tolist() for face in mesh.faces] == described["faces"]
    assert mesh.edges.tolist() == described["edges"]
    assert len(mesh.triangles) == (mesh.faces.sizes - 2).sum()
    assert len({own["base_color"][0] for slot in mesh.material_slots if (own := mesh.materials[slot])}) > 1


def test_every_type_of_attribute_goes_in_is_saved_and_comes_out(scene, tmp_path):
    given = {
        "heat": ("point", np.float32([0.5, 1, 2, 3, 4])),
        "serial": ("face", np.array([2**60 + 1, -3])),
        "crease": ("edge", np.arange(7) % 2 == 0),
        "uv": ("corner", np.arange(14, dtype=np.float32).reshape(2, 7).T),
    }
    mesh = nestwire.Mesh([*SQUARE, [0, 2, 0]], [[0, 1, 2, 3], [3, 2, 4]], lines=[[0, 4]])
    for name, (domain, values) in given.items():
        mesh = mesh.with_attribute(name, values, domain)
    scene.add("Mesh", mesh=mesh)
    scene.save(tmp_path / "kept.ron")
    back = nestwire.open(tmp_path / "kept.ron").mesh()
    for name, (domain, values) in given.items():
        assert (back.attributes.domains[name], back.attributes[name].dtype) == (domain, values.dtype)
        assert np.array_equal(back.attributes[name], values)
    assert back.attributes.on("corner", "heat").tolist() == [0.5, 1, 2, 3, 3, 2, 4]
    assert "heat" not in back.without_attribute("heat").attributes
    assert back.lines[0].tolist() == [0, 4]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: nestwire.Mesh(np.zeros((3, 2))), "shape"),
        (lambda: nestwire.Mesh([[0, 0, 0], [1]]), "length"),
        (lambda: nestwire.Mesh([["a", "b", "c"]]), "numbers"),
        (lambda: nestwire.Mesh([[0, 0, 1e300]]), "finite"),
        (lambda: nestwire.Mesh(SQUARE, [[0, 1, 4]]), "4"),
        (lambda: nestwire.Mesh(SQUARE, [[0, 1, -1]]), "range"),
        (lambda: nestwire.Mesh(SQUARE, [[0, 1, 2**32]]), "range"),
        (lambda: nestwire.Mesh(SQUARE, [[0, 1, 2.5]]), "whole"),
        (lambda: nestwire.Mesh(SQUARE, [0, 1, 2]), "lists of lists"),
        (lambda: nestwire.Mesh(SQUARE, nestwire.IndexLists([4], [0, 1, 2])), "add up"),
        (lambda: nestwire.Mesh(SQUARE).with_positions(SQUARE[:3]), "3 positions for 4"),
        (lambda: nestwire.Mesh(SQUARE).with_attribute("a", [1.0]), "4 elements"),
        (lambda: nestwire.Mesh(SQUARE).with_attribute("a", np.zeros(4), "vertex"), "domain"),
        (lambda: nestwire.Mesh(SQUARE).with_attribute("color", np.full((4, 3), 255, np.uint8)), "bytes"),
        (lambda: nestwire.Mesh(SQUARE).with_attribute("pair", np.full((4, 2), 2**24 + 1)), "cannot hold"),
        (lambda: nestwire.Mesh(SQUARE).repeated(np.ones((1, 4, 4))), "last row"),
        (lambda: nestwire.Mesh(SQUARE).repeated(SQUARE, age=[1, 2]), "age"),
    ],
)
def test_bad_arrays_are_refused(make, cause):
    with pytest.raises(nestwire.Error, match=cause):
        make()


def test_nothing_is_an_empty_array(scene):
    for mesh in [scene.mesh(), nestwire.Mesh([]), nestwire.Mesh(np.zeros((0, 3)), np.zeros((0, 3), int))]:
        assert (mesh.positions.shape, mesh.triangles.shape, len(mesh.faces)) == ((0, 3), (0, 3), 0)
    assert scene.copies() == nestwire.Mesh(SQUARE).repeated([]).copies() == []


def test_copies_stay_instanced_both_ways(scene, tmp_path):
    count = 100_000
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, 0, 3] = np.arange(count)
    matrices[:, 0, 1] = 0.5
    tile = nestwire.Mesh(SQUARE, np.array([[0, 1, 2, 3]]))
    tiles = tile.repeated(matrices, serial=np.arange(count)[:, None], color=np.full((count, 3), 0.5))
    scene.add("Mesh", id="tiles", mesh=tiles, position=(0, 0, 2))
    scene.save(tmp_path / "tiles.ron")

    (copies,) = nestwire.open(tmp_path / "tiles.ron").copies()
    matrices[:, 2, 3] = 2
    assert (copies.node, len(copies), np.asarray(copies.mesh.faces).tolist()) == ("tiles", count, [[0, 1, 2, 3]])
    assert np.array_equal(copies.matrices, matrices)
    assert np.array_equal(copies.attributes["serial"], np.arange(count))
    assert copies.attributes["serial"].dtype == np.int64
    assert copies.attributes["color"][-1].tolist() == [0.5, 0.5, 0.5, 1]


def test_copies_spell_out_to_the_mesh(examples):
    scene = nestwire.open(examples / "terrain.ron")
    copies, stats = scene.copies(), scene.stats()
    assert sum(map(len, copies)) == stats.objects > 10 * len(copies)
    assert sum(len(own) * len(own.mesh.positions) for own in copies) == stats.vertices == len(scene.mesh().positions)


def test_a_copy_without_an_attribute_has_zero_and_two_types_are_refused():
    point = nestwire.Geometry(nestwire.Mesh([[0, 0, 0]]))
    aged = point.repeated(SQUARE[:2], age=[3, 4])
    (copies,) = nestwire.Geometry(point, aged, point).copies()
    assert copies.attributes["age"].tolist() == [0, 3, 4, 0]
    with pytest.raises(nestwire.Error, match="different types"):
        nestwire.Geometry(aged, point.repeated(SQUARE[:1], age=[0.5])).copies()


def test_a_mesh_has_the_materials_that_are_drawn_and_takes_others(scene):
    def colours(mesh):
        return [(mesh.materials[slot] or {}).get("base_color") for slot in mesh.material_slots]

    red, blue = [1, 0, 0, 1], [0, 0, 1, 1]
    scene.add("Box", material=red)
    assert colours(scene.mesh()) == [red] * 6
    scene.add("Group", scene.add("Box"), material=blue)
    both = scene.mesh()
    assert colours(both) == [red] * 6 + [blue] * 6

    rebuilt = nestwire.Mesh(both.positions, both.faces).with_materials(both.materials, both.material_slots[::-1])
    assert colours(rebuilt) == [blue] * 6 + [red] * 6
    assert colours(rebuilt.with_materials([None, "#ff0000"]))[::6] == [red, None]
    with pytest.raises(nestwire.Error, match="no slot 1"):
        both.with_materials([red], both.material_slots)
    with pytest.raises(AttributeError, match="never changes"):
        both.positions = both.positions * 2


def test_meshes_and_copies_can_be_pickled(examples):
    trees = max(nestwire.open(examples / "terrain.ron").copies(), key=len)
    back = pickle.loads(pickle.dumps(trees))
    assert np.array_equal(back.mesh.positions, trees.mesh.positions)
    assert (back.mesh.materials, back.mesh.attributes.domains) == (trees.mesh.materials, trees.mesh.attributes.domains)
    (again,) = copy.deepcopy(trees.mesh.repeated(trees.matrices)).copies()
    assert np.allclose(again.matrices, trees.matrices)
