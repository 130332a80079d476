"""Our USD exports, as Pixar's own library reads them."""

from pathlib import Path

import numpy as np
import pytest
from pxr import Usd, UsdGeom, UsdSkel, UsdValidation

import nestwire

ROOT = Path(__file__).parents[3]


def bounds(stage, frame):
    """Of the points of all meshes, instances spelled out."""
    corners = []
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        if mesh := UsdGeom.Mesh(prim):
            world = np.array(mesh.ComputeLocalToWorldTransform(frame))
            corners.append(np.array(mesh.GetPointsAttr().Get(frame)) @ world[:3, :3] + world[3, :3])
    points = np.concatenate(corners)
    return [points.min(0), points.max(0)]


def exported(scene, path):
    scene.call("export", path=path)
    stage = Usd.Stage.Open(str(path))
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert [error.GetErrorAsString() for error in UsdValidation.ValidationContext(validators).Validate(stage)] == []
    return stage


@pytest.mark.parametrize("form", ["usda", "usdc", "usdz"])
@pytest.mark.parametrize("source", ["examples/working_robot.ron", "tests/models/arm.fbx"])
def test_it_is_valid_and_moves_as_the_scene_does(source, form, tmp_path):
    scene = nestwire.open(ROOT / source)
    stage = exported(scene, tmp_path / f"out.{form}")
    # A package cannot be written to, so the skins are baked in a copy.
    stage = Usd.Stage.Open(stage.Flatten())
    UsdSkel.BakeSkinning(stage.Traverse())
    scene.call("seek", frame=17)
    assert np.allclose(bounds(stage, 17), scene.call("stats")["bounds"], atol=1e-4)


@pytest.mark.parametrize("form", ["usda", "usdc"])
def test_copies_are_an_instancer(form, tmp_path):
    scene = nestwire.Scene()
    scene.call("add", kind="Array", id="row", inputs={"count": 5})
    scene.call("add", kind="Box", into="row")
    stage = exported(scene, tmp_path / f"out.{form}")
    [instancer] = [UsdGeom.PointInstancer(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.PointInstancer)]
    assert np.allclose(instancer.ComputeExtentAtTime(0, 0), scene.call("stats")["bounds"])


def test_a_variant_is_chosen_by_a_mapping():
    with pytest.warns(nestwire.SceneWarning, match="`large` was taken"):
        scene = nestwire.open(ROOT / "tests/models/fleet.usdc", variants={"size": "large"})
    assert scene.call("stats")["bounds"][0] == [-1, -1, -1]
