//! Grabbing objects by keys, and picking their elements.

use super::user::*;

/// A cube of side 1, selected and seen from the front, with the pointer beside it.
fn with_a_cube() -> User {
    let mut user = User::with("Box cube");
    user.select(&["cube"]);
    user.point_at(user.centre_of("Picture") + vec2(200.0, 0.0));
    user.press(Key::Num1);
    user
}

impl User {
    fn grab(&mut self, keys: &[Key], typed: &str) {
        for &key in keys {
            self.send_key(Modifiers::NONE, key);
            self.frame([]);
        }
        self.enter(typed);
    }

    fn volume_and_faces(&self) -> (f64, u64) {
        let top = self.scene().root().held().find(|node| node.kind().holds()).unwrap().shared_id();
        let mesh =
            self.get(&format!("{top}.geometry")).to::<nestwire_graph::Geometry>().unwrap().realize(1000).unwrap();
        let corner = |point: u32| mesh.positions()[point as usize].as_dvec3();
        let cone = |face: &[u32]| {
            face.array_windows().map(|&[b, c]| corner(face[0]).dot(corner(b).cross(corner(c))) / 6.0).sum::<f64>()
        };
        ((mesh.faces().iter().map(cone).sum::<f64>() * 1e5).round() / 1e5, mesh.faces().len() as u64)
    }
}

#[test]
fn g_r_and_s_take_an_axis_and_a_typed_value() {
    let mut user = with_a_cube();
    user.step("Move cube", |user| user.grab(&[Key::G, Key::X], "2"));
    user.step("Turn cube", |user| user.grab(&[Key::R, Key::Z], "45*2"));
    user.step("Move cube", |user| user.grab(&[Key::G, Key::X, Key::X], "-1"));
    user.step("Scale cube", |user| user.grab(&[Key::S, Key::Z], "3"));
    assert_eq!(
        ["position", "rotation", "scale"].map(|input| user.get(&format!("cube.{input}"))),
        [[2.0, -1.0, 0.0].into(), [0.0, 0.0, 90.0].into(), [1.0, 1.0, 3.0].into()]
    );
}

#[test]
fn a_grab_follows_the_pointer_and_escape_leaves_no_trace() {
    let mut user = with_a_cube();
    let start = user.centre_of("Picture") + vec2(200.0, 0.0);
    let end = start + (user.on_screen(dvec3(0.3, 0.2, 0.0)) - user.on_screen(DVec3::ZERO));
    user.press(Key::G);
    user.point_at(end);
    user.wait_until(|user| user.get("cube.position") != DVec3::ZERO.into());
    user.press(Key::Escape);
    assert_eq!((user.get("cube.position"), user.scene().undo_name()), (DVec3::ZERO.into(), None));

    user.point_at(start);
    user.press(Key::G);
    user.press(Key::Y);
    user.click_at(end);
    assert!(user.get("cube.position").to::<DVec3>().unwrap().abs_diff_eq(dvec3(0.0, 0.2, 0.0), 0.005));
    assert_eq!(user.selected(), "cube");
}

#[test]
fn a_picked_face_is_inset_and_then_extruded_by_nodes() {
    let mut user = with_a_cube();
    user.press(Key::P);
    user.click_at(user.on_screen(dvec3(0.1, 0.1, 0.5)));
    assert!(user.sees("1 picked"));
    user.click("Inset picked");
    assert_eq!(user.volume_and_faces(), (1.0, 10));
    assert!(user.sees("1 picked"), "the inner face stays picked");
    user.point_at(user.centre_of("Picture"));
    user.press(Key::E);
    let side = 1.0 - 2.0 * user.get("inset.width").to::<f64>().unwrap();
    let volume = 1.0 + side * side * user.get("extrude.distance").to::<f64>().unwrap();
    assert!((user.volume_and_faces().0 - volume).abs() < 1e-4);
    assert_eq!(user.tree(), "extrude { inset { cube } } pick pick_2");
}

#[test]
fn a_picked_edge_is_bevelled_alone() {
    let mut user = with_a_cube();
    user.press(Key::P);
    user.click("Pick Edges");
    user.click_at(user.on_screen(dvec3(0.5, 0.1, 0.5)));
    user.step("Bevel Edges", |user| user.press_with(COMMAND, Key::B));
    assert_eq!(user.volume_and_faces(), (0.995, 7));
}

#[test]
fn boxes_loops_and_linked_pick_and_a_changed_mesh_warns() {
    let mut user = User::with_inputs("Grid sheet", |edit| {
        edit.set("sheet", "size", [4.0, 4.0])?;
        edit.set("sheet", "columns", 5)?;
        edit.set("sheet", "rows", 5)
    });
    user.select(&["sheet"]);
    user.point_at(user.centre_of("Picture"));
    user.press(Key::Num7);
    user.press(Key::P);
    user.click("Pick Edges");
    user.hold_keys(Modifiers::ALT);
    user.click_at(user.on_screen(dvec3(0.5, 0.0, 0.0)));
    user.hold_keys(Modifiers::NONE);
    assert!(user.sees("4 picked"));
    user.press(Key::L);
    assert!(user.sees("40 picked"));
    user.click("Pick Faces");
    user.drag(user.on_screen(dvec3(-2.1, 0.0, -1.05)), user.on_screen(dvec3(1.05, 0.0, 1.05)));
    assert!(user.sees("6 picked"));
    user.step("Delete Faces", |user| user.press(Key::X));
    assert_eq!(user.volume_and_faces().1, 10);

    user.select(&["sheet"]);
    user.fill("rows", "6");
    assert_eq!(user.volume_and_faces().1, 20);
    assert!(user.sees_text("its Pick was made on"));
}

#[test]
fn a_step_goes_in_beneath_copies_and_apply_takes_its_pick_away() {
    let mut user = User::with_inputs("Array row { Box cube }", |edit| edit.set("row", "count", 3));
    user.select(&["cube"]);
    user.point_at(user.centre_of("Picture"));
    user.press(Key::Num1);
    user.press(Key::P);
    assert_eq!(user.drawn_bounds()[1], DVec3::splat(0.5), "what is drawn is what is picked");
    user.click_at(user.on_screen(dvec3(0.1, 0.1, 0.5)));
    user.press(Key::X);
    user.press(Key::P);
    assert_eq!((user.tree(), user.drawing().counts.objects), ("row { delete { cube } } pick".into(), 3));
    user.click("Apply");
    assert_eq!(user.tree(), "row { cube }");
}

#[test]
fn a_coloured_planted_hill_is_built_as_the_tutorial_says() {
    let add = |user: &mut User, kind: &str| {
        user.point_at(user.centre_of("Picture"));
        user.press_with(Modifiers::SHIFT, Key::A);
        user.enter(kind);
    };
    let wire_to_new = |user: &mut User, socket: &str, kind: &str| {
        user.point_at(user.empty_canvas());
        user.press(Key::Home);
        user.drag(
            user.centre_of(socket),
            user.empty_canvas() + vec2(if kind == "expr" { 400.0 } else { 1000.0 }, -40.0),
        );
        user.enter(kind);
    };
    let give_formula = |user: &mut User, node: &str, input: &str, formula: &str| {
        user.click(&format!("More of {node}"));
        wire_to_new(user, &format!("{node}.{input}"), "expr");
        user.click("formula");
        user.press_with(COMMAND, Key::A);
        user.enter(formula);
    };
    let mut user = User::with("");
    add(&mut user, "grid");
    for (label, text) in [("size x", "20"), ("size y", "20"), ("columns", "81"), ("rows", "81")] {
        user.fill(label, text);
    }
    add(&mut user, "displace");
    give_formula(&mut user, "displace", "amount", "peak * exp(-length(position) ^ 2 / 30)");
    user.fill("peak", "5");
    user.select(&["displace"]);
    add(&mut user, "paint");
    give_formula(&mut user, "paint", "by", "position.y / 5");
    add(&mut user, "cone");
    user.fill("height", "1");
    user.fill("position y", "0.5");
    wire_to_new(&mut user, "cone.object", "module");
    user.press(Key::U);
    user.select(&["paint"]);
    add(&mut user, "scatter");
    user.point_at(user.empty_canvas());
    user.press(Key::Home);
    user.start_drag(user.centre_of("module.object"), user.centre_of("Node scatter"));
    user.point_at(user.centre_of("scatter.module"));
    user.end_drag();
    give_formula(&mut user, "scatter", "mask", "position.y < 2.5");

    assert!((75..92).contains(&user.drawing().counts.objects));
    assert_eq!(user.drawn_bounds()[1].y, 5.0);
    assert!(user.drawn_bounds()[0].y > 0.0, "no tree reaches under the ground");
    assert_eq!(user.evaluated().evaluate().unwrap().warnings, []);
}
