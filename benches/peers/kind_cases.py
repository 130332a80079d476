"""The cases of `kinds`: a scene for each kind, named `Kind` or `Kind/mode`. Blender's are in `kind_peers.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import workloads
from client import Server
from kind_graph import PICTURE, Node, apart, apart_in_space, node, part, side, whole

# Every kind of the registry is either here or has a case.
WITHOUT_CASE = {
    "single values": "Color Count Contents Integer ListItem LookAt Number Switch TwoBoneIk Warning",
    "text": "EditText Format JoinText SplitText TextInfo",
    "time": "Clip Keyframes MorphTarget Time Track",
    "structure": "Asset Comment Extras Group Identity Instance Library Matrix Module Output Parameter Reroute",
    "things without a mesh": "Bone Camera Environment Light Material Texture",
    "shapes that are typed in": "Bezier Line Point Polygon Polyline Rectangle Text",
    "geometry that is stored or read": "CsvPoints File Mesh Reference Sequence",
}

Workload = Callable[[Server, int, Path], workloads.Edit]


@dataclass(frozen=True)
class Case:
    scene: Node | Workload
    note: str = ""
    # A very heavy kind gets a share of the size.
    share: float = 1
    # A kind that makes many points of each gets that many times fewer, so the size is that of its result.
    yields: int = 1
    # Whether an edit is a step to the next frame.
    stepped: bool = False
    # Whether Blender cannot make the size, so that its time is scaled by the points that it does make.
    prorated: bool = False


def formula(text: str, output: str = "value", **inputs: object) -> Node:
    return node(f"Expression.{output}", formula=text, **inputs)


# An edit changes this number, and with it all that stands above a `moved`.
EDITED = node("Number.value")
ABOUT_ONE = formula("1 + a", a=EDITED)

POSITION = node("Position.position")
NORMAL = node("Normal.normal")
INDEX = node("Index.index")
X = node("Split.x", vector=POSITION)
Y = node("Split.y", vector=POSITION)
Z = node("Split.z", vector=POSITION)
UV = node("Attribute.value", name="uv", type="Vec2")
CHANCE = node("Random.value")
SLIGHT = node("Random.value", min=0.001, max=0.002)
HALF = node("Random.value", type="Bool")
ANYWHERE = node("Random.value", type="Vec3")
ANY_INDEX = node("Random.value", type="Int", max=part(2))
GROUP = node("Random.value", type="Int", max=part(100), seed=1)
FIRST = formula("index == 0", "holds")
RIM = node("PointInfo.boundary")
MATRIX = node("ComposeMatrix.matrix", position=POSITION, rotation=POSITION)
NEAR = node("VectorMath.vector", a=POSITION, b=[0.003, 0.01, 0.002])
FAR = node("VectorMath.vector", a=POSITION, b=[0, 5, 0])
WAVES = "sin(position.x * 90) * cos(position.z * 90)"
PAINT = node("Material.material")


def moved(geometry: Node) -> Node:
    return node("SetPosition", geometry, vector=EDITED)


def hills(divisor: int) -> Node:
    grid = node("Grid", size=[10, 10], columns=side(divisor), rows=side(divisor))
    return node("SetPosition", grid, vector=node("Combine.vector", y=formula(f"0.5 * {WAVES}")))


def ball(**inputs: object) -> Node:
    return node("Sphere", **{"segments": side(2, times=2), "rings": side(2), **inputs})


def realized(copies: Node) -> Node:
    """Without the attribute that Blender's would not have."""
    return node("RemoveAttributes", node("Realize", copies), names=["copy"])


def rings(radius: float) -> Node:
    """Of 50 points each, and a metre apart."""
    row = node("Array", node("CurveCircle", radius=radius, segments=50), count=side(50))
    return realized(node("Array", row, count=side(50), step=[0, 0, 1]))


def module(body: Callable[[Node], Node]) -> Node:
    """For a loop."""
    piece = node("Parameter.value", type="Geometry")
    result = body(node("Reference", source=piece))
    return node("Module.object", piece, result, node("Output", type="Geometry", value=result))


HILLS = hills(1)
SHEET = moved(HILLS)
BALL = moved(ball())
POINTS = node("PointCloud", count=whole, place=ANYWHERE)
CLOUD = moved(POINTS)
RINGS = moved(rings(0.4))
CHAIN_MAIL = moved(rings(0.55))
TOWER = moved(realized(node("Array", node("CurveCircle", segments=side(1)), count=side(1), step=[0, 0.01, 0])))
SHARDS = moved(node("SplitEdges", hills(4)))
EVERY_NINTH = formula("index % a % 3 == 1 && floor(index / a) % 3 == 1", a=lambda size: side(1)(size) - 1)
SIEVE = moved(node("Delete", HILLS, mask=EVERY_NINTH))
WEIGHTED = moved(node("StoreAttribute", HILLS, name="weight", value=CHANCE))
PAINTED = moved(node("SetMaterial", HILLS, paint=PAINT, mask=HALF))
SHAPED = moved(node("StoreAttribute", HILLS, name="shape", type="Vec3", value=ANYWHERE))
CUBE = node("Box.object")
COPIES = node("InstanceOnPoints", CLOUD, module=CUBE)
NUDGE = module(lambda piece: node("SetPosition", piece, vector=[0, 0.01, 0]))
CAGE = node("Twist", node("Cage", size=[2, 2, 2], columns=4, layers=4, rows=4), angle=30)
PROFILE = node("CurveLine", start=[1, 0, 0], end=[2, 1, 0], segments=side(1))


def on(kind: str, subject: Node = SHEET, /, **inputs: object) -> Case:
    return Case(node(kind, subject, **inputs))


def store(value: Node, subject: Node = SHEET, gives: str = "Float", elements: str = "Points") -> Node:
    return node("StoreAttribute", subject, value=value, type=gives, elements=elements)


def field(output: str, subject: Node = SHEET, /, gives: str = "Float", onto: str = "Points", **inputs: object) -> Case:
    """An output, such as `Blur.value`, that is stored on the subject."""
    return Case(store(node(output, **inputs), subject, gives, onto))


def vector(output: str, subject: Node = SHEET, /, **inputs: object) -> Case:
    return Case(store(node(output, **inputs), subject, "Vec3"))


def matrix(output: str, /, **inputs: object) -> Case:
    """A matrix cannot be stored, but a point that it has carried can."""
    return vector("TransformPoint.position", matrix=node(output, **inputs), point=POSITION)


def shaded(shading: str) -> Case:
    """The normals are read, or either side could put the work off."""
    return Case(store(NORMAL, node("Normals", SHEET, shading=shading), "Vec3", "Corners"))


SOURCES = {
    "Arc": node("Arc", radius=ABOUT_ONE, segments=whole),
    "Box": node("Box", size=ABOUT_ONE, divisions=side(6)),
    "Circle": node("Circle", radius=ABOUT_ONE, segments=whole),
    "Cone": node("Cone", radius=ABOUT_ONE, segments=whole),
    "CurveCircle": node("CurveCircle", radius=ABOUT_ONE, segments=whole),
    "CurveLine": node("CurveLine", end=ABOUT_ONE, segments=whole),
    "Cylinder": node("Cylinder", radius=ABOUT_ONE, segments=part(2)),
    "Grid": node("Grid", size=node("Combine.xy", x=ABOUT_ONE, y=1), columns=side(1), rows=side(1)),
    "Helix": node("Helix", radius=ABOUT_ONE, segments=whole),
    "Isosurface": node("Isosurface", voxel=apart(3.9), distance=formula("length(position) - 0.9 * a", a=ABOUT_ONE)),
    "PointCloud": node("PointCloud", count=whole, place=node("Random.value", type="Vec3", max=ABOUT_ONE)),
    "Sphere": ball(radius=ABOUT_ONE),
    "Star": node("Star", radius=ABOUT_ONE, tips=part(2), filled=False),
    "Torus": node("Torus", radius=ABOUT_ONE, segments=side(1), rings=side(1)),
}

MODIFIERS = {
    "Array": Case(node("Array", node("Box"), count=whole, step=ABOUT_ONE, copy_rotation=ANYWHERE)),
    "Bake": Case(
        node("Bake", node("Grid", size=[10, 10]), source=SHEET, size=side(1), reach=1, antialias=False),
        "as many texels as points",
    ),
    "Bend": on("Bend", BALL, angle=45),
    "Bevel": Case(node("Bevel", BALL, width=apart(0.001), angle=0), share=0.1, yields=4),
    "Bisect": Case(node("Bisect", BALL, height=0.3), "beside a Boolean with a box"),
    "Boolean": Case(node("Boolean", BALL, ball(position=[0.4, 0.2, -0.3]), operation="Difference"), "two of that size"),
    "CloseCurves": on("CloseCurves", RINGS, closed=HALF),
    "ConvexHull/ball": Case(node("ConvexHull", BALL), "all points are on the hull"),
    "ConvexHull/cloud": on("ConvexHull", CLOUD),
    "CurveBoolean": on("CurveBoolean", CHAIN_MAIL, rule="NonZero"),
    "Decimate": on("Decimate", BALL, ratio=0.1),
    "Delaunay": on("Delaunay", CLOUD),
    "Delete/faces": on("Delete", mask=HALF),
    "Delete/points": on("Delete", mask=HALF, elements="Points"),
    "Delete/copies": on("Delete", COPIES, mask=HALF, elements="Copies"),
    "Displace": on("Displace", amount=X),
    "Dissolve": Case(node("Dissolve", SHEET, angle=5), share=0.1),
    "Dual": on("Dual"),
    "EdgesToCurves": on("EdgesToCurves", mask=HALF),
    "Erode": Case(node("Erode", SHEET, iterations=5), "5 rounds"),
    "Extrude/region": on("Extrude", mask=HALF),
    "Extrude/individual": on("Extrude", mask=HALF, distance=SLIGHT, individual=True),
    "Fill": on("Fill", RINGS, rule="EvenOdd"),
    "FillHoles": on("FillHoles", SIEVE, max_sides=4),
    "Fillet": Case(node("Fillet", RINGS, radius=SLIGHT, segments=2), yields=3),
    "Flip": on("Flip", mask=HALF),
    "FollowCurve": on("FollowCurve", curve=node("Helix", segments=1000)),
    "ForEach": Case(node("Realize", node("ForEach", RINGS, module=NUDGE, over="Curves")), "pieces of 50 points"),
    "Fracture": Case(node("Fracture", BALL, count=part(500)), "a piece for 500 points", share=0.1),
    "Inset": Case(node("Inset", SHEET, width=SLIGHT), "beside Extrude Mesh and Scale Elements", yields=5),
    "InstanceOnPoints": on("InstanceOnPoints", CLOUD, module=CUBE, copy_rotation=POSITION, copy_scale=X),
    "Join": Case(node("Realize", node("Join", SHEET, ball())), "into one mesh", yields=2),
    "Lathe": on("Lathe", moved(PROFILE), segments=side(1)),
    "Lattice": on("Lattice", BALL, cage=CAGE),
    "Loft": on("Loft", TOWER),
    "Mirror": on("Mirror", axis="Y", weld=apart(0.1)),
    "Morph": on("Morph", SHAPED, targets=node("MorphTarget.target", name="shape", weight=0.5)),
    "MoveCopies": on("MoveCopies", COPIES, vector=POSITION),
    "Normals/angle": shaded("ByAngle"),
    "Normals/smooth": shaded("Smooth"),
    "Normals/weighted": shaded("Weighted"),
    "Offset": on("Offset", CHAIN_MAIL, distance=0.02, segments=1),
    "Paint": on("Paint", by=Y),
    "PathsToCurves": Case(
        node("PathsToCurves", SHEET, start=RIM, next=node("ShortestPath.next", start=FIRST), branching=False),
        "from the rim to one corner",
        yields=4,
    ),
    "PointsToCurves": on("PointsToCurves", CLOUD, group=GROUP, order=CHANCE),
    "ProjectUv/box": on("ProjectUv"),
    "ProjectUv/plane": on("ProjectUv", shape="Plane"),
    "Realize": Case(node("Realize", COPIES), yields=8),
    "Remesh": on("Remesh", BALL, voxel=apart(4.36)),
    "RemoveAttributes": on("RemoveAttributes", WEIGHTED, names=["weight"]),
    "RenameAttribute": on("RenameAttribute", WEIGHTED, name="weight"),
    "Repeat": Case(node("Repeat", SHEET, module=NUDGE, count=10), "10 rounds"),
    "Resample": on("Resample", RINGS, count=50),
    "Reverse": on("Reverse", RINGS, mask=HALF),
    "Scatter/surface": on("Scatter", count=whole, keep_surface=False),
    "Scatter/spaced": on("Scatter", by="Density", density=part(120), min_distance=apart(5), keep_surface=False),
    "Scatter/volume": on("Scatter", BALL, within="Volume", count=whole, keep_surface=False),
    "Separate": Case(node("Separate", RINGS, by="Curves"), "pieces of 50 points"),
    "SetMaterial": on("SetMaterial", paint=PAINT, mask=HALF),
    "SetPosition": on("SetPosition", vector=POSITION),
    "ShrinkWrap": on("ShrinkWrap", target=hills(1)),
    "Simulate": Case(node("Simulate", hills(1), module=NUDGE), "one frame", stepped=True),
    "Skin": Case(workloads.skin, "one frame, on 64 bones"),
    "Slice": Case(node("Slice", BALL, spacing=0.02), "100 planes"),
    "Smooth": Case(node("Smooth", SHEET, iterations=5), "5 rounds"),
    "SoftBody": Case(workloads.softbody, "one frame of cloth", share=0.1),
    "Solidify": on("Solidify"),
    "Sort": on("Sort", by=CHANCE),
    "Spline": Case(node("Spline", RINGS, segments=4), yields=4),
    "SplitEdges": on("SplitEdges", mask=HALF),
    "StoreAttribute": Case(store(X)),
    "Subdivide": Case(node("Subdivide", SHEET, levels=2), yields=16),
    "Sweep": Case(node("Sweep", RINGS, profile=node("CurveCircle", segments=8), radius=SLIGHT), yields=8),
    "Taper": on("Taper", BALL, amount=0.5),
    "ToPoints": on("ToPoints", elements="Faces"),
    "Transform": on("Transform", rotation=[10, 20, 30]),
    "Triangulate": on("Triangulate"),
    "Trim": on("Trim", RINGS, start=SLIGHT, end=0.7),
    "Twist": on("Twist", BALL, angle=45),
    "Unwrap": Case(node("Unwrap", SHEET), "Blender does not look for seams", share=0.1),
    "VertexGroup": on("VertexGroup", weight=Y),
    "Weld": on("Weld", SHARDS, distance=apart(0.1)),
}

FIELDS = {
    "Accumulate": field("Accumulate.through", field=X, group=GROUP),
    "AlignRotation": vector("AlignRotation.rotation", direction=POSITION),
    "AlongCurve": vector("AlongCurve.tangent", RINGS),
    "AtIndex": field("AtIndex.value", field=X, index=ANY_INDEX),
    "Attribute": field("Attribute.value", WEIGHTED, name="weight"),
    "AxisAngle": vector("AxisAngle.rotation", axis=POSITION, angle=X),
    "BitMath": field("BitMath.value", gives="Int", op="Xor", a=INDEX, b=12345),
    "Blackbody": field("Blackbody.color", gives="Color", temperature=node("Random.value", min=1000, max=9000)),
    "Blur": field("Blur.value", field=CHANCE, iterations=3),
    "Bounds": vector("Bounds.max", of=SHEET),
    "CellNoise/distance": field("CellNoise.distance", scale=5),
    "CellNoise/border": field("CellNoise.border", scale=5),
    "Cluster": field("Cluster.index", CLOUD, gives="Int", distance=apart_in_space(0.5)),
    "Combine": vector("Combine.vector", x=Z, y=X, z=Y),
    "CombineColor": field("CombineColor.color", gives="Color", model="Hsv", x=CHANCE, y=0.5, z=1),
    "Compare": field("Compare.value", gives="Bool", a=X, b=Z),
    "ComposeMatrix": matrix("ComposeMatrix.matrix", position=POSITION, rotation=POSITION),
    "CopyInfo": field(
        "CopyInfo.rotation", node("InstanceOnPoints", CLOUD, module=CUBE, copy_rotation=POSITION), "Vec3", "Copies"
    ),
    "Curvature": field("Curvature.mean"),
    "CurveInfo": field("CurveInfo.length", RINGS),
    "DecomposeMatrix": vector("DecomposeMatrix.rotation", matrix=MATRIX),
    "EdgeInfo": field("EdgeInfo.angle", onto="Edges"),
    "Expression": field("Expression.value", formula=f"{WAVES} + position.y"),
    "FaceInfo/area": field("FaceInfo.area", onto="Faces"),
    "FaceInfo/neighbours": field("FaceInfo.neighbours", gives="Int", onto="Faces"),
    "FieldToList": field("ListItem.item", list=node("FieldToList.list", of=SHEET, field=Y), index=1),
    "GroupStatistic/mean": field("GroupStatistic.mean", field=CHANCE, group=GROUP),
    "GroupStatistic/median": field("GroupStatistic.median", field=CHANCE, group=GROUP),
    "HasMaterial": field("HasMaterial.mask", PAINTED, "Bool", "Faces", paint=PAINT),
    "Index": field("Index.index", gives="Int"),
    "Inside": Case(store(node("Inside.distance", target=BALL), CLOUD), "beside a narrow band of voxels"),
    "InvertMatrix": matrix("InvertMatrix.inverse", matrix=MATRIX),
    "Island": field("Island.index", SHARDS, "Int"),
    "MapRange": field("MapRange.value", number=X, from_min=-4, from_max=4, easing="Smooth"),
    "Math": field("Math.value", op="Multiply", a=X, b=Z),
    "MatrixAxes": field("MatrixAxes.determinant", matrix=MATRIX),
    "MatrixFromAxes": matrix("MatrixFromAxes.matrix", x=POSITION),
    "Measure": field("Measure.area", of=SHEET),
    "Mix": field("Mix.value", factor=Y, a=X, b=Z),
    "MultiplyMatrices": matrix("MultiplyMatrices.matrix", a=MATRIX, b=MATRIX),
    "Nearest": field("Nearest.index", CLOUD, "Int"),
    "Noise": field("Noise.value", scale=5, octaves=4),
    "Normal": vector("Normal.normal"),
    "Occlusion": Case(store(node("Occlusion.value", rays=16)), "16 rays", share=0.1),
    "OnElements": field("OnElements.value", field=CHANCE),
    "Pick": field("Pick.mask", gives="Bool", onto="Faces", indices=lambda size: list(range(0, size // 2, 50))),
    "PointInfo": field("PointInfo.neighbours", gives="Int"),
    "Position": vector("Position.position"),
    "Proximity/near": field("Proximity.distance", target=SHEET, from_=NEAR),
    "Proximity/far": field("Proximity.distance", target=SHEET, from_=FAR),
    "Proximity/points": field("Proximity.distance", target=CLOUD, from_=node("Random.value", type="Vec3", seed=1)),
    "Quaternion": vector("Quaternion.rotation", xyz=POSITION),
    "Ramp": field("Ramp.color", gives="Color", factor=Y),
    "Random": field("Random.value"),
    "Raycast": field("Raycast.distance", target=SHEET, from_=FAR, direction=[0.1, -1, 0.1]),
    "Related": field("Related.index", gives="Int", to="Faces"),
    "RotateVector": vector("RotateVector.rotated", vector=POSITION, rotation=POSITION),
    "RotationMath": vector("RotationMath.rotation", a=POSITION, b=NEAR),
    "SampleCurve": vector("SampleCurve.position", RINGS, target=RINGS, at=CHANCE, curve=node("CurveInfo.curve")),
    "SampleImage": field("SampleImage.color", gives="Color", texture=node("Texture.texture", image=PICTURE)),
    "SampleIndex": field("SampleIndex.value", target=SHEET, field=X, index=ANY_INDEX),
    "SampleNearest": field("SampleNearest.value", target=SHEET, field=X, from_=NEAR),
    "SampleUv": vector("SampleUv.position", target=SHEET, uv=UV),
    "ShortestPath": field("ShortestPath.distance", start=FIRST, cost=CHANCE),
    "Split": field("Split.y", vector=POSITION),
    "SplitColor": field("SplitColor.x", model="Hsv", color=node("CombineColor.color", x=X, y=Y, z=Z)),
    "Statistic/mean": field("Statistic.mean", of=SHEET, field=CHANCE),
    "Statistic/median": field("Statistic.median", of=SHEET, field=CHANCE),
    "TransformPoint": vector(
        "TransformPoint.position", matrix=node("ComposeMatrix.matrix", rotation=30), point=POSITION
    ),
    "VectorMath": vector("VectorMath.vector", op="Cross", a=POSITION, b=[1, 2, 3]),
    "VectorNoise": vector("VectorNoise.vector", scale=5, octaves=4),
}

CASES = {
    **{name: Case(scene) for name, scene in SOURCES.items()},
    "Cage": Case(node("Cage", size=ABOUT_ONE, columns=side(40), rows=side(40), layers=40), share=0.1),
    "Icosphere": Case(node("Icosphere", radius=ABOUT_ONE, divisions=side(10)), prorated=True),
    **MODIFIERS,
    **FIELDS,
}
