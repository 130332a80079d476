//! Which material and which colours a prim of a USD stage gets.

use crate::support::*;
use crate::usd_import::layer;
use nestwire::EvaluatedScene;

const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];
const BLUE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];
const WHITE: [f32; 4] = [1.0; 4];

/// With the materials `/red` and `/blue`.
fn stage(prims: &str) -> (Client, String) {
    let material = |(name, color)| {
        format!(
            r#"def Material "{name}" {{
                token outputs:surface.connect = </{name}/s.outputs:surface>
                def Shader "s" {{ uniform token info:id = "UsdPreviewSurface"; color3f inputs:diffuseColor = {color} }}
            }}
            "#
        )
    };
    let materials = String::from_iter([("red", "(1, 0, 0)"), ("blue", "(0, 0, 1)")].map(material));
    Client::opening("a.usda", layer(&(materials + prims)))
}

/// Of each mesh that is drawn: its material's colour times its tint and its first `color`.
fn colors(prims: &str) -> Vec<[f32; 4]> {
    let evaluated = EvaluatedScene::of(&mut stage(prims).0.scene).unwrap();
    let copies = evaluated.items.iter().flat_map(|item| item.copies());
    let shown = copies.map(|copy| {
        let base = copy.material(0).map_or(WHITE, |own| own.base_color.0.map(|channel| channel as f32));
        let own = copy.mesh.attribute("color", 4).map_or(glam::Vec4::ONE, |own| glam::Vec4::from_slice(own.get(0)));
        (glam::Vec4::from(base) * own * copy.tint().unwrap_or(glam::Vec4::ONE)).to_array()
    });
    shown.collect()
}

#[test]
fn collections_bind_by_their_members_and_their_strength() {
    let with = |collection: &str, strength: &str| {
        colors(&format!(
            r#"def Xform "w" {{
                {collection}
                rel material:binding:collection:c = [</w.collection:c>, </red>] (bindMaterialAs = "{strength}")
                def Xform "g" {{ def Mesh "a" {{ SQUARE }} }}
                def Mesh "b" {{ SQUARE rel material:binding = </blue> }} }}"#
        ))
    };
    let both = "rel collection:c:includes = [</w/g>, </w/b>]";
    let weak = |collection: &str| with(collection, "weakerThanDescendants");
    assert_eq!(weak(both), [RED, BLUE]);
    assert_eq!(with(both, "strongerThanDescendants"), [RED, RED]);
    assert_eq!(weak(&format!("{both}; uniform token collection:c:expansionRule = \"explicitOnly\"")), [WHITE, BLUE]);
    assert_eq!(weak(&format!("{both}; rel collection:c:excludes = </w/g/a>")), [WHITE, BLUE]);
    assert_eq!(weak("uniform bool collection:c:includeRoot = 1"), [RED, BLUE]);
    let circle =
        "rel collection:c:includes = </w.collection:d>; rel collection:d:includes = [</w/g>, </w.collection:c>]";
    assert_eq!(weak(circle), [RED, BLUE]);

    let (_, warnings) = stage(r#"def Cube "c" { uniform pathExpression collection:c:membershipExpression = "//a" }"#);
    assert_has(&warnings, "`collection:c:membershipExpression`");
}

#[test]
fn a_purpose_is_settled_over_all_prims_before_the_next() {
    const STRONG: &str = r#"(bindMaterialAs = "strongerThanDescendants")"#;
    let with = |outer: &str, inner: &str| {
        let [outer, inner] =
            [outer, inner].map(|text| text.replace('$', "\nrel material:binding").replace('!', STRONG));
        let prims = format!(
            r#"def Xform "w" {{ uniform bool collection:c:includeRoot = 1
                {outer}
                def Mesh "m" {{ SQUARE {inner} }} }}"#
        );
        colors(&prims.replace("RED", "[</w.collection:c>, </red>]").replace("BLUE", "[</w.collection:c>, </blue>]"))
    };
    for (outer, inner) in [
        ("$:preview = </red>", "$ = </blue>"),
        ("$ = </red>", "$:full = </blue>"),
        ("$ = </blue> !", "$:preview = </red>"),
        ("$:full = </red>", ""),
        ("$:collection:full:c = BLUE $:collection:preview:c = RED", "$ = </blue>"),
        // Among collections: the first that is strong enough, in the order of a dictionary or as they are reordered.
        ("$:collection:a = BLUE $:collection:z = RED !", "$ = </blue>"),
        ("$:collection:a = RED $ = </blue> !", "$ = </blue>"),
        ("$:collection:Zinc = BLUE $:collection:brass = RED", ""),
        ("$:collection:c10 = BLUE $:collection:c2 = RED", ""),
        (r#"reorder properties = ["material:binding:collection:z"] $:collection:a = BLUE $:collection:z = RED"#, ""),
    ] {
        assert_eq!(with(outer, inner), [RED], "{outer} above {inner}");
    }
}

#[test]
fn an_instancers_colour_reaches_nested_copies_and_passes_over_proxies() {
    let with = |prototype: &str| {
        format!(
            r#"over "library" {{ def Mesh "m" {{ SQUARE }} }}
            def PointInstancer "i" {{ ONE rel prototypes = </i/p>
                color3f[] primvars:displayColor = [(0, 1, 0)] (interpolation = "vertex")
                {prototype} }}"#
        )
        .replace("ONE", "int[] protoIndices = [0]\npoint3f[] positions = [(0, 0, 0)]\n")
    };
    assert_eq!(colors(&with(r#"def PointInstancer "p" { ONE rel prototypes = </library/m> }"#)), [GREEN]);
    let with_proxy = r#"def Xform "p" { def Cube "rough" { uniform token purpose = "proxy" }
        def Mesh "fine" { SQUARE rel material:binding = </red> } }"#;
    assert_eq!(colors(&with(with_proxy)), [RED]);
    let half_bound = r#"def Mesh "p" { SQUARE def GeomSubset "s" { rel material:binding = </red> } }"#;
    assert_has(&stage(&with(half_bound)).1, "in USD on some of `/i/p`");
}

#[test]
fn an_instancers_colour_shows_only_where_nothing_else_gives_one() {
    let instancer = |color: &str| {
        format!(
            r#"def PointInstancer "i" {{
                rel prototypes = [</i/bare>, </i/bound>, </i/own>]
                int[] protoIndices = [0, 1, 2]
                point3f[] positions = [(0, 0, 0), (2, 0, 0), (4, 0, 0)]
                color3f[] primvars:displayColor = {color}
                def Mesh "bare" {{ SQUARE }}
                def Mesh "bound" {{ SQUARE rel material:binding = </red> }}
                def Mesh "own" {{ SQUARE color3f[] primvars:displayColor = [(0, 0, 1)] }} }}"#
        )
    };
    assert_eq!(
        colors(&instancer(r#"[(0, 1, 0), (0, 1, 0), (0, 1, 0)] (interpolation = "vertex")"#)),
        [GREEN, RED, BLUE]
    );
    assert_eq!(colors(&instancer("[(0, 0.5, 0)]")), [[0.0, 0.5, 0.0, 1.0], RED, BLUE]);
}

#[test]
fn a_mesh_does_not_take_the_colour_of_one_around_it() {
    let prims = r#"def Mesh "outer" { SQUARE color3f[] primvars:displayColor = [(1, 0, 0)]
        def Mesh "inner" { SQUARE color3f[] primvars:displayColor = [(0, 1, 0)] (interpolation = "uniform") } }"#;
    assert_eq!(colors(prims), [RED, GREEN]);
    assert_eq!(colors(&prims.replace(r#"Mesh "outer" { SQUARE"#, r#"Cube "outer" {"#)), [RED, GREEN]);
}

#[test]
fn primvars_are_inherited_past_a_declaration_and_with_their_indices() {
    let declared = r#"def Xform "w" { color3f[] primvars:displayColor = [(1, 0, 0)]
        def Mesh "m" { SQUARE color3f[] primvars:displayColor } }"#;
    assert_eq!(colors(declared), [RED]);
    assert_eq!(colors(&declared.replace("displayColor }", "displayColor = None }")), [RED]);
    let instance = |index| {
        format!(
            r#"def Xform "i{index}" (instanceable = true; references = </part>) {{
                color3f[] primvars:displayColor = [(1, 0, 0), (0, 0, 1)]
                int[] primvars:displayColor:indices = [{index}] }}
            "#
        )
    };
    let prims = format!(r#"{} class "part" {{ def Mesh "m" {{ SQUARE }} }}"#, instance(0) + &instance(1));
    assert_eq!(colors(&prims), [RED, BLUE]);
}

#[test]
fn an_uneven_opacity_is_kept() {
    let opacity = r#"float[] primvars:displayOpacity = [0.25, 1, 1, 1] (interpolation = "vertex")"#;
    let colored = format!("def Mesh \"m\" {{ SQUARE {opacity}\n color3f[] primvars:displayColor = [(1, 0, 0)] }}");
    assert_eq!(colors(&colored), [[1.0, 0.0, 0.0, 0.25]]);
    assert_eq!(stage(&colored).0.material("m", "material").alpha_mode, nestwire::AlphaMode::Blend);
    let (mut client, _) = stage(&format!("def Mesh \"m\" {{ SQUARE {opacity} }}"));
    assert_has(&client.mesh("m").to_string(), "displayOpacity");
}

#[test]
fn an_export_says_that_it_cannot_tint_what_has_colours() {
    let (mut client, _) = stage(
        r#"def PointInstancer "i" {
            rel prototypes = </i/pair>
            int[] protoIndices = [0, 0]
            point3f[] positions = [(0, 0, 0), (2, 0, 0)]
            color3f[] primvars:displayColor = [(0, 1, 0), (1, 0, 0)] (interpolation = "vertex")
            def Xform "pair" { def Mesh "bare" { SQUARE }
                def Mesh "own" { SQUARE color3f[] primvars:displayColor = [(0, 0, 1)] (interpolation = "uniform") } } }"#,
    );
    assert_has(&client.open(&client.path("a.usda")), "in USD on some of `/i/pair`");
    let answer = client.call("export", serde_json::json!({ "path": client.path("out.usda") }));
    assert_has(&answer.to_string(), "not that of its copies");
}

#[test]
fn white_copies_leave_their_material_as_it_is_in_an_export() {
    let (mut client, _) = stage(
        r#"def PointInstancer "i" {
            rel prototypes = [</i/bare>, </i/bound>]
            int[] protoIndices = [0, 1, 0, 1]
            point3f[] positions = [(0, 0, 0), (2, 0, 0), (4, 0, 0), (6, 0, 0)]
            color3f[] primvars:displayColor = [(0, 1, 0), (0, 1, 0), (0, 0, 1), (0, 0, 1)] (interpolation = "vertex")
            def Mesh "bare" { SQUARE }
            def Mesh "bound" { SQUARE rel material:binding = </red> } }"#,
    );
    let answer = client.call("export", serde_json::json!({ "path": client.path("out.usda") }));
    assert!(!answer.to_string().contains("multiply"), "{answer}");
    assert_has(&std::fs::read_to_string(client.path("out.usda")).unwrap(), "diffuseColor = (1, 0, 0)");
}
