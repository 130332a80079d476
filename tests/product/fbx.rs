//! FBX files as nodes.

use crate::other_tools::model;
use crate::support::*;
use serde_json::json;

/// A pentagon in inches with Z up, beside its node, which turns about a pivot along a cubic curve.
pub const PENTAGON: &str = r#"; FBX 7.5.0 project file
FBXHeaderExtension: { FBXVersion: 7500 }
GlobalSettings: { Properties70: {
    P: "UpAxis", "int", "Integer", "",2
    P: "CoordAxis", "int", "Integer", "",0
    P: "FrontAxis", "int", "Integer", "",1
    P: "FrontAxisSign", "int", "Integer", "",-1
    P: "UnitScaleFactor", "double", "Number", "",2.54
} }
Objects: {
    Geometry: 1, "Geometry::shape", "Mesh" {
        Vertices: *15 { a: 0,0,0,10,0,0,10,10,0,5,20,0,0,10,0 }
        PolygonVertexIndex: *5 { a: 0,1,2,3,-5 }
    }
    Model: 2, "Model::house", "Mesh" { Properties70: {
        P: "RotationPivot", "Vector3D", "Vector", "",10,0,0
        P: "GeometricTranslation", "Vector3D", "Vector", "",0,0,100
    } }
    Material: 3, "Material::brick", "" { ShadingModel: "lambert"
        Properties70: {
            P: "DiffuseColor", "Color", "", "A",1,0.5,0
            P: "DiffuseFactor", "Number", "", "A",0.5
    } }
    AnimationStack: 4, "AnimStack::turn", "" { }
    AnimationLayer: 5, "AnimLayer::base", "" { }
    AnimationCurveNode: 6, "AnimCurveNode::R", "" { }
    AnimationCurve: 7, "AnimCurve::", "" {
        KeyTime: *2 { a: 0,46186158000 }
        KeyValueFloat: *2 { a: 0,180 }
        KeyAttrFlags: *1 { a: 1032 }
        KeyAttrDataFloat: *4 { a: 0,0,218434821,0 }
        KeyAttrRefCount: *1 { a: 2 }
    }
}
Connections: {
    C: "OO",2,0
    C: "OO",1,2
    C: "OO",3,2
    C: "OO",5,4
    C: "OO",6,5
    C: "OP",6,2, "Lcl Rotation"
    C: "OP",7,6, "d|Z"
}
"#;

#[test]
fn units_axes_pivots_and_curves_act_as_in_the_authoring_program() {
    let (mut client, warnings) = Client::opening("a.fbx", PENTAGON);
    assert_eq!(warnings, "[]");
    assert_near!(client.bounds_at(0), [[0, 2.54, -0.508], [0.254, 2.54, 0]]);
    assert_near!(client.bounds_at(24), [[0.254, 2.54, 0], [0.508, 2.54, 0.508]]);
    client.scene.seek(6.0).unwrap();
    // A quarter of the way along a curve with flat ends.
    assert_within(&client.get("house.rotation"), json!([0, 0, 180.0 * 0.15625]), 1e-2);
    assert_eq!(client.stats()["faces"], 1);
    assert_near!(client.material("brick", "material").base_color.0, [0.5, 0.25, 0, 1]);
}

#[test]
fn a_character_has_its_skin_its_shapes_its_texture_and_its_takes() {
    let mut client = Client::new();
    assert_eq!(client.open(&model("arm.fbx")), "[]");
    assert_near!(client.bounds_at(0), [[-0.1, 0, -0.1], [0.1, 2, 0.1]]);
    assert_near!(client.bounds_at(24), [[-1, 0, -0.1], [0.1, 1.1, 0.1]]);
    client.run(batch([set("clip.clip", "rig|wave"), set("foot.weight", 1)]));
    assert_near!(client.bounds_at(24), [[-0.1, -0.5, -0.1], [1, 1.1, 0.1]]);
    assert_near!(client.get("rig.scale"), [1, 1, 1]);
    let skin = client.material("skin", "material");
    assert!(skin.base_color_texture.is_some());
    assert_near!(skin.roughness, 0.3);
    assert_near!(client.matrix("eye.world").transform_point3(glam::DVec3::NEG_Z).to_array(), [0, 1, 4]);
    assert_near!([client.get("eye.near"), client.get("eye.far")], [0.1, 1000]);
    assert_near!(client.through("a.glb").bounds_at(24), client.bounds_at(24));
}

#[test]
fn a_cut_file_is_refused() {
    let mut client = Client::new();
    let binary = std::fs::read(model("arm.fbx")).unwrap();
    for bytes in [&binary[..binary.len() / 2], &PENTAGON.as_bytes()[..600], &PENTAGON.as_bytes()[..PENTAGON.len() - 60]]
    {
        assert_has(&client.unopenable("a.fbx", bytes), "cut short");
    }
    assert_has(&client.unopenable("a.fbx", "hello"), "no FBX");
}

#[test]
fn left_handed_axes_and_another_frame_rate_are_named() {
    let with = |setting: &str| {
        Client::opening("a.fbx", PENTAGON.replace(r#"P: "UnitScale"#, &format!("P: {setting}\nP: \"UnitScale"))).1
    };
    assert_has(&with(r#""CoordAxisSign", "int", "Integer", "",-1"#), "left-handed");
    assert_has(&with(r#""TimeMode", "enum", "", "",6"#), "30 frames a second");
}
