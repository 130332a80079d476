"""Writes a rigged, animated GLB by hand, so that neither side reads a file of its own making."""

import json
import struct
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

LENGTH = 8.0
COMPONENT_TYPES = {"<u2": 5123, "<u4": 5125, "<f4": 5126}


class Glb:
    """A glTF file with one buffer."""

    def __init__(self) -> None:
        self.buffer = bytearray()
        self.views: list[object] = []
        self.accessors: list[object] = []

    def add(self, array: NDArray[Any], kind: str, component: str = "<f4") -> int:
        """Stores an array, and returns the index of its accessor."""
        rows = array.astype(component).reshape(len(array), -1)
        layout = {"type": kind, "componentType": COMPONENT_TYPES[component], "count": len(rows)}
        bounds = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        self.accessors.append({"bufferView": len(self.views), **layout, **bounds})
        self.views.append({"buffer": 0, "byteOffset": len(self.buffer), "byteLength": rows.nbytes})
        self.buffer += rows.tobytes()
        return len(self.accessors) - 1

    def write(self, path: Path, **parts: object) -> None:
        data = {"accessors": self.accessors, "bufferViews": self.views, "buffers": [{"byteLength": len(self.buffer)}]}
        text = json.dumps({"asset": {"version": "2.0"}, **parts, **data}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.buffer), b"BIN\0")
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self.buffer)) + chunks + self.buffer)


def sheet(glb: Glb, side: int, bones: int) -> object:
    """Lies along X. Each vertex follows the four bones around it."""
    x, z = (axis.ravel() for axis in np.meshgrid(np.linspace(0, LENGTH, side), np.linspace(-1, 1, side)))
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = corners + np.array([0, side, 1, 1, side, side + 1])
    along = x[:, None] * bones / LENGTH
    joints = np.clip(along.astype(int) - 1, 0, bones - 4) + np.arange(4)
    weights = 1 / (1 + (joints - along) ** 2)
    attributes = {
        "POSITION": glb.add(np.column_stack([x, np.zeros_like(x), z]), "VEC3"),
        "JOINTS_0": glb.add(joints, "VEC4", "<u2"),
        "WEIGHTS_0": glb.add(weights / weights.sum(axis=1, keepdims=True), "VEC4"),
    }
    return {"primitives": [{"attributes": attributes, "indices": glb.add(triangles.ravel(), "SCALAR", "<u4")}]}


def curl(glb: Glb, clip: int, bones: int) -> object:
    """Turns every bone a little, over 30 keys. The first clip lasts ten seconds, and later ones are quicker."""
    share = np.linspace(0, 1, 30)
    rotations = np.zeros((len(share), 4))
    rotations[:, 2], rotations[:, 3] = np.sin(0.04 * share), np.cos(0.04 * share)
    sampler = {"input": glb.add(share * 10 / (1 + 4 * clip), "SCALAR"), "output": glb.add(rotations, "VEC4")}
    channels = [{"sampler": 0, "target": {"node": bone, "path": "rotation"}} for bone in range(bones)]
    return {"name": f"curl{clip}", "samplers": [sampler], "channels": channels}


def write(path: Path, vertices: int, *, bones: int, clips: int) -> None:
    """A sheet on a chain of bones, which curls up."""
    glb, step = Glb(), LENGTH / bones
    chain: list[dict[str, object]] = [
        {"name": f"bone{i}", "translation": [step if i else 0, 0, 0]} for i in range(bones)
    ]
    for i in range(bones - 1):
        chain[i]["children"] = [i + 1]
    inverse_binds = np.tile(np.eye(4).ravel(), (bones, 1))
    inverse_binds[:, 12] = -step * np.arange(bones)
    glb.write(
        path,
        scene=0,
        scenes=[{"nodes": [0, bones]}],
        nodes=[*chain, {"name": "sheet", "mesh": 0, "skin": 0}],
        meshes=[sheet(glb, isqrt(vertices), bones)],
        skins=[{"joints": list(range(bones)), "inverseBindMatrices": glb.add(inverse_binds, "MAT4")}],
        animations=[curl(glb, clip, bones) for clip in range(clips)],
    )
