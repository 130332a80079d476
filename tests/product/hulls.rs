//! ConvexHull on points that tie, repeat and nearly lie in a plane.

use crate::solids::assert_shippable;
use crate::support::*;
use fastrand::Rng;
use nestwire::glam::DVec3;
use serde_json::json;

fn hull_of(points: &[DVec3]) -> Client {
    let positions = Vec::from_iter(points.iter().map(DVec3::to_array));
    Client::with("ConvexHull hull").after([add("Mesh", "cloud", "hull", json!({ "mesh": { "positions": positions } }))])
}

/// How far the farthest of the points lies outside a face.
fn excess(client: &mut Client, points: &[DVec3]) -> f64 {
    let corners = client.points("hull");
    let heights = |face: &[f64]| {
        let [a, b, c] = [0, 1, 2].map(|at| corners[face[at] as usize]);
        let normal = (b - a).cross(c - a).normalize();
        points.iter().map(move |&point| (point - a).dot(normal))
    };
    numbers(&client.mesh("hull")["faces"]).chunks(3).flat_map(heights).fold(0.0, f64::max)
}

#[test]
fn the_hull_of_a_divided_box_has_its_eight_corners_however_it_is_turned() {
    for rotation in [[0, 0, 0], [0, 45, 0], [10, 20, 30], [-71, 133, 8]] {
        let inputs = json!({ "size": [1, 2, 3], "divisions": 12, "rotation": rotation });
        let mut client = Client::with(&format!("ConvexHull hull\n Group all\n  Box b {inputs}"));
        assert_shippable(&mut client, 6.0, 1e-4);
        assert_eq!(client.points("hull").len(), 8, "{rotation:?}");
    }
}

#[test]
fn a_hull_is_closed_and_holds_all_points() {
    for seed in seeds(0..40) {
        let mut chance = Rng::with_seed(seed);
        let place = |_| {
            let any = DVec3::from_array([(); 3].map(|()| 2.0 * chance.f64() - 1.0));
            match seed % 5 {
                0 => any,
                1 => any.normalize(),
                2 => (3.0 * any).round(),
                3 => any * DVec3::new(1.0, 1e-3, 1.0),
                _ => any.with_y(0.0).normalize().with_y(any.y.signum()),
            }
        };
        let points = Vec::from_iter((0..300).map(place).map(|point| point.as_vec3().as_dvec3()));
        let mut client = hull_of(&points);
        assert_eq!(client.closed_euler(), Some(2), "seed {seed}");
        let excess = excess(&mut client, &points);
        assert!(excess < 1e-4, "seed {seed}: a point is {excess} outside");
    }
}

#[test]
fn points_in_a_slanted_plane_have_no_hull() {
    let mut client = Client::with("ConvexHull hull\n Group all\n  Grid g {\"rotation\": [10, 20, 30]}");
    assert_has(&client.warnings().concat(), "lie in one plane");
}

#[test]
fn a_thin_or_small_solid_far_from_the_origin_has_a_hull() {
    for (x, size) in [(1e4, [1.0, 0.004, 1.0]), (1e5, [1.0, 0.03, 1.0]), (1e6, [0.5; 3]), (0.0, [1e3, 1e-4, 1e3])] {
        let corner = |at: u32| DVec3::from_array([1, 2, 4].map(|bit| f64::from(at & bit != 0)));
        let mut client = hull_of(&Vec::from_iter((0..8).map(|at| DVec3::X * x + corner(at) * DVec3::from(size))));
        assert_eq!((client.warnings(), client.points("hull").len()), (vec![], 8), "{size:?} at {x}");
    }
}

#[test]
fn no_point_is_left_beyond_the_rim_of_a_thin_disc() {
    let mut chance = Rng::with_seed(1);
    for (x, thickness) in [(1000.0, 2e-3), (0.0, 2e-6)] {
        let around = |step: usize| DVec3::new((step as f64).cos(), 0.0, (step as f64).sin());
        let place = |step| around(step) * chance.f64().sqrt() + DVec3::new(x, thickness * chance.f64(), 0.0);
        let points = Vec::from_iter((0..2000).map(place));
        let corners = hull_of(&points).points("hull");
        for direction in (0..200).map(around) {
            let reach = |points: &[DVec3]| points.iter().map(|point| point.dot(direction)).fold(f64::MIN, f64::max);
            assert!(reach(&points) - reach(&corners) < 2e-4, "{thickness} thick at {x}");
        }
    }
}
