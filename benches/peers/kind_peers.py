"""Blender's counterpart of each case in `kind_cases.py`, on an equal input. Here Z is up, and angles are radians.

A kind is a node's type without its prefix, or in capitals a modifier's. What is held goes to the node's sockets in
their order. An input with a capital is a socket, with `_` for a space, and any other is a property.
"""

from math import log, pi, radians

from kind_graph import Node, apart, apart_in_space, node, part, side, whole


def math(operation: str, *operands: object) -> Node:
    return node("Math", *operands, operation=operation)


def vector_math(operation: str, *operands: object) -> Node:
    return node("VectorMath", *operands, operation=operation)


# An edit moves an empty. That costs Blender less than a new value in the tree, which it would compile again.
SHIFT = node("ObjectInfo.Location", node("Edited"))
ABOUT_ONE = math("ADD", node("SeparateXYZ.Z", SHIFT), 1)

POSITION = node("InputPosition")
NORMAL = node("InputNormal")
INDEX = node("InputIndex")
X = node("SeparateXYZ.X", POSITION)
Y = node("SeparateXYZ.Y", POSITION)
Z = node("SeparateXYZ.Z", POSITION)
UV = node("InputNamedAttribute", Name="uv", data_type="FLOAT_VECTOR")
CHANCE = node("RandomValue")
SLIGHT = node("RandomValue", Min=0.001, Max=0.002)
HALF = node("RandomValue", data_type="BOOLEAN")
ANYWHERE = node("RandomValue", data_type="FLOAT_VECTOR")
ANY_INDEX = node("RandomValue", data_type="INT", Max=part(2))
GROUP = node("RandomValue", data_type="INT", Max=part(100), Seed=1)
FIRST = node("Compare", INDEX, 0, data_type="INT", operation="EQUAL")
RIM = node("Compare", node("InputMeshVertexNeighbors"), 4, data_type="INT", operation="LESS_THAN")
MATRIX = node("CombineTransform", POSITION, POSITION)
NEAR = vector_math("ADD", POSITION, (0.003, 0.002, 0.01))
FAR = vector_math("ADD", POSITION, (0, 0, 5))
WAVES = math("MULTIPLY", math("SINE", math("MULTIPLY", X, pi / 2)), math("COSINE", math("MULTIPLY", Y, pi / 2)))
CURVE_INDEX = node("CurveOfPoint")
PAINT = node("Material")


def store(value: Node, subject: Node, gives: str = "FLOAT", domain: str = "POINT", name: str = "value") -> Node:
    return node("StoreNamedAttribute", subject, Name=name, Value=value, data_type=gives, domain=domain)


def with_uvs(kind: str, **inputs: object) -> Node:
    """Nestwire's primitives always have them: a grid on its points, and the others on their corners."""
    shape = node(kind, **inputs)
    return store(node("Output.UV Map", shape), shape, "FLOAT2", "POINT" if kind == "MeshGrid" else "CORNER", "uv")


def projected(mesh: Node) -> Node:
    """The cheapest UVs, for what has none of its own in Blender."""
    return store(POSITION, mesh, "FLOAT2", "CORNER", "uv")


def stored(geometry: Node) -> Node:
    """An object of its own holds it, which no edit touches."""
    return node("ObjectInfo.Geometry", node("Object", geometry))


def moved(geometry: Node) -> Node:
    return node("SetPosition", stored(geometry), Offset=SHIFT)


def hills(divisor: int) -> Node:
    grid = with_uvs("MeshGrid", Size_X=10, Size_Y=10, Vertices_X=side(divisor), Vertices_Y=side(divisor))
    return node("SetPosition", grid, Offset=node("CombineXYZ", Z=math("MULTIPLY", WAVES, 0.5)))


def ball(radius: object = 1) -> Node:
    return with_uvs("MeshUVSphere", Segments=side(2, times=2), Rings=side(2), Radius=radius)


def circle(points: object, radius: object = 1) -> Node:
    return node("CurvePrimitiveCircle", Resolution=points, Radius=radius)


def rings() -> Node:
    row = node("InstanceOnPoints", node("MeshLine", Count=side(50), Offset=(1, 0, 0)), Instance=circle(50, 0.4))
    rows = node("InstanceOnPoints", node("MeshLine", Count=side(50), Offset=(0, 1, 0)), Instance=row)
    return node("RealizeInstances", rows)


HILLS = hills(1)
SHEET = moved(HILLS)
BALL = moved(ball())
CLOUD = moved(node("Points", Count=whole, Position=ANYWHERE))
RINGS = moved(rings())
SHARDS = moved(node("SplitEdges", hills(4)))
WEIGHTED = moved(store(CHANCE, HILLS, name="weight"))
PAINTED = moved(node("SetMaterial", HILLS, HALF, PAINT))
SHAPED = moved(store(ANYWHERE, HILLS, "FLOAT_VECTOR", name="shape"))
CUBE = stored(with_uvs("MeshCube"))
COPIES = node("InstanceOnPoints", CLOUD, Instance=CUBE)
PROFILE = node("MeshLine", Count=side(1), Start_Location=(1, 0, 0), Offset=(1, 0, 1))


def field(value: Node, subject: Node = SHEET, gives: str = "FLOAT", domain: str = "POINT") -> Node:
    return store(value, subject, gives, domain)


def vector(value: Node, subject: Node = SHEET) -> Node:
    return store(value, subject, "FLOAT_VECTOR")


def rotation(value: Node) -> Node:
    """In Blender's own form, so that it does not pay for angles that it would not need."""
    return store(value, SHEET, "QUATERNION")


def matrix(value: Node) -> Node:
    return vector(node("TransformPoint", POSITION, value))


def shaded(geometry: Node) -> Node:
    return store(NORMAL, geometry, "FLOAT_VECTOR", "CORNER")


def cut(cutter: Node, offset: tuple[float, float, float]) -> Node:
    """By its fastest solver."""
    placed = stored(node("Transform", cutter, Translation=offset))
    return node("MeshBoolean", BALL, placed, operation="DIFFERENCE", solver="MANIFOLD")


def deformed(method: str, axis: str, **settings: object) -> Node:
    return node("SIMPLE_DEFORM", BALL, deform_method=method, deform_axis=axis, **settings)


def strewn(**inputs: object) -> Node:
    return node("DistributePointsOnFaces", SHEET, **inputs)


def voxels(size: int) -> int:
    """Along each side of a box of two metres."""
    return round(2 / apart(3.9)(size)) + 1


def ico_levels(size: int) -> int:
    return round(log(size / 10, 4)) + 1


def box_side(size: int) -> int:
    return side(6)(size) + 1


SMOOTH = node("SetShadeSmooth", SHEET)
GENTLE = node("Compare", node("InputMeshEdgeAngle"), radians(30), operation="LESS_THAN")
RAISED = node("ExtrudeMesh", SHEET, Offset_Scale=0)
SHAPE = node("InputNamedAttribute", Name="shape", data_type="FLOAT_VECTOR")
WITHIN = math("SUBTRACT", math("MULTIPLY", ABOUT_ONE, 0.9), node("VectorMath.Value", POSITION, operation="LENGTH"))
BLOB = node("VolumeCube", WITHIN, -1, Resolution_X=voxels, Resolution_Y=voxels, Resolution_Z=voxels)
FOG = node("MeshToVolume", BALL, Resolution_Mode="Size", Voxel_Size=apart(4.36), Interior_Band_Width=0.001)

SOURCES = {
    "Arc": node("CurveArc", Resolution=whole, Radius=ABOUT_ONE),
    "Box": with_uvs("MeshCube", Size=ABOUT_ONE, Vertices_X=box_side, Vertices_Y=box_side, Vertices_Z=box_side),
    "Circle": node("MeshCircle", whole, ABOUT_ONE, fill_type="NGON"),
    "Cone": with_uvs("MeshCone", Vertices=whole, Radius_Bottom=ABOUT_ONE),
    "CurveCircle": circle(whole, ABOUT_ONE),
    "CurveLine": node("MeshLine", Count=whole, Offset=ABOUT_ONE),
    "Cylinder": with_uvs("MeshCylinder", Vertices=part(2), Radius=ABOUT_ONE),
    "Grid": with_uvs("MeshGrid", Size_X=ABOUT_ONE, Vertices_X=side(1), Vertices_Y=side(1)),
    "Helix": node("CurveSpiral", Resolution=1000, Rotations=lambda size: size / 1000, Start_Radius=ABOUT_ONE),
    "Icosphere": with_uvs("MeshIcoSphere", Radius=ABOUT_ONE, Subdivisions=ico_levels),
    "Isosurface": node("VolumeToMesh", BLOB, Threshold=0),
    "PointCloud": node("Points", whole, node("RandomValue", Max=ABOUT_ONE, data_type="FLOAT_VECTOR")),
    "Sphere": ball(ABOUT_ONE),
    "Star": node("CurveStar", Points=part(2), Outer_Radius=ABOUT_ONE),
    "Torus": projected(node("CurveToMesh", circle(side(1), ABOUT_ONE), circle(side(1), 0.25))),
}

MODIFIERS = {
    "Array": node(
        "InstanceOnPoints", node("Points", whole, math("MULTIPLY", INDEX, ABOUT_ONE)), Instance=CUBE, Rotation=ANYWHERE
    ),
    "Bake": node("Cycles", SHEET),
    "Bend": deformed("BEND", "Y", angle=radians(45)),
    "Bevel": node("BEVEL", BALL, width=apart(0.001), limit_method="NONE"),
    "Bisect": cut(node("MeshCube", Size=(4, 4, 4)), (0, 0, 2.3)),
    "Boolean": cut(ball(), (0.4, 0.3, 0.2)),
    "CloseCurves": node("SetSplineCyclic", RINGS, Cyclic=HALF),
    "ConvexHull/ball": node("ConvexHull", BALL),
    "ConvexHull/cloud": node("ConvexHull", CLOUD),
    "Decimate": node("DECIMATE", BALL, ratio=0.1),
    "Delete/faces": node("DeleteGeometry", SHEET, HALF, domain="FACE"),
    "Delete/points": node("DeleteGeometry", SHEET, HALF),
    "Delete/copies": node("DeleteGeometry", COPIES, HALF, domain="INSTANCE"),
    "Displace": node("SetPosition", SHEET, Offset=vector_math("SCALE", NORMAL, X)),
    "Dissolve": node("DECIMATE", SHEET, decimate_type="DISSOLVE", angle_limit=radians(5)),
    "Dual": node("DualMesh", SHEET, True),
    "EdgesToCurves": node("MeshToCurve", SHEET, HALF),
    "Extrude/region": node("ExtrudeMesh", SHEET, HALF, Offset_Scale=0.1, Individual=False),
    "Extrude/individual": node("ExtrudeMesh", SHEET, HALF, Offset_Scale=SLIGHT, Individual=True),
    "Fill": node("FillCurve", RINGS, Mode="N-gons"),
    "Fillet": node("FilletCurve", RINGS, SLIGHT, True, Mode="Poly", Count=2),
    "Flip": node("FlipFaces", SHEET, HALF),
    "FollowCurve": node("CURVE", SHEET, object=node("Path")),
    "ForEach": node("ForEach", RINGS, domain="CURVE"),
    "Inset": node("ScaleElements", RAISED, node("Output.Top", RAISED), 0.9),
    "InstanceOnPoints": node("InstanceOnPoints", CLOUD, Instance=CUBE, Rotation=POSITION, Scale=X),
    "Join": node("JoinGeometry", [SHEET, stored(ball())]),
    "Lathe": node("SCREW", moved(projected(PROFILE)), steps=side(1), render_steps=side(1)),
    "Lattice": node("LATTICE", BALL, object=node("Cage")),
    "Mirror": node("MIRROR", SHEET, use_axis=(False, False, True), merge_threshold=apart(0.1)),
    "Morph": node("SetPosition", SHAPED, Offset=vector_math("SCALE", SHAPE, 0.5)),
    "MoveCopies": node("TranslateInstances", COPIES, Translation=POSITION, Local_Space=False),
    "Normals/angle": shaded(node("SetShadeSmooth", SMOOTH, Shade_Smooth=GENTLE, domain="EDGE")),
    "Normals/smooth": shaded(SMOOTH),
    "Normals/weighted": node("WEIGHTED_NORMAL", SMOOTH),
    "Paint": field(node("ValToRGB", Z), gives="FLOAT_COLOR"),
    "PathsToCurves": node("EdgePathsToCurves", SHEET, RIM, node("InputShortestEdgePaths", FIRST)),
    "PointsToCurves": node("PointsToCurves", CLOUD, GROUP, CHANCE),
    "ProjectUv/plane": projected(SHEET),
    "Realize": node("RealizeInstances", COPIES),
    "Remesh": node("REMESH", BALL, voxel_size=apart(4.36)),
    "RemoveAttributes": node("RemoveAttribute", WEIGHTED, Name="weight"),
    "RenameAttribute": node("RenameAttribute", WEIGHTED, Old="weight", New="value"),
    "Repeat": node("Repeat", SHEET, Iterations=10),
    "Resample": node("ResampleCurve", RINGS, Count=50),
    "Reverse": node("ReverseCurve", RINGS, HALF),
    # The hills have 114 square metres, and the ball 4.19 cubic ones.
    "Scatter/surface": strewn(Density=lambda size: size / 114),
    "Scatter/spaced": strewn(distribute_method="POISSON", Density_Max=part(120), Distance_Min=apart(5)),
    "Scatter/volume": node("DistributePointsInVolume", FOG, Density=lambda size: size / 4.19),
    "Separate": node("SplitToInstances", RINGS, Group_ID=INDEX, domain="CURVE"),
    "SetMaterial": node("SetMaterial", SHEET, HALF, PAINT),
    "SetPosition": node("SetPosition", SHEET, Offset=POSITION),
    "ShrinkWrap": node("SHRINKWRAP", SHEET, target=node("Object", HILLS)),
    "Simulate": node("Simulation", stored(HILLS)),
    "Skin": node("Skin"),
    # Quicker than the Smooth modifier.
    "Smooth": node("SetPosition", SHEET, Position=node("BlurAttribute", POSITION, 5, data_type="FLOAT_VECTOR")),
    "SoftBody": node("SoftBody"),
    "Solidify": node("SOLIDIFY", SHEET, thickness=0.05),
    "Sort": node("SortElements", SHEET, Sort_Weight=CHANCE),
    "Spline": node("SubdivideCurve", node("CurveSplineType", RINGS, spline_type="CATMULL_ROM"), 3),
    "SplitEdges": node("SplitEdges", SHEET, HALF),
    "StoreAttribute": field(X),
    "Subdivide": node("SubdivisionSurface", SHEET, 2, Limit_Surface=False, UV_Smooth="None"),
    "Sweep": projected(node("CurveToMesh", RINGS, circle(8), SLIGHT)),
    "Taper": deformed("TAPER", "Z", factor=0.5),
    "ToPoints": node("MeshToPoints", SHEET, mode="FACES"),
    "Transform": node("Transform", SHEET, Rotation=(0.2, 0.4, 0.6)),
    "Triangulate": node("Triangulate", SHEET),
    "Trim": node("TrimCurve", RINGS, Start=SLIGHT, End=0.7),
    "Twist": deformed("TWIST", "Z", angle=radians(45)),
    "Unwrap": store(node("UVUnwrap", Method="Conformal"), SHEET, "FLOAT2", "CORNER", "uv"),
    "VertexGroup": field(node("Clamp", Z)),
    "Weld": node("MergeByDistance", SHARDS, Distance=apart(0.1)),
}

TURNED_COPIES = node("InstanceOnPoints", CLOUD, Instance=CUBE, Rotation=POSITION)
DISTANCES = node("MeshToSDFGrid", BALL, apart(4.36))
ELSEWHERE = node("RandomValue", data_type="FLOAT_VECTOR", Seed=1)
HEIGHTS = node("FieldToList", node("AttributeDomainSize", SHEET), node("SampleIndex", SHEET, Z, INDEX))
AREA = node("InputMeshFaceArea")

FIELDS = {
    "Accumulate": field(node("AccumulateField", X, GROUP)),
    "AlignRotation": rotation(node("AlignRotationToVector", Vector=POSITION)),
    "AlongCurve": vector(node("InputTangent"), RINGS),
    "AtIndex": field(node("FieldAtIndex", X, ANY_INDEX)),
    "Attribute": field(node("InputNamedAttribute", "weight"), WEIGHTED),
    "AxisAngle": rotation(node("AxisAngleToRotation", POSITION, X)),
    "BitMath": field(node("BitMath", INDEX, 12345, operation="XOR"), gives="INT"),
    "Blackbody": field(node("Blackbody", node("RandomValue", Min=1000, Max=9000)), gives="FLOAT_COLOR"),
    "Blur": field(node("BlurAttribute", CHANCE, 3)),
    "Bounds": vector(node("BoundBox.Max", SHEET)),
    "CellNoise/distance": field(node("TexVoronoi", Scale=5)),
    "CellNoise/border": field(node("TexVoronoi", Scale=5, feature="DISTANCE_TO_EDGE")),
    "Cluster": field(node("ClusterByDistance", Distance=apart_in_space(0.5)), CLOUD, "INT"),
    "Combine": vector(node("CombineXYZ", Z, X, Y)),
    "CombineColor": field(node("CombineColor", CHANCE, 0.5, 1, mode="HSV"), gives="FLOAT_COLOR"),
    "Compare": field(node("Compare", X, Y, operation="LESS_THAN"), gives="BOOLEAN"),
    "ComposeMatrix": matrix(MATRIX),
    "CopyInfo": field(node("InputInstanceRotation"), TURNED_COPIES, "QUATERNION", "INSTANCE"),
    "CurveInfo": field(node("SplineLength"), RINGS),
    "DecomposeMatrix": rotation(node("SeparateTransform.Rotation", MATRIX)),
    "EdgeInfo": field(node("InputMeshEdgeAngle.Signed Angle"), domain="EDGE"),
    "Expression": field(math("ADD", WAVES, Z)),
    "FaceInfo/area": field(AREA, domain="FACE"),
    "FaceInfo/neighbours": field(node("InputMeshFaceNeighbors.Face Count"), gives="INT", domain="FACE"),
    "FieldToList": field(node("ListGetItem", HEIGHTS, 1)),
    "GroupStatistic/mean": field(node("FieldAverage.Mean", CHANCE, GROUP)),
    "GroupStatistic/median": field(node("FieldAverage.Median", CHANCE, GROUP)),
    "HasMaterial": field(node("MaterialSelection", PAINT), PAINTED, "BOOLEAN", "FACE"),
    "Index": field(INDEX, gives="INT"),
    "Inside": field(node("SampleGrid", DISTANCES, POSITION), CLOUD),
    "InvertMatrix": matrix(node("InvertMatrix", MATRIX)),
    "Island": field(node("InputMeshIsland"), SHARDS, "INT"),
    "MapRange": field(node("MapRange", X, -4, 4, interpolation_type="SMOOTHSTEP")),
    "Math": field(math("MULTIPLY", X, Y)),
    "MatrixAxes": field(node("MatrixDeterminant", MATRIX)),
    "MatrixFromAxes": matrix(node("CombineMatrix", X, Y, Z)),
    "Measure": field(node("AttributeStatistic.Sum", SHEET, Attribute=AREA, domain="FACE")),
    "Mix": field(node("Mix", Z, X, Y, clamp_factor=False)),
    "MultiplyMatrices": matrix(node("MatrixMultiply", MATRIX, MATRIX)),
    "Nearest": field(node("IndexOfNearest"), CLOUD, "INT"),
    # A detail of 3 is four octaves.
    "Noise": field(node("TexNoise", Scale=5, Detail=3)),
    "Normal": vector(NORMAL),
    "OnElements": field(node("FieldOnDomain", CHANCE, domain="FACE")),
    "PointInfo": field(node("InputMeshVertexNeighbors"), gives="INT"),
    "Position": vector(POSITION),
    "Proximity/near": field(node("Proximity.Distance", SHEET, Sample_Position=NEAR)),
    "Proximity/far": field(node("Proximity.Distance", SHEET, Sample_Position=FAR)),
    "Proximity/points": field(node("Proximity.Distance", CLOUD, Sample_Position=ELSEWHERE, target_element="POINTS")),
    "Quaternion": rotation(node("QuaternionToRotation", 1, X, Y, Z)),
    "Ramp": field(node("ValToRGB", Z), gives="FLOAT_COLOR"),
    "Random": field(CHANCE),
    "Raycast": field(node("Raycast.Hit Distance", SHEET, Source_Position=FAR, Ray_Direction=(0.1, 0.1, -1))),
    "Related": field(node("FaceOfCorner", node("CornersOfVertex")), gives="INT"),
    "RotateVector": vector(node("RotateVector", POSITION, POSITION)),
    "RotationMath": rotation(node("RotateRotation", POSITION, NEAR)),
    "SampleCurve": vector(node("SampleCurve.Position", RINGS, Factor=CHANCE, Curve_Index=CURVE_INDEX), RINGS),
    "SampleImage": field(node("ImageTexture", node("Picture"), POSITION), gives="FLOAT_COLOR"),
    "SampleIndex": field(node("SampleIndex", SHEET, X, ANY_INDEX)),
    "SampleNearest": field(node("SampleNearestSurface", SHEET, X, Sample_Position=NEAR)),
    "SampleUv": vector(node("SampleUVSurface", SHEET, POSITION, UV, UV, data_type="FLOAT_VECTOR")),
    "ShortestPath": field(node("InputShortestEdgePaths.Total Cost", FIRST, CHANCE)),
    "Split": field(Z),
    "SplitColor": field(node("SeparateColor", node("CombineColor", X, Y, Z), mode="HSV")),
    "Statistic/mean": field(node("AttributeStatistic.Mean", SHEET, Attribute=CHANCE)),
    "Statistic/median": field(node("AttributeStatistic.Median", SHEET, Attribute=CHANCE)),
    "TransformPoint": matrix(node("CombineTransform", Rotation=(0.5, 0.5, 0.5))),
    "VectorMath": vector(vector_math("CROSS_PRODUCT", POSITION, (1, 2, 3))),
    "VectorNoise": vector(node("TexNoise.Color", Scale=5, Detail=3)),
}

PEERS = SOURCES | MODIFIERS | FIELDS
