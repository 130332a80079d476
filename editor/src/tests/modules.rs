use super::user::*;

fn breadcrumbs(user: &User) -> String {
    user.editor().session.module_path.trail().join(" ")
}

fn double_click(user: &mut User, at: Pos2) {
    user.point_at(at);
    let click =
        |pressed| Event::PointerButton { pos: at, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
    user.frame([click(true), click(false)]);
    user.frame([click(true), click(false)]);
    user.settle();
}

fn with_a_wheel() -> User {
    let mut user = User::with_inputs("Torus wheel Box car", |edit| edit.set("wheel", "position", [5.0, 0.0, 0.0]));
    user.select(&["wheel"]);
    user.step("Make Module of wheel", |user| user.press_with(COMMAND, Key::M));
    user
}

#[test]
fn a_module_is_made_entered_and_left() {
    let mut user = with_a_wheel();
    assert_eq!(user.tree(), "wheel_instance car wheel_module { wheel }");
    assert_eq!(user.selected(), "wheel_instance");
    assert!(user.sees("Node wheel_module") && !user.sees("Node wheel") && user.drawn_bounds()[1].x > 6.0);

    let at = user.centre_of("Node wheel_instance");
    double_click(&mut user, at);
    assert_eq!(breadcrumbs(&user), "wheel_module");
    assert!(user.sees("Node wheel") && !user.sees("Node car") && user.drawn_bounds()[1].x < 2.0);
    user.choose(&["Add", "Primitives", "Sphere"]);
    assert_eq!(user.tree(), "wheel_instance car wheel_module { wheel sphere }");
    user.click_at(user.on_screen(dvec3(1.2, 0.0, 0.0)));
    assert_eq!(user.selected(), "wheel");

    user.click("Crumb scene");
    assert!(breadcrumbs(&user).is_empty() && user.sees("Node car"));
    user.select(&["sphere"]);
    assert_eq!(breadcrumbs(&user), "wheel_module", "the view follows the selection");
    user.press(Key::U);
    user.select(&["wheel_module"]);
    user.press(Key::I);
    user.press_with(COMMAND, Key::Z);
    user.press_with(COMMAND, Key::Z);
    assert_eq!((breadcrumbs(&user), user.tree()), (String::new(), "wheel car".into()), "a module that is gone is left");
}

#[test]
fn an_input_is_promoted_and_each_instance_has_its_own_value() {
    let mut user = with_a_wheel();
    user.select(&["wheel"]);
    user.step("Promote wheel.radius", |user| user.choose(&["Wire radius", "Promote to Parameter"]));
    user.step("Give Out wheel.world", |user| user.choose(&["Give Out", "world"]));
    user.press(Key::U);
    user.step("Add Instance of wheel_module", |user| user.choose(&["Add", "Instance Of", "wheel_module"]));
    user.step("Set wheel_instance_2.radius", |user| user.fill("radius", "9"));
    assert_eq!(user.get("wheel_instance.radius"), 1.0.into());
    assert_eq!(user.drawn_bounds()[1].x, 9.25);
    user.step("Reset wheel_instance_2.radius", |user| user.click("Reset radius"));

    user.step("Make Unique wheel_instance_2", |user| user.click("Make Unique"));
    user.select(&["wheel"]);
    user.fill("tube_radius", "1");
    user.press(Key::U);
    assert_eq!(user.drawn_bounds()[0].x, -1.25);
    assert_eq!(user.drawn_bounds()[1].x, 7.0);
}

#[test]
fn a_linked_file_is_followed_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    let kinds = nestwire_formats::kinds;
    let path = folder.path().join("parts.ron");
    scene_of(kinds(), "Module m { Box b }", |_| Ok(())).save(&path).unwrap();
    let mut user = User::with_inputs("Library parts Instance i", |edit| edit.connect("parts", "object", "i", "module"));
    user.select(&["parts"]);
    user.click("path");
    user.step("Link parts.ron", |user| user.enter(path.to_str().unwrap()));
    assert_eq!(user.drawn_bounds()[1], DVec3::splat(0.5));

    scene_of(kinds(), "Module m { Sphere b Parameter p }", |_| Ok(())).save(&path).unwrap();
    user.wait_until(|user| user.tree() == "parts { parts/p } i" && user.drawn_bounds()[1] == DVec3::ONE);
    assert_eq!(user.scene().undo_name(), Some("Reload libraries"));
    std::fs::remove_file(&path).unwrap();
    user.wait_until(|user| user.sees_text("1 node failed"));
}

#[test]
fn a_flat_scene_opens_in_2d_where_the_last_shape_is_on_top_and_points_are_dragged() {
    let mut user = User::with("Rectangle under Polygon over Circle top Circle gone");
    assert!(user.sees("View: 2D"));
    user.select(&["gone", "top"]);
    user.press(Key::Delete);
    user.click_at(user.on_screen(dvec3(0.0, -0.2, 0.0)));
    assert_eq!(user.selected(), "over");
    let from = user.centre_of("Point 1");
    let to = user.on_screen(dvec3(0.9, -0.8, 0.0));
    user.step("Set over.points", |user| user.drag(from, to));
    let points = |user: &User| user.get("over.points").to::<Vec<glam::DVec2>>().unwrap();
    assert!(points(&user)[1].abs_diff_eq([0.9, -0.8].into(), 0.01));
    user.drag(user.centre_of("New point 1"), user.on_screen(dvec3(0.0, -0.9, 0.0)));
    user.right_click(user.centre_of("Point 0"));
    assert_eq!(points(&user).len(), 3);
    assert!(points(&user)[0].abs_diff_eq([0.0, -0.9].into(), 0.01));
    user.fill("points 1 x", "2");
    assert_eq!(points(&user)[1].x, 2.0);

    let corner = user.rect("Picture").right_bottom() - vec2(30.0, 30.0);
    let axes = user.editor().panels.viewport.camera.axes;
    user.drag(corner, corner - vec2(80.0, 10.0));
    assert_eq!(user.editor().panels.viewport.camera.axes, axes, "a drag pans");
    user.click("2D");
    assert!(user.sees("View: Perspective"));
}
