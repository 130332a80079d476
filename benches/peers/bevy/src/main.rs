//! Bevy's side: `peer_bevy tree_root|tree_leaf` prints the median seconds of one edit in a tree of 111,111 entities.

use bevy_app::{App, TaskPoolPlugin};
use bevy_ecs::{entity::Entity, hierarchy::ChildOf, world::World};
use bevy_transform::prelude::{GlobalTransform, Transform, TransformPlugin};
use std::time::Instant;

const NODES: usize = 111_111;

/// Each entity holds ten. Returns the root, and a leaf in the midst of the others.
fn tree(world: &mut World) -> (Entity, Entity) {
    let mut entities = vec![world.spawn(Transform::IDENTITY).id()];
    for i in 0..NODES - 1 {
        let placement = Transform::from_xyz((i % 10) as f32, 1.0, 0.0);
        entities.push(world.spawn((placement, ChildOf(entities[i / 10]))).id());
    }
    (entities[0], entities[NODES * 11 / 20])
}

fn main() {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TransformPlugin));
    let (root, leaf) = tree(app.world_mut());
    let edited = match std::env::args().nth(1).as_deref() {
        Some("tree_root") => root,
        Some("tree_leaf") => leaf,
        _ => panic!("name a workload: tree_root or tree_leaf"),
    };
    app.update();

    let leaf_in_world = |app: &App| *app.world().get::<GlobalTransform>(leaf).expect("the leaf is placed");
    let mut times = Vec::new();
    for i in 1..=101 {
        let before = leaf_in_world(&app);
        let start = Instant::now();
        let mut placement = app.world_mut().get_mut::<Transform>(edited).expect("every entity is placed");
        placement.translation.x = 10.0 + i as f32;
        placement.rotate_y(0.1);
        app.update();
        times.push(start.elapsed().as_secs_f64());
        assert_ne!(before, leaf_in_world(&app), "the edit must reach the leaf");
    }
    times.sort_by(f64::total_cmp);
    println!("seconds {}", times[times.len() / 2]);
}
