//! USD stages as nodes.

use crate::other_tools::model;
use crate::support::*;
use serde_json::json;

/// One square of side 1 in XY, as the body of a Mesh.
const SQUARE: &str = r#"
    point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    uniform token subdivisionScheme = "none"
"#;

/// Two cars of two wheels each: instances within instances, with variants.
pub const FLEET: &str = r#"
class Scope "parts" {
    def Xform "wheel" (variants = { string size = "small" }; prepend variantSets = "size") {
        variantSet "size" = {
            "small" {
                def Cube "tyre" { double size = 1; }
            }
            "large" {
                def Cube "tyre" { double size = 2; }
            }
        }
    }
    def Xform "car" {
        def "front" (instanceable = true; references = </parts/wheel>) {}
        def Xform "back" (instanceable = true; references = </parts/wheel>) {
            double3 xformOp:translate = (4, 0, 0)
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }
    }
}
def Xform "fleet" {
    def "a" (instanceable = true; references = </parts/car>) {}
    def Xform "b" (instanceable = true; references = </parts/car>) {
        double3 xformOp:translate = (0, 0, 10)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
}"#;

/// A limb of two joints whose second turns by 90° in a second, with a blend shape that has an in-between.
pub const LIMB: &str = r#"
def SkelRoot "root" {
    def Skeleton "rig" {
        uniform token[] joints = ["a", "a/b"]
        uniform matrix4d[] bindTransforms = [
            ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)),
            ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 1, 0, 1))]
        rel skel:animationSource = </root/rig/moves>
        def SkelAnimation "moves" {
            uniform token[] joints = ["a/b"]
            float3[] translations = [(0, 1, 0)]
            quatf[] rotations.timeSamples = { 0: [(1, 0, 0, 0)], 24: [(0.70710678, 0, 0, 0.70710678)] }
            half3[] scales = [(1, 1, 1)]
            uniform token[] blendShapes = ["bulge"]
            float[] blendShapeWeights.timeSamples = { 0: [0], 24: [1] }
        }
    }
    def Mesh "limb" {
        SQUARE
        rel skel:skeleton = </root/rig>
        uniform token[] skel:joints = ["a/b", "a"]
        matrix4d primvars:skel:geomBindTransform = ((1, 0, 0, 0), (0, 2, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))
        int[] primvars:skel:jointIndices = [1, 1, 0, 0] (interpolation = "vertex")
        float[] primvars:skel:jointWeights = [1, 1, 1, 1] (interpolation = "vertex")
        uniform token[] skel:blendShapes = ["bulge"]
        rel skel:blendShapeTargets = </root/limb/bulge>
        def BlendShape "bulge" {
            uniform vector3f[] offsets = [(0, 0, 1)]
            uniform vector3f[] inbetweens:half = [(0, 0, 3)] (weight = 0.5)
            uniform int[] pointIndices = [0]
        }
    }
}"#;

pub fn layer(prims: &str) -> String {
    format!("#usda 1.0\n(metersPerUnit = 1)\n{}", prims.replace("SQUARE", SQUARE))
}

fn stage(prims: &str) -> Client {
    let (client, warnings) = Client::opening("a.usda", layer(prims));
    assert_eq!(warnings, "[]");
    client
}

#[test]
fn lengths_go_by_the_unit_and_the_up_axis() {
    let text = format!("#usda 1.0\n(upAxis = \"Z\")\ndef Mesh \"m\" {{ {SQUARE} }}");
    let (mut client, _) = Client::opening("a.usda", text);
    assert_near!(client.bounds_at(0), [[0, 0, -0.01], [0.01, 0, 0]]);
}

#[test]
fn every_transform_operation_acts_in_its_order() {
    let corner = |operations: &[(&str, &str, &str)]| {
        let values = operations.iter().filter(|own| !own.0.is_empty());
        let values = String::from_iter(values.map(|(kind, name, value)| format!("{kind} {name} = {value}\n")));
        let order = Vec::from_iter(operations.iter().map(|own| own.1));
        let prim = format!("def Mesh \"m\" {{ SQUARE {values} uniform token[] xformOpOrder = {order:?} }}");
        stage(&prim).points("m")[2].to_array()
    };
    assert_near!(corner(&[("float3", "xformOp:rotateXYZ", "(90, 90, 0)")]), [1, 0, -1]);
    assert_near!(corner(&[("float3", "xformOp:rotateYXZ", "(90, 90, 0)")]), [0, 1, 1]);
    assert_near!(corner(&[("double", "xformOp:translateZ", "2"), ("half", "xformOp:scaleY", "3")]), [1, 3, 2]);
    assert_near!(corner(&[("quatd", "xformOp:orient", "(0, 0, 0, 1)")]), [-1, -1, 0]);
    let shear = "((1, 0, 0, 0), (2, 1, 0, 0), (0, 0, 1, 0), (0, 0, 5, 1))";
    assert_near!(corner(&[("matrix4d", "xformOp:transform", shear)]), [3, 1, 5]);
    let pivot = "xformOp:translate:pivot";
    let about =
        [("float3", pivot, "(1, 0, 0)"), ("float", "xformOp:rotateZ", "90"), ("", &format!("!invert!{pivot}"), "")];
    assert_near!(corner(&about), [0, 0, 0]);
}

#[test]
fn samples_are_blended_and_a_stronger_default_overrules_them() {
    let turning = r#"def Mesh "m" { SQUARE
        float xformOp:rotateZ.timeSamples = { 0: 0, 24: 360 }
        token visibility.timeSamples = { 0: "inherited", 20: "invisible" }
        uniform token[] xformOpOrder = ["xformOp:rotateZ"] }"#;
    let mut client = stage(turning);
    assert_near!(client.bounds_at(6), [[-1, 0, 0], [0, 1, 0]]);
    assert!(client.bounds_at(20).is_null());
    let still = layer(r#"def "n" (references = @a.usda@</m>) { float xformOp:rotateZ = 180 }"#);
    client.open(&client.write("b.usda", still));
    assert_near!(client.bounds_at(6), [[-1, -1, 0], [0, 0, 0]]);
}

#[test]
fn primvars_and_subsets_follow_faces_that_are_turned_or_left_out() {
    let (mut client, warnings) = Client::opening(
        "a.usda",
        layer(
            r#"
        def Mesh "m" {
            point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
            int[] faceVertexCounts = [2, 3, 3]
            int[] faceVertexIndices = [0, 1, 0, 1, 2, 0, 2, 3]
            uniform token orientation = "leftHanded"
            texCoord2f[] primvars:st = [(0, 0), (1, .25)] (interpolation = "faceVarying")
            int[] primvars:st:indices = [0, 0, 0, 1, 0, 0, 0, 0]
            int[] primvars:tag = [7, 8, 9] (interpolation = "uniform")
            float[] primvars:short = [1, 2] (interpolation = "vertex")
            string primvars:note = "x"
            custom float mass = 3
            def GeomSubset "top" { int[] indices = [2]
                rel material:binding = </red> }
        }
        def Material "red" {
            token outputs:surface.connect = </red/s.outputs:surface>
            color3f inputs:tint = (1, 0, 0)
            def Shader "s" { uniform token info:id = "UsdPreviewSurface"
                color3f inputs:diffuseColor.connect = </red.inputs:tint> }
        }"#,
        ),
    );
    for left_out in ["fewer than three", "`short`", "`note`", "`mass`", "control cage"] {
        assert_has(&warnings, left_out);
    }
    let geometry = client.scene.get("m", "geometry").unwrap().to::<nestwire::Geometry>().unwrap();
    let copy = geometry.copies().next().unwrap();
    assert_eq!(copy.mesh.faces().corners(), [0, 2, 1, 0, 3, 2]);
    assert_eq!(copy.mesh.find_attribute("uv").unwrap().get(2), [1.0, 0.75]);
    assert_eq!(copy.mesh.find_attribute("tag").unwrap().as_ints().unwrap(), [8, 9]);
    let color = |face| copy.material(copy.mesh.material_slot(face)).unwrap().base_color.0;
    assert_eq!([color(0), color(1)], [[0.8, 0.8, 0.8, 1.0], [1.0, 0.0, 0.0, 1.0]]);
}

#[test]
fn gprims_lie_along_their_axes() {
    let bounds = |prim: &str| stage(prim).bounds_at(0);
    assert_near!(bounds(r#"def Cylinder "c" { double height = 6 }"#), [[-1, -1, -3], [1, 1, 3]]);
    assert_near!(bounds(r#"def Capsule "c" { uniform token axis = "X" }"#), [[-1, -0.5, -0.5], [1, 0.5, 0.5]]);
    assert_near!(bounds(r#"def Plane "p" { double width = 4; uniform token axis = "X" }"#), [[0, -1, -2], [0, 1, 2]]);
    let mut cone = stage(r#"def Cone "c" { uniform token axis = "X" }"#);
    let points = cone.points("scene");
    assert_eq!(points.iter().filter(|point| point.x > 0.99).count(), 1, "the tip is at +X");
    assert!(stage(r#"def Capsule "c" {}"#).is_sound("scene"));
}

#[test]
fn curves_of_each_basis_pass_where_they_should() {
    let points = |settings: &str| {
        let controls = "point3f[] points = [(0, 0, 0), (0, 6, 0), (6, 6, 0), (6, 0, 0)]\nint[] curveVertexCounts = [4]";
        let (kind, settings) = settings.split_once(' ').unwrap();
        let points = stage(&format!("def {kind} \"c\" {{ {controls}\n{settings} }}")).points("c");
        [0, points.len() / 2, points.len() - 1].map(|index| points[index].truncate().to_array())
    };
    assert_near!(points("BasisCurves "), [[0, 0], [3, 4.5], [6, 0]]);
    assert_near!(points(r#"BasisCurves uniform token basis = "bspline""#), [[1, 5], [3, 5.75], [5, 5]]);
    let pinned = r#"BasisCurves uniform token basis = "catmullRom"; uniform token wrap = "pinned""#;
    assert_near!(points(pinned), [[0, 0], [3, 6.75], [6, 0]]);
    let nurbs = "NurbsCurves int[] order = [4]; double[] knots = [0, 0, 0, 0, 1, 1, 1, 1]";
    assert_near!(points(nurbs), [[0, 0], [3, 4.5], [6, 0]]);
}

#[test]
fn instances_within_instances_share_modules_in_text_and_binary() {
    for (name, bytes) in [("a.usda", layer(FLEET).into()), ("a.usdc", std::fs::read(model("fleet.usdc")).unwrap())] {
        let (mut client, warnings) = Client::opening(name, bytes);
        assert_has(&warnings, "`small` was taken; you can choose `large`");
        assert_eq!([client.count_of("Module"), client.count_of("Instance"), client.count_of("Box")], [2, 4, 1]);
        assert_near!(client.bounds_at(0), [[-0.5, -0.5, -0.5], [4.5, 0.5, 10.5]]);
    }
}

#[test]
fn a_variant_is_chosen_everywhere_or_for_one_prim() {
    let mut client = Client::new();
    let path = client.write("a.usda", layer(FLEET));
    let mut volume = |variants| {
        client.call("open", json!({ "path": path, "variants": variants }));
        client.measures("fleet")[1]
    };
    assert_near!(volume(json!(["size=large"])), 32);
    assert_near!(volume(json!(["/fleet/b/back{size=large}"])), 11);
    assert_near!(volume(json!(["/fleet/b/back{size=small}", "size=large"])), 25);
    let refusal = client.refused("format", command("open", json!({ "path": path, "variants": ["size=huge"] })));
    assert_has(&refusal, "large, small");

    let mut linked =
        Client::new().after([add("File", "f", "scene", json!({ "path": path, "variants": ["size=large"] }))]);
    assert_near!(linked.bounds_at(0), [[-1, -1, -1], [5, 1, 11]]);
}

#[test]
fn an_instancer_turns_scales_and_hides_its_copies() {
    let mut client = stage(
        r#"def PointInstancer "i" (inactiveIds = [2]) {
        rel prototypes = [</i/p/small>, </i/p/sheet>]
        int[] protoIndices = [0, 1, 0]
        point3f[] positions.timeSamples = { 0: [(0, 0, 0), (5, 0, 0), (99, 0, 0)], 10: [(0, 0, 4), (5, 0, 0), (99, 0, 0)] }
        quath[] orientations = [(1, 0, 0, 0), (0, 1, 0, 0), (1, 0, 0, 0)]
        float3[] scales = [(1, 1, 1), (1, 3, 1), (1, 1, 1)]
        over "p" { def Cube "small" {}
            def Mesh "sheet" { SQUARE } } }"#,
    );
    assert_near!(client.bounds_at(5), [[-1, -3, 0], [6, 1, 3]]);
    assert_eq!(client.stats()["objects"], 2);
    assert_near!(client.reopened().bounds_at(10), [[-1, -3, 0], [6, 1, 5]]);
}

#[test]
fn points_are_blended_and_faces_change_in_steps() {
    let mut client = stage(
        r#"def Mesh "m" {
        uniform token subdivisionScheme = "none"
        point3f[] points.timeSamples = {
            0: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], 4: [(0, 0, 0), (3, 0, 0), (0, 1, 0)],
            8: [(0, 0, 0), (5, 0, 0), (5, 1, 0), (0, 1, 0)] }
        int[] faceVertexCounts.timeSamples = { 0: [3], 8: [4] }
        int[] faceVertexIndices.timeSamples = { 0: [0, 1, 2], 8: [0, 1, 2, 3] } }"#,
    );
    for (frame, area) in [(2.0, 1.0), (7.0, 1.5), (8.0, 5.0)] {
        client.scene.seek(frame).unwrap();
        assert_near!(client.measures("m")[0], area);
    }
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_its_in_betweens() {
    let mut client = stage(LIMB);
    let mut at = |frame, point: usize| {
        client.scene.seek(frame).unwrap();
        client.points("limb")[point].to_array()
    };
    assert_near!(at(0.0, 3), [0, 2, 0]);
    assert_near!(at(24.0, 3), [-1, 1, 0]);
    assert_near!([6.0, 12.0, 18.0, 24.0].map(|frame| at(frame, 0)[2]), [1.5, 3, 2, 1]);
}

#[test]
fn lights_and_cameras_get_true_units() {
    let mut client = stage(
        r#"def DistantLight "sun" {}
        def SphereLight "bulb" { float inputs:radius = 2; float inputs:exposure = 1 }
        def Camera "eye" { float focalLength = 1; float verticalAperture = 2; float horizontalAperture = 3 }"#,
    );
    assert_about(client.get("sun.intensity").as_f64().unwrap(), 3.36, 0.01);
    assert_near!(client.get("bulb.intensity"), 8.0 * std::f64::consts::PI);
    assert_near!([client.get("eye.fov"), client.get("eye.aspect")], [90, 1.5]);
}

#[test]
fn a_light_grows_brighter_with_its_scale_unless_it_is_normalized() {
    let mut client = stage(
        r#"def Xform "rig" { float3 xformOp:scale = (2, 2, 2); uniform token[] xformOpOrder = ["xformOp:scale"]
            def SphereLight "bulb" { float inputs:radius = 1 }
            def SphereLight "even" { bool inputs:normalize = 1 } }"#,
    );
    assert_near!([client.get("bulb.intensity"), client.get("even.intensity")], [4.0 * std::f64::consts::PI, 0.25]);
}

#[test]
fn a_scope_and_a_prim_without_a_type_have_no_place() {
    for kind in ["Scope", ""] {
        let prims = format!(
            r#"def {kind} "s" {{ double xformOp:translateX = 5; uniform token[] xformOpOrder = ["xformOp:translateX"]
                def Cube "c" {{}} }}"#
        );
        let (mut client, warnings) = Client::opening("a.usda", layer(&prims));
        assert_has(&warnings, "`xformOpOrder`");
        assert_near!(client.bounds_at(0), [[-1, -1, -1], [1, 1, 1]]);
    }
}

#[test]
fn another_frame_rate_is_named_and_its_frames_are_exact() {
    let turning = r#"def Cube "c" { float xformOp:rotateZ.timeSamples = { 0: 0, 30: 90 }
        double xformOp:translateX = 100
        uniform token[] xformOpOrder = ["xformOp:rotateZ", "xformOp:translateX"] }"#;
    let (mut client, warnings) =
        Client::opening("a.usda", layer(turning).replace("= 1)", "= 1; framesPerSecond = 30)"));
    assert_has(&warnings, "an `fps` of 30, a `first_frame` of 0 and a `last_frame` of 30");
    for (fps, frame, degrees) in [(24, 8.0, 30_f64), (30, 7.0, 21.0)] {
        client.run(set("scene.fps", fps));
        client.scene.seek(frame).unwrap();
        let (sine, cosine) = degrees.to_radians().sin_cos();
        assert_near!(client.origin("c"), [100.0 * cosine, 100.0 * sine, 0]);
    }
}

#[test]
fn a_layer_reads_as_users_save_it() {
    let clean = layer(
        r#"// it's a comment
        def Mesh "größe" (displayName = "a \"b\"") { SQUARE
        normal3f[] normals = [(0, 0, 1.), (nan, nan, nan), (0, 0, .5), (0, 0, 1)] }"#,
    );
    let in_utf_16 = Vec::from_iter(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes));
    for (name, bytes) in [("a.USDA", clean.replace('\n', "\r\n").into_bytes()), ("a.usdc", in_utf_16)] {
        let (mut client, _) = Client::opening(name, bytes);
        assert_eq!(client.stats()["faces"], 1);
        assert_eq!(client.call("node", json!({ "node": "a_b" }))["name"], "a \"b\"");
    }
}

#[test]
fn a_jump_between_value_clips_is_named() {
    let mut client = Client::new();
    let mut with = |first: &str| {
        for (name, samples) in [("first.usda", first), ("second.usda", "8: 1")] {
            let moving = format!("def \"a\" {{ double xformOp:translateX.timeSamples = {{ {samples} }} }}");
            client.write(name, layer(&moving));
        }
        let clipped = r#"def Cube "a" (clips = { dictionary default = {
                asset[] assetPaths = [@first.usda@, @second.usda@]
                string primPath = "/a"
                double2[] active = [(0, 0), (8, 1)] } }) {
            double xformOp:translateX
            uniform token[] xformOpOrder = ["xformOp:translateX"] }"#;
        client.open(&client.write("a.usda", layer(clipped)))
    };
    assert_has(&with("0: 0"), "`xformOp:translateX` jumps");
    assert_eq!(with("0: 0, 8: 1"), "[]");
}

#[test]
fn what_changes_above_or_beside_a_mesh_changes_it_too() {
    let mut client = stage(
        r#"def Xform "top" {
        token visibility.timeSamples = { 0: "inherited", 9: "invisible" }
        color3f[] primvars:displayColor.timeSamples = { 0: [(0, 0, 0)], 8: [(1, 0, 0)] }
        float primvars:heat.timeSamples = { 0: 0, 8: 4 }
        def Mesh "free" { SQUARE
            uniform token[] xformOpOrder = ["!resetXformStack!"] } }"#,
    );
    client.scene.seek(4.0).unwrap();
    assert_near!(client.colors(), [[0.5, 0, 0, 1]]);
    assert_near!(client.formula("@heat", "Faces of free"), [2]);
    assert!(client.bounds_at(9).is_null());
}

#[test]
fn a_proxy_is_hidden_but_for_what_in_it_says_otherwise() {
    let mut client = stage(
        r#"def Xform "stand_in" { uniform token purpose = "proxy"
        def Sphere "rough" {}
        def Cube "fine" { uniform token purpose = "render" } }"#,
    );
    assert_eq!(client.stats()["faces"], 6);
}

#[test]
fn a_sample_holds_until_it_is_blocked() {
    let mut client = stage(
        r#"def Cube "c" { double3 xformOp:translate.timeSamples = { 0: (5, 0, 0), 10: None }
        uniform token[] xformOpOrder = ["xformOp:translate"] }"#,
    );
    assert_near!(client.bounds_at(7)[0][0], 4);
}

#[test]
fn a_mask_leaves_the_colour_as_it_is() {
    let mut client = Client::new();
    client.write("mask.png", four_color_png());
    client.open(&client.write(
        "a.usda",
        layer(
            r#"def Mesh "m" { SQUARE
            rel material:binding = </cut> }
        def Material "cut" { token outputs:surface.connect = </cut/s.outputs:surface>
            def Shader "s" { uniform token info:id = "UsdPreviewSurface"
                float inputs:opacity.connect = </cut/t.outputs:r> }
            def Shader "t" { uniform token info:id = "UsdUVTexture"
                asset inputs:file = @mask.png@ } }"#,
        ),
    ));
    let texture = client.material("cut", "material").base_color_texture.clone().unwrap();
    let pixels = image::load_from_memory(texture.image.as_ref().unwrap().bytes()).unwrap().into_rgba8();
    assert_eq!([pixels[(0, 0)].0, pixels[(1, 0)].0], [[255; 4], [255, 255, 255, 0]]);
}
