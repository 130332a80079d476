//! UV atlases, measured from their triangles.

use crate::support::*;
use nestwire::geometry::triangulate;
use nestwire::glam::{Vec2, Vec3};
use nestwire::{Domain, Geometry, Mesh};
use std::collections::BTreeSet;

pub fn mesh_of(client: &mut Client, node: &str) -> Mesh {
    client.scene.get(node, "geometry").unwrap().to::<Geometry>().unwrap().realize(u64::MAX).unwrap()
}

struct Atlas {
    triangles: Vec<([Vec3; 3], [Vec2; 3])>,
    /// For each triangle, a number that just those of its island have.
    islands: Vec<usize>,
}

impl Atlas {
    fn of(client: &mut Client, set: &str) -> Self {
        assert_eq!(client.errors(), [""; 0]);
        let mesh = mesh_of(client, "flat");
        let uvs = mesh.converted(mesh.attribute(set, 2).unwrap(), Domain::Corner);
        let position = |corner: u32| mesh.positions()[mesh.faces().corners()[corner as usize] as usize];
        let uv = |corner: u32| Vec2::from_slice(uvs.get(corner as usize));
        let triangles =
            Vec::from_iter(triangulate(&mesh).iter().map(|own| (own.corners.map(position), own.corners.map(uv))));
        let mut islands = Vec::from_iter(0..triangles.len());
        let mut first_at = std::collections::BTreeMap::new();
        for (index, (_, uvs)) in triangles.iter().enumerate() {
            for uv in uvs {
                let other = islands[*first_at.entry(uv.to_array().map(f32::to_bits)).or_insert(index)];
                let own = islands[index];
                if own != other {
                    islands.iter_mut().filter(|island| **island == own).for_each(|island| *island = other);
                }
            }
        }
        Self { triangles, islands }
    }

    fn island_count(&self) -> usize {
        BTreeSet::from_iter(&self.islands).len()
    }

    /// Positive unless the triangle is mirrored. V runs down.
    fn uv_areas(&self) -> impl Iterator<Item = f32> {
        self.triangles.iter().map(|(_, [a, b, c])| (c - a).perp_dot(b - a) / 2.0)
    }

    /// The greatest ratio between the texels that two edges have for their length.
    fn unevenness(&self) -> f32 {
        let sides = self
            .triangles
            .iter()
            .flat_map(|(at, uv)| [0, 1, 2].map(|i| uv[i].distance(uv[(i + 1) % 3]) / at[i].distance(at[(i + 1) % 3])));
        let (least, most) = sides.fold((f32::MAX, 0.0_f32), |(least, most), own| (least.min(own), most.max(own)));
        most / least
    }

    #[track_caller]
    fn assert_sound(&self) {
        const SIDE: usize = 256;
        assert!(self.uv_areas().all(|area| area > 0.0), "a triangle is mirrored");
        let mut is_taken = vec![false; SIDE * SIDE];
        for (_, corners) in &self.triangles {
            assert!(corners.iter().all(|uv| uv.clamp(Vec2::ZERO, Vec2::ONE) == *uv));
            let [a, b, c] = corners.map(|uv| uv * SIDE as f32);
            for row in a.min(b).min(c).y as usize..a.max(b).max(c).y.ceil() as usize {
                for column in a.min(b).min(c).x as usize..a.max(b).max(c).x.ceil() as usize {
                    let at = Vec2::new(column as f32 + 0.43, row as f32 + 0.61);
                    if [(a, b), (b, c), (c, a)].iter().all(|(from, to)| (at - from).perp_dot(to - from) > 1e-3) {
                        assert!(!std::mem::replace(&mut is_taken[row * SIDE + column], true), "triangles overlap");
                    }
                }
            }
        }
    }

    /// Between the corners of different islands.
    fn least_gap(&self) -> f32 {
        let corners = Vec::from_iter(
            self.triangles.iter().zip(&self.islands).flat_map(|((_, uvs), island)| uvs.map(|uv| (uv, island))),
        );
        let apart =
            corners.iter().flat_map(|a| corners.iter().filter(move |b| a.1 != b.1).map(move |b| a.0.distance(b.0)));
        apart.fold(f32::MAX, f32::min)
    }
}

#[test]
fn any_shape_gets_an_even_atlas_without_overlaps() {
    let plate = "Boolean cut {\"operation\": \"Difference\"}\n  Box plate {\"size\": [2, 0.5, 3]}\n  Cylinder drill {\"radius\": 0.5}";
    for shape in ["Sphere ball", "Torus ring", "Cone tip", "Grid sheet", "Bevel round\n  Box crate", plate] {
        let mut client = Client::with(&format!("Unwrap flat\n {shape}"));
        let atlas = Atlas::of(&mut client, "uv");
        atlas.assert_sound();
        assert!(atlas.uv_areas().sum::<f32>() > 0.45 && atlas.unevenness() < 1.5, "{shape}: {}", atlas.unevenness());
        assert_eq!(client.warnings(), [""; 0]);
    }
}

#[test]
fn the_margin_is_the_least_gap_and_shrinks_with_a_warning_if_it_cannot_fit() {
    for margin in [0.004, 0.02, 0.1] {
        let mut client = Client::with("Unwrap flat\n Box crate").after([set("flat.margin", margin)]);
        let gap = Atlas::of(&mut client, "uv").least_gap();
        assert!(gap >= margin * 0.999 && gap < margin * 1.1 + 0.003, "{gap}");
    }
    let mut client =
        Client::with("Unwrap flat {\"margin\": 0.25}\n Array row {\"count\": 20, \"step\": [2, 0, 0]}\n  Box crate");
    assert_has(&client.warnings()[0], "120 charts do not fit");
    Atlas::of(&mut client, "uv").assert_sound();
}

fn cut(shape: &str, seams: &str) -> Client {
    Client::with(&format!(
        "Unwrap flat\n {shape}\nExpression cuts {{\"formula\": \"{seams}\"}}\ncuts.value -> flat.seams"
    ))
}

#[test]
fn a_users_seams_give_just_those_islands() {
    let rims = "abs(position.y) > 0.99";
    let can = "Cylinder can {\"height\": 2}";
    let atlas = Atlas::of(&mut cut(can, &format!("{rims} || position.x > 0.999")), "uv");
    atlas.assert_sound();
    assert_eq!(atlas.island_count(), 3);
    assert!(atlas.unevenness() < 1.001, "a can unrolls exactly");

    let mut ball = cut("Sphere ball {\"segments\": 64, \"rings\": 32}", "abs(position.y) < 0.001");
    let atlas = Atlas::of(&mut ball, "uv");
    atlas.assert_sound();
    assert_eq!((atlas.island_count(), ball.warnings()), (2, vec![]));
}

#[test]
fn an_island_that_cannot_lie_flat_is_cut_further_with_a_warning() {
    let mut client = cut("Cylinder can {\"height\": 8}", "abs(position.y) > 3.99");
    Atlas::of(&mut client, "uv").assert_sound();
    assert_has(&client.warnings()[0], "1 of the 3 islands cannot lie flat");
    assert_has(&cut("Box crate", "position.y > 9").warnings()[0], "selects no edge");
}

#[test]
fn a_second_set_leaves_the_first_and_packing_keeps_islands() {
    let mut client = Client::with(
        "Unwrap flat {\"uv_set\": 1, \"pack_only\": true}\n ProjectUv tiled\n  Box crate {\"size\": [4, 1, 2]}",
    );
    let atlas = Atlas::of(&mut client, "uv1");
    atlas.assert_sound();
    assert_eq!(atlas.island_count(), 6);
    assert_eq!(mesh_of(&mut client, "flat").attribute("uv", 2), mesh_of(&mut client, "tiled").attribute("uv", 2));
    assert!(client.gltf_json("two.gltf")["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"].is_number());
}

#[test]
fn an_imported_mesh_unwraps_across_its_old_seams() {
    let mut client = Client::with("Sphere ball").through("ball.glb");
    let before = client.drawn();
    client.run(batch([add("Unwrap", "flat", "scene", serde_json::json!({})), wire("ball.object", "flat.Input0")]));
    let atlas = Atlas::of(&mut client, "uv");
    atlas.assert_sound();
    assert!(atlas.island_count() < 30);
    assert_same_picture(&client.drawn(), &before);
}

#[test]
fn both_sides_of_a_card_get_their_own_room() {
    for inputs in [r#"{"seams": 1}"#, r#"{"pack_only": true}"#, "{}"] {
        let mut client =
            Client::with(&format!("Unwrap flat {inputs}\n Join card\n  Grid front\n  Flip over\n   Grid back"));
        let atlas = Atlas::of(&mut client, "uv");
        atlas.assert_sound();
        assert!(atlas.unevenness() < 1.01 && client.warnings().is_empty());
    }
}

#[test]
fn an_uneven_scale_is_warned_of_and_a_move_unwraps_nothing() {
    let mut client = Client::with("Unwrap flat\n Box plank {\"scale\": [10, 1, 1]}");
    assert_has(&client.warnings()[0], "the uneven `scale` of `plank`");
    client.run(set("plank.scale", 2));
    assert_eq!((client.ran(), client.warnings()), (0, vec![]));
    client.assert_sound();
}
