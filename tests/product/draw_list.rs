//! The instanced draw calls that the web and C hand to an engine.

use crate::examples::examples;
use nestwire::glam::{DVec3, Mat4, Vec3};
use nestwire::{Host, Limit, ROOT, Scene, Value};
use nestwire_formats::draw::{Batch, Changed, DrawList, Mode};

fn scene_of_boxes() -> Scene {
    let mut scene = Scene::new(nestwire::kinds());
    let build = |edit: &mut nestwire::Edit| {
        edit.add_with("Array", "row", ROOT, [("count", 4.into())])?;
        edit.add("Box", "box", "row")?;
        edit.add("Sphere", "ball", ROOT)
    };
    scene.edit(build).unwrap();
    scene
}

fn corners(batch: &Batch) -> impl Iterator<Item = Vec3> {
    let at = |index: &u32| Vec3::from_slice(&batch.primitive.positions[3 * *index as usize..]);
    let matrices = batch.copies.matrices.iter().map(Mat4::from_cols_array);
    matrices.flat_map(move |matrix| batch.primitive.indices.iter().map(move |index| matrix.transform_point3(at(index))))
}

#[test]
fn it_draws_what_the_examples_draw() {
    for name in ["aquarium", "building", "pivots", "robot", "spiral", "terrain", "tree"] {
        let path = examples().join(name).with_extension("ron");
        let mut scene = nestwire::open(path, nestwire::kinds(), Default::default()).unwrap().scene;
        let mut list = DrawList::default();
        list.update(&mut scene).unwrap();
        let points = list.batches().iter().flat_map(corners).map(|corner| [corner.as_dvec3(); 2]);
        let [least, greatest] = points.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap();
        let [expected_least, expected_greatest] = scene.stats().unwrap().bounds.unwrap();
        assert!(least.distance(expected_least) + greatest.distance(expected_greatest) < 1e-3, "{name}");
        for primitive in list.batches().iter().map(|batch| &batch.primitive).filter(|own| own.mode == Mode::Triangles) {
            assert_eq!(primitive.normals.len(), primitive.positions.len(), "{name}");
        }
    }
}

#[test]
fn each_edit_changes_only_its_own_part_of_its_own_batch() {
    let mut scene = scene_of_boxes();
    let mut list = DrawList::default();
    list.update(&mut scene).unwrap();
    let ids = Vec::from_iter(list.batches().iter().map(|batch| batch.id));
    assert_eq!(Vec::from_iter(list.batches().iter().map(|batch| batch.copies.matrices.len())), [4, 1]);

    let nothing = Changed::default();
    let edits: [(&str, &str, Value, _); 4] = [
        ("box", "position", DVec3::Y.into(), Changed { copies: true, ..nothing }),
        ("row", "count", 9.into(), Changed { copies: true, ..nothing }),
        ("box", "material", nestwire::Color::BLACK.into(), Changed { material: true, ..nothing }),
        ("box", "size", 0.5.into(), Changed { primitive: true, ..nothing }),
    ];
    for (node, input, value, expected) in edits {
        scene.edit(|edit| edit.set(node, input, value)).unwrap();
        list.update(&mut scene).unwrap();
        let found = Vec::from_iter(list.batches().iter().map(|batch| (batch.id, batch.changed)));
        assert_eq!(found, [(ids[0], expected), (ids[1], nothing)], "{input}");
    }

    scene.edit(|edit| edit.set("row", "visible", false)).unwrap();
    list.update(&mut scene).unwrap();
    assert_eq!((list.removed(), list.batches().len()), (&ids[..1], 1));
    scene.undo();
    list.update(&mut scene).unwrap();
    assert!(list.removed().is_empty() && !ids.contains(&list.batches()[0].id));
}

#[test]
fn mirrored_copies_are_a_batch_of_their_own_with_the_same_primitive() {
    let mut scene = Scene::new(nestwire::kinds());
    let point = nestwire::Mesh::new(vec![Vec3::X], Default::default()).unwrap();
    let scaled = |x| (point.clone().into(), nestwire::glam::DAffine3::from_scale(DVec3::new(x, 1.0, 1.0)));
    let geometry = nestwire::Geometry::instances([1.0, -1.0, 2.0].map(scaled));
    scene.edit(|edit| edit.add_with("Mesh", "points", ROOT, [("mesh", geometry.into())])).unwrap();
    let mut list = DrawList::default();
    list.update(&mut scene).unwrap();
    let [plain, mirrored] = list.batches() else { panic!("{} batches", list.batches().len()) };
    assert_eq!((plain.is_mirrored, plain.copies.matrices.len(), mirrored.is_mirrored), (false, 2, true));
    assert_eq!((plain.primitive.id, plain.primitive.mode), (mirrored.primitive.id, Mode::Points));
}

#[test]
fn too_many_copies_are_refused_and_the_list_stays() {
    let mut scene = Scene::with_host(nestwire::kinds(), Host::default().with_limit(Limit::Elements, 10_000));
    scene.edit(|edit| edit.add("Array", "row", ROOT).and_then(|()| edit.add("Box", "box", "row"))).unwrap();
    let mut list = DrawList::default();
    list.update(&mut scene).unwrap();
    let before = list.batches()[0].copies.matrices.clone();
    scene.edit(|edit| edit.set("row", "count", 500)).unwrap();
    assert!(list.update(&mut scene).unwrap_err().to_string().contains("limit"));
    assert_eq!(list.batches()[0].copies.matrices, before);
}
