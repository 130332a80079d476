//! What simulation, subdivision and booleans will ask of the evaluator, proved with toy kinds.

use crate::support::*;
use crate::toys::PREPARATIONS;
use serde_json::json;
use std::sync::atomic::Ordering;

#[test]
fn an_input_can_be_read_at_another_time() {
    let mut client = Client::with(
        r#"
        Time t
        Number rate {"number": 10}
        Math distance {"op": "Multiply"}
        Delay late {"frames": 2}
        Delay later {"frames": 3}
        t.frame -> distance.a
        rate.value -> distance.b
        distance.value -> late.input
        late.value -> later.input"#,
    );
    for frame in [9, 7, 30, 5] {
        client.call("seek", json!({ "frame": frame }));
        assert_near!(
            json!([client.get("distance.value"), client.get("late.value"), client.get("later.value")]),
            [10 * frame, 10 * frame - 20, 10 * frame - 50]
        );
    }
    client.call("seek", json!({ "frame": 100 }));
    assert_eq!(client.ran(), 4, "both delays, the time and the product, but not the rate, which time does not change");
    client.run(set("rate.number", 1));
    assert_near!(client.get("later.value"), 95);
    client.assert_sound();
}

#[test]
fn prepared_data_outlives_a_change_of_positions() {
    let mut client = Client::with("Relax r {\"counter\": 1}\n Slide s\n  Grid land");
    let mut preparations_after = |change| {
        client.run(change);
        client.ran();
        PREPARATIONS[1].load(Ordering::Relaxed)
    };
    let first = preparations_after(set("s.times", 2));
    assert_eq!(preparations_after(set("s.times", 3)), first);
    assert_eq!(preparations_after(set("land.size", json!([4, 4]))), first);
    assert_eq!(preparations_after(set("land.rows", 3)), first + 1);
    client.assert_sound();
}

#[test]
fn a_modifier_reads_several_objects() {
    let mut client = Client::with(
        r#"
        Group both
            Merge m
                Box first {"position": [1, 0, 0], "scale": 2}
                Slide inner {"by": [0, 1, 0]}
                    Box second {"position": [5, 0, 0], "visible": false}"#,
    );
    assert_eq!(
        client.stats(),
        json!({ "objects": 1, "vertices": 16, "faces": 12, "bounds": [[0.0, -1.0, -1.0], [5.5, 1.5, 1.0]] })
    );
    assert_near!(
        client.call("mesh", json!({ "node": "first", "space": "local" }))["positions"][8],
        [1.75, 0.25, -0.25]
    );
    client.run(set("both.rotation", 33));
    assert_eq!(client.ran(), 0);
    client.run(set("second.position", 7));
    assert_eq!(client.ran(), 1, "it reads that placement");
    client.run(set("m.enabled", false));
    assert_eq!(client.stats()["vertices"], 8);
}

#[test]
fn wired_geometry_arrives_in_the_space_of_each_modified_object() {
    let mut client = Client::with(
        r#"
        Box goal {"position": [0, 8, 0]}
        Meet m
            Box a {"position": [3, 0, 0]}
            Box b {"rotation": [0, 0, 90], "scale": 2}
        Middle reader
        goal.geometry -> m.target
        m.geometry -> reader.of"#,
    );
    assert_near!(client.get("reader.point"), [0, 8, 0]);
    client.run(set("goal.position", 1));
    assert_near!(client.get("reader.point"), [1, 1, 1]);
}
