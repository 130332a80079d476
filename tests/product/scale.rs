//! Nothing recurses over a document: all of this runs on a small stack. Timings are in `benches/`.

use nestwire::{Edit, ROOT, Result, Scene};
use std::path::Path;

const SIZE: usize = 10_000;

/// Builds, evaluates, saves, opens, checks, undoes and drops.
fn survives(build: fn(&mut Edit, usize) -> Result<()>, inspect: fn(&mut Scene)) {
    let work = move || {
        let mut scene = Scene::new(crate::toys::kinds());
        scene.edit(|edit| (0..SIZE).try_for_each(|index| build(edit, index))).unwrap();
        inspect(&mut scene);
        let text = scene.to_ron(Path::new(".")).unwrap();
        let mut opened = Scene::from_ron(&text, Path::new("."), crate::toys::kinds()).unwrap();
        assert_eq!(opened.stats().unwrap(), scene.stats().unwrap());
        assert_eq!(scene.check().unwrap(), [""; 0]);
        while scene.undo() {}
        assert_eq!((scene.nodes().count(), scene.evaluate().unwrap().ran), (1, 0));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

fn id(index: usize) -> String {
    format!("n{index}")
}

fn previous(index: usize) -> String {
    index.checked_sub(1).map_or(ROOT.into(), id)
}

#[test]
fn a_long_chain() {
    let build = |edit: &mut Edit, index| {
        edit.add_with("Math", &id(index), ROOT, [("b", 1.into())])?;
        if index > 0 { edit.connect(&previous(index), "value", &id(index), "a") } else { Ok(()) }
    };
    survives(build, |scene| {
        assert_eq!(scene.get(&id(SIZE - 1), "value").unwrap(), (SIZE as f64).into());
        let message = scene.edit(|edit| edit.connect(&id(SIZE - 1), "value", "n0", "a")).unwrap_err().to_string();
        assert!(message.len() < 1000 && message.contains("more"), "{message}");
    });
}

#[test]
fn a_deep_tree_of_transforms() {
    let build = |edit: &mut Edit, index| {
        let mode = ["Custom", "ObjectCenter", "WorldCenter"][index % 3];
        edit.add_with(
            "Transform",
            &id(index),
            &previous(index),
            [("position", [1.0, 0.0, 0.0].into()), ("pivot_mode", mode.into())],
        )
    };
    survives(build, |scene| {
        scene.edit(|edit| edit.add("Box", "leaf", &id(SIZE - 1))).unwrap();
        scene.edit(|edit| edit.apply(&id(SIZE / 2))).unwrap();
        assert!((scene.stats().unwrap().bounds.unwrap()[1].x - (SIZE as f64 + 0.5)).abs() < 1e-6);
    });
}

#[test]
fn a_deep_stack_of_geometry_modifiers() {
    survives(
        |edit, index| edit.add("Slide", &id(index), &previous(index)),
        |scene| {
            scene.edit(|edit| edit.add("Box", "leaf", &id(SIZE - 1))).unwrap();
            assert_eq!(scene.edit(|edit| edit.apply("n0")).unwrap().len(), SIZE);
            assert_eq!(scene.stats().unwrap().bounds.unwrap()[1].x, SIZE as f64 + 0.5);
        },
    );
}

#[test]
fn references_to_references() {
    let build = |edit: &mut Edit, index| {
        edit.add_with(
            if index == 0 { "Box" } else { "Reference" },
            &id(index),
            ROOT,
            [("visible", (index == SIZE - 1).into())],
        )?;
        edit.set(&id(index), "material", nestwire::Color::WHITE)?;
        if index > 0 { edit.connect(&previous(index), "geometry", &id(index), "source") } else { Ok(()) }
    };
    survives(build, |scene| {
        let nested = scene.get(&id(SIZE - 1), "geometry").unwrap();
        scene.edit(|edit| edit.add_with("Mesh", "stored", ROOT, [("mesh", nested)])).unwrap();
        assert_eq!(scene.stats().unwrap().counts.vertices, 16);
    });
}

#[test]
fn worlds_stay_right_when_threads_share_the_sweep() {
    let build = |edit: &mut Edit, index: usize| {
        let holder = index.checked_sub(1).map_or(ROOT.into(), |before| id(before / 3));
        edit.add_with(
            "Group",
            &id(index),
            &holder,
            [("position", [1.0, 0.5, 0.0].into()), ("rotation", [0.0, 7.0, 0.0].into())],
        )?;
        edit.add_with("Group", &format!("twig{index}"), &id(index), [("scale", 2.into())])
    };
    survives(build, |scene| {
        for (moved, into) in [("n5", "n3"), ("n3", "n700"), ("n700", ROOT)] {
            scene.edit(|edit| edit.nest(moved, into, None, nestwire::Keep::Placement)).unwrap();
            scene.evaluate().unwrap();
            scene.edit(|edit| edit.set("n0", "position", moved.len() as f64)).unwrap();
            for item in nestwire_graph::EvaluatedScene::of(scene).unwrap().items {
                assert_eq!(scene.get(&item.id, "world").unwrap(), item.world.into());
            }
        }
    });
}
