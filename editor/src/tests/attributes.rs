//! Typed attributes on every domain: in the spreadsheet, in the viewport, and under the brush.

use super::user::*;
use crate::drawing::{Batch, heat};
use glam::{Vec3, Vec4, vec3};
use nestwire_graph::geometry::{AttributeType, Meaning, Placements};
use nestwire_graph::{Attribute, Color, Domain, Geometry, IndexLists, Mesh};

/// Beyond what a float of either size holds.
const LARGE: i64 = (1 << 53) + 1;

/// Two triangles that share the edge from point 0 to point 2, which is edge 2 of 5.
fn square() -> Mesh {
    let positions = vec![Vec3::ZERO, Vec3::X, vec3(1.0, 1.0, 0.0), Vec3::Y];
    Mesh::new(positions, [[0, 1, 2], [0, 2, 3]].into_iter().collect()).unwrap()
}

/// The same with a seam along that edge: point 3 is one with 0, and 4 with 2.
fn square_with_seam() -> Mesh {
    let positions = vec![Vec3::ZERO, Vec3::X, vec3(1.0, 1.0, 0.0), Vec3::ZERO, vec3(1.0, 1.0, 0.0), Vec3::Y];
    let apart = Mesh::new(positions, [[0, 1, 2], [3, 4, 5]].into_iter().collect()).unwrap();
    apart.with_links(vec![0, 1, 2, 0, 2, 5]).unwrap()
}

fn with(mut mesh: Mesh, name: &str, attribute: Attribute) -> Mesh {
    mesh.set_attribute(name, attribute).unwrap();
    mesh
}

/// Copies along X, two metres apart.
fn row_of(mesh: Mesh, count: usize, carried: impl IntoIterator<Item = (&'static str, Attribute)>) -> Geometry {
    let mut placements = Placements::new((0..count).map(|copy| Vec3::X * 2.0 * copy as f32).collect(), Vec::new());
    for (name, attribute) in carried {
        placements.set_attribute(name, attribute).unwrap();
    }
    Geometry::from(mesh).repeated(placements)
}

fn showing(geometry: impl Into<Geometry>) -> User {
    let mut user = User::with_inputs("Mesh shown", |edit| edit.set("shown", "mesh", geometry.into()));
    user.select(&["shown"]);
    user
}

fn in_spreadsheet(geometry: impl Into<Geometry>) -> User {
    let mut user = showing(geometry);
    user.choose(&["View", "Spreadsheet"]);
    user
}

fn instance_colors(user: &User) -> Vec<Vec4> {
    user.drawing().batches.iter().flat_map(|batch| batch.instances.iter()).map(|own| own.color.into()).collect()
}

/// Of each vertex that the batch draws, once for each run of equal ones.
fn vertex_colors(batch: &Batch) -> Vec<[u16; 4]> {
    let indices = batch.gpu_mesh.indices_of(batch.submesh()).iter();
    let mut colors = Vec::from_iter(indices.map(|&index| batch.gpu_mesh.looks[index as usize].color));
    colors.dedup();
    colors
}

fn heat_color(share: f32) -> [u16; 4] {
    heat::color(share).extend(1.0).to_array().map(|channel| (channel * 65535.0) as u16)
}

#[test]
fn the_spreadsheet_shows_ints_exactly_bools_as_words_and_each_columns_type_and_meaning() {
    let mesh = with(square(), "id", Attribute::ints(Domain::Face, vec![LARGE, -7]));
    let mesh = with(mesh, "open", Attribute::bools(Domain::Face, vec![true, false]));
    let unused = Attribute::floats(Domain::Point, [[9.0, 9.0]; 4]);
    let mesh = with(mesh, "uv", Attribute::floats(Domain::Corner, [[0.25, 0.5]; 6]).with_strokes(unused));
    let mut user = in_spreadsheet(with(mesh, "arm", Attribute::weights(4, vec![(2, 0.75)])));
    assert!(!user.sees("Column uv"), "it has no lines or loose points");
    assert!(user.sees("1: 1 0 0 0") && user.sees("2: 1 1 0 0.75"));
    user.click("2 faces");
    assert!(user.sees("0: 0, 1, 2 0 9007199254740993 true") && user.sees("1: 0, 2, 3 0 -7 false"));
    for (tab, column, help) in [
        ("2 faces", "Column id", "Int, plain"),
        ("6 corners", "Column uv", "2 Floats, texture coordinates"),
        ("4 points", "Column arm", "Sparse weights, a weight"),
    ] {
        user.click(tab);
        user.point_at(user.centre_of(column));
        user.wait_until(|user| user.sees(help));
    }
}

#[test]
fn the_spreadsheet_shows_linked_points_and_edges_with_their_faces_across_a_seam() {
    let creases = Attribute::new(Domain::Edge, 1, vec![0.0, 0.0, 0.5, 0.0, 0.0]);
    let mut user = in_spreadsheet(with(square_with_seam(), "crease", creases));
    for row in ["0: 0 0 0 3", "1: 1 0 0", "3: 0 0 0 0", "4: 1 1 0 2"] {
        assert!(user.sees(row), "{row}");
    }
    user.click("5 edges");
    assert!(user.sees("0: 0 1 0 0") && user.sees("2: 2 0 0, 1 0.5"));
}

#[test]
fn the_spreadsheet_shows_what_copies_carry_and_a_column_of_it_tints_them() {
    let mut user = in_spreadsheet(row_of(square(), 3, [("age", Attribute::ints(Domain::Copy, vec![10, 30, 20]))]));
    user.click("3 copies");
    assert!(user.sees("1: 2 0 0 30"));
    user.click("Column age");
    assert!(user.sees("From 10 to 30"));
    assert_eq!(user.drawing().batches.len(), 1);
    assert_eq!(instance_colors(&user), [0.0, 1.0, 0.5].map(|share| heat::color(share).extend(1.0)));
}

#[test]
fn many_edges_and_copies_are_counted_only_when_they_are_looked_at() {
    let count = 60_000;
    let positions = (0..count).map(|point| vec3(point as f32, 0.0, 0.0)).collect();
    let line = Mesh::with_lines(positions, IndexLists::default(), std::iter::once(0..count).collect()).unwrap();
    let mut user = in_spreadsheet(line);
    user.click("edges");
    assert!(user.sees("59,999 edges") && user.sees("3: 3 4") && !user.sees("500: 500 501"));

    let mut user = in_spreadsheet(row_of(square(), count as usize, []));
    user.click("copies");
    assert!(user.sees("60,000 copies") && user.sees("3: 6 0 0"));
}

#[test]
fn an_attribute_of_any_type_on_any_domain_of_a_mesh_is_a_heat_map() {
    for (domain, tab) in [
        (Domain::Point, "4 points"),
        (Domain::Edge, "5 edges"),
        (Domain::Corner, "6 corners"),
        (Domain::Face, "2 faces"),
    ] {
        let is_first = Vec::from_iter((0..square().count(domain)).map(|element| element == 0));
        let ints = Attribute::ints(domain, is_first.iter().map(|&is| if is { 9 } else { -3 }).collect());
        let vectors = Attribute::floats(domain, is_first.iter().map(|&is| if is { [3.0, 4.0] } else { [0.0, 2.0] }));
        let mesh = with(with(square(), "count", ints), "wind", vectors);
        let mut user = in_spreadsheet(with(mesh, "flag", Attribute::bools(domain, is_first)));
        user.click(tab);
        for (column, legend) in
            [("Column count", "From -3 to 9"), ("Column flag", "From 0 to 1"), ("Column wind", "From 2 to 5")]
        {
            user.click(column);
            assert!(user.sees(legend), "{column} on {domain:?}");
            let batch = user.drawing().batches.last().unwrap();
            assert_eq!(batch.submesh().is_stroke, domain == Domain::Edge);
            assert_eq!(vertex_colors(batch)[..2], [heat_color(1.0), heat_color(0.0)], "{column} on {domain:?}");
            assert_eq!(user.drawing().counts.vertices, 4, "the status bar counts the scene");
        }
    }
}

#[test]
fn a_heat_map_of_what_is_not_drawn_says_so() {
    let mut user = in_spreadsheet(with(square(), "flag", Attribute::bools(Domain::Point, vec![true; 4])));
    user.click("Column flag");
    user.click("visible shown");
    assert!(user.sees("which nothing that is drawn has"));
}

#[test]
fn tinted_copies_stay_instances_of_one_mesh() {
    let count = 200_000;
    let colors = Vec::from_iter((0..count).map(|copy| Vec4::new(copy as f32 / count as f32, 0.5, 0.25, 1.0)));
    let user = showing(row_of(square(), count, [("color", Attribute::floats(Domain::Copy, colors.clone()))]));
    let batches = &user.drawing().batches;
    assert!(batches.iter().all(|batch| std::sync::Arc::ptr_eq(&batch.gpu_mesh, &batches[0].gpu_mesh)));
    assert_eq!(batches[0].gpu_mesh.places.len(), 4);
    assert!(instance_colors(&user) == colors, "without a material, the tint is the colour");
}

#[test]
fn a_tint_multiplies_the_material_as_the_realized_colours_would() {
    let tint = Attribute::floats(Domain::Copy, [[0.5, 1.0, 0.0, 1.0]]);
    let copies =
        row_of(square(), 1, [("color", tint)]).painted(Some(std::sync::Arc::new(Color::rgb(0.5, 0.25, 1.0).into())));
    let realized = showing(copies.realize(100).unwrap());
    let on_vertices =
        Vec4::from(vertex_colors(&realized.drawing().batches[0])[0].map(|channel| f32::from(channel) / 65535.0));
    let instanced = instance_colors(&showing(copies))[0];
    assert_eq!(instanced, Vec4::new(0.25, 0.25, 0.0, 1.0));
    assert!(instanced.abs_diff_eq(instance_colors(&realized)[0] * on_vertices, 1e-4));
}

#[test]
fn a_carried_uv_serves_only_a_mesh_that_has_none() {
    let drawn_uv = |mesh| {
        let user = showing(row_of(mesh, 1, [("uv", Attribute::floats(Domain::Copy, [[0.25, 3.0]]))]));
        user.drawing().batches[0].instances[0].uv
    };
    assert_eq!(drawn_uv(square()), [0.25, 3.0]);
    assert_eq!(drawn_uv(with(square(), "uv", Attribute::floats(Domain::Point, [[0.5, 0.5]; 4]))), [0.0, 0.0]);
}

#[test]
fn lines_and_loose_points_keep_their_colours_beside_faces_that_have_theirs_on_corners() {
    let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE, Vec3::NEG_ONE];
    let mesh = Mesh::with_lines(positions, [[0, 1, 2]].into_iter().collect(), [[3, 4]].into_iter().collect()).unwrap();
    let on_points = Attribute::floats(Domain::Point, [[0.0, 1.0, 0.0, 1.0]; 6]);
    let thin =
        with(mesh, "color", Attribute::floats(Domain::Corner, [[1.0, 0.0, 0.0, 1.0]; 3]).with_strokes(on_points));
    let broad = with(thin.clone(), "stroke_width", Attribute::new(Domain::Point, 1, vec![0.1; 6]));
    for (mesh, submeshes) in [(thin, 2), (broad, 3)] {
        let user = in_spreadsheet(mesh);
        assert!(user.sees_text("4: 1 1 1 0 1 0 1"));
        let batches = &user.drawing().batches;
        assert_eq!(batches.len(), submeshes);
        assert_eq!(vertex_colors(&batches[0]), [[u16::MAX, 0, 0, u16::MAX]]);
        for strokes in &batches[1..] {
            assert_eq!(vertex_colors(strokes), [[0, u16::MAX, 0, u16::MAX]]);
        }
    }
}

#[test]
fn the_attributes_that_are_drawn_may_be_given_on_edges() {
    let mut mesh = square();
    for (name, width) in [("color", 4), ("uv", 2), ("uv1", 2), ("normal", 3), ("tangent", 4), ("stroke_width", 1)] {
        mesh = with(mesh, name, Attribute::new(Domain::Edge, width, vec![1.0; 5 * width]));
    }
    let mut user = in_spreadsheet(mesh);
    user.choose(&["5 edges", "Column stroke_width"]);
    assert_eq!(user.drawn_bounds(), [DVec3::ZERO, dvec3(1.0, 1.0, 0.0)]);
    assert!(user.sees("From 0 to 1") && !user.sees_text("internal error"));
}

fn stored_mesh(user: &User) -> Mesh {
    user.get("shown.mesh").to::<Geometry>().unwrap().realize(100).unwrap()
}

fn dab_near_origin(user: &mut User) {
    user.drag(user.on_screen(dvec3(0.02, 0.01, 0.0)), user.on_screen(dvec3(0.1, 0.02, 0.0)));
}

#[test]
fn painting_keeps_linked_points_equal_and_weights_sparse() {
    // The group starts out torn at the seam.
    let mut user = showing(with(square_with_seam(), "arm", Attribute::weights(6, vec![(0, 0.5)])));
    user.press(Key::W);
    let mut last = 0.25;
    for effect in ["Brush Add", "Brush Smooth", "Brush Subtract"] {
        user.click(effect);
        dab_near_origin(&mut user);
        let mesh = stored_mesh(&user);
        let group = mesh.group("arm").unwrap();
        let weight = group.get(0)[0];
        assert!(if effect == "Brush Add" { weight > last } else { weight < last }, "{effect}");
        assert_eq!(Vec::from_iter(group.nonzero()), [(0, weight), (3, weight)]);
        assert_eq!(group.value_type(), AttributeType::Weights);
        assert_eq!(Vec::from_iter(mesh.links()), [(3, 0), (4, 2)]);
        last = weight;
    }
}

#[test]
fn a_group_that_a_seam_has_moved_to_corners_can_be_painted() {
    let load = Attribute::new(Domain::Point, 1, vec![0.1, 0.2, 0.3, 0.4, 0.5, 0.6]);
    let mesh = with(square_with_seam(), "load", load).welded().unwrap();
    assert_eq!(mesh.find_attribute("load").unwrap().domain(), Domain::Corner);
    let mut user = showing(mesh);
    user.press(Key::W);
    user.step("Paint load", dab_near_origin);
}

#[test]
fn what_can_be_painted_goes_by_meaning_and_not_by_name() {
    let numbers = Attribute::new(Domain::Point, 1, vec![0.0; 4]);
    let mesh = with(square(), "blend", numbers.clone().with_meaning(Meaning::Diagnostic));
    let mut user = in_spreadsheet(with(mesh, "softbody.mine", numbers.clone()));
    user.click("Column blend");
    user.press(Key::W);
    user.step("Paint softbody.mine", dab_near_origin);
    assert!(user.sees("Heat map of blend"));
    assert_eq!(stored_mesh(&user).find_attribute("blend"), Some(&numbers));
}
