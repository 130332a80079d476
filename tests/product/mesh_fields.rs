//! Fields that know how a mesh hangs together.

use crate::support::*;
use serde_json::json;
use std::f64::consts::{PI, SQRT_2};

/// Five points along X, at 0, 1, 3, 6 and 10.
const ROW: &str = r#"Mesh row {"mesh": {"positions": [[0,0,0], [1,0,0], [3,0,0], [6,0,0], [10,0,0]], "lines": [[0,1,2,3,4]]}}
Expression x {"formula": "position.x"}
Expression odd {"formula": "index % 2"}"#;

fn on_row(outline: &str) -> Client {
    Client::with(&format!("{ROW}\n{outline}"))
}

#[test]
fn a_box_has_its_measures_however_its_points_are_split() {
    let mut built = Client::with(r#"Box cube {"size": 2}"#);
    let imported = built.through("cube.glb");
    assert_eq!(imported.scene.nodes().filter(|node| node.kind().is("Mesh")).count(), 1);
    for (mut client, is_split) in [(built, false), (imported, true)] {
        let kinds = ["PointInfo", "EdgeInfo", "FaceInfo", "Island"];
        client.run(batch(kinds.map(|kind| add(kind, &kind.to_lowercase(), "scene", json!({})))));
        assert_eq!(client.stats()["vertices"], if is_split { 24 } else { 8 });
        assert_all(&client.field("pointinfo.boundary", "Points of scene"), 0.0, 0.0);
        assert_all(&client.field("island.count", "Points of scene"), 1.0, 0.0);
        assert_all(&client.field("island.size", "Points of scene"), 8.0, 0.0);
        assert_all(&client.field("edgeinfo.faces", "Edges of scene"), 2.0, 0.0);
        assert_near!(numbers(&client.field("edgeinfo.angle", "Edges of scene")).iter().sum::<f64>() / 12.0, 90);
        assert_near!(numbers(&client.field("faceinfo.area", "Faces of scene")).iter().sum::<f64>(), 24);
        if !is_split {
            assert_all(&client.field("pointinfo.neighbours", "Points of scene"), 3.0, 0.0);
            assert_all(&client.field("edgeinfo.length", "Edges of scene"), 2.0, 0.0);
            assert_all(&client.field("faceinfo.perimeter", "Faces of scene"), 8.0, 0.0);
            assert_all(&client.field("faceinfo.sides", "Faces of scene"), 4.0, 0.0);
            assert_all(&client.field("faceinfo.warp", "Faces of scene"), 0.0, 0.0);
        }
    }
}

#[test]
fn a_sheet_has_a_rim_and_an_angle_in_a_hollow_is_negative() {
    let mut client =
        Client::with("Grid sheet {\"columns\": 3, \"rows\": 3}\nPointInfo point\nFaceInfo face\nEdgeInfo edge");
    assert_near!(client.field("point.boundary", "Points of sheet"), [1, 1, 1, 1, 0, 1, 1, 1, 1]);
    assert_near!(client.field("point.faces", "Points of sheet"), [1, 2, 1, 2, 4, 2, 1, 2, 1]);
    assert_near!(client.field("face.neighbours", "Faces of sheet"), [2, 2, 2, 2]);
    client.run(add("Flip", "hollow", "scene", json!({})));
    client.run(add("Box", "cube", "hollow", json!({})));
    assert_all(&client.field("edge.angle", "Edges of hollow"), -90.0, 1e-4);
}

#[test]
fn curvature_is_that_of_a_ball_a_tube_and_a_circle() {
    let mut client = Client::with(
        r#"Icosphere ball {"radius": 2, "divisions": 16}
Torus ring {"radius": 2, "tube_radius": 0.5, "segments": 200, "rings": 64}
CurveCircle circle {"radius": 4}
Curvature it"#,
    );
    assert_all(&client.field("it.mean", "Points of ball"), 0.5, 0.02);
    assert_all(&client.field("it.gaussian", "Points of ball"), 0.25, 0.005);
    assert_all(&client.field("it.mean", "Points of circle"), 0.25, 1e-4);
    let gaussians = numbers(&client.field("it.gaussian", "Points of ring"));
    assert_about(gaussians.iter().copied().fold(0.0, f64::max), 1.0 / (0.5 * 2.5), 0.01);
    assert_about(gaussians.iter().copied().fold(0.0, f64::min), -1.0 / (0.5 * 1.5), 0.01);
}

#[test]
fn a_spread_hides_the_slivers_of_a_voxel_mesh_from_curvature() {
    let mut client = Client::with(
        r#"Isosurface ball {"size": 2.4, "voxel": 0.06}
Expression distance {"formula": "length(position) - 1"}
Curvature it {"spread": 6}
distance.value -> ball.distance"#,
    );
    assert_all(&client.field("it.mean", "Points of ball"), 1.0, 0.3);
}

#[test]
fn a_curve_knows_its_points_and_its_length() {
    let mut client = on_row("CurveInfo it\nCurveCircle square {\"segments\": 4}");
    assert_near!(client.field("it.place", "Points of row"), [0, 1, 2, 3, 4]);
    assert_near!(client.field("it.next", "Points of row"), [1, 2, 3, 4, 4]);
    assert_near!(client.field("it.previous", "Points of square"), [3, 0, 1, 2]);
    assert_all(&client.field("it.length", "Points of square"), 4.0 * SQRT_2, 1e-5);
    assert_all(&client.field("it.points", "Points of square"), 4.0, 0.0);
    assert_all(&client.field("it.closed", "Points of square"), 1.0, 0.0);
}

#[test]
fn related_elements_are_read_by_their_index() {
    let mut client = on_row(
        r#"Related end {"of": "Edges", "to": "Points", "which": -1}
AtIndex there {"elements": "Points"}
end.index -> there.index
x.value -> there.field
Box cube
Related around {"to": "Faces"}"#,
    );
    assert_near!(client.field("there.value", "Edges of row"), [1, 3, 6, 10]);
    for (elements, count) in [("Points", 3.0), ("Edges", 2.0), ("Corners", 1.0), ("Faces", 4.0)] {
        assert_all(&client.field("around.count", &format!("{elements} of cube")), count, 0.0);
    }
    assert_all(&client.field("around.index", "Points of row"), -1.0, 0.0);
}

#[test]
fn a_field_is_worked_out_on_other_elements_than_read_it() {
    let mut client = on_row("OnElements it {\"elements\": \"Edges\"}\nx.value -> it.field");
    assert_near!(client.field("it.value", "Points of row"), [0.5, 1.25, 3.25, 6.25, 8]);
}

#[test]
fn islands_part_where_the_mask_is_off() {
    let mut client = on_row(
        r#"Island it
EdgeInfo edge
Expression short {"formula": "a != 2"}
edge.length -> short.a
short.value -> it.mask"#,
    );
    assert_near!(client.field("it.index", "Points of row"), [0, 0, 1, 1, 1]);
    assert_near!(client.field("it.size", "Points of row"), [2, 2, 3, 3, 3]);
}

#[test]
fn the_shortest_way_over_a_grid_goes_along_its_edges_and_around_what_cannot_be_passed() {
    let mut client = Client::with(
        r#"Grid sheet {"size": [4, 4], "columns": 5, "rows": 5}
ShortestPath it
Expression first {"formula": "index == 0"}
first.value -> it.start
Expression wall {"formula": "1 / (abs(position.x - 0.5) > 0.1)"}"#,
    );
    let along_edges = Vec::from_iter((0..25).map(|point| point / 5 + point % 5));
    assert_near!(client.field("it.distance", "Points of sheet"), along_edges);
    client.run(wire("wall.value", "it.cost"));
    assert_near!(client.field("it.reached", "Points of sheet"), client.formula("position.x < 0.5", "Points of sheet"));
}

#[test]
fn neighbours_through_space_are_found_by_rank_and_by_group() {
    let mut client = on_row("Nearest it\nCluster close {\"distance\": 3}");
    assert_near!(client.field("it.distance", "Points of row"), [1, 1, 2, 3, 4]);
    assert_near!(client.field("close.index", "Points of row"), [0, 0, 0, 3, 4]);
    client.run(batch([set("it.rank", 2), wire("odd.whole", "it.group")]));
    assert_near!(client.field("it.index", "Points of row"), [4, -1, 4, -1, 0]);
}

#[test]
fn the_nearest_neighbour_is_the_one_that_looking_at_all_would_find() {
    let mut client = Client::with(
        "PointCloud cloud {\"count\": 500}\nRandom places {\"type\": \"Vec3\"}\nplaces.value -> cloud.place\nNearest it",
    );
    let points = client.points("cloud");
    let nearest = |own: &nestwire::glam::DVec3| {
        points.iter().filter(|other| *other != own).map(|other| other.distance(*own)).fold(f64::MAX, f64::min)
    };
    assert_near!(client.field("it.distance", "Points of cloud"), Vec::from_iter(points.iter().map(nearest)));
}

#[test]
fn a_blur_takes_the_mean_of_each_point_and_its_neighbours() {
    let mut client = on_row("Blur it {\"iterations\": 1}\nx.value -> it.field");
    assert_near!(client.field("it.value", "Points of row"), [0.5, 4.0 / 3.0, 10.0 / 3.0, 19.0 / 3.0, 8]);
}

#[test]
fn sums_and_statistics_go_by_group() {
    let mut client = on_row(
        "Accumulate sum\nGroupStatistic it\nStatistic all\nrow.geometry -> all.of
x.value -> sum.field\nx.value -> it.field\nx.value -> all.field\nodd.whole -> sum.group\nodd.whole -> it.group",
    );
    assert_near!(client.field("sum.before", "Points of row"), [0, 0, 0, 1, 3]);
    assert_near!(client.field("sum.through", "Points of row"), [0, 1, 3, 7, 13]);
    assert_near!(client.field("sum.total", "Points of row"), [13, 7, 13, 7, 13]);
    assert_near!(client.field("it.median", "Points of row"), [3, 3.5, 3, 3.5, 3]);
    assert_near!(client.field("it.rank", "Points of row"), [0, 0, 1, 1, 2]);
    let outputs = ["min", "max", "sum", "mean", "median", "deviation", "count"];
    assert_near!(outputs.map(|name| client.get(&format!("all.{name}"))), [0, 10, 20, 4, 3, 13.2_f64.sqrt(), 5]);
}

#[test]
fn faces_are_found_by_their_material() {
    let mut client = Client::with(
        r#"SetMaterial painted
 Grid sheet {"columns": 4}
Material red {"base_color": [1, 0, 0]}
Expression second {"formula": "index == 1"}
HasMaterial it
Contents contents
red.material -> painted.paint
red.material -> it.paint
second.value -> painted.mask
painted.geometry -> contents.of"#,
    );
    assert_near!(client.field("it.mask", "Faces of painted"), [0, 1, 0]);
    assert_eq!(client.get_in_full("contents.attributes"), json!(["uv"]));
    assert_eq!(client.get_in_full("contents.materials").as_array().unwrap().len(), 1);
}

#[test]
fn ridged_noise_folds_the_smooth_one_and_a_warp_moves_it() {
    let mut client =
        Client::with("Grid sheet {\"size\": [9, 9], \"columns\": 20, \"rows\": 20}\nNoise it\nVectorNoise wind");
    let smooth = numbers(&client.field("it.value", "Points of sheet"));
    client.run(set("it.style", "Ridged"));
    assert_near!(
        client.field("it.value", "Points of sheet"),
        Vec::from_iter(smooth.iter().map(|own| 2.0 * (1.0 - own.abs()).powi(2) - 1.0))
    );
    client.run(batch([set("it.style", "Smooth"), set("it.warp", 1)]));
    let warped = numbers(&client.field("it.value", "Points of sheet"));
    assert!(warped.iter().zip(&smooth).filter(|(a, b)| (*a - *b).abs() > 0.01).count() > 300);
    let wind = client.field("wind.vector", "Points of sheet");
    assert_all(&wind, 0.0, 1.0);
    assert!(numbers(&wind).chunks(3).filter(|own| own[0] != own[1] && own[1] != own[2]).count() > 390);
}

#[test]
fn the_angles_that_a_closed_surface_lacks_add_up_to_two_turns() {
    let mut client = Client::with(
        r#"Icosphere ball {"divisions": 1}
Curvature it"#,
    );
    let gaussian = numbers(&client.field("it.gaussian", "Points of ball"))[0];
    assert_about(gaussian * client.measures("ball")[0], 4.0 * PI, 1e-5);
}

#[test]
fn the_places_of_a_scatter_read_the_surface_beneath_them() {
    let mut client = Client::with(
        r#"Scatter strewn {"keep_surface": false}
 Icosphere ball {"radius": 0.5, "divisions": 12}
Box block {"visible": false}
Curvature bend
CopyInfo copy
Position place
Expression x {"formula": "position.x"}
Blur same {"iterations": 0}
Expression right {"formula": "a > 0.2"}
block.object -> strewn.module
bend.mean -> strewn.copy_scale
x.value -> same.field
x.value -> right.a
right.value -> strewn.mask"#,
    );
    assert_all(&client.field("copy.scale", "Copies of strewn"), 2.0, 0.05);
    let plain = client.field("place.position", "Copies of strewn");
    client.run(wire("same.value", "right.a"));
    assert_eq!(client.field("place.position", "Copies of strewn"), plain);
}

#[test]
fn a_source_cannot_be_placed_by_what_its_field_makes_of_it() {
    let mut client = Client::with(
        "PointCloud dot\nProximity near\nCount count\nnear.position -> dot.place\ndot.geometry -> count.of",
    );
    assert_has(&client.refused("cycle", wire("count.copies", "dot.position")), "count");
}
