//! The materials of an OBJ, as other programs write and read them.

use crate::support::*;
use image::RgbaImage;
use nestwire::{AlphaMode, Material, Texture};
use serde_json::json;
use std::sync::Arc;

const BLENDER: &str = "# Blender 5.3.1 MTL File: 'None'\n";

/// A scene of one triangle in the material `m`, with its warnings. The images that are listed here lie beside it.
fn opened(header: &str, statements: &str) -> (Client, String) {
    let mut client = Client::new();
    let images: [(&str, &[[u8; 4]]); 5] = [
        ("red.png", &[[200, 0, 0, 255]]),
        ("2  greys.png", &[[40, 40, 40, 255], [220, 220, 220, 255]]),
        ("leaf.png", &[[0, 200, 0, 255], [0, 100, 0, 0]]),
        ("white.png", &[[255; 4]]),
        ("dents.png", &[[100, 128, 250, 255], [156, 128, 250, 255]]),
    ];
    for (name, row) in images {
        RgbaImage::from_raw(row.len() as u32, 1, row.concat()).unwrap().save(client.path(name)).unwrap();
    }
    client.write("a.mtl", format!("{header}newmtl m\n{}", statements.replace("; ", "\n")));
    let obj = client.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n");
    let warnings = client.open(&obj);
    (client, warnings)
}

/// It must open without a warning, and look the same after it has been through an export.
#[track_caller]
fn material(header: &str, statements: &str) -> Arc<Material> {
    let (mut client, warnings) = opened(header, statements);
    assert_eq!(warnings, "[]");
    let material = client.material("m", "material");
    assert_eq!(client.through("again.obj").material("m", "material"), material, "{statements}");
    material
}

fn pixels(texture: &Option<Arc<Texture>>) -> Vec<[u8; 4]> {
    let image = texture.as_ref().unwrap().image.as_ref().unwrap();
    image::load_from_memory(image.bytes()).unwrap().to_rgba8().pixels().map(|pixel| pixel.0).collect()
}

#[test]
fn a_map_is_darkened_only_by_a_factor_that_is_meant() {
    for (header, factors, wanted) in [
        ("", "", 1.0),
        ("", "Kd 0 0 0; Ke 0 0 0", 1.0),
        ("", "Kd 0.5 0.5 0.5; Ke 0.5", 0.5),
        ("", "Kd 0,5 0,5 0,5; Ke 0,5 0,5 0,5 # half", 0.5),
        (BLENDER, "Kd 0.8 0.8 0.8; Ke 0 0 0", 1.0),
    ] {
        for statements in
            [format!("map_Kd red.png; map_Ke red.png; {factors}"), format!("{factors}; map_Kd red.png; map_Ke red.png")]
        {
            let material = material(header, &statements);
            assert_eq!(
                [material.base_color.0, material.emissive.0],
                [[wanted, wanted, wanted, 1.0]; 2],
                "{statements}"
            );
        }
    }
    let (mut client, warnings) = opened("", "map_Ke lost.png");
    assert_has(&warnings, "lost.png");
    assert_near!(client.get("m.emissive"), [0, 0, 0, 1]);

    let mut switched_off = opened("", "map_Ke red.png").0.after([set("m.emissive", json!([0, 0, 0]))]);
    assert_near!(switched_off.through("off.obj").get("m.emissive"), [0, 0, 0, 1]);
}

#[test]
fn a_map_of_opacity_becomes_the_alpha_of_the_colours() {
    for (statements, wanted) in [
        ("map_Kd leaf.png; map_d leaf.png", [[0, 200, 0, 255], [0, 100, 0, 0]]),
        ("map_d 2  greys.png; map_Kd red.png", [[200, 0, 0, 40], [200, 0, 0, 220]]),
        ("map_Kd red.png; map_d leaf.png; d 0", [[200, 0, 0, 255], [200, 0, 0, 0]]),
        ("map_d -imfchan g leaf.png", [[255, 255, 255, 200], [255, 255, 255, 100]]),
    ] {
        let material = material("", statements);
        assert_eq!((material.alpha_mode, material.base_color.0[3]), (AlphaMode::Blend, 1.0), "{statements}");
        assert_eq!(pixels(&material.base_color_texture), wanted, "{statements}");
    }
    for statements in ["map_Kd red.png; map_d red.png", "map_Kd leaf.png", "d 1; Tr 1"] {
        assert_eq!(material("", statements).alpha_mode, AlphaMode::Opaque, "{statements}");
    }
    assert_has(&opened("", "map_Kd red.png; map_d -s 2 2 leaf.png").1, "`leaf.png` is placed otherwise than `red.png`");
}

#[test]
fn a_bump_map_counts_if_it_has_normals() {
    for statement in ["map_Bump -bm 0.75", "bump -bm 0,75 -mm 0 1 -blendu on", "norm -bm 0.75"] {
        let material = material("", &format!("{statement} -s 2 3 dents.png"));
        assert_eq!((material.normal_scale, pixels(&material.normal_texture).len()), (0.75, 2));
        assert_eq!(material.normal_texture.as_ref().unwrap().tiling.to_array(), [2.0, 3.0]);
    }
    for heights in ["2  greys.png", "white.png", "red.png"] {
        let (mut client, warnings) = opened("", &format!("bump -bm 2 {heights}"));
        assert_has(&warnings, &format!("`{heights}` has heights and not normals"));
        assert_eq!(client.material("m", "material").normal_texture, None);
    }
}

#[test]
fn roughness_and_metal_come_in_both_of_blenders_ways() {
    let extended = "Ps 0.000000; Pc 0.000000; Pcr 0.030000; aniso 0.000000; anisor 0.000000";
    for statements in ["Ka 0.8 0.8 0.8; Ns 250; illum 3".to_owned(), format!("Pr 0.5; Pm 0.8; illum 3; {extended}")] {
        let material = material(BLENDER, &statements);
        assert_eq!([material.metallic, material.roughness], [0.8, 0.5]);
    }
    for statements in ["map_Ns 2  greys.png; map_refl white.png", "map_Pm white.png; map_Pr 2  greys.png"] {
        let material = material(BLENDER, statements);
        assert_eq!([material.metallic, material.roughness], [1.0; 2]);
        assert_eq!(pixels(&material.metallic_roughness_texture), [[255, 40, 255, 255], [255, 220, 255, 255]]);
    }
    assert_eq!(material("", "Ka 0.8 0.8 0.8; illum 3").metallic, 0.0);
    let warnings = opened("", "map_Ns white.png; Pc 1").1;
    assert!(warnings.contains("`map_Ns`") && warnings.contains("`Pc`"), "{warnings}");

    let mut halved = opened("", "Pr 0.5; map_Pr 2  greys.png").0.through("halved.obj");
    let material = halved.material("m", "material");
    assert_eq!([material.metallic, material.roughness], [0.0, 1.0]);
    assert_eq!(pixels(&material.metallic_roughness_texture), [[255, 20, 255, 255], [255, 110, 255, 255]]);
}

#[test]
fn an_export_has_the_statements_that_blender_reads_and_names_what_it_cannot_hold() {
    let (mut client, _) = opened("", "map_Kd leaf.png; map_d leaf.png; norm -bm 0.5 dents.png");
    client.run(batch([wire("texture.texture", "m.occlusion_texture"), set("texture.turn", 30)]));
    let warnings = client.call("export", json!({ "path": client.path("out.obj") }))["warnings"].to_string();
    assert_has(&warnings, "the occlusion texture of `m`");
    assert_has(&warnings, "the turn of a texture of `m`");
    let text = std::fs::read_to_string(client.path("out.mtl")).unwrap();
    for line in ["map_d out_1.png", "map_Bump -bm 0.5 out_2.png", "norm -bm 0.5 out_2.png", "Ks 0.5 0.5 0.5"] {
        assert!(text.lines().any(|own| own == line), "{line} is not in: {text}");
    }
}
