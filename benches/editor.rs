//! Times the editor's UI pass, its layout, and the wait from an edit to the drawing.
//! `docs/performance.md` has the method.

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, vec2};
use nestwire_editor::{Editor, Options};
use nestwire_graph::{ROOT, Result, Scene};
use std::time::{Duration, Instant};

// As in the command.
#[cfg(feature = "mimalloc")]
#[path = "../src/allocator.rs"]
mod allocator;

const FRAMES: usize = 200;
const EDITS: usize = 41;
const SIZE: [f32; 2] = [1920.0, 1080.0];

/// A thousand groups in the root, which the canvas folds, of 99 boxes each.
fn document() -> Result<Scene> {
    let mut scene = Scene::new(nestwire_formats::kinds());
    scene.edit(|edit| {
        (0..1000).try_for_each(|row| {
            let group = format!("group{row}");
            edit.add_with(
                "Group",
                &group,
                ROOT,
                [("position", [f64::from(row % 40) * 20.0, 0.0, f64::from(row / 40) * 20.0].into())],
            )?;
            (0..99).try_for_each(|at| {
                let position = [f64::from(at % 10) * 2.0, 0.0, f64::from(at / 10) * 2.0];
                edit.add_with("Box", &format!("box{row}_{at}"), &group, [("position", position.into())])
            })
        })
    })?;
    Ok(scene)
}

/// Groups that hold ten each, down to 100,000 boxes.
fn tree() -> Result<Scene> {
    let mut scene = Scene::new(nestwire_formats::kinds());
    scene.edit(|edit| {
        edit.add_with("Group", "n0", ROOT, [])?;
        (0..111_110).try_for_each(|at| {
            let kind = if at < 11_110 { "Group" } else { "Box" };
            let position = [f64::from(at % 10), 1.0, 0.0];
            edit.add_with(kind, &format!("n{}", at + 1), &format!("n{}", at / 10), [("position", position.into())])
        })
    })?;
    Ok(scene)
}

/// Math nodes that each read two earlier ones, mostly of the last 40.
fn web(count: usize) -> Result<Scene> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut scene = Scene::new(nestwire_formats::kinds());
    scene.edit(|edit| {
        for index in 0..count {
            edit.add("Math", &format!("n{index}"), ROOT)?;
            for input in ["a", "b"].into_iter().take(index) {
                let reach = if random.u8(..20) == 0 { index } else { 40 };
                let source = random.usize(index.saturating_sub(reach)..index);
                edit.connect(&format!("n{source}"), "value", &format!("n{index}"), input)?;
            }
        }
        Ok(())
    })?;
    Ok(scene)
}

/// The same, with each card where a hand might have put it: on a grid, in order.
fn placed_web(count: usize) -> Result<Scene> {
    let mut scene = web(count)?;
    let place = |index: usize| Some([(index / 12) as f32 * 200.0, (index % 12) as f32 * 130.0]);
    scene.edit(|edit| (0..count).try_for_each(|index| edit.set_canvas(&format!("n{index}"), place(index))))?;
    Ok(scene)
}

fn example(text: &str) -> Result<Scene> {
    Scene::from_ron(text, ".".as_ref(), nestwire_formats::kinds())
}

fn print_row(title: &str, times: impl Iterator<Item = Duration>) {
    let mut times = Vec::from_iter(times.map(|time| time.as_secs_f64() * 1e3));
    times.sort_by(f64::total_cmp);
    println!("| {title} | {:.1} ms | {:.1} ms |", times[times.len() / 2], times[times.len() * 95 / 100]);
}

fn time_layout(title: &str, scene: &Scene) {
    let once = |_| {
        let started = Instant::now();
        std::hint::black_box(nestwire_editor::lay_out_graph(scene));
        started.elapsed()
    };
    print_row(title, (0..EDITS).map(once));
}

struct Bench {
    context: egui::Context,
    editor: Editor,
    started: Instant,
}

impl Bench {
    fn on(scene: Scene) -> Result<Self> {
        let context = egui::Context::default();
        let mut bench =
            Self { editor: Editor::new(&context, scene, Options::default())?, context, started: Instant::now() };
        bench.settle(Vec::new());
        Ok(bench)
    }

    fn select(&mut self, id: &str) {
        let row = self.spot(&format!("Row {id}"));
        [true, false].into_iter().for_each(|pressed| self.press(row, pressed));
    }

    fn drag(&mut self, title: &str, label: &str) {
        let grip = self.spot(label);
        self.press(grip, true);
        self.measure(title, grip, |_| None);
        self.press(grip + vec2(40.0, 0.0), false);
    }

    /// Each move of a drag is an edit, and the next waits until a pass has shown its drawing.
    fn edit_to_drawing(&mut self, title: &str, label: &str) {
        let grip = self.spot(label);
        self.press(grip, true);
        self.settle(vec![Event::PointerMoved(grip + vec2(10.0, 0.0))]);
        let once = |step: usize| {
            let started = Instant::now();
            self.frame(vec![Event::PointerMoved(grip + vec2(13.0 + 3.0 * step as f32, 0.0))]);
            assert!(!self.editor.is_idle(), "the move was no edit");
            while !self.editor.is_idle() {
                std::thread::sleep(Duration::from_micros(100));
                self.editor.keep_up(&self.context);
            }
            self.frame(Vec::new());
            started.elapsed()
        };
        print_row(title, (0..EDITS).map(once));
        self.press(grip, false);
    }

    /// The pass and its tessellation, as a window would run them.
    fn frame(&mut self, events: Vec<Event>) -> Duration {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, SIZE.into()));
        let time = Some(self.started.elapsed().as_secs_f64());
        let started = Instant::now();
        let mut output =
            self.context.run_ui(egui::RawInput { screen_rect, time, events, ..Default::default() }, |ui| {
                self.editor.keep_up(ui.ctx());
                self.editor.show(ui);
            });
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        output.textures_delta.clear();
        started.elapsed()
    }

    fn settle(&mut self, events: Vec<Event>) {
        self.frame(events);
        for _ in 0..4 {
            while self.frame(Vec::new()) > Duration::ZERO && !self.editor.is_idle() {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
    }

    /// Finds a widget with one pass that has accessibility on, which the timed ones have not.
    fn spot(&mut self, label: &str) -> Pos2 {
        self.context.enable_accesskit();
        let input =
            egui::RawInput { screen_rect: Some(Rect::from_min_size(Pos2::ZERO, SIZE.into())), ..Default::default() };
        let mut output = self.context.run_ui(input, |ui| self.editor.show(ui));
        self.context.disable_accesskit();
        output.textures_delta.clear();
        let nodes = output.platform_output.accesskit_update.into_iter().flat_map(|update| update.nodes);
        let bounds = nodes.filter(|(_, node)| node.label() == Some(label)).find_map(|(_, node)| node.bounds());
        bounds.map(|rect| Pos2::new(rect.x0.midpoint(rect.x1) as f32, rect.y0.midpoint(rect.y1) as f32)).expect(label)
    }

    fn press(&mut self, pos: Pos2, pressed: bool) {
        self.frame(vec![Event::PointerMoved(pos)]);
        self.settle(vec![Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        }]);
    }

    /// Moves the pointer to and fro, at 60 frames a second.
    fn measure(&mut self, title: &str, around: Pos2, events: impl Fn(usize) -> Option<Event>) {
        let once = |frame: usize| {
            let moved = Event::PointerMoved(around + vec2(20.0 + (frame % 40) as f32, 0.0));
            let spent = self.frame([moved].into_iter().chain(events(frame)).collect());
            std::thread::sleep(Duration::from_millis(16).saturating_sub(spent));
            spent
        };
        print_row(title, (0..FRAMES).map(once));
    }
}

const TERRAIN: &str = include_str!("../examples/terrain.ron");
const BUILDING: &str = include_str!("../examples/building.ron");

fn main() -> Result<()> {
    #[cfg(feature = "mimalloc")]
    allocator::set_up();
    time_deformations()?;
    if std::env::args().any(|argument| argument == "deform") {
        return Ok(());
    }
    time_passes()?;
    println!("\n| Layout of 1,000 cards | Median | 95th percentile |\n|---|---|---|");
    time_layout("Automatic, with 2,000 wires", &web(1000)?);
    time_layout("Placed by hand, so that the wires need routes", &placed_web(1000)?);

    println!("\n| From an edit to its drawing | Median | 95th percentile |\n|---|---|---|");
    Bench::on(example(TERRAIN)?)?.edit_to_drawing("`mountain_height` of the terrain", "mountain_height");
    Bench::on(example(BUILDING)?)?.edit_to_drawing("`width` of the building", "width");
    let mut bench = Bench::on(document()?)?;
    bench.select("box0_0");
    bench.edit_to_drawing("Moving one box of 100,000", "position y");
    Ok(())
}

fn time_passes() -> Result<()> {
    let mut bench = Bench::on(document()?)?;
    let [canvas, row] = ["Canvas", "Row group0"].map(|label| bench.spot(label));
    println!("\n| While | Median | 95th percentile |\n|---|---|---|");
    bench.measure("All 1,000 cards are in sight", canvas, |_| None);
    bench.measure("Zooming from there to one card", canvas, |_| Some(Event::Zoom(1.018)));

    bench.select("group0");
    bench.settle(vec![
        Event::PointerMoved(canvas),
        Event::Key { key: Key::Home, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE },
    ]);
    let wheel = |_| {
        Some(Event::MouseWheel {
            unit: egui::MouseWheelUnit::Page,
            delta: vec2(0.0, -1.0),
            phase: egui::TouchPhase::Move,
            modifiers: Modifiers::NONE,
        })
    };
    bench.measure("Scrolling the tree", row, wheel);
    bench.drag("Dragging a number", "position y");
    bench.drag("Dragging the gizmo", "Gizmo");

    bench = Bench::on(tree()?)?;
    bench.select("n0");
    bench.drag("Dragging the gizmo of the root of 111,111 nodes", "Gizmo");
    bench = Bench::on(example(TERRAIN)?)?;
    bench.drag("Dragging `mountain_height` in the terrain example", "Slider of mountain_height");

    bench = Bench::on(web(1000)?)?;
    bench.measure("Zooming in on 1,000 cards with 2,000 wires", canvas, |_| Some(Event::Zoom(1.022)));
    Ok(())
}

fn time_deformations() -> Result<()> {
    println!("| Edit | Evaluation | With its drawing | Target | Upload |\n|---|---|---|---|---|");
    let scale = |first: f64| {
        move |scene: &mut Scene, step: f64| scene.edit(|edit| edit.set("noise", "scale", first + 0.001 * step))
    };
    time_drawing("Noise on 1,000,000 points", hills()?, scale(0.5))?;
    time_drawing("The same, so fine that it has sharp edges", hills()?, scale(2.0))?;
    let bend = |scene: &mut Scene, step: f64| scene.edit(|edit| edit.set("bone0", "rotation", [0.0, 0.0, step]));
    time_drawing("Posing 250,000 vertices on 64 bones", rigged_sheet()?, bend)
}

fn hills() -> Result<Scene> {
    let mut scene = Scene::new(nestwire_formats::kinds());
    scene.edit(|edit| {
        edit.add("Displace", "hills", ROOT)?;
        edit.add_with(
            "Grid",
            "land",
            "hills",
            [("size", [10.0, 10.0].into()), ("columns", 1000.into()), ("rows", 1000.into())],
        )?;
        edit.add_with("Noise", "noise", ROOT, [("octaves", 4.into())])?;
        edit.connect("noise", "value", "hills", "amount")
    })?;
    Ok(scene)
}

/// Of triangles, as an imported one is. Each bone holds the next.
fn rigged_sheet() -> Result<Scene> {
    let mut scene = Scene::new(nestwire_formats::kinds());
    scene.edit(|edit| {
        edit.add("Group", "rig", ROOT)?;
        for bone in 0..64 {
            let holder = if bone == 0 { "rig".into() } else { format!("bone{}", bone - 1) };
            let inputs = [("length", 0.125.into()), ("position", [0.0, 0.125, 0.0].into())];
            edit.add_with("Bone", &format!("bone{bone}"), &holder, inputs)?;
        }
        edit.add("Skin", "skin", ROOT)?;
        edit.connect("rig", "object", "skin", "skeleton")?;
        edit.add("Triangulate", "triangles", "skin")?;
        let inputs = [("size", [2.0, 8.0].into()), ("columns", 500.into()), ("rows", 500.into())];
        edit.add_with("Grid", "sheet", "triangles", inputs)?;
        edit.set("sheet", "rotation", [90.0, 0.0, 0.0])?;
        edit.set("sheet", "position", [0.0, 4.0, 0.0])?;
        nestwire_protocol::actions::bind(edit, "skin", None).map(drop)
    })?;
    Ok(scene)
}

/// The target is twice the evaluation, and 5 ms.
fn time_drawing(title: &str, mut scene: Scene, edit: impl Fn(&mut Scene, f64) -> Result<()>) -> Result<()> {
    let mut drawer = nestwire_editor::Drawer::default();
    let mut evaluations = Vec::new();
    let mut wholes = Vec::new();
    let mut uploads = Vec::new();
    // An upload is a copy into memory that the card reads.
    let mut staging = Vec::new();
    for step in 0..EDITS {
        let started = Instant::now();
        edit(&mut scene, step as f64)?;
        scene.evaluate()?;
        evaluations.push(started.elapsed());
        let mut upload = Duration::ZERO;
        staging.clear();
        drawer.draw(&mut scene, |array| {
            let started = Instant::now();
            staging.extend_from_slice(array);
            upload += started.elapsed();
        })?;
        wholes.push(started.elapsed() - upload);
        uploads.push(upload);
    }
    let [evaluation, whole, upload] = [evaluations, wholes, uploads].map(|mut times| {
        times.sort();
        times[EDITS / 2].as_secs_f64() * 1e3
    });
    let target = 2.0 * evaluation + 5.0;
    let megabytes = staging.len() as f64 / 1e6;
    println!("| {title} | {evaluation:.1} ms | {whole:.1} ms | {target:.1} ms | {megabytes:.0} MB in {upload:.1} ms |");
    Ok(())
}
