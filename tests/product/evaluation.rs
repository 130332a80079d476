//! An edit costs what it touches, and a failure stays on its node.

use crate::support::*;
use nestwire::{ErrorKind, Geometry, Kind, Monitor, ROOT, Result, Run, Scene, Source, kind};
use serde_json::json;
use std::sync::OnceLock;

#[test]
fn a_result_that_comes_out_unchanged_stops_there() {
    let mut client = Client::with(
        r#"
        Number n {"number": 2}
        Math zero {"op": "Multiply"}
        Math one {"b": 1}
        Box b
        n.value -> zero.a
        zero.value -> one.a
        one.value -> b.size"#,
    );
    assert_eq!([client.ran(), client.ran()], [4, 0]);
    client.run(set("n.number", -3));
    assert_eq!(client.ran(), 2);
    client.run(set("zero.b", -1));
    assert_eq!(client.ran(), 3);
    assert_near!(client.stats()["bounds"], [-2, -2, -2, 2, 2, 2]);
}

#[test]
fn moving_and_painting_run_no_geometry() {
    let mut client = Client::with("Group g\n Slide m\n  Box a\n  Box b\nReference r\nm.geometry -> r.source");
    client.ran();
    for change in [set("g.position", 1), set("r.rotation", 9), set("g.material", "#ff8800"), set("a.visible", false)] {
        client.run(change);
        assert_eq!(client.ran(), 0);
    }
    client.run(remove("r"));
    client.run(set("a.position", 3));
    assert_eq!(client.ran(), 0);
    client.run(set("a.size", 3));
    assert_eq!(client.ran(), 2, "the box, and the modifier on that box alone");
}

#[test]
fn shared_geometry_is_worked_on_once() {
    let mut client = Client::with(
        "Box source\nSlide m\n Reference a\n Reference b\nsource.geometry -> a.source\nsource.geometry -> b.source",
    );
    client.ran();
    client.run(set("m.times", 2));
    assert_eq!(client.ran(), 1);
}

#[test]
fn changing_the_frame_runs_only_what_depends_on_time() {
    let mut client = Client::with("Time t\nBox moving\nBox still\nMath unrelated\nt.seconds -> moving.position");
    client.ran();
    client.call("seek", json!({ "frame": 36 }));
    assert_eq!(client.ran(), 1);
    assert_near!(client.origin("moving"), [1.5, 1.5, 1.5]);
    client.run(set("scene.fps", 12));
    assert_near!(client.origin("moving"), [3, 3, 3]);
}

#[test]
fn a_switch_evaluates_one_branch() {
    let mut client = Client::with(
        r#"
        Math broken {"op": "Divide"}
        Switch s {"if_false": 4}
        broken.value -> s.if_true"#,
    );
    assert_eq!((client.ran(), client.errors().len()), (1, 0));
    client.run(set("s.condition", true));
    assert_eq!(client.errors(), ["broken: division by zero"]);
    client.run(set("s.condition", false));
    assert_eq!(client.errors(), [""; 0]);
}

#[test]
fn the_geometry_output_is_through_the_modifiers_beneath_and_never_those_above() {
    let mut client = Client::with(
        r#"
        Slide above {"by": [100, 0, 0]}
            Group g {"position": [0, 5, 0]}
                Slide beneath
                    Box b {"position": [0, 0, 2]}
        Group elsewhere {"position": [0, 1, 0]}
            Middle reader"#,
    );
    for (source, middle) in [
        ("b.geometry", [0, 4, 2]),
        ("beneath.geometry", [1, 4, 2]),
        ("g.object", [1, 4, 2]),
        ("above.geometry", [101, 4, 2]),
    ] {
        client.run(wire(source, "reader.of"));
        assert_near!(client.get("reader.point"), middle);
    }
}

#[test]
fn moving_reader_and_source_together_runs_nothing() {
    let mut client =
        Client::with("Group both\n Box b {\"position\": [0.1, 0.2, 0.3]}\n Middle reader\nb.geometry -> reader.of");
    client.ran();
    client.run(set("both.rotation", json!([11, 22, 33])));
    assert_eq!(client.ran(), 0);
}

#[test]
fn a_failure_or_a_panic_stays_on_its_node() {
    let mut client = Client::with(
        r#"
        Math broken {"op": "SquareRoot", "a": -1}
        Box reader {"size": 2}
        Slide moody {"mood": "Panic"}
            Box square
            Sphere round
        Grid huge {"columns": 1000000, "rows": 1000000}
        Sphere starved
        Number n {"number": -1}
        broken.value -> reader.size
        n.value -> starved.radius"#,
    );
    let errors = client.errors();
    let causes = [
        "broken: the result is not a finite",
        "huge: 1999998000001 elements",
        "moody: panicked: far too round",
        "starved: `radius` must be at least 0",
    ];
    assert_eq!(errors.len(), causes.len(), "{errors:?}");
    errors.iter().zip(causes).for_each(|(error, cause)| assert_has(error, cause));
    assert_near!(
        json!([client.mesh("reader")["positions"][0], client.mesh("square")["positions"][0]]),
        [-1, -1, -1, 0.5, -0.5, -0.5]
    );
    assert_has(&client.refused("refused", command("get", json!({ "node": "broken", "port": "value" }))), "finite");
    client.call("nest", json!({ "node": "round", "into": ROOT }));
    assert_eq!(client.errors().len(), 3, "an error goes when its cause does");
}

#[test]
fn the_limit_can_be_changed() {
    let mut client = Client::with("Sphere s");
    client.scene.set_element_limit(100);
    assert_has(&client.errors()[0], "limit of 100");
}

static MONITOR: OnceLock<Monitor> = OnceLock::new();

kind! {
    /// Cancels the evaluation from inside, as another thread might at any moment.
    struct Interrupt {
        /// Whether it does.
        cancels: bool = true,
    }
}

impl Source for Interrupt {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        if self.cancels {
            MONITOR.get().unwrap().cancel();
        }
        run.proceed().map(|()| Geometry::default())
    }
}

#[test]
fn cancelled_work_stores_nothing_and_can_be_taken_up_again() {
    let mut kinds = crate::toys::kinds();
    kinds.add(Kind::source::<Interrupt>()).unwrap();
    let mut scene = Scene::new(kinds);
    let monitor = MONITOR.get_or_init(|| scene.monitor());
    let nodes = [("Slide", "m", ROOT), ("Box", "a", "m"), ("Interrupt", "stop", "m"), ("Sphere", "b", "m")];
    scene.edit(|edit| nodes.iter().try_for_each(|(kind, id, into)| edit.add(kind, id, into))).unwrap();
    for _ in 0..2 {
        assert_eq!(scene.evaluate().unwrap_err().kind(), ErrorKind::Cancelled);
    }
    scene.edit(|edit| edit.set("stop", "cancels", false)).unwrap();
    let evaluation = scene.evaluate().unwrap();
    assert_eq!((evaluation.errors, monitor.progress()), (vec![], (evaluation.ran, evaluation.ran)));
    assert_eq!(scene.check().unwrap(), [""; 0]);
}

#[test]
fn the_number_of_threads_changes_no_result() {
    let on_threads = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut client = Client::with("Slide m\n Relax r\n  Sphere a\n  Torus b\n  Cone c");
            client.drawn()
        })
    };
    assert_eq!(on_threads(1), on_threads(4));
}

#[test]
fn a_former_holder_may_depend_on_what_once_read_through_it() {
    let mut client = Client::with("Group g\n Box source\nMiddle reader\nsource.geometry -> reader.of");
    client.ran();
    client.call(
        "batch",
        json!({ "commands": [unwire("g.Input0"), set("source.position", 2), wire("reader.point", "g.position")] }),
    );
    assert_near!(client.origin("g"), [2, 2, 2]);
}

#[test]
fn past_its_budget_the_cache_lets_go_of_geometry_between_modifiers_and_makes_it_again() {
    let outline = "Twist top\n Bend middle\n  Taper bottom\n   Grid land {\"columns\": 100, \"rows\": 100}";
    let [mut roomy, mut tight] = [u64::MAX, 0].map(|budget| {
        let mut client = Client::with(outline);
        client.scene.set_cache_bytes(budget);
        assert_eq!([client.ran(), client.ran()], [4, 0]);
        client
    });
    for (change, runs) in
        [(set("top.angle", 20), [1, 4]), (set("land.size", [3, 2]), [4, 4]), (set("land.position", 1), [0, 0])]
    {
        [&mut roomy, &mut tight].into_iter().for_each(|client| _ = client.run(change.clone()));
        assert_eq!(([roomy.ran(), tight.ran()], roomy.drawn()), (runs, tight.drawn()));
    }
    assert_eq!(roomy.get("middle.geometry"), tight.get("middle.geometry"));
    tight.assert_sound();
}
